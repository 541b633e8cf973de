"""Remove running headers, footers and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pulpie_cli.readers.pdf.layout.lines import group_rows
from pulpie_cli.readers.pdf.model import TextLayer, TextLine

_MAX_MARGIN = 0.2  # of the page's height; LaTeX's margin is nearly that
_MAX_EDGE_DISTANCE = 0.04  # of the page's height; only a browser's own header is so near
_MAX_ROWS = 3
# A short file needs fewer repeats: left and right pages may differ, and the first has no header.
_MAX_PAGES_IN_SHORT_FILE = 6
_MIN_GAP_TO_BODY = 1.75  # ems from baseline to baseline
_MAX_RELATIVE_SIZE = 1.25  # times the body's font size
_HEIGHT_STEP = 3  # points
_MAX_DIGITS = 5
_NUMBER = rf"(\d{{1,{_MAX_DIGITS}}}|(?=[ivxl])(xl|l?x{{0,3}})(ix|iv|v?i{{0,3}}))"
_PAGE_NUMBER = re.compile(
    rf"[-–—\[( ]*((page|seite|página|p\.) ?)?{_NUMBER}( ?(/|of|von|de|sur) ?\d+)?[-–—\]) ]*", re.I
)
_PAGE_N_OF_M = re.compile(r"page \d+( of \d+)?|\d+ ?/ ?\d+", re.I)
_DIGITS = re.compile(r"\d+")


@dataclass(slots=True, eq=False)
class _MarginRow:
    """A row at the top or bottom of a page, which may be a header or a footer."""

    layer: TextLayer
    lines: list[TextLine]
    height: int
    """The distance from the top of the page in steps, or from the bottom if negative."""
    is_isolated: bool
    is_at_edge: bool

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def pattern(self) -> tuple[int, str]:
        """Return a key that a running header has on every page, whatever its numbers."""
        return self.height, _DIGITS.sub("0", self.text)

    @property
    def page_offsets(self) -> set[int]:
        """Return how far each number at an end of the row is from the page's index."""
        ends = (self.lines[0].words[0], self.lines[-1].words[-1])
        numbers = (word.text for word in ends if word.text.isdecimal() and not word.script)
        return {int(number) - self.layer.page for number in numbers if len(number) <= _MAX_DIGITS}


def remove_headers_and_footers(layers: Sequence[TextLayer], body_size: float) -> None:
    """Remove the rows in the margins that number the pages or repeat on several of them."""
    rows = [row for layer in layers for row in _find_margin_rows(layer, body_size)]
    pages = len({layer.page for layer in layers})
    repeats = Counter(row.pattern for row in rows)
    offsets = Counter((row.height, offset) for row in rows for offset in row.page_offsets)
    min_repeats = 2 if pages <= _MAX_PAGES_IN_SHORT_FILE else 3

    def is_certain(row: _MarginRow) -> bool:
        return (
            (row.is_isolated and bool(_PAGE_NUMBER.fullmatch(row.text)))
            or any(_PAGE_N_OF_M.fullmatch(line.text) for line in row.lines)
            or (row.is_at_edge and row.lines[0].size < body_size and bool(_DIGITS.search(row.text)))
            or repeats[row.pattern] >= min_repeats
            or any(offsets[row.height, offset] >= min_repeats for offset in row.page_offsets)
        )

    by_height: defaultdict[int, list[_MarginRow]] = defaultdict(list)
    for row in rows:
        by_height[row.height].append(row)
    # A height at which other pages have body text is not a margin, whatever repeats there.
    pages_using = Counter(
        height for layer in layers for height in {_height_step(line, layer) for line in layer.lines}
    )
    for height, same_height in by_height.items():
        certain = [row for row in same_height if is_certain(row)]
        if 2 * len(certain) < pages_using[height]:
            certain = [
                row for row in certain if row.is_isolated and _PAGE_NUMBER.fullmatch(row.text)
            ]
        elif len(certain) >= min_repeats:
            certain = same_height
        for row in certain:
            dropped = set(row.lines)
            row.layer.lines = [line for line in row.layer.lines if line not in dropped]


def _height_step(line: TextLine, layer: TextLayer) -> int:
    above, below = line.y - layer.box.y0, layer.box.y1 - line.y
    return round(above / _HEIGHT_STEP) if above < below else -1 - round(below / _HEIGHT_STEP)


def _find_margin_rows(layer: TextLayer, body_size: float) -> Iterator[_MarginRow]:
    """Yield the rows at the top and bottom of a page that a gap separates from the body."""
    rows = group_rows(layer.lines)
    page_height = layer.box.y1 - layer.box.y0
    for edge, inward in ((layer.box.y0, rows), (layer.box.y1, rows[::-1])):
        pending: list[_MarginRow] = []
        for index, row in enumerate(inward[:_MAX_ROWS]):
            line = row[0]
            distance = abs(line.y - edge)
            is_large = line.size > _MAX_RELATIVE_SIZE * body_size
            if line.rows or is_large or distance > _MAX_MARGIN * page_height:
                break
            is_at_edge = distance < _MAX_EDGE_DISTANCE * page_height
            is_last = index + 1 == len(inward)
            is_isolated = (
                is_last or abs(inward[index + 1][0].y - line.y) > _MIN_GAP_TO_BODY * line.size
            )
            height = _height_step(line, layer)
            pending.append(_MarginRow(layer, row, height, is_isolated and not index, is_at_edge))
            if is_isolated or is_at_edge or (not index and line.text.isdecimal()):
                yield from pending
                pending = []
