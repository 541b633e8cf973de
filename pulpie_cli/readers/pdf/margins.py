"""Running headers, footers and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pulpie_cli.readers.pdf.lines import rows_of
from pulpie_cli.readers.pdf.model import Line, Sheet

_MARGIN = 0.2  # of the page's height; LaTeX's is nearly that
_BRINK = 0.04  # Only a browser's own header is so near the edge.
_MOST_ROWS = 3
_FEW_PAGES = 6  # Left and right pages may differ, and the first has no header.
_LEAST_GAP = 1.75  # ems from baseline to baseline, between a margin and the text
_LARGEST_TYPE = 1.25  # times the body's
_SAME_HEIGHT = 3  # points
_MOST_DIGITS = 5
_NUMBER = rf"(\d{{1,{_MOST_DIGITS}}}|(?=[ivxl])(xl|l?x{{0,3}})(ix|iv|v?i{{0,3}}))"
_PAGE_NUMBER = re.compile(
    rf"[-–—\[( ]*((page|seite|página|p\.) ?)?{_NUMBER}( ?(/|of|von|de|sur) ?\d+)?[-–—\]) ]*", re.I
)
_PAGE_OF = re.compile(r"page \d+( of \d+)?|\d+ ?/ ?\d+", re.I)
_DIGITS = re.compile(r"\d+")


@dataclass(slots=True, eq=False)
class _Row:
    sheet: Sheet
    lines: list[Line]
    height: int
    """Its distance from the top, or, negated, from the foot."""
    is_apart: bool
    is_at_brink: bool

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def pattern(self) -> tuple[int, str]:
        return self.height, _DIGITS.sub("0", self.text)

    @property
    def offsets(self) -> set[int]:
        """How far a number at either end is from the page's place in the file."""
        ends = (self.lines[0].words[0], self.lines[-1].words[-1])
        numbers = (word.text for word in ends if word.text.isdecimal() and not word.shift)
        return {int(number) - self.sheet.page for number in numbers if len(number) <= _MOST_DIGITS}


def drop_margins(sheets: Sequence[Sheet], body_size: float) -> None:
    rows = [row for sheet in sheets for row in _outer_rows(sheet, body_size)]
    pages = len({sheet.page for sheet in sheets})
    repeats = Counter(row.pattern for row in rows)
    offsets = Counter((row.height, offset) for row in rows for offset in row.offsets)
    enough = 2 if pages <= _FEW_PAGES else 3

    def is_sure(row: _Row) -> bool:
        return (
            (row.is_apart and bool(_PAGE_NUMBER.fullmatch(row.text)))
            or any(_PAGE_OF.fullmatch(line.text) for line in row.lines)
            or (
                row.is_at_brink and row.lines[0].size < body_size and bool(_DIGITS.search(row.text))
            )
            or repeats[row.pattern] >= enough
            or any(offsets[row.height, offset] >= enough for offset in row.offsets)
        )

    levels: defaultdict[int, list[_Row]] = defaultdict(list)
    for row in rows:
        levels[row.height].append(row)
    # A height at which the body's text also stands is no margin, whatever repeats there.
    in_use = Counter(
        height for sheet in sheets for height in {_height(line, sheet) for line in sheet.lines}
    )
    for height, level in levels.items():
        sure = [row for row in level if is_sure(row)]
        if 2 * len(sure) < in_use[height]:
            sure = [row for row in sure if row.is_apart and _PAGE_NUMBER.fullmatch(row.text)]
        elif len(sure) >= enough:
            sure = level
        for row in sure:
            dropped = set(row.lines)
            row.sheet.lines = [line for line in row.sheet.lines if line not in dropped]


def _height(line: Line, sheet: Sheet) -> int:
    above, below = line.y - sheet.box.y0, sheet.box.y1 - line.y
    return round(above / _SAME_HEIGHT) if above < below else -1 - round(below / _SAME_HEIGHT)


def _outer_rows(sheet: Sheet, body_size: float) -> Iterator[_Row]:
    """The rows at the top and the foot that a gap parts from the rest."""
    rows = rows_of(sheet.lines)
    span = sheet.box.y1 - sheet.box.y0
    for edge, inward in ((sheet.box.y0, rows), (sheet.box.y1, rows[::-1])):
        waiting: list[_Row] = []
        for at, row in enumerate(inward[:_MOST_ROWS]):
            line = row[0]
            distance = abs(line.y - edge)
            if line.rows or distance > _MARGIN * span or line.size > _LARGEST_TYPE * body_size:
                break
            is_at_brink = distance < _BRINK * span
            is_last = at + 1 == len(inward)
            is_apart = is_last or abs(inward[at + 1][0].y - line.y) > _LEAST_GAP * line.size
            waiting.append(_Row(sheet, row, _height(line, sheet), is_apart and not at, is_at_brink))
            if is_apart or is_at_brink or (not at and line.text.isdecimal()):
                yield from waiting
                waiting = []
