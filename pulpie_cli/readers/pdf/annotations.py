"""Read a page's annotations: links, strike-outs, and what was entered in a form.

Rectangles are in the file's coordinates, in which y grows upward.
"""

import ctypes
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pulpie_cli.readers.pdf.model import FieldValue, Rect, Word, midline

_MAX_ANNOTATIONS = 2000  # per page
_MAX_STRUCK_LINES = 200  # per annotation
_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_CHECK_FIELDS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICE_FIELDS = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)

_BAND_HEIGHT = 8.0  # points; areas are indexed by horizontal bands of the page
_MAX_BANDS_PER_AREA = 20  # A taller link covers an image, not words.


class MarkedArea(NamedTuple):
    """An area whose text links to a URL, or is struck out."""

    box: Rect
    url: str = ""
    is_struck: bool = False


@dataclass(slots=True)
class PageAnnotations:
    """The annotations of one page that change its text or add to it."""

    areas: list[MarkedArea] = field(default_factory=list)
    values: list[FieldValue] = field(default_factory=list)


class AnnotationReader:
    """Reads the annotations of one file's pages."""

    def __init__(self, pdf: pdfium.PdfDocument) -> None:
        self._pdf, self._cleanup = pdf, ExitStack()
        self._form_info = raw.FPDF_FORMFILLINFO(version=2)  # With no JavaScript platform.

    def close(self) -> None:
        self._cleanup.close()

    def read(self, page: pdfium.PdfPage) -> PageAnnotations:
        found = PageAnnotations(list(_read_links(page)))
        count = min(raw.FPDFPage_GetAnnotCount(page.raw), _MAX_ANNOTATIONS)
        if count == len(found.areas):
            return found
        with ExitStack() as stack:
            widgets = []
            for index in range(count):
                annotation = raw.FPDFPage_GetAnnot(page.raw, index)
                stack.callback(raw.FPDFPage_CloseAnnot, annotation)
                kind = raw.FPDFAnnot_GetSubtype(annotation)
                if kind == raw.FPDF_ANNOT_LINK or raw.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN:
                    continue
                if kind == raw.FPDF_ANNOT_STRIKEOUT:
                    found.areas += (MarkedArea(box, "", True) for box in _read_quads(annotation))
                elif kind == raw.FPDF_ANNOT_FREETEXT:  # Typed onto a form that has no fields.
                    typed = _read_string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
                    found.values.append(FieldValue(_read_box(annotation), typed))
                elif kind == raw.FPDF_ANNOT_WIDGET:
                    widgets.append(annotation)
            if widgets:
                raw.FORM_OnAfterLoadPage(page.raw, self._form)
                stack.callback(raw.FORM_OnBeforeClosePage, page.raw, self._form)
                found.values += map(self._read_field, widgets)
        found.areas = [area for area in found.areas if math.isfinite(sum(area.box))]
        found.values = [x for x in found.values if x.text.strip() and math.isfinite(sum(x.box))]
        return found

    @cached_property
    def _form(self) -> Any:
        form = raw.FPDFDOC_InitFormFillEnvironment(self._pdf.raw, self._form_info)
        self._cleanup.callback(raw.FPDFDOC_ExitFormFillEnvironment, form)
        return form

    def _read_field(self, widget: object) -> FieldValue:
        """Return what a field shows. A button, a signature and a password give no text."""
        form, box = self._form, _read_box(widget)
        kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
        if kind in _CHECK_FIELDS:
            state = _read_string(raw.FPDFAnnot_GetStringValue, widget, b"AS")
            is_checked = state != "Off" if state else raw.FPDFAnnot_IsChecked(form, widget)
            return FieldValue(box, "☑" if is_checked else "☐", is_check_box=True)
        value = _read_string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
        if kind in _CHOICE_FIELDS:  # The value may be a code, and the page shows its label.
            labels = (
                _read_string(raw.FPDFAnnot_GetOptionLabel, form, widget, index)
                for index in range(raw.FPDFAnnot_GetOptionCount(form, widget))
                if raw.FPDFAnnot_IsOptionSelected(form, widget, index)
            )
            return FieldValue(box, ", ".join(labels) or value)
        is_password = (
            raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
        )
        is_text = kind == raw.FPDF_FORMFIELD_TEXTFIELD and not is_password
        return FieldValue(box, value if is_text else "")


def _read_links(page: pdfium.PdfPage) -> Iterator[MarkedArea]:
    position, link, rect = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    while position.value < _MAX_ANNOTATIONS and raw.FPDFLink_Enumerate(page.raw, position, link):
        action = raw.FPDFLink_GetAction(link)
        if not action or raw.FPDFAction_GetType(action) != raw.PDFACTION_URI:
            continue
        url = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(page.pdf.raw, action, None, 0))
        raw.FPDFAction_GetURIPath(page.pdf.raw, action, url, len(url))
        raw.FPDFLink_GetAnnotRect(link, rect)
        box = Rect(rect.left, rect.bottom, rect.right, rect.top)
        if math.isfinite(sum(box)):
            yield MarkedArea(box, url.value.decode(errors="replace").strip())


def _read_string(getter: Callable[..., int], *arguments: object) -> str:
    """Call a PDFium function that writes UTF-16 to a buffer, first for the length."""
    size = getter(*arguments, None, 0)
    units = (raw.FPDF_WCHAR * (size // 2 + 1))()
    getter(*arguments, units, size)
    return bytes(units).decode("utf-16-le", "ignore").rstrip("\0")


def _read_box(annotation: object) -> Rect:
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    return Rect(rect.left, rect.bottom, rect.right, rect.top)


def _read_quads(annotation: object) -> Iterator[Rect]:
    """Yield the part of each line that an annotation covers."""
    count, quad = raw.FPDFAnnot_CountAttachmentPoints(annotation), raw.FS_QUADPOINTSF()
    if not count:
        yield _read_box(annotation)
    for index in range(min(count, _MAX_STRUCK_LINES)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        yield Rect(min(xs), min(ys), max(xs), max(ys))


class AreaIndex:
    """Finds the marked areas that a word is in."""

    def __init__(self, areas: list[MarkedArea]) -> None:
        self._areas = areas
        self._bands: dict[int, dict[int, list[MarkedArea]]] = {}

    def find(self, word: Word, turns: int) -> list[MarkedArea]:
        """Return the areas that overlap a word, rotated as it is."""
        if turns not in self._bands:
            bands = self._bands[turns] = defaultdict(list)
            for area in self._areas:
                box = area.box.rotate(turns)
                first, last = int(box.y0 // _BAND_HEIGHT), int(box.y1 // _BAND_HEIGHT)
                for band in range(first, last + 1)[:_MAX_BANDS_PER_AREA]:
                    bands[band].append(area._replace(box=box))
        y = midline(word)
        near = self._bands[turns].get(int(y // _BAND_HEIGHT), ()) if math.isfinite(y) else ()
        return [
            area
            for area in near
            if area.box.y0 <= y <= area.box.y1 and area.box.x0 < word.x1 and word.x0 < area.box.x1
        ]


def marks_at(x: float, areas: list[MarkedArea]) -> tuple[str, bool]:
    """Return the URL that is linked at `x`, if any, and whether the text there is struck out."""
    url, is_struck = "", False
    for area in areas:
        if area.box.x0 <= x <= area.box.x1:
            url, is_struck = url or area.url, is_struck or area.is_struck
    return url, is_struck
