"""Ruled tables: words inside lines that cross."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pulpie_cli.readers.pdf.lines import line_of, merged
from pulpie_cli.readers.pdf.model import Box, Cell, Line, Sheet, Word, middle_of

_TOUCH = 3.5  # points; double rules and the gaps at corners are within it
_SHORTEST_RULE = 6
_MOST_RULES = 300  # each way, on a page
_LEAST_FILLED = 0.25  # of the cells; a chart's grid has less
_MOST_LINES_IN_A_CELL = 40  # More, and the grid is the page's layout.
_BANDS_OF_AN_OPEN_TABLE = 3  # Head, body and total, with no rules between the body's rows.
_WIDEST_SPACE = 0.4  # ems


class Rule(NamedTuple):
    at: float
    start: float
    end: float

    def reaches(self, place: float) -> bool:
        return self.start - _TOUCH <= place <= self.end + _TOUCH


def level_rules(boxes: Iterable[Box]) -> list[Rule]:
    """From the top down."""
    return _mended(Rule((y0 + y1) / 2, x0, x1) for x0, y0, x1, y1 in boxes if x1 - x0 > y1 - y0)


def _mended(pieces: Iterable[Rule]) -> list[Rule]:
    """Rules are often drawn a cell at a time."""
    straights: list[list[Rule]] = []
    for piece in sorted(pieces):
        if straights and piece.at - straights[-1][0].at <= _TOUCH:
            straights[-1].append(piece)
        else:
            straights.append([piece])
    rules: list[Rule] = []
    for straight in straights:
        at = straight[0].at
        for _, start, end in sorted(straight, key=lambda piece: piece.start):
            if rules and rules[-1].at == at and start <= rules[-1].end + _TOUCH:
                rules[-1] = Rule(at, rules[-1].start, max(end, rules[-1].end))
            else:
                rules.append(Rule(at, start, end))
    return [rule for rule in rules if rule.end - rule.start >= _SHORTEST_RULE]


def take_ruled_tables(sheet: Sheet) -> None:
    """Put one table in the place of the lines inside each grid."""
    levels = level_rules(sheet.rules)
    uprights = level_rules(Box(y0, x0, y1, x1) for x0, y0, x1, y1 in sheet.rules)
    if max(len(levels), len(uprights)) <= _MOST_RULES:
        for grid in _grids(levels, uprights):
            grid.take(sheet)


def _grids(levels: list[Rule], uprights: list[Rule]) -> Iterator["_Grid"]:
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for upright in uprights:
        crossed = {rule for rule in levels if rule.reaches(upright.at) and upright.reaches(rule.at)}
        members = [upright]
        for group in [group for group in groups if group[0] & crossed]:
            groups.remove(group)
            crossed, members = crossed | group[0], members + group[1]
        if crossed:
            groups.append((crossed, members))
    for crossed, members in groups:
        yield _Grid(list(crossed), members)


class _Grid:
    def __init__(self, levels: list[Rule], uprights: list[Rule]) -> None:
        self._xs, self._ys = _edges(uprights, levels), _edges(levels, uprights)
        self._levels, self._uprights = _by_place(levels), _by_place(uprights)

    def take(self, sheet: Sheet) -> None:
        xs, ys = self._xs, self._ys
        if len(xs) < 3 or len(ys) < 2:
            return
        inside = {
            line
            for line in sheet.lines
            if ys[0] < middle_of(line) < ys[-1] and xs[0] - _TOUCH < line.x0 < xs[-1] and line.words
        }
        rows = self._rows(self._cells(sorted(inside, key=lambda line: line.order)))
        if rows:
            first = min(inside, key=lambda line: line.order)
            table = Line([], xs[0], xs[-1], ys[0] + first.size, first.size, first.order, rows=rows)
            sheet.lines = [line for line in sheet.lines if line not in inside] + [table]

    def _cells(self, lines: list[Line]) -> dict[tuple[int, int], list[Line]]:
        cells: defaultdict[tuple[int, int], list[Line]] = defaultdict(list)
        for line in lines:
            row = bisect_right(self._ys, middle_of(line)) - 1
            parts: defaultdict[tuple[int, int], list[Word]] = defaultdict(list)
            for word, column in self._columns(line, row):
                parts[self._top(row, column)].append(word)
            for place, words in parts.items():
                cells[place].append(line_of(words, line.order))
        return {place: merged(parts) for place, parts in cells.items()}

    def _columns(self, line: Line, row: int) -> Iterator[tuple[Word, int]]:
        """Text that is drawn over a rule has overrun its cell, and still belongs to it."""

        def column_at(x: float) -> int:
            return self._left(row, bisect_right(self._xs, x, 1, len(self._xs) - 1) - 1)

        column, end, has_overrun = 0, -math.inf, False
        for word in line.words:
            follows = abs(word.x0 - end) < _WIDEST_SPACE * word.size
            is_over_rule = column_at(word.x0 + _TOUCH) < column_at(word.x1 - _TOUCH)
            has_overrun = follows and (has_overrun or is_over_rule)
            if not has_overrun:
                column = column_at((word.x0 + word.x1) / 2)
            end = word.x1
            yield word, column

    def _left(self, row: int, column: int) -> int:
        y = (self._ys[row] + self._ys[row + 1]) / 2
        while column and not any(rule.reaches(y) for rule in self._uprights[self._xs[column]]):
            column -= 1
        return column

    def _top(self, row: int, column: int) -> tuple[int, int]:
        x = (self._xs[column] + self._xs[column + 1]) / 2
        while row and not any(rule.reaches(x) for rule in self._levels[self._ys[row]]):
            row -= 1
        return row, column

    def _rows(self, cells: dict[tuple[int, int], list[Line]]) -> list[list[Cell]]:
        """Nothing if the cells are not a table's."""
        bands, columns = (sorted({place[side] for place in cells}) for side in (0, 1))
        slots = (len(self._xs) - 1) * (len(self._ys) - 1)
        if len(columns) < 2 or len(cells) < _LEAST_FILLED * slots:
            return []
        rows = [[cells.get(self._top(row, column), []) for column in columns] for row in bands]
        if len(rows) <= _BANDS_OF_AN_OPEN_TABLE:
            rows = [part for row in rows for part in _unruled_rows(row)]
        if max(len(cell) for row in rows for cell in row) > _MOST_LINES_IN_A_CELL:
            return []
        return [[[line.words for line in cell] for cell in row] for row in rows]


def _unruled_rows(row: list[list[Line]]) -> list[list[list[Line]]]:
    """Where each line of the first cell starts a row, the other cells have lines level with it."""
    starts = [line.y - line.size / 2 for line in row[0]]
    if len(starts) < 2 or any(line.text[:1].islower() and " " in line.text for line in row[0][1:]):
        return [row]
    parts: list[list[list[Line]]] = [[[] for _ in row] for _ in starts]
    for column, cell in enumerate(row):
        for line in cell:
            parts[max(bisect_right(starts, line.y) - 1, 0)][column].append(line)
    is_even = all(2 * sum(map(bool, part)) > len(row) for part in parts)
    return parts if is_even else [row]


def _edges(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """A table may have no frame: then it ends where the crossing rules do."""
    places = sorted({rule.at for rule in rules})
    start, end = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    before, after = (b - a > _SHORTEST_RULE for a, b in ((start, places[0]), (places[-1], end)))
    return [start] * before + places + [end] * after


def _by_place(rules: list[Rule]) -> defaultdict[float, list[Rule]]:
    found = defaultdict(list)
    for rule in rules:
        found[rule.at].append(rule)
    return found
