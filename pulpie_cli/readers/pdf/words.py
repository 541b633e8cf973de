"""Extract the words of a page, with their positions, fonts, links and strike-outs.

PDFium reports on one character at a time, so the number of calls decides the speed. Boxes are
fetched for the whole page with no Python between the calls. A word's style is looked up only at its
two ends, unless they differ.
"""

import ctypes
import math
import re
import sys
from collections import defaultdict, deque
from itertools import count, groupby, pairwise, repeat
from operator import sub
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pulpie_cli.readers.pdf import native
from pulpie_cli.readers.pdf.annotations import AreaIndex, MarkedArea, marks_at
from pulpie_cli.readers.pdf.characters import LINE_END_HYPHEN, normalize_text
from pulpie_cli.readers.pdf.fonts import FontCache
from pulpie_cli.readers.pdf.model import Font, Paint, Word, rotate_point

_SPACES = " \t\xa0\u2002-\u200a\u202f\u3000"
_TOKEN = re.compile(
    f"([{_SPACES}])?([^{_SPACES}\r\n{LINE_END_HYPHEN}]+{LINE_END_HYPHEN}?|{LINE_END_HYPHEN})"
)
_MAX_SLANT = 0.12  # of a quarter turn; steeper text is a watermark or a chart's label
_MIN_SPACE = 0.15  # ems more than the gap between the other letters of a word
_MIN_RELIABLE_SIZE = 2  # Bitmap fonts report a size of 1 or less.
_MEAN_LETTER_WIDTH = 0.5  # ems


class _GlyphStyle(NamedTuple):
    font: Font
    size: float
    turns: int | None
    """Quarter turns anticlockwise, or None for text at any other angle, which is dropped."""


class TextState(NamedTuple):
    """What all the characters of one PDF text object share."""

    style: _GlyphStyle
    baseline: float
    paint: Paint

    def looks_like(self, other: "TextState") -> bool:
        return self[:2] == other[:2] and self.paint.color == other.paint.color


class _CharacterEdges(NamedTuple):
    """Where each character starts and ends along one direction, and the gap after it."""

    lefts: list[float]
    rights: list[float]
    gaps: list[float]


_DROPPED_STYLE = _GlyphStyle(Font(), 1, None)


def read_text(text_page: pdfium.PdfTextPage) -> str:
    """Return a page's text, with exactly one character for each of PDFium's indexes."""
    page, total = native.handle_address(text_page.raw), text_page.count_chars()
    units = (ctypes.c_uint16 * (2 * total + 1))()
    length = native.page_text(page, 0, total, units) - 1
    text = bytes(units)[: 2 * length].decode("utf-16", "surrogatepass")
    if len(text) == length == total:
        return text.replace("\ufffe", LINE_END_HYPHEN)
    # The bulk call dropped control characters or made surrogate pairs, so its indexes are off.
    codes = map(native.char_code, repeat(page), range(total))
    return "".join([chr(code) if code <= sys.maxunicode else "\0" for code in codes])


class WordExtractor:
    """Splits the characters of one page into words."""

    def __init__(self, text_page: pdfium.PdfTextPage, text: str, fonts: FontCache) -> None:
        self._page = native.handle_address(text_page.raw)
        self._text, self._count = text, len(text)
        self._fonts = fonts
        self._areas: AreaIndex | None = None
        self._fonts_by_handle: dict[int, Font] = {}
        self._states: dict[int | None, TextState] = {
            None: TextState(_DROPPED_STYLE, 0, Paint(0, None))
        }
        self._styles: dict[tuple[float, ...], _GlyphStyle] = {}
        self._matrix = (ctypes.c_float * 6)()
        self._matrix_address = ctypes.addressof(self._matrix)
        self._boxes = self._read_boxes()
        self._edges: dict[int, _CharacterEdges] = {}

    def extract(self, areas: list[MarkedArea]) -> dict[int, list[Word]]:
        """Return the words in content-stream order, grouped by their rotation in quarter turns."""
        text, page, object_at = self._text, self._page, native.char_object
        self._areas = AreaIndex(areas) if areas else None
        by_turns: defaultdict[int, list[Word]] = defaultdict(list)
        for token in _TOKEN.finditer(text):
            start, end = token.span(2)
            has_space_before = token.start() < start
            text_object = object_at(page, start)
            runs = [(start, end, self._states.get(text_object) or self._state_at(start))]
            if end - start > 1 and text_object != object_at(page, end - 1):
                runs = self._split_by_state(token[2], start, end)
            for start, end, state in runs:
                if (turns := state.style.turns) is not None:
                    for word in self._make_words(start, end, state, turns):
                        if word.text:
                            word.has_space_before, has_space_before = has_space_before, False
                            by_turns[turns].append(word)
        for words in by_turns.values():
            _estimate_sizes(words)
        return by_turns

    def _split_by_state(self, token: str, start: int, end: int) -> list[tuple[int, int, TextState]]:
        """Split a token that spans several text objects, as browsers draw a letter at a time."""
        first = self._state_at(start)
        if token.isalpha() and token.isascii() and first.looks_like(self._state_at(end - 1)):
            return [(start, end, first)]
        runs, run_start = [], start
        for index in range(start + 1, end):
            if not first.looks_like(state := self._state_at(index)):
                runs.append((run_start, index, first))
                run_start, first = index, state
        return [*runs, (run_start, end, first)]

    def _make_words(self, start: int, end: int, state: TextState, turns: int) -> list[Word]:
        """Return the words of one run, split at wide gaps and at the edges of marked areas."""
        lefts, rights, gaps = self._edges.get(turns) or self._cache_edges(turns)
        text, ((font, size, _), y, paint) = self._text, state
        bounds = [(start, end)]
        # PDFium misses a space that is made with character spacing, as Ghostscript's are.
        inner_gaps, space = gaps[start : end - 1], _MIN_SPACE * size
        if inner_gaps and max(inner_gaps) > space and size >= _MIN_RELIABLE_SIZE:
            if len(inner_gaps) > 1 or text[start:end].isupper():  # Its letters may be spread.
                space += max(min(inner_gaps), 0)
            cuts = [index for index, gap in enumerate(inner_gaps, start + 1) if gap > space]
            bounds = list(pairwise([start, *cuts, end]))
        words = []
        for first, last in bounds:
            letters = text[first:last]
            if not (letters.isalnum() and letters.isascii()):
                letters = normalize_text(letters)
            word = Word(letters, lefts[first], rights[last - 1], y, size, font, False, paint)
            if not (self._areas and (areas := self._areas.find(word, turns))):
                words.append(word)
                continue
            middles = ((lefts[index] + rights[index]) / 2 for index in range(first, last))
            for marks, run in groupby([marks_at(x, areas) for x in middles]):
                stop = first + len(list(run))
                letters, x0, x1 = normalize_text(text[first:stop]), lefts[first], rights[stop - 1]
                words.append(Word(letters, x0, x1, y, size, font, False, paint, *marks))
                first = stop
        return words

    def _read_boxes(self) -> list[float]:
        """Return the left, top, right and bottom of each character, in one flat list."""
        boxes = (ctypes.c_float * (4 * self._count))()
        addresses = count(ctypes.addressof(boxes), 4 * ctypes.sizeof(ctypes.c_float))
        deque(map(native.char_box, repeat(self._page), range(self._count), addresses), maxlen=0)
        return boxes[:]

    def _cache_edges(self, turns: int) -> _CharacterEdges:
        starts, ends = self._boxes[-turns % 4 :: 4], self._boxes[(2 - turns) % 4 :: 4]
        if turns >= 2:
            starts, ends = [-x for x in starts], [-x for x in ends]
        self._edges[turns] = _CharacterEdges(starts, ends, list(map(sub, starts[1:], ends)))
        return self._edges[turns]

    def _state_at(self, index: int) -> TextState:
        text_object = native.char_object(self._page, index)
        if (state := self._states.get(text_object)) is None:
            native.char_matrix(self._page, index, self._matrix_address)
            a, b, c, d, x, y = self._matrix[:]
            font, size = native.object_font(text_object), native.char_size(self._page, index)
            if (style := self._styles.get(key := (font, size, a, b, c, d))) is None:
                style = self._styles[key] = self._make_style(font, size)
            _, baseline = rotate_point(x, y, style.turns or 0)
            is_painted = native.object_render_mode(text_object) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
            paint = Paint(text_object, native.read_fill_color(text_object) if is_painted else None)
            state = self._states[text_object] = TextState(style, baseline, paint)
        return state

    def _make_style(self, font: int, size: float) -> _GlyphStyle:
        """Return the style of the text object whose matrix was read last."""
        if font not in self._fonts_by_handle:
            self._fonts_by_handle[font] = self._fonts.get(font)
        a, b, c, d = (value * size for value in self._matrix[:4])
        height = abs(a * d - b * c) / (math.hypot(a, b) or 1)
        if not math.isfinite(height):
            return _DROPPED_STYLE
        angle = math.atan2(b, a) / (math.pi / 2)
        turns = round(angle) % 4 if abs(angle - round(angle)) <= _MAX_SLANT else None
        return _GlyphStyle(self._fonts_by_handle[font], round(height, 1), turns)


def _estimate_sizes(words: list[Word]) -> None:
    """Estimate the size of words in fonts that report none, from the words' widths."""
    unsized: defaultdict[Font, list[Word]] = defaultdict(list)
    for word in words:
        if word.size < _MIN_RELIABLE_SIZE:
            unsized[word.font].append(word)
    for same_font in unsized.values():
        total_width = sum(word.x1 - word.x0 for word in same_font)
        em = total_width / sum(len(word.text) for word in same_font) / _MEAN_LETTER_WIDTH
        size = max(round(em), 1) if math.isfinite(em) else 1
        for word in same_font:
            word.size = size
