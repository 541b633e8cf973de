"""Drop the words of a page that no reader sees: white on white, unpainted, or far too small."""

import math
from collections.abc import Sequence
from contextlib import closing

import pypdfium2 as pdfium

from pulpie_cli.readers.pdf.model import Rect, Word

_MAX_TINY_SIZE = 1  # points
_MAX_PIXELS = 1_000_000  # At one pixel a point, this is two A4 pages.
_MAX_UNSEEN_CONTRAST = 12  # of 255
_TEXT_HEIGHT = 0.6  # ems above the baseline, so as to leave out the lines around the word


def drop_unseen_words(
    page: pdfium.PdfPage, words: list[Word], faint: Sequence[Word], turns: int
) -> list[Word]:
    """Return `words` without the tiny ones, and without the `faint` ones that leave no mark.

    Faint words may be on a dark fill, or lie over a scan, so the page is drawn to find out.
    """
    tiny = {id(word) for word in words if word.size <= _MAX_TINY_SIZE and word.x0 < word.x1}
    # If all of it is tiny, the page is meant to be scaled up.
    unseen = tiny if len(tiny) < len(words) else set()
    if faint:
        unseen |= _find_blank_words(page, faint, turns)
    return [word for word in words if id(word) not in unseen] if unseen else words


def _find_blank_words(page: pdfium.PdfPage, words: Sequence[Word], turns: int) -> set[int]:
    """Return the `id` of each word whose area of the drawn page is all of one shade."""
    width, height = page.get_size()
    scale = min(1, math.sqrt(_MAX_PIXELS / (width * height)), _MAX_PIXELS / max(width, height))
    blank = set()
    with closing(page.render(scale=scale, grayscale=True)) as bitmap:
        pixels, converter = bitmap.to_numpy(), bitmap.get_posconv(page)
        for word in words:
            # Each of these rotations is a reflection, and so is its own inverse.
            box = Rect(word.x0, word.y - _TEXT_HEIGHT * word.size, word.x1, word.y).rotate(turns)
            corners = converter.to_bitmap(box.x0, box.y0), converter.to_bitmap(box.x1, box.y1)
            (left, right), (top, bottom) = (sorted(pair) for pair in zip(*corners, strict=True))
            area = pixels[max(top, 0) : bottom + 1, max(left, 0) : right + 1]
            if area.size and area.max() - area.min() <= _MAX_UNSEEN_CONTRAST:
                blank.add(id(word))
    return blank
