"""A page that is only a picture, read with OCR into the same words and rules as any other."""

import math
from collections import Counter
from collections.abc import Iterator
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

import pypdfium2 as pdfium

from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.ocr import recognize_lines
from pulpie_cli.readers.pdf.characters import as_typed
from pulpie_cli.readers.pdf.model import Box, Font, Sheet, Word

if TYPE_CHECKING:
    from numpy import uint8
    from numpy.typing import NDArray

_PIXELS_A_POINT = 300 / 72
_MOST_PIXELS = 25_000_000
_LONGEST_SIDE = 20_000  # pixels
_HEIGHT_OF_AN_EM = 0.92
_SAME_SIZE = 0.22  # OCR's measure of one size of type varies by as much.
_INK, _PAPER = 200, 255  # A hairline is grey.
_SHORTEST_RULE, _THICKEST_RULE = 24, 1.5  # points; no letter has so long and thin a stroke
_MOST_STROKES = 20_000


class Picture(NamedTuple):
    pixels: "NDArray[uint8]"
    scale: float
    """Pixels a point."""

    @property
    def image(self) -> bytes:
        """As a PGM file."""
        height, width = self.pixels.shape
        return b"P5\n%d %d\n255\n" % (width, height) + self.pixels.tobytes()


def picture_of(page: pdfium.PdfPage) -> Picture:
    width, height = page.get_size()
    scale = min(
        _PIXELS_A_POINT,
        math.sqrt(_MOST_PIXELS / (width * height)),
        _LONGEST_SIDE / max(width, height),
    )
    bitmap = page.render(scale=scale, grayscale=True)
    try:
        return Picture(bitmap.to_numpy().copy(), scale)
    finally:
        bitmap.close()


def read_scan(picture: Picture, page: int, options: ExtractOptions, name: str) -> list[Sheet]:
    rules = _lift_rules(picture)
    lines = recognize_lines(picture.image, options, name=name)
    if not lines:
        return []
    [(turns, _)] = Counter(line.turns for line in lines).most_common(1)

    def placed(box: tuple[float, ...]) -> Box:
        left, top, right, bottom = (edge / picture.scale for edge in box)
        return Box(left, -top, right, -bottom).turned(turns)

    font, words = Font(), []
    for line in (line for line in lines if line.turns == turns):
        size = max(line.height / picture.scale / _HEIGHT_OF_AN_EM, 1)
        baseline = placed(line.box).y1 - line.descent / picture.scale
        for word in line.words:
            box = placed(word.box)
            if text := as_typed(word.text):
                words.append(Word(text, box.x0, box.x1, baseline, size, font))
    even_out_sizes(words)
    height, width = picture.pixels.shape
    return [Sheet(page, placed((0, 0, width, height)), words, list(map(placed, rules)))]


def even_out_sizes(words: list[Word]) -> None:
    usual = median(word.size for word in words) if words else 0
    for word in words:
        is_usual = abs(word.size - usual) <= _SAME_SIZE * usual
        word.size = round(usual if is_usual else word.size)


def _lift_rules(picture: Picture) -> list[Box]:
    """Rub out the rules and say where they were: Tesseract passes over text in a grid."""
    levels = list(_strokes(picture.pixels, picture.scale))
    uprights = list(_strokes(picture.pixels.T, picture.scale))
    for pixels, strokes in ((picture.pixels, levels), (picture.pixels.T, uprights)):
        for at, start, end in strokes:
            pixels[at - 1 : at + 2, start:end] = _PAPER
    return [
        *(Box(start, at, end, at) for at, start, end in levels),
        *(Box(at, start, at, end) for at, start, end in uprights),
    ]


def _strokes(pixels: "NDArray[uint8]", scale: float) -> Iterator[tuple[int, int, int]]:
    """The row, start and end of each long run of ink that has mostly paper above and below it."""
    import numpy as np

    ink = np.pad(pixels < _INK, ((0, 0), (1, 1)))
    rows, edges = np.nonzero(ink[:, 1:] != ink[:, :-1])
    runs = np.stack([rows[::2], edges[::2], edges[1::2]], axis=1)
    reach = math.ceil(_THICKEST_RULE * scale) + 1
    is_inside = (runs[:, 0] >= reach) & (runs[:, 0] < len(ink) - reach)
    is_long = runs[:, 2] - runs[:, 1] >= _SHORTEST_RULE * scale
    for at, start, end in runs[is_inside & is_long][:_MOST_STROKES].tolist():
        if max(ink[at - reach, start:end].mean(), ink[at + reach, start:end].mean()) < 0.5:
            yield at, start, end
