import pypdfium2 as pdfium
import pytest

from pulpie_cli import get
from pulpie_cli.core.document import Content
from pulpie_cli.core.errors import BadInput, EmptyPage, MissingExtra, Unreadable
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.ocr import image_to_html
from pulpie_cli.readers.pdf.ocr import render_page
from tests.readers.pdf.builder import pdf, rasterize, text

OCR = ExtractOptions(ocr=True)
LINES = (
    "The river runs past the mill and under the old bridge, and then it goes on through\n"
    "the meadows, where the cattle stand in the shallow water all through the after-\n"
    "noon, until it comes to the harbour and is lost among the boats."
)
PARAGRAPH = LINES.replace("-\n", "").replace("\n", " ")
PAGE = [text(72, 200, "Down the River", "B", 22), text(72, 240, LINES, size=12)]
MIXED = rasterize(pdf([text(72, 200, "Typed.", size=12)], PAGE), [1])


def test_scan_without_ocr_is_an_error_that_suggests_it():
    with pytest.raises(EmptyPage, match=r"is a scan.*--ocr"):
        get(Content(rasterize(pdf(PAGE), [0])))


@pytest.mark.parametrize("rotation", [0, 90])
def test_ocr_text_gets_headings_and_paragraphs(rotation):
    page = get(Content(rasterize(pdf(PAGE), [0], rotation)), extract=OCR)
    assert page.markdown == f"# Down the River\n\n{PARAGRAPH}\n"


def test_partly_scanned_file_warns_about_its_scanned_pages():
    page = get(Content(MIXED))
    assert page.markdown == "# Untitled\n\nTyped.\n"
    assert "on page 2. Read it with --ocr." in page.warnings[0]


def test_partly_scanned_file_keeps_its_page_order():
    page = get(Content(MIXED), extract=OCR)
    assert page.markdown == f"# Untitled\n\nTyped.\n\n## Down the River\n\n{PARAGRAPH}\n"
    assert not page.warnings


def test_image_becomes_escaped_paragraphs():
    with pdfium.PdfDocument(pdf([text(72, 200, "Salt & pepper", size=14)])) as document:
        image = render_page(document[0]).pgm
    assert image_to_html(image, OCR, name="a.pgm") == "<p>Salt &amp; pepper</p>"


@pytest.mark.parametrize("language", ["xyz", "../eng", "-v"])
def test_unknown_language_is_an_error(language):
    with pytest.raises(BadInput, match=language):
        get(Content(MIXED), extract=ExtractOptions(ocr=True, ocr_language=language))


def test_missing_tesseract_is_an_error(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MissingExtra, match="install tesseract"):
        get(Content(MIXED), extract=OCR)


def test_truncated_image_or_list_of_paths_is_refused(tmp_path):
    other = tmp_path / "other.pgm"
    other.write_bytes(b"P5\n20 20\n255\n" + bytes(400))
    for body in (b"\x89PNG\r\n\x1a\n and no more of it", f"{other}\n".encode()):
        with pytest.raises(Unreadable, match=r"a\.png"):
            image_to_html(body, OCR, name="a.png")
