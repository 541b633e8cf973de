"""What a page draws besides text: rules, dots and pictures. Boxes are as in the file, y upward."""

import ctypes
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pulpie_cli.readers.pdf import native
from pulpie_cli.readers.pdf.model import Box

THICKEST_RULE = 3.2
_SMALLEST_DOT, _LARGEST_DOT = 1.8, 8.0
_ROUND = 0.8  # A dot's short side is at least so much of its long one.
_MOST_OBJECTS = 50_000  # A page with more is a map or a plot.
_MOST_SEGMENTS = 400
_DEEPEST_FORM = 8
_STRAIGHT = 0.5  # points between the ends of a level or upright line


@dataclass(slots=True)
class Drawings:
    rules: list[Box] = field(default_factory=list)
    dots: list[Box] = field(default_factory=list)
    picture_area: float = 0
    shapes: int = 0
    """How many paths there are. Text that was turned to outlines is many."""


def drawings_of(page: pdfium.PdfPage) -> Drawings:
    found = Drawings()
    handle = native.address(page.raw)
    objects = (native.page_object(handle, at) for at in range(raw.FPDFPage_CountObjects(page.raw)))
    edges = (ctypes.c_float * 4)()
    places = [ctypes.addressof(edges) + at * ctypes.sizeof(ctypes.c_float) for at in range(4)]
    for drawn, kind, matrix in islice(_graphics(objects, None, 0), _MOST_OBJECTS):
        native.object_bounds(drawn, *places)
        box = Box(*matrix.on_rect(*edges)) if matrix else Box(*edges)
        if not math.isfinite(sum(box)):
            continue
        short, long = sorted((box.x1 - box.x0, box.y1 - box.y0))
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            found.picture_area += short * long
            continue
        found.shapes += 1
        if long <= _LARGEST_DOT and short >= max(_SMALLEST_DOT, _ROUND * long):
            found.dots.append(box)
        elif short <= THICKEST_RULE:
            found.rules.append(box)
        else:
            found.rules += _strokes(ctypes.cast(drawn, raw.FPDF_PAGEOBJECT), matrix)
    return found


def _graphics(
    objects: Iterator[int], matrix: pdfium.PdfMatrix | None, depth: int
) -> Iterator[tuple[int, int, pdfium.PdfMatrix | None]]:
    """Each path and picture, with its type and the matrix of the forms that hold it."""
    for drawn in objects:
        kind = native.object_type(drawn)
        if kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            yield drawn, kind, matrix
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
            form = ctypes.cast(drawn, raw.FPDF_PAGEOBJECT)
            count = raw.FPDFFormObj_CountObjects(form)
            inner = (native.form_object(drawn, at) for at in range(count))
            yield from _graphics(inner, _matrix(form, matrix), depth + 1)


def _matrix(drawn: object, outer: pdfium.PdfMatrix | None) -> pdfium.PdfMatrix:
    own = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(drawn, own)
    matrix = pdfium.PdfMatrix.from_raw(own)
    return matrix.multiply(outer) if outer else matrix


def _strokes(path: object, outer: pdfium.PdfMatrix | None) -> Iterator[Box]:
    """The level and upright lines of a path that is a frame or a whole grid."""
    fill, is_stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, is_stroked)
    count = raw.FPDFPath_CountSegments(path)
    if not is_stroked.value or count > _MOST_SEGMENTS:
        return
    matrix = _matrix(path, outer)
    x, y = ctypes.c_float(), ctypes.c_float()
    x0 = y0 = 0.0
    for at in range(count):
        segment = raw.FPDFPath_GetPathSegment(path, at)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        x1, y1 = matrix.on_point(x.value, y.value)
        is_line = raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO
        if is_line and min(abs(x1 - x0), abs(y1 - y0)) <= _STRAIGHT:
            yield Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
        x0, y0 = x1, y1
