"""Drop the words of a page that no reader sees.

They are far too small, unpainted, of the color of what is behind them, or covered by a shape.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import closing
from operator import attrgetter

import pypdfium2 as pdfium

from pulpie_cli.readers.pdf.graphics import PageGraphics
from pulpie_cli.readers.pdf.model import Color, Rect, Word

_MAX_TINY_SIZE = 1  # points
_MAX_PIXELS = 1_000_000  # At one pixel a point, this is two A4 pages.
_MAX_UNSEEN_CONTRAST = 12  # of 255
_TEXT_HEIGHT = 0.6  # ems above the baseline, so as to leave out the lines around the word
_UNDERSCORE_DEPTH = 0.3  # ems below the baseline
_MAX_FILLS = 2000  # A page with more is a map or a plot.
_WHITE = (255, 255, 255)


def drop_unseen_words(
    page: pdfium.PdfPage, words: list[Word], graphics: PageGraphics, turns: int, *, is_image: bool
) -> list[Word]:
    """Return `words` without the tiny ones, and without those that leave no mark.

    Colors and shapes only tell which words may be hidden, so the page is then drawn to find out.
    `is_image` says that a picture covers the page.
    """
    tiny = {word for word in words if word.size <= _MAX_TINY_SIZE and word.x0 < word.x1}
    # If all of it is tiny, the page is meant to be scaled up.
    unseen = tiny if len(tiny) < len(words) else set()
    colors = {word.paint.color for word in words}
    faint_colors = {color for color in colors if not color or _is_similar(color, _WHITE)}
    faint = [word for word in words if word.paint.color in faint_colors] if faint_colors else []
    # The text of a scan is never painted, and may not line up with its picture.
    if not (is_image and 2 * len(faint) > len(words)) and (
        suspects := {*faint, *_find_words_in_fills(words, colors, graphics, turns)}
    ):
        unseen |= _find_blank_words(page, list(suspects), turns)
    return [word for word in words if word not in unseen] if unseen else words


def _is_similar(color: Color, other: Color) -> bool:
    return max(abs(a - b) for a, b in zip(color, other, strict=True)) <= _MAX_UNSEEN_CONTRAST


def _find_words_in_fills(
    words: list[Word], colors: set[Color | None], graphics: PageGraphics, turns: int
) -> Iterator[Word]:
    """Yield the words inside a filled shape that has their color, or is drawn after them."""
    if not 0 < len(graphics.fills) <= _MAX_FILLS:
        return
    by_baseline = sorted(words, key=attrgetter("y"))
    baselines, order = [word.y for word in by_baseline], graphics.paint_order
    for box, fill in graphics.fills:
        x0, y0, x1, y1 = box.rotate(turns)
        alike = {
            color for color in colors if color and fill.color and _is_similar(color, fill.color)
        }
        for word in by_baseline[bisect_left(baselines, y0) : bisect_left(baselines, y1)]:
            if x0 < (word.x0 + word.x1) / 2 < x1:
                is_covered = order.get(word.paint.graphic, math.inf) < order[fill.graphic]
                if is_covered or word.paint.color in alike:
                    yield word


def _find_blank_words(page: pdfium.PdfPage, words: Sequence[Word], turns: int) -> set[Word]:
    """Return each word whose area of the drawn page is all of one shade."""
    width, height = page.get_size()
    scale = min(1, math.sqrt(_MAX_PIXELS / (width * height)), _MAX_PIXELS / max(width, height))
    blank = set()
    with closing(page.render(scale=scale, grayscale=True)) as bitmap:
        pixels, converter = bitmap.to_numpy(), bitmap.get_posconv(page)
        for word in words:
            # The pixels at its ends may be a neighbor's, or on the edge of a fill.
            inset = 1 if word.x1 - word.x0 > word.size else 0
            foot = word.y if word.text.strip("_") else word.y + _UNDERSCORE_DEPTH * word.size
            box = Rect(word.x0 + inset, word.y - _TEXT_HEIGHT * word.size, word.x1 - inset, foot)
            box = box.rotate(turns)  # Each rotation is a reflection, and so is its own inverse.
            corners = converter.to_bitmap(box.x0, box.y0), converter.to_bitmap(box.x1, box.y1)
            (left, right), (top, bottom) = (sorted(pair) for pair in zip(*corners, strict=True))
            area = pixels[max(top, 0) : bottom + 1, max(left + inset, 0) : right + 1 - inset]
            if area.size and area.max() - area.min() <= _MAX_UNSEEN_CONTRAST:
                blank.add(word)
    return blank
