"""Where a page's links to the web lie."""

import ctypes
import math
from collections import defaultdict
from collections.abc import Iterator

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pulpie_cli.readers.pdf.model import Box, Word, middle_of

_MOST_LINKS = 2000  # a page
_BAND = 8.0  # points; links are looked up by their height on the page
_MOST_BANDS = 20  # A taller link is over a picture, not over words.


class Links:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self._areas = list(_areas(page))
        self._bands: dict[int, dict[int, list[tuple[Box, str]]]] = {}

    def __bool__(self) -> bool:
        return bool(self._areas)

    def touches(self, word: Word, turns: int) -> bool:
        return any(
            box.x0 < word.x1 and word.x0 < box.x1 for box, _ in self._level_with(word, turns)
        )

    def under(self, x: float, word: Word, turns: int) -> str:
        """The address at a place in a word, or nothing."""
        return next(
            (url for box, url in self._level_with(word, turns) if box.x0 <= x <= box.x1), ""
        )

    def _level_with(self, word: Word, turns: int) -> list[tuple[Box, str]]:
        if turns not in self._bands:
            bands = self._bands[turns] = defaultdict(list)
            for area, url in self._areas:
                box = area.turned(turns)
                for band in range(int(box.y0 // _BAND), int(box.y1 // _BAND) + 1)[:_MOST_BANDS]:
                    bands[band].append((box, url))
        y = middle_of(word)
        near = self._bands[turns].get(int(y // _BAND), ()) if math.isfinite(y) else ()
        return [(box, url) for box, url in near if box.y0 <= y <= box.y1]


def _areas(page: pdfium.PdfPage) -> Iterator[tuple[Box, str]]:
    position, link, rect = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    while position.value < _MOST_LINKS and raw.FPDFLink_Enumerate(page.raw, position, link):
        action = raw.FPDFLink_GetAction(link)
        if not action or raw.FPDFAction_GetType(action) != raw.PDFACTION_URI:
            continue
        url = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(page.pdf.raw, action, None, 0))
        raw.FPDFAction_GetURIPath(page.pdf.raw, action, url, len(url))
        raw.FPDFLink_GetAnnotRect(link, rect)
        box = Box(rect.left, rect.bottom, rect.right, rect.top)
        if math.isfinite(sum(box)):
            yield box, url.value.decode(errors="replace").strip()
