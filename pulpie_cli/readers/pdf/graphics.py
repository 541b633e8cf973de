"""Extract what a page has besides text: rules, dots, filled shapes and images.

Rectangles are in the file's coordinates, in which y grows upward.
"""

import ctypes
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, islice

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pulpie_cli.readers.pdf import native
from pulpie_cli.readers.pdf.model import Paint, Rect

_MAX_RULE_THICKNESS = 3.2  # points
_MIN_DOT_SIZE = 1.8  # points
_MAX_DOT_SIZE = 8.0
_MIN_DOT_ASPECT = 0.8  # its short side over its long side
_MAX_OBJECTS = 50_000  # A page with more is a map or a plot.
_MAX_SEGMENTS = 400
_MAX_SEGMENTS_IN_BOX = 18  # with rounded corners
_MAX_FORM_DEPTH = 8
_MAX_SKEW = 0.5  # points by which a horizontal or vertical line may be off its axis


@dataclass(slots=True)
class PageGraphics:
    """The drawings and images of one page."""

    rules: list[Rect] = field(default_factory=list)
    dots: list[Rect] = field(default_factory=list)
    fills: list[tuple[Rect, Paint]] = field(default_factory=list)
    """The bounds of each filled shape that could hide a word."""
    paint_order: dict[int, int] = field(default_factory=dict)
    """The position of each page object in the order of drawing, by its handle."""
    image_area: float = 0
    path_count: int = 0
    """Text that was converted to outlines makes many paths."""


def extract_graphics(page: pdfium.PdfPage) -> PageGraphics:
    """Sort a page's paths into rules, dots and fills, and total the area of its images."""
    graphics = PageGraphics()
    handle = native.handle_address(page.raw)
    objects = (
        native.page_object(handle, index) for index in range(raw.FPDFPage_CountObjects(page.raw))
    )
    edges = (ctypes.c_float * 4)()
    addresses = [
        ctypes.addressof(edges) + index * ctypes.sizeof(ctypes.c_float) for index in range(4)
    ]
    handles: list[int] = []
    for graphic, kind, matrix in islice(_walk_graphics(objects, None, 0, handles), _MAX_OBJECTS):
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
            is_filled, is_stroked = ctypes.c_int(), ctypes.c_int()
            raw.FPDFPath_GetDrawMode(path, is_filled, is_stroked)
            if is_stroked.value:
                graphics.rules += _find_straight_segments(path, matrix)
            if is_filled.value and raw.FPDFPath_CountSegments(path) <= _MAX_SEGMENTS_IN_BOX:
                graphics.fills.append((box, Paint(graphic, native.read_fill_color(graphic))))
    if graphics.fills:
        graphics.paint_order = dict(zip(handles, count()))
    return graphics


def _walk_graphics(
    objects: Iterator[int], matrix: pdfium.PdfMatrix | None, depth: int, handles: list[int]
) -> Iterator[tuple[int, int, pdfium.PdfMatrix | None]]:
    """Yield each path and image, with its type and the matrix of the forms that contain it.

    Every object that is passed, of any type, is added to `handles`.
    """
    for graphic in objects:
        handles.append(graphic)
        kind = native.object_type(graphic)
        if kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            yield graphic, kind, matrix
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _MAX_FORM_DEPTH:
            form = ctypes.cast(graphic, raw.FPDF_PAGEOBJECT)
            indexes = range(raw.FPDFFormObj_CountObjects(form))
            inner = (native.form_object(graphic, index) for index in indexes)
            yield from _walk_graphics(inner, _read_matrix(form, matrix), depth + 1, handles)


def _read_matrix(graphic: object, outer: pdfium.PdfMatrix | None) -> pdfium.PdfMatrix:
    raw_matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(graphic, raw_matrix)
    matrix = pdfium.PdfMatrix.from_raw(raw_matrix)
    return matrix.multiply(outer) if outer else matrix


def _find_straight_segments(path: object, outer: pdfium.PdfMatrix | None) -> Iterator[Rect]:
    """Yield the horizontal and vertical segments of a stroked path, such as a frame or a grid."""
    length = raw.FPDFPath_CountSegments(path)
    if length > _MAX_SEGMENTS:
        return
    matrix = _read_matrix(path, outer)
    x, y = ctypes.c_float(), ctypes.c_float()
    x0 = y0 = 0.0
    for index in range(length):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        x1, y1 = matrix.on_point(x.value, y.value)
        is_line = raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO
        if is_line and min(abs(x1 - x0), abs(y1 - y0)) <= _MAX_SKEW:
            yield Rect(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
        x0, y0 = x1, y1
