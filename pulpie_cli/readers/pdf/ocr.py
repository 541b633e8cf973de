"""Read a scanned page with OCR, into the same words and rules as any other page."""

import math
from collections import Counter
from collections.abc import Iterator
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

import pypdfium2 as pdfium

from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.ocr import recognize_lines
from pulpie_cli.readers.pdf.characters import normalize_text
from pulpie_cli.readers.pdf.model import Font, Rect, TextLayer, Word

if TYPE_CHECKING:
    from numpy import uint8
    from numpy.typing import NDArray

_PIXELS_PER_POINT = 300 / 72
_MAX_PIXELS = 25_000_000
_MAX_SIDE = 20_000  # pixels
_LINE_HEIGHT_PER_EM = 0.92
_SIZE_TOLERANCE = 0.22  # OCR's estimates of one font size vary by this fraction.
_INK_THRESHOLD = 200  # Darker pixels are ink. It is this light because a hairline is grey.
_WHITE = 255
# In points. No letter has a stroke so long and thin.
_MIN_RULE_LENGTH = 24
_MAX_RULE_THICKNESS = 1.5
_MAX_STROKES = 20_000


class PageBitmap(NamedTuple):
    """A page rendered in greyscale."""

    pixels: "NDArray[uint8]"
    scale: float
    """Pixels per point."""

    @property
    def pgm(self) -> bytes:
        """Return the pixels as a PGM file."""
        height, width = self.pixels.shape
        return b"P5\n%d %d\n255\n" % (width, height) + self.pixels.tobytes()


def render_page(page: pdfium.PdfPage) -> PageBitmap:
    """Render a page at 300 dpi, or less if it is very large."""
    width, height = page.get_size()
    scale = min(
        _PIXELS_PER_POINT,
        math.sqrt(_MAX_PIXELS / (width * height)),
        _MAX_SIDE / max(width, height),
    )
    bitmap = page.render(scale=scale, grayscale=True)
    try:
        return PageBitmap(bitmap.to_numpy().copy(), scale)
    finally:
        bitmap.close()


def ocr_page(bitmap: PageBitmap, page: int, options: ExtractOptions, name: str) -> list[TextLayer]:
    """Recognize the text of a page. Only text in the page's main direction is kept."""
    rules = _erase_rules(bitmap)
    lines = recognize_lines(bitmap.pgm, options, name=name)
    if not lines:
        return []
    [(turns, _)] = Counter(line.turns for line in lines).most_common(1)

    def to_points(box: tuple[float, ...]) -> Rect:
        left, top, right, bottom = (edge / bitmap.scale for edge in box)
        return Rect(left, -top, right, -bottom).rotate(turns)

    font, words = Font(), []
    for line in (line for line in lines if line.turns == turns):
        size = max(line.height / bitmap.scale / _LINE_HEIGHT_PER_EM, 1)
        baseline = to_points(line.box).y1 - line.descent / bitmap.scale
        for word in line.words:
            box = to_points(word.box)
            if text := normalize_text(word.text):
                words.append(Word(text, box.x0, box.x1, baseline, size, font))
    snap_font_sizes(words)
    height, width = bitmap.pixels.shape
    return [TextLayer(page, to_points((0, 0, width, height)), words, list(map(to_points, rules)))]


def snap_font_sizes(words: list[Word]) -> None:
    """Give every word whose estimated size is near the median that same size."""
    usual = median(word.size for word in words) if words else 0
    for word in words:
        is_usual = abs(word.size - usual) <= _SIZE_TOLERANCE * usual
        word.size = round(usual if is_usual else word.size)


def _erase_rules(bitmap: PageBitmap) -> list[Rect]:
    """Erase the rules from a bitmap and return them, because Tesseract skips text in a grid."""
    horizontals = list(_find_strokes(bitmap.pixels, bitmap.scale))
    verticals = list(_find_strokes(bitmap.pixels.T, bitmap.scale))
    for pixels, strokes in ((bitmap.pixels, horizontals), (bitmap.pixels.T, verticals)):
        for position, start, end in strokes:
            pixels[position - 1 : position + 2, start:end] = _WHITE
    return [
        *(Rect(start, position, end, position) for position, start, end in horizontals),
        *(Rect(position, start, position, end) for position, start, end in verticals),
    ]


def _find_strokes(pixels: "NDArray[uint8]", scale: float) -> Iterator[tuple[int, int, int]]:
    """Yield the row, start and end of each long run of ink that is mostly white on both sides."""
    import numpy as np

    ink = np.pad(pixels < _INK_THRESHOLD, ((0, 0), (1, 1)))
    rows, edges = np.nonzero(ink[:, 1:] != ink[:, :-1])
    runs = np.stack([rows[::2], edges[::2], edges[1::2]], axis=1)
    reach = math.ceil(_MAX_RULE_THICKNESS * scale) + 1
    is_inside = (runs[:, 0] >= reach) & (runs[:, 0] < len(ink) - reach)
    is_long = runs[:, 2] - runs[:, 1] >= _MIN_RULE_LENGTH * scale
    for row, start, end in runs[is_inside & is_long][:_MAX_STROKES].tolist():
        if max(ink[row - reach, start:end].mean(), ink[row + reach, start:end].mean()) < 0.5:
            yield row, start, end
