"""Find ruled tables: words inside a grid of crossing lines."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pulpie_cli.readers.pdf.layout.lines import make_line, merge_rows
from pulpie_cli.readers.pdf.model import Cell, Rect, TextLayer, TextLine, Word, midline

_SNAP_DISTANCE = 3.5  # points; covers double rules and the gaps at corners
_MIN_RULE_LENGTH = 6
_MAX_RULES = 300  # per page, in each direction
_MIN_FILLED = 0.25  # of the cells; a chart's grid has fewer filled
_MAX_LINES_IN_CELL = 40  # With more, the grid is the page's layout.
# An open table has rules around its header, body and total, but none between the body's rows.
_MAX_BANDS_IN_OPEN_TABLE = 3
_MAX_SPACE = 0.4  # ems


class RuleSegment(NamedTuple):
    """A horizontal or vertical line."""

    position: float
    """Its y if it is horizontal, and its x if it is vertical."""
    start: float
    end: float

    def reaches(self, coordinate: float) -> bool:
        return self.start - _SNAP_DISTANCE <= coordinate <= self.end + _SNAP_DISTANCE


def extract_ruled_tables(layer: TextLayer) -> None:
    """Replace the lines inside each grid with one table."""
    horizontals = horizontal_rules(layer.rules)
    verticals = horizontal_rules(Rect(y0, x0, y1, x1) for x0, y0, x1, y1 in layer.rules)
    if max(len(horizontals), len(verticals)) <= _MAX_RULES:
        for grid in _find_grids(horizontals, verticals):
            grid.extract_table(layer)


def horizontal_rules(boxes: Iterable[Rect]) -> list[RuleSegment]:
    """Return the horizontal rules among `boxes`, from top to bottom."""
    return _join_collinear(
        RuleSegment((y0 + y1) / 2, x0, x1) for x0, y0, x1, y1 in boxes if x1 - x0 > y1 - y0
    )


def _join_collinear(pieces: Iterable[RuleSegment]) -> list[RuleSegment]:
    """Join pieces that continue each other, as rules are often drawn a cell at a time."""
    groups: list[list[RuleSegment]] = []
    for piece in sorted(pieces):
        if groups and piece.position - groups[-1][0].position <= _SNAP_DISTANCE:
            groups[-1].append(piece)
        else:
            groups.append([piece])
    rules: list[RuleSegment] = []
    for group in groups:
        position = group[0].position
        for _, start, end in sorted(group, key=lambda piece: piece.start):
            if rules and rules[-1].position == position and start <= rules[-1].end + _SNAP_DISTANCE:
                rules[-1] = RuleSegment(position, rules[-1].start, max(end, rules[-1].end))
            else:
                rules.append(RuleSegment(position, start, end))
    return [rule for rule in rules if rule.end - rule.start >= _MIN_RULE_LENGTH]


def _find_grids(
    horizontals: list[RuleSegment], verticals: list[RuleSegment]
) -> Iterator["_RuleGrid"]:
    """Yield a grid for each connected set of crossing rules."""
    groups: list[tuple[set[RuleSegment], list[RuleSegment]]] = []
    for vertical in verticals:
        crossed = {
            rule
            for rule in horizontals
            if rule.reaches(vertical.position) and vertical.reaches(rule.position)
        }
        members = [vertical]
        for group in [group for group in groups if group[0] & crossed]:
            groups.remove(group)
            crossed, members = crossed | group[0], members + group[1]
        if crossed:
            groups.append((crossed, members))
    for crossed, members in groups:
        yield _RuleGrid(list(crossed), members)


class _RuleGrid:
    """The cells that a set of crossing rules forms."""

    def __init__(self, horizontals: list[RuleSegment], verticals: list[RuleSegment]) -> None:
        self._xs = _cell_edges(verticals, horizontals)
        self._ys = _cell_edges(horizontals, verticals)
        self._horizontals = _group_by_position(horizontals)
        self._verticals = _group_by_position(verticals)

    def extract_table(self, layer: TextLayer) -> None:
        """Replace the layer's lines that are inside this grid, if they form a table."""
        xs, ys = self._xs, self._ys
        if len(xs) < 3 or len(ys) < 2:
            return
        inside = {
            line
            for line in layer.lines
            if ys[0] < midline(line) < ys[-1]
            and xs[0] - _SNAP_DISTANCE < line.x0 < xs[-1]
            and line.words
        }
        rows = self._build_rows(self._fill_cells(sorted(inside, key=lambda line: line.order)))
        if rows:
            first = min(inside, key=lambda line: line.order)
            table = TextLine(
                [], xs[0], xs[-1], ys[0] + first.size, first.size, first.order, rows=rows
            )
            layer.lines = [line for line in layer.lines if line not in inside] + [table]

    def _fill_cells(self, lines: list[TextLine]) -> dict[tuple[int, int], list[TextLine]]:
        """Return the lines of each cell, by its row and column."""
        cells: defaultdict[tuple[int, int], list[TextLine]] = defaultdict(list)
        for line in lines:
            row = bisect_right(self._ys, midline(line)) - 1
            parts: defaultdict[tuple[int, int], list[Word]] = defaultdict(list)
            for word, column in self._assign_columns(line, row):
                parts[self._span_top(row, column)].append(word)
            for cell, words in parts.items():
                cells[cell].append(make_line(words, line.order))
        return {cell: merge_rows(parts) for cell, parts in cells.items()}

    def _assign_columns(self, line: TextLine, row: int) -> Iterator[tuple[Word, int]]:
        """Yield each word with its column. Text that overruns a rule stays in its own cell."""

        def column_at(x: float) -> int:
            return self._span_left(row, bisect_right(self._xs, x, 1, len(self._xs) - 1) - 1)

        column, end, has_overrun = 0, -math.inf, False
        for word in line.words:
            follows = abs(word.x0 - end) < _MAX_SPACE * word.size
            is_over_rule = column_at(word.x0 + _SNAP_DISTANCE) < column_at(word.x1 - _SNAP_DISTANCE)
            has_overrun = follows and (has_overrun or is_over_rule)
            if not has_overrun:
                column = column_at((word.x0 + word.x1) / 2)
            end = word.x1
            yield word, column

    def _span_left(self, row: int, column: int) -> int:
        """Return the first column of the merged cell that covers this position."""
        y = (self._ys[row] + self._ys[row + 1]) / 2
        while column and not any(rule.reaches(y) for rule in self._verticals[self._xs[column]]):
            column -= 1
        return column

    def _span_top(self, row: int, column: int) -> tuple[int, int]:
        """Return the first row of the merged cell that covers this position, and the column."""
        x = (self._xs[column] + self._xs[column + 1]) / 2
        while row and not any(rule.reaches(x) for rule in self._horizontals[self._ys[row]]):
            row -= 1
        return row, column

    def _build_rows(self, cells: dict[tuple[int, int], list[TextLine]]) -> list[list[Cell]]:
        """Return the table's rows, or an empty list if the cells are not a table."""
        bands, columns = (sorted({position[side] for position in cells}) for side in (0, 1))
        slots = (len(self._xs) - 1) * (len(self._ys) - 1)
        if len(columns) < 2 or len(cells) < _MIN_FILLED * slots:
            return []
        rows = [[cells.get(self._span_top(row, column), []) for column in columns] for row in bands]
        if len(rows) <= _MAX_BANDS_IN_OPEN_TABLE:
            rows = [part for row in rows for part in _split_unruled_row(row)]
        if max(len(cell) for row in rows for cell in row) > _MAX_LINES_IN_CELL:
            return []
        return [[[line.words for line in cell] for cell in row] for row in rows]


def _split_unruled_row(row: list[list[TextLine]]) -> list[list[list[TextLine]]]:
    """Split a band into a row for each line of its first cell, if the other cells line up."""
    starts = [line.y - line.size / 2 for line in row[0]]
    if len(starts) < 2 or any(line.text[:1].islower() and " " in line.text for line in row[0][1:]):
        return [row]
    parts: list[list[list[TextLine]]] = [[[] for _ in row] for _ in starts]
    for column, cell in enumerate(row):
        for line in cell:
            parts[max(bisect_right(starts, line.y) - 1, 0)][column].append(line)
    is_even = all(2 * sum(map(bool, part)) > len(row) for part in parts)
    return parts if is_even else [row]


def _cell_edges(rules: list[RuleSegment], crossing: list[RuleSegment]) -> list[float]:
    """Return the positions of `rules`. A table with no frame ends where the crossing rules do."""
    positions = sorted({rule.position for rule in rules})
    start, end = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    before, after = (
        b - a > _MIN_RULE_LENGTH for a, b in ((start, positions[0]), (positions[-1], end))
    )
    return [start] * before + positions + [end] * after


def _group_by_position(rules: list[RuleSegment]) -> defaultdict[float, list[RuleSegment]]:
    groups = defaultdict(list)
    for rule in rules:
        groups[rule.position].append(rule)
    return groups
