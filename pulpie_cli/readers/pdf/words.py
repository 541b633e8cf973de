"""The words of a page, with their places, fonts and links.

PDFium answers about one character at a time. Boxes are fetched for the whole page with no Python
between the calls; a style is asked for only at a word's two ends, unless they differ.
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

from pulpie_cli.readers.pdf import native
from pulpie_cli.readers.pdf.characters import LINE_END_HYPHEN, RIGHT_TO_LEFT, as_typed
from pulpie_cli.readers.pdf.fonts import Fonts
from pulpie_cli.readers.pdf.links import Links
from pulpie_cli.readers.pdf.model import Font, Word, upright

_SPACES = " \t\xa0\u2002-\u200a\u202f\u3000"
_TOKEN = re.compile(
    f"([{_SPACES}])?([^{_SPACES}\r\n{LINE_END_HYPHEN}]+{LINE_END_HYPHEN}?|{LINE_END_HYPHEN})"
)
_MOST_SLANT = 0.12  # of a quarter turn; beyond it lie watermarks and the labels of charts
_SPACE = 0.15  # ems more than between the other letters of a word
_SMALLEST_TRUE_SIZE = 2  # Bitmap fonts claim a size of 1 or less.
_MEAN_LETTER = 0.5  # ems


class _Style(NamedTuple):
    font: Font
    size: float
    turns: int | None
    """Quarter turns anticlockwise; None for a slant."""


class _Pen(NamedTuple):
    """What all the characters of one text object share."""

    style: _Style
    baseline: float


class _Edges(NamedTuple):
    """Where each character starts and ends along one direction, and the gap after it."""

    lefts: list[float]
    rights: list[float]
    gaps: list[float]


_UNSEEN = _Style(Font(), 1, None)


class PageText:
    def __init__(self, text_page: pdfium.PdfTextPage, fonts: Fonts, links: Links) -> None:
        self._page = native.address(text_page.raw)
        self._count: int = text_page.count_chars()
        self._fonts, self._links = fonts, links
        self._font_at: dict[int, Font] = {}
        self._pens: dict[int | None, _Pen] = {None: _Pen(_UNSEEN, 0)}
        self._styles: dict[tuple[float, ...], _Style] = {}
        self._matrix = (ctypes.c_float * 6)()
        self._matrix_at = ctypes.addressof(self._matrix)
        self._boxes = self._all_boxes()
        self._edges: dict[int, _Edges] = {}

    def words(self) -> dict[int, list[Word]]:
        """The words in the file's order, by the quarter turns of their direction."""
        text, page, object_at = self._text(), self._page, native.char_object
        found: defaultdict[int, list[Word]] = defaultdict(list)
        for token in _TOKEN.finditer(text):
            start, end = token.span(2)
            is_spaced = token.start() < start
            drawn = object_at(page, start)
            runs = [(start, end, self._pens.get(drawn) or self._pen(start))]
            if end - start > 1 and drawn != object_at(page, end - 1):
                runs = self._runs(token[2], start, end)
            for start, end, pen in runs:
                if (turns := pen.style.turns) is not None:
                    for word in self._placed(text, start, end, pen, turns):
                        if word.text:
                            word.is_spaced, is_spaced = is_spaced, False
                            found[turns].append(word)
        for words in found.values():
            _estimate_sizes(words)
        return found

    def _text(self) -> str:
        """A character for each of the page's indexes."""
        units = (ctypes.c_uint16 * (2 * self._count + 1))()
        length = native.page_text(self._page, 0, self._count, units) - 1
        text = bytes(units)[: 2 * length].decode("utf-16", "surrogatepass")
        if len(text) == length == self._count:
            return text.replace("\ufffe", LINE_END_HYPHEN)
        # That left out control characters, or made two units of one.
        codes = map(native.char_code, repeat(self._page), range(self._count))
        return "".join([chr(code) if code <= sys.maxunicode else "\0" for code in codes])

    def _runs(self, token: str, start: int, end: int) -> list[tuple[int, int, _Pen]]:
        """The parts of a token that is not drawn in one go. Browsers draw a letter at a time."""
        first = self._pen(start)
        if token.isalpha() and token.isascii() and first == self._pen(end - 1):
            return [(start, end, first)]
        runs = ((pen, list(indexes)) for pen, indexes in groupby(range(start, end), self._pen))
        return [(indexes[0], indexes[-1] + 1, pen) for pen, indexes in runs]

    def _placed(self, text: str, start: int, end: int, pen: _Pen, turns: int) -> list[Word]:
        lefts, rights, gaps = self._edges.get(turns) or self._turn_edges(turns)
        size = pen.style.size
        words = []
        cuts = [start, end]
        # PDFium misses a space that is made by spacing letters, as Ghostscript's are.
        inner, space = gaps[start : end - 1], _SPACE * size
        is_gapped = inner and max(inner) > space and size >= _SMALLEST_TRUE_SIZE
        if is_gapped and not RIGHT_TO_LEFT.search(text, start, end):
            space += max(min(inner), 0) if len(inner) > 1 or text[start:end].isupper() else 0
            cuts[1:1] = (at for at, gap in enumerate(inner, start + 1) if gap > space)
        for first, last in pairwise(cuts):
            word = _word(text, first, last, pen, lefts, rights)
            if not (self._links and self._links.touches(word, turns)):
                words.append(word)
                continue
            middles = ((lefts[at] + rights[at]) / 2 for at in range(first, last))
            for link, run in groupby([self._links.under(x, word, turns) for x in middles]):
                stop = first + len(list(run))
                words.append(_word(text, first, stop, pen, lefts, rights))
                words[-1].link, first = link, stop
        return words

    def _all_boxes(self) -> list[float]:
        """Left, top, right and bottom of each character in turn."""
        boxes = (ctypes.c_float * (4 * self._count))()
        places = count(ctypes.addressof(boxes), 4 * ctypes.sizeof(ctypes.c_float))
        deque(map(native.char_box, repeat(self._page), range(self._count), places), maxlen=0)
        return boxes[:]

    def _turn_edges(self, turns: int) -> _Edges:
        starts, ends = self._boxes[-turns % 4 :: 4], self._boxes[(2 - turns) % 4 :: 4]
        if turns >= 2:
            starts, ends = [-x for x in starts], [-x for x in ends]
        self._edges[turns] = _Edges(starts, ends, list(map(sub, starts[1:], ends)))
        return self._edges[turns]

    def _pen(self, index: int) -> _Pen:
        drawn = native.char_object(self._page, index)
        if (pen := self._pens.get(drawn)) is None:
            native.char_matrix(self._page, index, self._matrix_at)
            a, b, c, d, x, y = self._matrix[:]
            font, size = native.object_font(drawn), native.char_size(self._page, index)
            if (style := self._styles.get(key := (font, size, a, b, c, d))) is None:
                style = self._styles[key] = self._new_style(font, size)
            pen = self._pens[drawn] = _Pen(style, upright(x, y, style.turns or 0)[1])
        return pen

    def _new_style(self, font: int, size: float) -> _Style:
        if font not in self._font_at:
            self._font_at[font] = self._fonts.get(font)
        a, b, c, d = (value * size for value in self._matrix[:4])
        height = abs(a * d - b * c) / (math.hypot(a, b) or 1)
        if not math.isfinite(height):
            return _UNSEEN
        angle = math.atan2(b, a) / (math.pi / 2)
        turns = round(angle) % 4 if abs(angle - round(angle)) <= _MOST_SLANT else None
        return _Style(self._font_at[font], round(height, 1), turns)


def _estimate_sizes(words: list[Word]) -> None:
    """Give words in a font that hides its size one that suits their widths."""
    unsized: defaultdict[Font, list[Word]] = defaultdict(list)
    for word in words:
        if word.size < _SMALLEST_TRUE_SIZE:
            unsized[word.font].append(word)
    for alike in unsized.values():
        letter = sum(word.x1 - word.x0 for word in alike) / sum(len(word.text) for word in alike)
        size = max(round(letter / _MEAN_LETTER), 1) if math.isfinite(letter) else 1
        for word in alike:
            word.size = size


def _word(
    text: str, start: int, end: int, pen: _Pen, lefts: list[float], rights: list[float]
) -> Word:
    (font, size, _), y = pen
    letters, x0, x1 = text[start:end], lefts[start], rights[end - 1]
    if not letters.isascii() and RIGHT_TO_LEFT.search(letters):
        x0, x1 = min(lefts[start:end]), max(rights[start:end])
        if letters.isalpha():  # PDFium turns such letters round in some files, and not in others.
            from_right = sorted(range(start, end), key=rights.__getitem__, reverse=True)
            letters = "".join(text[at] for at in from_right)
    return Word(as_typed(letters), x0, x1, y, size, font, False)
