"""Extract a page one glyph at a time, for `bidi` to put in order."""

import ctypes
import re
import unicodedata
from itertools import groupby, pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pulpie_cli.readers.pdf import native
from pulpie_cli.readers.pdf.annotations import marks_at
from pulpie_cli.readers.pdf.characters import RIGHT_TO_LEFT, is_mostly_rtl, normalize_text
from pulpie_cli.readers.pdf.fonts import FontCache
from pulpie_cli.readers.pdf.model import Rect, Word, rotate_point
from pulpie_cli.readers.pdf.words import TextState, WordExtractor

# PDFium reverses the letters of a right-to-left ligature, except those of a presentation form.
_PRESENTATION_LIGATURE = re.compile("ل[اأإآ]|الله")
# In ems.
_MAX_SIDE_BEARING = 0.3
_CORE_BOTTOM, _CORE_TOP = 0.05, 0.2  # above the baseline


class GlyphExtractor(WordExtractor):
    """Makes a word of each glyph: a letter or a ligature, with any marks that are drawn with it.

    On a left-to-right page, only the lines that have right-to-left text are split like this.

    A browser gives a shaped glyph its letters as /ActualText. PDFium's box for those is only the
    ink of the first object that draws them, so it is widened, or spaces would seem to be around it.
    """

    def __init__(self, text_page: pdfium.PdfTextPage, text: str, fonts: FontCache) -> None:
        super().__init__(text_page, text, fonts)
        self._text_page = text_page
        self._is_mostly_rtl = is_mostly_rtl(text)
        self._parts = self._find_parts(text_page.page)

    def _find_parts(self, page: pdfium.PdfPage) -> dict[int, list[Rect]]:
        """Return the bounds of the objects that share one /ActualText, by the first of them."""
        with_text = {native.char_object(self._page, index) for index in range(len(self._text))}
        parts: dict[int, list[Rect]] = {}
        first, first_box = 0, None
        for text_object in page.get_objects([raw.FPDF_PAGEOBJ_TEXT], max_depth=1):
            handle, box = native.handle_address(text_object.raw), Rect(*text_object.get_bounds())
            is_marked = _has_actual_text(text_object)
            if handle in with_text:
                first, first_box = handle, box if is_marked else None
            elif is_marked and first_box and box.x0 < box.x1:
                parts.setdefault(first, [first_box]).append(box)
        return parts

    def _make_words(self, start: int, end: int, state: TextState, turns: int) -> list[Word]:
        line_end = self._text.find("\n", end)
        line = self._text.rfind("\n", 0, start) + 1, len(self._text) if line_end < 0 else line_end
        if not (self._is_mostly_rtl or RIGHT_TO_LEFT.search(self._text, *line)):
            return super()._make_words(start, end, state, turns)
        glyphs = [
            self._make_glyph(list(indexes), rotate_point(*origin, turns)[0], state, turns)
            for origin, indexes in groupby(range(start, end), self._read_origin)
        ]
        # Letters that PDFium put no space between have none, whatever their boxes say.
        for pair in pairwise(glyph for glyph in glyphs if RIGHT_TO_LEFT.match(glyph.text)):
            left, right = sorted(pair, key=lambda glyph: glyph.x0)
            if 0 < right.x0 - left.x1 < _MAX_SIDE_BEARING * left.size:
                left.x1 = right.x0
        return glyphs

    def _read_origin(self, index: int) -> tuple[float, float]:
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self._text_page.raw, index, x, y)
        return x.value, y.value

    def _make_glyph(self, indexes: list[int], origin: float, state: TextState, turns: int) -> Word:
        lefts, rights, _ = self._edges.get(turns) or self._cache_edges(turns)
        (font, size, _), y, paint = state
        letters = "".join(self._text[index] for index in indexes)
        if RIGHT_TO_LEFT.search(letters):
            from_right = sorted(indexes, key=lambda index: (-lefts[index], -index))
            is_one_box = lefts[from_right[0]] == lefts[from_right[-1]]
            if not (is_one_box and _PRESENTATION_LIGATURE.fullmatch(letters)):
                chars = (self._text[index] for index in from_right)
                letters = "".join(sorted(chars, key=lambda char: unicodedata.combining(char) > 0))
        x0, x1 = min(lefts[index] for index in indexes), max(rights[index] for index in indexes)
        # Vowel marks may overhang a space, and are left out: they are above or below the letters.
        core = Rect(x0 - size / 2, y - _CORE_TOP * size, x1 + size / 2, y - _CORE_BOTTOM * size)
        parts = self._parts.get(native.char_object(self._page, indexes[0]), ())
        if boxes := [box for part in parts if (box := part.rotate(turns)).overlaps(core)]:
            x0, x1 = min(box.x0 for box in boxes), max(box.x1 for box in boxes)
        if 0 < x0 - origin < _MAX_SIDE_BEARING * size:
            x0 = origin
        glyph = Word(normalize_text(letters), x0, x1, y, size, font, False, paint)
        if self._areas:
            glyph.link, glyph.is_struck = marks_at((x0 + x1) / 2, self._areas.find(glyph, turns))
        return glyph


def _has_actual_text(text_object: pdfium.PdfObject) -> bool:
    count = raw.FPDFPageObj_CountMarks(text_object.raw)
    marks = (raw.FPDFPageObj_GetMark(text_object.raw, index) for index in range(count))
    return any(raw.FPDFPageObjMark_GetParamValueType(mark, b"ActualText") for mark in marks)
