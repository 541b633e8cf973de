"""Everything that is needed from a PDF file, taken out through PDFium."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pulpie_cli.core.document import Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.budget import SizeBudget
from pulpie_cli.readers.common.errors import damaged_error, encrypted_error
from pulpie_cli.readers.common.naming import is_placeholder, name_of
from pulpie_cli.readers.pdf.drawings import drawings_of
from pulpie_cli.readers.pdf.fonts import Fonts, settle_monospace
from pulpie_cli.readers.pdf.links import Links
from pulpie_cli.readers.pdf.model import Bookmark, Box, Sheet, Word
from pulpie_cli.readers.pdf.scans import even_out_sizes, picture_of, read_scan
from pulpie_cli.readers.pdf.words import PageText
from pulpie_cli.text.strings import one_line

_FIELDS = ("Title", "Author", "Subject", "Keywords", "CreationDate", "ModDate")
_MOST_BOOKMARKS = 20_000
_BYTES_A_CHARACTER = 50  # of memory, once it is laid out
_BYTES_A_PAGE = 5000
_SCAN_COVERS = 0.5  # of its page
_MOST_WORDS_ON_A_SCAN = 25  # A stamp or a header may be true text.
_SHAPES_OF_OUTLINED_TEXT = 100
_LEGIBLE = re.compile(r"[^\W_]")
_LEAST_LEGIBLE = 0.3  # of words; fewer, and the fonts do not say what their characters are


@dataclass(slots=True)
class Contents:
    page_count: int
    fields: dict[str, str]
    bookmarks: list[Bookmark]
    sheets: list[Sheet] = field(default_factory=list)
    scans: list[int] = field(default_factory=list)
    """Pages that need OCR and did not get it."""
    damaged: list[int] = field(default_factory=list)


def contents_of(resource: Resource, options: ExtractOptions) -> Contents:
    with closing(_open(resource)) as pdf:
        contents = Contents(len(pdf), dict(_fields(pdf)), list(_bookmarks(pdf)))
        pages = _Pages(pdf, contents, resource, options)
        for index in range(contents.page_count):
            pages.read(index)
    settle_monospace(contents.sheets)
    return contents


def _open(resource: Resource) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(resource.body)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise encrypted_error(resource) from error
        raise damaged_error(resource, "it is not a whole PDF") from error


def _fields(pdf: pdfium.PdfDocument) -> Iterator[tuple[str, str]]:
    for key in _FIELDS:
        try:
            value = one_line(pdf.get_metadata_value(key))
        except UnicodeError:
            value = ""
        yield key, "" if is_placeholder(value) else value


def _bookmarks(pdf: pdfium.PdfDocument) -> Iterator[Bookmark]:
    for entry in islice(pdf.get_toc(), _MOST_BOOKMARKS):
        target = entry.get_dest()
        if target is not None and (page := target.get_index()) is not None:
            try:
                yield Bookmark(entry.get_title(), entry.level, page)
            except UnicodeError:
                continue


class _Pages:
    def __init__(
        self,
        pdf: pdfium.PdfDocument,
        contents: Contents,
        resource: Resource,
        options: ExtractOptions,
    ) -> None:
        self._pdf, self._contents, self._options = pdf, contents, options
        self._name, self._fonts = name_of(resource), Fonts()
        self._budget = SizeBudget(resource, options)
        self._budget.spend(contents.page_count * _BYTES_A_PAGE)

    def read(self, index: int) -> None:
        try:
            with closing(self._pdf[index]) as page:
                sheets, is_scan = self._sheets(page, index)
                picture = picture_of(page) if is_scan and self._options.ocr else None
        except pdfium.PdfiumError:
            self._contents.damaged.append(index)
            return
        if picture:
            sheets = read_scan(picture, index, self._options, self._name) or sheets
        elif is_scan:
            self._contents.scans.append(index)
        self._contents.sheets += sheets

    def _sheets(self, page: pdfium.PdfPage, index: int) -> tuple[list[Sheet], bool]:
        """The page's text, and whether it shows text that only OCR can read."""
        with closing(page.get_textpage()) as text_page:
            self._budget.spend(text_page.count_chars() * _BYTES_A_CHARACTER)
            directions = PageText(text_page, self._fonts, Links(page)).words()
        drawings, box = drawings_of(page), Box(*page.get_bbox())
        sheets = []
        for turns, words in sorted(directions.items(), key=lambda item: -len(item[1])):
            edges = box.turned(turns)
            rules = [rule.turned(turns) for rule in drawings.rules]
            dots = [dot.turned(turns) for dot in drawings.dots]
            sheets.append(Sheet(index, edges, _on_page(words, edges), rules, dots))
        words = [word for sheet in sheets for word in sheet.words]
        is_covered = drawings.picture_area > _SCAN_COVERS * (box.x1 - box.x0) * (box.y1 - box.y0)
        if not words:
            return [], drawings.picture_area > 0 or drawings.shapes >= _SHAPES_OF_OUTLINED_TEXT
        if len(words) <= _MOST_WORDS_ON_A_SCAN:
            return sheets, is_covered
        if is_covered and len({word.font for word in words}) == 1:  # A scan that has had OCR.
            even_out_sizes(words)
        legible = sum(bool(_LEGIBLE.search(word.text)) or word.text == "." for word in words)
        return sheets, legible < _LEAST_LEGIBLE * len(words)


def _on_page(words: list[Word], page: Box) -> list[Word]:
    """A long line of code may run off the right edge, and is still wanted."""
    far = page.x1 + (page.x1 - page.x0)
    return [
        word
        for word in words
        if page.y0 <= word.y <= page.y1
        and page.x0 <= word.x1
        and page.x0 - far <= word.x0 <= word.x1 <= far
    ]
