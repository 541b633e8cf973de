"""Convert a PDF file to a Document. This is the part that runs in the child process.

PDFium gives each page's words and graphics, `layout` groups them into blocks, and `markup` writes
those as HTML for the renderer.
"""

import math
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby, islice

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pulpie_cli.core.document import Document, Metadata, Resource
from pulpie_cli.core.errors import EmptyPage
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.budget import SizeBudget
from pulpie_cli.readers.common.compose import compose_document
from pulpie_cli.readers.common.errors import damaged_error, encrypted_error
from pulpie_cli.readers.common.naming import is_placeholder, name_of
from pulpie_cli.readers.pdf.annotations import AnnotationReader, MarkedArea
from pulpie_cli.readers.pdf.bidi import reorder_layer
from pulpie_cli.readers.pdf.characters import RIGHT_TO_LEFT
from pulpie_cli.readers.pdf.fonts import FontCache, detect_monospace
from pulpie_cli.readers.pdf.forms import insert_field_values
from pulpie_cli.readers.pdf.glyphs import GlyphExtractor
from pulpie_cli.readers.pdf.graphics import PageGraphics, extract_graphics
from pulpie_cli.readers.pdf.layout.analyze import analyze_layout
from pulpie_cli.readers.pdf.markup import render_html
from pulpie_cli.readers.pdf.model import Bookmark, Rect, TextLayer, Word
from pulpie_cli.readers.pdf.ocr import ocr_page, render_page, snap_font_sizes
from pulpie_cli.readers.pdf.strikes import find_strikes
from pulpie_cli.readers.pdf.visibility import drop_unseen_words
from pulpie_cli.readers.pdf.words import WordExtractor, read_text
from pulpie_cli.text.strings import one_line

# Titles that a program fills in when the author gives none.
_PLACEHOLDER_TITLE = re.compile(
    r"untitled.*|title|about:blank|microsoft \w+ - .*"
    r"|.*\.(docx?|odt|rtf|pdf|dvi|tex|ps|indd|qxd|pptx?|xlsx?|html?|txt)",
    re.IGNORECASE,
)
_DATE = re.compile(r"(?:D:)?(\d{4})(0[1-9]|1[0-2])([0-3]\d)")
_MAX_RANGES_LISTED = 8
_INFO_KEYS = ("Title", "Author", "Subject", "Keywords", "CreationDate", "ModDate")
_MAX_BOOKMARKS = 20_000
_BYTES_PER_CHARACTER = 50  # of memory, after layout analysis
_BYTES_PER_PAGE = 5000
_MIN_SCAN_COVERAGE = 0.5  # of the page's area
_MAX_WORDS_ON_SCAN = 25  # A scan may have a stamp or a header in real text.
_MIN_PATHS_IN_OUTLINED_TEXT = 100
_LEGIBLE = re.compile(r"[^\W_]")
_MIN_LEGIBLE = 0.3  # of the words; with fewer, the fonts have no usable map to Unicode


@dataclass(slots=True)
class _PdfContents:
    """Everything that layout analysis and the document's metadata need from a file."""

    page_count: int
    fields: dict[str, str]
    bookmarks: list[Bookmark]
    layers: list[TextLayer] = field(default_factory=list)
    scanned_pages: list[int] = field(default_factory=list)
    """The indexes of pages that need OCR and did not get it."""
    damaged_pages: list[int] = field(default_factory=list)


def convert_pdf(resource: Resource, options: ExtractOptions) -> Document:
    """Extract the file's words, analyze their layout and render the result as Markdown."""
    name = name_of(resource)
    contents = _extract_contents(resource, options)
    blocks, footnotes = analyze_layout(contents.layers, contents.bookmarks)
    if not blocks and contents.scanned_pages:
        raise EmptyPage(f"{name} is a scan, with no text to copy.", remedy="Read it with --ocr.")
    if not blocks and contents.damaged_pages:
        raise damaged_error(resource, "no page of it can be read")
    if not blocks:
        raise EmptyPage(f"{name} has no text.", remedy="Check that it is the right file.")
    title = contents.fields["Title"]
    return compose_document(
        render_html(blocks, footnotes),
        resource,
        options,
        title="" if _PLACEHOLDER_TITLE.fullmatch(title) else title,
        metadata=_build_metadata(contents),
        warnings=_list_warnings(contents),
    )


def _extract_contents(resource: Resource, options: ExtractOptions) -> _PdfContents:
    """Read every page of a file. A damaged page is recorded and skipped."""
    with closing(_open_pdf(resource)) as pdf, closing(AnnotationReader(pdf)) as annotations:
        contents = _PdfContents(len(pdf), dict(_read_info(pdf)), list(_read_bookmarks(pdf)))
        extractor = _PageExtractor(pdf, annotations, contents, resource, options)
        for index in range(contents.page_count):
            extractor.extract(index)
    detect_monospace(contents.layers)
    return contents


def _open_pdf(resource: Resource) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(resource.body)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise encrypted_error(resource) from error
        raise damaged_error(resource, "it is not a whole PDF") from error


def _read_info(pdf: pdfium.PdfDocument) -> Iterator[tuple[str, str]]:
    for key in _INFO_KEYS:
        try:
            value = one_line(pdf.get_metadata_value(key))
        except UnicodeError:
            value = ""
        yield key, "" if is_placeholder(value) else value


def _read_bookmarks(pdf: pdfium.PdfDocument) -> Iterator[Bookmark]:
    for entry in islice(pdf.get_toc(), _MAX_BOOKMARKS):
        target = entry.get_dest()
        if target is not None and (page := target.get_index()) is not None:
            try:
                yield Bookmark(entry.get_title(), entry.level, page)
            except UnicodeError:
                continue


class _PageExtractor:
    """Adds one page at a time to a `_PdfContents`, within the size limit."""

    def __init__(
        self,
        pdf: pdfium.PdfDocument,
        annotations: AnnotationReader,
        contents: _PdfContents,
        resource: Resource,
        options: ExtractOptions,
    ) -> None:
        self._pdf, self._contents, self._options = pdf, contents, options
        self._name, self._fonts, self._annotations = name_of(resource), FontCache(), annotations
        self._budget = SizeBudget(resource, options)
        self._budget.spend(contents.page_count * _BYTES_PER_PAGE)

    def extract(self, index: int) -> None:
        try:
            with closing(self._pdf[index]) as page:
                layers, is_scan = self._read_layers(page, index)
                bitmap = render_page(page) if is_scan and self._options.ocr else None
        except pdfium.PdfiumError:
            self._contents.damaged_pages.append(index)
            return
        if bitmap:
            recognized = ocr_page(bitmap, index, self._options, self._name)
            for layer in recognized:
                if any(RIGHT_TO_LEFT.search(word.text) for word in layer.words):
                    reorder_layer(layer)
            layers = recognized or layers
        elif is_scan:
            self._contents.scanned_pages.append(index)
        self._contents.layers += layers

    def _read_layers(self, page: pdfium.PdfPage, index: int) -> tuple[list[TextLayer], bool]:
        """Return the page's text layers, and whether it shows text that only OCR can read."""
        annotations, graphics = self._annotations.read(page), extract_graphics(page)
        box = Rect(*page.get_bbox())
        with closing(page.get_textpage()) as text_page:
            entered = sum(len(value.text) for value in annotations.values)
            self._budget.spend((text_page.count_chars() + entered) * _BYTES_PER_CHARACTER)
            text = read_text(text_page)
            has_rtl = bool(RIGHT_TO_LEFT.search(text))
            extractor = (GlyphExtractor if has_rtl else WordExtractor)(text_page, text, self._fonts)
            directions = extractor.extract(annotations.areas)
            rules = {
                turns: [x.rotate(turns) for x in graphics.rules] for turns in directions or [0]
            }
            strikes = [
                MarkedArea(strike.rotate(turns), is_struck=True)
                for turns, words in directions.items()
                for strike in find_strikes(words, rules[turns])
            ]
            if strikes:  # Only the extractor can split a word that is partly struck.
                directions = extractor.extract(annotations.areas + strikes)
        page_area = (box.x1 - box.x0) * (box.y1 - box.y0)
        is_image = graphics.image_area > _MIN_SCAN_COVERAGE * page_area
        layers: list[TextLayer] = []
        printed: list[Word] = []
        by_size = sorted(directions.items(), key=lambda item: -len(item[1]))
        for turns, words in by_size or [(0, [])]:
            bounds = box.rotate(turns)
            dots = [dot.rotate(turns) for dot in graphics.dots]
            words = _drop_off_page(words, bounds)
            words = drop_unseen_words(page, words, graphics, turns, is_image=is_image)
            layer = TextLayer(index, bounds, words, rules[turns], dots)
            printed += words
            if not layers:
                insert_field_values(layer, annotations.values, turns)
            if has_rtl:
                reorder_layer(layer)
            layers.append(layer)
        if is_image and len(printed) > _MAX_WORDS_ON_SCAN and len({x.font for x in printed}) == 1:
            snap_font_sizes([word for layer in layers for word in layer.words])  # It has OCR text.
        return [layer for layer in layers if layer.words], _needs_ocr(printed, graphics, is_image)


def _needs_ocr(words: list[Word], graphics: PageGraphics, is_image: bool) -> bool:
    if not words:
        return graphics.image_area > 0 or graphics.path_count >= _MIN_PATHS_IN_OUTLINED_TEXT
    if len(words) <= _MAX_WORDS_ON_SCAN:
        return is_image
    legible = (word for word in words if _LEGIBLE.search(word.text) or word.text == ".")
    enough = math.ceil(_MIN_LEGIBLE * len(words))
    return len(list(islice(legible, enough))) < enough


def _drop_off_page(words: list[Word], page: Rect) -> list[Word]:
    """Return the words that are on the page.

    Words up to a page's width past the right edge are kept: a long line of code may run off it.
    """
    right_limit = page.x1 + (page.x1 - page.x0)
    return [
        word
        for word in words
        if page.y0 <= word.y <= page.y1
        and page.x0 <= word.x1
        and page.x0 - right_limit <= word.x0 <= word.x1 <= right_limit
    ]


def _build_metadata(contents: _PdfContents) -> Metadata:
    fields = contents.fields
    created, modified = (_DATE.match(fields[key]) for key in ("CreationDate", "ModDate"))
    return {
        "author": fields["Author"],
        "description": fields["Subject"],
        "keywords": tuple(filter(None, map(str.strip, re.split("[,;]", fields["Keywords"])))),
        "published": "-".join(created.groups()) if created else "",
        "modified": "-".join(modified.groups()) if modified else "",
        "pages": contents.page_count,
    }


def _list_warnings(contents: _PdfContents) -> Iterator[str]:
    if contents.scanned_pages:
        pages = _format_page_ranges(contents.scanned_pages)
        yield f"There is a scan or a picture on {pages}. Read it with --ocr."
    if contents.damaged_pages:
        pages = _format_page_ranges(contents.damaged_pages)
        yield f"The file is damaged: {pages} could not be read."


def _format_page_ranges(indexes: list[int]) -> str:
    """Format page indexes for a message, as in `page 2` or `pages 2-4, 9`."""
    runs = [
        [index + 1 for _, index in run]
        for _, run in groupby(enumerate(indexes), lambda pair: pair[1] - pair[0])
    ]
    ranges = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    rest = " and more" if len(ranges) > _MAX_RANGES_LISTED else ""
    return f"page{'s' * (len(indexes) > 1)} {', '.join(ranges[:_MAX_RANGES_LISTED])}{rest}"
