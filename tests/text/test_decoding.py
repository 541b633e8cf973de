import codecs

import pytest

from pulpie_cli.text.decoding import decode

FRENCH = "<p>Le cœur a ses raisons, déjà évoquées à Noël : “ça coûte 5 €”.</p>"
RUSSIAN = "<p>Очередь хранит элементы в порядке их поступления и выдаёт по одному.</p>"
JAPANESE = "<p>キューは要素を追加された順に保持し、一つずつ取り出します。</p>"
CHINESE = "<p>队列按照加入的顺序保存元素，并且每次取出一个。这是最常用的数据结构。</p>"
KOREAN = "<p>큐는 요소를 추가된 순서대로 보관하고 하나씩 꺼냅니다.</p>"
POLISH = "<p>Kolejka przechowuje elementy w kolejności, w której zostały dołączone.</p>"
LEGACY = {
    "cp1252": FRENCH,
    "cp1251": RUSSIAN,
    "koi8-r": RUSSIAN,
    "shift_jis": JAPANESE,
    "euc-jp": JAPANESE,
    "gbk": CHINESE,
    "euc-kr": KOREAN,
    "cp1250": POLISH,
}
META = '<meta charset="koi8-r">'


@pytest.mark.parametrize("charset", LEGACY)
@pytest.mark.parametrize("content_type", ["text/html", "text/html; charset=nonsense", "text/csv"])
def test_unlabelled_legacy_text_is_guessed(charset, content_type):
    text = LEGACY[charset]
    assert decode(text.encode(charset), content_type, "https://example.com/") == text


@pytest.mark.parametrize("charset", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_outranks_the_header(charset):
    assert decode(FRENCH.encode(charset), "text/html; charset=koi8-r") == FRENCH


DECLARATIONS = {
    "the header outranks the markup": (META + "я", "cp1251", "text/html; charset=windows-1251"),
    "the markup outranks a guess": (META + "я", "koi8-r", "text/html"),
    "a late declaration counts": (f"<head><!--{' ' * 5000}-->{META}я", "koi8-r", ""),
    "a download may declare its own": (META + "я", "koi8-r", "application/octet-stream"),
    "an XML declaration counts": ('<?xml version="1.0" encoding="koi8-r"?>я', "koi8-r", "text/xml"),
    "Markdown only quotes a declaration": (f"`{META}` я", "utf-8", "text/markdown"),
    "so does plain text": (f"{META} я", "utf-8", "text/plain"),
    "plain text keeps its header's charset": (f"{META} я", "cp1251", "text/plain; charset=cp1251"),
    "Latin-1 means Windows-1252": ("“5 €”", "cp1252", "text/html; charset=ISO-8859-1"),
    "GB2312 means GB18030": ("镕€", "gb18030", "text/html; charset=gb2312"),
    "nothing": ("", "utf-8", ""),
}


@pytest.mark.parametrize("case", DECLARATIONS)
def test_a_declaration_is_read_as_browsers_read_it(case):
    text, charset, content_type = DECLARATIONS[case]
    assert decode(text.encode(charset), content_type) == text


MISLABELLED = {
    "UTF-8 labelled Latin-1": ("café".encode(), "text/html; charset=ISO-8859-1", "cafÃ©"),
    "Latin-1 labelled UTF-8": (b"caf\xe9", "text/html; charset=utf-8", "caf\ufffd"),
    "Latin-1 after a UTF-8 mark": (codecs.BOM_UTF8 + b"caf\xe9", "text/html", "caf\ufffd"),
    "UTF-16 with no mark": ("ab".encode("utf-16-le"), "text/html", "a\0b\0"),
    "UTF-32": (codecs.BOM_UTF32_LE + "a".encode("utf-32-le"), "text/html", "\0a\0"),
}


@pytest.mark.parametrize("case", MISLABELLED)
def test_a_mislabelled_page_reads_as_a_browser_shows_it(case):
    data, content_type, expected = MISLABELLED[case]
    assert decode(data, content_type) == expected


@pytest.mark.parametrize("content_type", ["", "text/html", "text/plain"])
def test_a_page_may_be_cut_off_anywhere(content_type):
    page = '<?xml version="1.0"?><!-- a --><META http-equiv="content-type" content="a; charset=b">'
    for end in range(len(page)):
        assert decode(page[:end].encode(), content_type).rstrip() == page[:end].rstrip()
