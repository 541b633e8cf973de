import random
import re
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pulpie_cli import get
from pulpie_cli.core.document import Content
from pulpie_cli.core.errors import EmptyPage, MissingExtra, TooLarge, Unreadable
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.pdf.bidi import reorder_layer
from pulpie_cli.readers.pdf.characters import normalize_text
from pulpie_cli.readers.pdf.fonts import classify_font
from pulpie_cli.readers.pdf.layout.lines import join_words
from pulpie_cli.readers.pdf.model import Font, Rect, TextLayer, Word
from tests.readers.pdf.builder import pdf, rule, text

FILES = Path(__file__).parents[2] / "fixtures" / "pdf"

NOTE = "A district may be fifty kilometres across."
# Where a program drew something other than its source says.
QUIRKS = {
    "libreoffice": {},
    "groff": {"needs **": "needs**"},
    "restricted": {"needs **": "needs**"},
    "chromium": {f"[^1]: {NOTE}": f"1. {NOTE}↩︎", "[^1]": "<sup>1</sup>"},
}


@pytest.mark.parametrize("program", QUIRKS)
def test_typeset_guide_converts_to_its_markdown_source(program):
    source = (FILES / "guide.md").read_text(encoding="utf-8")
    for written, drawn in QUIRKS[program].items():
        source = source.replace(written, drawn)
    markdown = get(FILES / f"{program}.pdf").markdown
    assert markdown.split() == source.split()
    assert markdown.count("\n\n") == source.count("\n\n")
    assert source[source.index("```") : source.rindex("```")] in markdown
    assert "- A rain gauge\n  - with a funnel\n" in markdown


@pytest.mark.parametrize("program", ["chromium", "libreoffice"])
def test_arabic_and_hebrew_are_in_logical_order(program):
    source = (FILES / "bidi.html").read_text(encoding="utf-8")
    paragraphs = re.findall("<p .*?>(.*)</p>", unicodedata.normalize("NFC", source))
    table = "| שם פרטי | גיל | עיר | | --- | --- | --- | | דנה כהן | 31 | תל אביב |"
    markdown = get(FILES / f"bidi-{program}.pdf").markdown
    assert markdown.split() == f"# bidi {' '.join(paragraphs)} {table}".split()


def test_two_column_paper_and_its_metadata():
    page = get(FILES / "paper.pdf")
    assert page.markdown == (FILES / "paper.md").read_text(encoding="utf-8")
    metadata = {key: page.metadata[key] for key in ("author", "description", "pages")}
    assert metadata == {"author": "user1", "description": "Notes on tides", "pages": 3}


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ("Mills", "Mills"),
        ("Microsoft Word - a.doc", "notes.pdf"),
        ("(anonymous)", "notes.pdf"),
        (".", "notes.pdf"),
        ("", "notes.pdf"),
    ],
)
def test_declared_title_is_used_unless_it_is_a_placeholder(tmp_path, declared, expected):
    (tmp_path / "notes.pdf").write_bytes(pdf([text(72, 200, "Text.")], title=declared))
    assert get(tmp_path / "notes.pdf").title == expected


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ((FILES / "locked.pdf").read_bytes(), "is encrypted"),
        ((FILES / "paper.pdf").read_bytes()[:3000], "is damaged"),
        (pdf([]), "has no text"),
    ],
    ids=["encrypted", "truncated", "blank"],
)
def test_bad_file_gives_a_one_line_error_that_names_it(pulpie, tmp_path, body, cause):
    (tmp_path / "bad.pdf").write_bytes(body)
    result = pulpie("get", "bad.pdf")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert f"bad.pdf {cause}" in result.stderr


def test_damaged_page_is_skipped_with_a_warning():
    page = get(Content(pdf([text(72, 200, "Kept.")], []).replace(b"7 0 obj", b"70 0 obj")))
    assert "Kept." in page.markdown
    assert "page 2 could not be read" in page.warnings[0]


def test_too_much_text_is_refused():
    body = pdf(*[[text(72, 200, "word " * 80)]] * 10)
    with pytest.raises(TooLarge, match="--max-archive-mb"):
        get(Content(body), extract=ExtractOptions(max_archive_mb=0.1))


def test_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(MissingExtra, match=r"\[office\]"):
        get(FILES / "paper.pdf")


def test_concurrent_reads_give_the_same_results():
    files = [FILES / "paper.pdf", FILES / "libreoffice.pdf"] * 6
    with ThreadPoolExecutor(6) as threads:
        results = list(threads.map(lambda file: get(file).markdown, files))
    assert results == [get(file).markdown for file in files[:2]] * 6


@pytest.mark.parametrize("seed", range(40))
def test_random_layout_loses_no_word(seed):
    rng = random.Random(seed)
    words = [f"w{number}x" for number in range(60)]
    drawn = [
        text(
            rng.randrange(40, 500, 40),
            rng.randrange(200, 600, 6),
            rng.choice(["", "", "• ", "1. "]) + word + rng.choice(["", "-", ".", " . . . . 4"]),
            rng.choice("RRBIM"),
            rng.choice([7, 10, 10, 10, 16]),
        )
        for word in words
    ]
    for _ in range(rng.randrange(8)):
        x, y = rng.randrange(40, 500), rng.randrange(200, 600)
        drawn += rule(x, 190, x, 610), rule(30, y, 560, y)
    markdown = get(Content(pdf(drawn))).markdown
    assert [word for word in words if word not in markdown] == []


def test_corrupted_file_gives_markdown_or_a_pulpie_error():
    rng, original = random.Random(1), (FILES / "groff.pdf").read_bytes()
    outcomes = set()
    for _ in range(60):
        body = bytearray(original)
        for _ in range(rng.choice([5, 50, 3000])):
            body[rng.randrange(10, len(body))] = rng.randrange(256)
        try:
            outcomes.add(get(Content(bytes(body))).markdown[:2])
        except (Unreadable, EmptyPage):
            outcomes.add("refused")
    assert outcomes == {"# ", "refused"}


@pytest.mark.parametrize(
    ("drawn", "typed"),
    [
        ("o\ufb03ce", "office"),
        ("\x1cnd", "find"),
        ("\ud835\udc65", "𝑥"),
        ("`a'", "`a'"),
        ("\uf0b7", "•"),
    ],
    ids=["ligature", "TeX's ligature", "surrogate pair", "quotes", "bullet"],
)
def test_characters_are_normalized(drawn, typed):
    assert normalize_text(drawn) == typed


FONT_NAMES = {
    "ABCDEF+CMBX12": "bold",
    "NimbusRomNo9L-MediItal": "bold italic",
    "Roboto-Medium": "",
    "AdvOTb83ee1dd.B": "bold",
    "AdvOTb92eb7df.I+fb": "italic",
    "MinionPro-It": "italic",
    "SFTT1000": "mono",
    "CourierNewPS-BoldMT": "bold mono",
    "MonotypeCorsiva": "",
    "LucidaSansUnicode": "",
    "SourceCodePro-Regular": "mono",
}


@pytest.mark.parametrize("name", FONT_NAMES)
def test_font_traits_are_detected_from_the_name(name):
    font = classify_font(name)
    traits = [trait for trait in ("bold", "italic", "mono") if getattr(font, f"is_{trait}")]
    assert " ".join(traits) == FONT_NAMES[name]


@pytest.mark.parametrize("seed", range(15))
def test_random_right_to_left_line_keeps_every_letter_and_number(seed):
    rng = random.Random(seed)
    words = [rng.choice(["אבג", "دار", "abc", "12", "3.5", "(", ")", ",", "-"]) for _ in range(30)]
    drawn = [
        Word(char, 6 * at, 6 * at + 6, 0, 10, Font()) for at, char in enumerate(" ".join(words))
    ]
    layer = TextLayer(0, Rect(0, 0, 600, 800), [glyph for glyph in drawn if glyph.text != " "])
    reorder_layer(layer)
    read = re.findall(r"[\w.]+", join_words(layer.words))
    typed = [x if x.isascii() else x[::-1] for x in words if x[0].isalnum()]
    assert sorted(read) == sorted(typed)
