"""Extract what a page has besides text: rules, dots, images and link areas.

Rectangles are in the file's coordinates, in which y grows upward.
"""

import ctypes
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pulpie_cli.readers.pdf import native
from pulpie_cli.readers.pdf.model import Rect, Word, midline

_MAX_RULE_THICKNESS = 3.2  # points
_MIN_DOT_SIZE = 1.8  # points
_MAX_DOT_SIZE = 8.0
_MIN_DOT_ASPECT = 0.8  # its short side over its long side
_MAX_OBJECTS = 50_000  # A page with more is a map or a plot.
_MAX_SEGMENTS = 400
_MAX_FORM_DEPTH = 8
_MAX_SKEW = 0.5  # points by which a horizontal or vertical line may be off its axis

_MAX_LINKS_PER_PAGE = 2000
_BAND_HEIGHT = 8.0  # points; links are indexed by horizontal bands of the page
_MAX_BANDS_PER_LINK = 20  # A taller link covers an image, not words.


@dataclass(slots=True)
class PageGraphics:
    """The drawings and images of one page."""

    rules: list[Rect] = field(default_factory=list)
    dots: list[Rect] = field(default_factory=list)
    image_area: float = 0
    path_count: int = 0
    """Text that was converted to outlines makes many paths."""


def extract_graphics(page: pdfium.PdfPage) -> PageGraphics:
    """Sort a page's paths into rules and dots, and total the area of its images."""
    graphics = PageGraphics()
    handle = native.handle_address(page.raw)
    objects = (
        native.page_object(handle, index) for index in range(raw.FPDFPage_CountObjects(page.raw))
    )
    edges = (ctypes.c_float * 4)()
    addresses = [
        ctypes.addressof(edges) + index * ctypes.sizeof(ctypes.c_float) for index in range(4)
    ]
    for graphic, kind, matrix in islice(_walk_graphics(objects, None, 0), _MAX_OBJECTS):
        native.object_bounds(graphic, *addresses)
        box = Rect(*matrix.on_rect(*edges)) if matrix else Rect(*edges)
        if not math.isfinite(sum(box)):
            continue
        short, long = sorted((box.x1 - box.x0, box.y1 - box.y0))
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            graphics.image_area += short * long
            continue
        graphics.path_count += 1
        if long <= _MAX_DOT_SIZE and short >= max(_MIN_DOT_SIZE, _MIN_DOT_ASPECT * long):
            graphics.dots.append(box)
        elif short <= _MAX_RULE_THICKNESS:
            graphics.rules.append(box)
        else:
            path = ctypes.cast(graphic, raw.FPDF_PAGEOBJECT)
            graphics.rules += _find_straight_segments(path, matrix)
    return graphics


def _walk_graphics(
    objects: Iterator[int], matrix: pdfium.PdfMatrix | None, depth: int
) -> Iterator[tuple[int, int, pdfium.PdfMatrix | None]]:
    """Yield each path and image, with its type and the matrix of the forms that contain it."""
    for graphic in objects:
        kind = native.object_type(graphic)
        if kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            yield graphic, kind, matrix
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _MAX_FORM_DEPTH:
            form = ctypes.cast(graphic, raw.FPDF_PAGEOBJECT)
            count = raw.FPDFFormObj_CountObjects(form)
            inner = (native.form_object(graphic, index) for index in range(count))
            yield from _walk_graphics(inner, _read_matrix(form, matrix), depth + 1)


def _read_matrix(graphic: object, outer: pdfium.PdfMatrix | None) -> pdfium.PdfMatrix:
    raw_matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(graphic, raw_matrix)
    matrix = pdfium.PdfMatrix.from_raw(raw_matrix)
    return matrix.multiply(outer) if outer else matrix


def _find_straight_segments(path: object, outer: pdfium.PdfMatrix | None) -> Iterator[Rect]:
    """Yield the horizontal and vertical segments of a stroked path, such as a frame or a grid."""
    fill, is_stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, is_stroked)
    count = raw.FPDFPath_CountSegments(path)
    if not is_stroked.value or count > _MAX_SEGMENTS:
        return
    matrix = _read_matrix(path, outer)
    x, y = ctypes.c_float(), ctypes.c_float()
    x0 = y0 = 0.0
    for index in range(count):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        x1, y1 = matrix.on_point(x.value, y.value)
        is_line = raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO
        if is_line and min(abs(x1 - x0), abs(y1 - y0)) <= _MAX_SKEW:
            yield Rect(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
        x0, y0 = x1, y1


class PageLinks:
    """The areas of a page that link to a URL."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._areas = list(_read_link_areas(page))
        self._bands: dict[int, dict[int, list[tuple[Rect, str]]]] = {}

    def __bool__(self) -> bool:
        return bool(self._areas)

    def overlaps(self, word: Word, turns: int) -> bool:
        return any(
            box.x0 < word.x1 and word.x0 < box.x1 for box, _ in self._links_on_line(word, turns)
        )

    def url_at(self, x: float, word: Word, turns: int) -> str:
        """Return the URL that is linked at position `x` of a word, or an empty string."""
        return next(
            (url for box, url in self._links_on_line(word, turns) if box.x0 <= x <= box.x1), ""
        )

    def _links_on_line(self, word: Word, turns: int) -> list[tuple[Rect, str]]:
        if turns not in self._bands:
            bands = self._bands[turns] = defaultdict(list)
            for area, url in self._areas:
                box = area.rotate(turns)
                first, last = int(box.y0 // _BAND_HEIGHT), int(box.y1 // _BAND_HEIGHT)
                for band in range(first, last + 1)[:_MAX_BANDS_PER_LINK]:
                    bands[band].append((box, url))
        y = midline(word)
        near = self._bands[turns].get(int(y // _BAND_HEIGHT), ()) if math.isfinite(y) else ()
        return [(box, url) for box, url in near if box.y0 <= y <= box.y1]


def _read_link_areas(page: pdfium.PdfPage) -> Iterator[tuple[Rect, str]]:
    position, link, rect = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    while position.value < _MAX_LINKS_PER_PAGE and raw.FPDFLink_Enumerate(page.raw, position, link):
        action = raw.FPDFLink_GetAction(link)
        if not action or raw.FPDFAction_GetType(action) != raw.PDFACTION_URI:
            continue
        url = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(page.pdf.raw, action, None, 0))
        raw.FPDFAction_GetURIPath(page.pdf.raw, action, url, len(url))
        raw.FPDFLink_GetAnnotRect(link, rect)
        box = Rect(rect.left, rect.bottom, rect.right, rect.top)
        if math.isfinite(sum(box)):
            yield box, url.value.decode(errors="replace").strip()
