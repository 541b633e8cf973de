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


def decoded(body, content_type="text/html"):
    return decode(body, content_type, "https://example.com/")


@pytest.mark.parametrize("charset", LEGACY)
@pytest.mark.parametrize("label", ["", "; charset=utf-8", "; charset=nonsense"])
def test_legacy_text_is_recognised_with_no_label_or_a_wrong_one(charset, label):
    assert decoded(LEGACY[charset].encode(charset), f"text/html{label}") == LEGACY[charset]


@pytest.mark.parametrize("charset", ["utf-8-sig", "utf-16", "utf-32", "utf-16-le", "utf-16-be"])
def test_unicode_is_recognised_whatever_the_header_says(charset):
    assert decoded(FRENCH.encode(charset), "text/html; charset=koi8-r") == FRENCH


META = '<meta charset="koi8-r">'
CASES = {
    "the header outranks the markup": (META + "я", "cp1251", "text/html; charset=windows-1251"),
    "the markup outranks a guess": (META + "я", "koi8-r", "text/html"),
    "a late declaration counts": (f"<head><!--{' ' * 5000}-->{META}я", "koi8-r", ""),
    "an XML declaration counts": ('<?xml version="1.0" encoding="koi8-r"?>я', "koi8-r", "text/xml"),
    "a page cut off in a tag": ("<p>я<meta", "utf-8", "text/html"),
    "Markdown declares nothing": (f"`{META}` я", "utf-8", "text/markdown"),
    "Latin-1 means Windows-1252": ("“5 €”", "cp1252", "text/html; charset=ISO-8859-1"),
    "GB2312 means GB18030": ("镕€", "gb18030", "text/html; charset=gb2312"),
    "UTF-8 under a server's default label": (FRENCH, "utf-8", "text/html; charset=ISO-8859-1"),
    "nothing": ("", "utf-8", ""),
}


@pytest.mark.parametrize("case", CASES)
def test_a_declaration_is_read_as_browsers_read_it(case):
    text, charset, content_type = CASES[case]
    assert decoded(text.encode(charset), content_type) == text


@pytest.mark.parametrize("label", ["", "; charset=utf-8"])
@pytest.mark.parametrize(
    ("modern", "pasted"),
    [(JAPANESE, "“it’s”"), (FRENCH, FRENCH), ("<p>naïve — ", FRENCH), ("<p>café ", "it’s “so”")],
)
def test_windows_1252_pasted_into_utf_8_is_mended(modern, pasted, label):
    body = modern.encode() + pasted.encode("cp1252")
    assert decoded(body, f"text/html{label}") == modern + pasted


def test_a_byte_order_mark_settles_that_stray_bytes_are_pasted():
    assert decoded(codecs.BOM_UTF8 + b"caf\xe9") == "café"
