"""Extract the words of a page, with their positions, fonts and links.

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
from pulpie_cli.readers.pdf.characters import LINE_END_HYPHEN, RIGHT_TO_LEFT, normalize_text
from pulpie_cli.readers.pdf.fonts import FontCache
from pulpie_cli.readers.pdf.graphics import PageLinks
from pulpie_cli.readers.pdf.model import Font, Word, rotate_point

_SPACES = " \t\xa0\u2002-\u200a\u202f\u3000"
_TOKEN = re.compile(
    f"([{_SPACES}])?([^{_SPACES}\r\n{LINE_END_HYPHEN}]+{LINE_END_HYPHEN}?|{LINE_END_HYPHEN})"
)
_MAX_SLANT = 0.12  # of a quarter turn; steeper text is a watermark or a chart's label
_MIN_SPACE = 0.15  # ems more than the gap between the other letters of a word
_MIN_RELIABLE_SIZE = 2  # Bitmap fonts report a size of 1 or less.
_MEAN_LETTER_WIDTH = 0.5  # ems
_MAX_FAINT_INK = 12  # of 255


class _GlyphStyle(NamedTuple):
    font: Font
    size: float
    turns: int | None
    """Quarter turns anticlockwise, or None for text at any other angle, which is dropped."""


class _TextState(NamedTuple):
    """What all the characters of one PDF text object share."""

    style: _GlyphStyle
    baseline: float
    is_faint: bool = False
    """Whether it is white, transparent or not painted."""


class _CharacterEdges(NamedTuple):
    """Where each character starts and ends along one direction, and the gap after it."""

    lefts: list[float]
    rights: list[float]
    gaps: list[float]


_DROPPED_STYLE = _GlyphStyle(Font(), 1, None)


class WordExtractor:
    """Splits the characters of one page into words."""

    def __init__(self, text_page: pdfium.PdfTextPage, fonts: FontCache, links: PageLinks) -> None:
        self._page = native.handle_address(text_page.raw)
        self._count: int = text_page.count_chars()
        self._fonts, self._links = fonts, links
        self._fonts_by_handle: dict[int, Font] = {}
        self._states: dict[int | None, _TextState] = {None: _TextState(_DROPPED_STYLE, 0)}
        self._styles: dict[tuple[float, ...], _GlyphStyle] = {}
        self._matrix = (ctypes.c_float * 6)()
        self._matrix_address = ctypes.addressof(self._matrix)
        self._channels = (ctypes.c_uint * 4)()
        self._channel_addresses = [
            ctypes.addressof(self._channels) + index * ctypes.sizeof(ctypes.c_uint)
            for index in range(4)
        ]
        self.faint_words: defaultdict[int, list[Word]] = defaultdict(list)
        """After `extract`: the words that a white page would not show, grouped likewise."""
        self._boxes = self._read_boxes()
        self._edges: dict[int, _CharacterEdges] = {}

    def extract(self) -> dict[int, list[Word]]:
        """Return the words in content-stream order, grouped by their rotation in quarter turns."""
        text, page, object_at = self._read_text(), self._page, native.char_object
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
                    for word in self._make_words(text, start, end, state, turns):
                        if word.text:
                            word.has_space_before, has_space_before = has_space_before, False
                            by_turns[turns].append(word)
                            if state.is_faint:
                                self.faint_words[turns].append(word)
        for words in by_turns.values():
            _estimate_sizes(words)
        return by_turns

    def _read_text(self) -> str:
        """Return the page's text, with exactly one character for each of PDFium's indexes."""
        units = (ctypes.c_uint16 * (2 * self._count + 1))()
        length = native.page_text(self._page, 0, self._count, units) - 1
        text = bytes(units)[: 2 * length].decode("utf-16", "surrogatepass")
        if len(text) == length == self._count:
            return text.replace("\ufffe", LINE_END_HYPHEN)
        # The bulk call dropped control characters or made surrogate pairs, so its indexes are off.
        codes = map(native.char_code, repeat(self._page), range(self._count))
        return "".join([chr(code) if code <= sys.maxunicode else "\0" for code in codes])

    def _split_by_state(
        self, token: str, start: int, end: int
    ) -> list[tuple[int, int, _TextState]]:
        """Split a token that spans several text objects, as browsers draw a letter at a time."""
        first = self._state_at(start)
        if token.isalpha() and token.isascii() and first == self._state_at(end - 1):
            return [(start, end, first)]
        runs = (
            (state, list(indexes)) for state, indexes in groupby(range(start, end), self._state_at)
        )
        return [(indexes[0], indexes[-1] + 1, state) for state, indexes in runs]

    def _make_words(
        self, text: str, start: int, end: int, state: _TextState, turns: int
    ) -> list[Word]:
        """Return the words of one run, split at wide gaps and at the edges of links."""
        lefts, rights, gaps = self._edges.get(turns) or self._cache_edges(turns)
        size = state.style.size
        words = []
        cuts = [start, end]
        # PDFium misses a space that is made with character spacing, as Ghostscript's are.
        inner_gaps, space = gaps[start : end - 1], _MIN_SPACE * size
        has_wide_gap = inner_gaps and max(inner_gaps) > space and size >= _MIN_RELIABLE_SIZE
        if has_wide_gap and not RIGHT_TO_LEFT.search(text, start, end):
            if len(inner_gaps) > 1 or text[start:end].isupper():  # Its letters may be spread.
                space += max(min(inner_gaps), 0)
            cuts[1:1] = (index for index, gap in enumerate(inner_gaps, start + 1) if gap > space)
        for first, last in pairwise(cuts):
            word = _make_word(text, first, last, state, lefts, rights)
            if not (self._links and self._links.overlaps(word, turns)):
                words.append(word)
                continue
            middles = ((lefts[index] + rights[index]) / 2 for index in range(first, last))
            for link, run in groupby([self._links.url_at(x, word, turns) for x in middles]):
                stop = first + len(list(run))
                words.append(_make_word(text, first, stop, state, lefts, rights))
                words[-1].link, first = link, stop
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

    def _state_at(self, index: int) -> _TextState:
        text_object = native.char_object(self._page, index)
        if (state := self._states.get(text_object)) is None:
            native.char_matrix(self._page, index, self._matrix_address)
            a, b, c, d, x, y = self._matrix[:]
            font, size = native.object_font(text_object), native.char_size(self._page, index)
            if (style := self._styles.get(key := (font, size, a, b, c, d))) is None:
                style = self._styles[key] = self._make_style(font, size)
            _, baseline = rotate_point(x, y, style.turns or 0)
            state = self._states[text_object] = _TextState(
                style, baseline, self._is_faint(text_object)
            )
        return state

    def _is_faint(self, text_object: int) -> bool:
        if native.object_render_mode(text_object) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            return True
        if not native.object_fill(text_object, *self._channel_addresses):
            return False
        red, green, blue, alpha = self._channels[:]
        return bool((255 - min(red, green, blue)) * alpha <= 255 * _MAX_FAINT_INK)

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


def _make_word(
    text: str, start: int, end: int, state: _TextState, lefts: list[float], rights: list[float]
) -> Word:
    (font, size, _), y, _ = state
    letters, x0, x1 = text[start:end], lefts[start], rights[end - 1]
    if not letters.isascii() and RIGHT_TO_LEFT.search(letters):
        x0, x1 = min(lefts[start:end]), max(rights[start:end])
        if letters.isalpha():  # PDFium reverses such letters in some files but not in others.
            from_right = sorted(range(start, end), key=rights.__getitem__, reverse=True)
            letters = "".join(text[index] for index in from_right)
    return Word(normalize_text(letters), x0, x1, y, size, font, False)
