"""Find ruled tables: words inside a grid of crossing lines.

Many tables leave out some of their rules, so the alignment of the text between two rules may divide
it into further columns and rows.
"""

import math
from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from pulpie_cli.readers.pdf.layout import markers
from pulpie_cli.readers.pdf.layout.charts import is_chart
from pulpie_cli.readers.pdf.layout.lines import group_rows, make_line, merge_rows
from pulpie_cli.readers.pdf.model import Cell, Rect, TextLayer, TextLine, Word, midline

_SNAP_DISTANCE = 3.5  # points; covers double rules and the gaps at corners
_MIN_RULE_LENGTH = 6
_MAX_RULES = 300  # per page, in each direction
_MIN_FILLED = 0.25  # of the cells; a chart's grid has fewer filled
_MAX_LINES_IN_CELL = 40  # With more, the grid is the page's layout.
# An open table has rules around its header, body and total, but none between the body's rows.
_MAX_BANDS_IN_OPEN_TABLE = 3
_MIN_ALIGNED_ROWS = 3  # Two lines may have a gap at the same place, or wrap together, by chance.
_MAX_LINES_IN_HEADER = 3  # With more that line up, the table has no header.
_MAX_SPACE = 0.4  # ems

_Piece = tuple[float, float, float]
"""The position, start and end of a part of a rule."""
_Band = list[list[TextLine]]
"""The lines of each cell between two horizontal rules."""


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
    verticals = _join_collinear(
        ((x0 + x1) / 2, y0, y1) for x0, y0, x1, y1 in layer.rules if y1 - y0 > x1 - x0
    )
    if max(len(horizontals), len(verticals)) <= _MAX_RULES:
        for grid in _find_grids(horizontals, verticals):
            grid.extract_table(layer)


def horizontal_rules(boxes: Iterable[Rect]) -> list[RuleSegment]:
    """Return the horizontal rules among `boxes`, from top to bottom."""
    return _join_collinear(((y0 + y1) / 2, x0, x1) for x0, y0, x1, y1 in boxes if x1 - x0 > y1 - y0)


def _join_collinear(pieces: Iterable[_Piece]) -> list[RuleSegment]:
    """Join pieces that continue each other, as rules are often drawn a cell at a time."""
    groups: list[list[_Piece]] = []
    for piece in sorted(pieces):
        if groups and piece[0] - groups[-1][0][0] <= _SNAP_DISTANCE:
            groups[-1].append(piece)
        else:
            groups.append([piece])
    rules: list[RuleSegment] = []
    for group in groups:
        spans = sorted((start, end) for _, start, end in group)
        first, last = spans[0]
        for start, end in spans:
            if start > last + _SNAP_DISTANCE:
                rules.append(RuleSegment(group[0][0], first, last))
                first, last = start, end
            elif end > last:
                last = end
        rules.append(RuleSegment(group[0][0], first, last))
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
        lines = sorted(inside, key=lambda line: line.order)
        self._add_missing_rules(lines)
        rows = self._build_rows(self._fill_cells(lines))
        if rows and not is_chart(rows):
            first = lines[0]
            table = TextLine(
                [], xs[0], xs[-1], ys[0] + first.size, first.size, first.order, rows=rows
            )
            layer.lines = [line for line in layer.lines if line not in inside] + [table]

    def _add_missing_rules(self, lines: list[TextLine]) -> None:
        """Add a rule down each gutter in the text, except in the bands whose text crosses it."""
        by_left_rule: defaultdict[float, list[TextLine]] = defaultdict(list)
        for line in lines:
            column = self._column_at(line.x0 + _SNAP_DISTANCE, self._row_of(line))
            by_left_rule[self._xs[column]].append(line)
        for between_rules in by_left_rule.values():
            for x in list(_find_gutters(between_rules, self._xs)):
                if x not in self._xs:
                    insort(self._xs, x)
                crossing = [line for line in between_rules if _crosses(line, x)]
                self._underline_spanning_header(crossing, between_rules)
                for row in set(map(self._row_of, between_rules)) - set(map(self._row_of, crossing)):
                    self._verticals[x].append(RuleSegment(x, *self._ys[row : row + 2]))

    def _underline_spanning_header(self, crossing: list[TextLine], lines: list[TextLine]) -> None:
        """Add a rule between a header that crosses a gutter and the headers of its columns."""
        header = [line for line in crossing if not self._row_of(line)]
        bottom = max((line.y for line in header), default=math.inf)
        below = [line for line in lines if not self._row_of(line) and midline(line) > bottom]
        if any(len(row) > 1 for row in group_rows(below)):
            insort(self._ys, bottom)
            self._horizontals[bottom].append(RuleSegment(bottom, self._xs[0], self._xs[-1]))

    def _row_of(self, line: TextLine) -> int:
        return bisect_right(self._ys, midline(line)) - 1

    def _fill_cells(self, lines: list[TextLine]) -> dict[tuple[int, int], list[TextLine]]:
        """Return the lines of each cell, by its row and column."""
        cells: defaultdict[tuple[int, int], list[TextLine]] = defaultdict(list)
        for line in lines:
            row = self._row_of(line)
            column = self._column_at(line.x0, row)
            if (
                column == self._column_at(line.x1, row)
                and markers.strip_leaders(line) is line.words
            ):
                cells[self._span_top(row, column)].append(line)
                continue
            parts: defaultdict[tuple[int, int], list[Word]] = defaultdict(list)
            for word, column in self._assign_columns(line, row):
                parts[self._span_top(row, column)].append(word)
            for cell, words in parts.items():
                cells[cell].append(make_line(words, line.order))
        return {cell: merge_rows(parts) if parts[1:] else parts for cell, parts in cells.items()}

    def _assign_columns(self, line: TextLine, row: int) -> Iterator[tuple[Word, int]]:
        """Yield each word with its column. Text that overruns a rule stays in its own cell."""
        column_at = partial(self._column_at, row=row)
        column, end, has_overrun = 0, -math.inf, False
        for word in markers.strip_leaders(line):
            follows = abs(word.x0 - end) < _MAX_SPACE * word.size
            is_over_rule = column_at(word.x0 + _SNAP_DISTANCE) < column_at(word.x1 - _SNAP_DISTANCE)
            has_overrun = follows and (has_overrun or is_over_rule)
            if not has_overrun:
                column = column_at((word.x0 + word.x1) / 2)
            end = word.x1
            yield word, column

    def _column_at(self, x: float, row: int) -> int:
        """Return the first column of the merged cell that covers this position."""
        column = bisect_right(self._xs, x, 1, len(self._xs) - 1) - 1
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
        rows: list[_Band] = []
        for row in bands:
            band = [cells.get(self._span_top(row, column), []) for column in columns]
            is_header = not rows and len(bands) > 1
            rows += _split_band(band, is_header, is_open=len(bands) <= _MAX_BANDS_IN_OPEN_TABLE)
        if max(len(cell) for row in rows for cell in row) > _MAX_LINES_IN_CELL:
            return []
        return [[[line.words for line in cell] for cell in row] for row in rows]


def _find_gutters(lines: list[TextLine], edges: list[float]) -> Iterator[float]:
    """Yield an x in each gap that most rows have, preferring one of the grid's `edges`."""
    rows = group_rows(lines)
    # A list marker or a currency sign belongs to the text after it, however far that is.
    gaps = [
        (left.x1, right.x0)
        for row in rows
        for left, right in pairwise(row)
        if left.x1 < right.x0 and not (left is row[0] and markers.is_marker(left.text))
        if left.text not in markers.CURRENCY_SIGNS
    ]
    while gaps:
        end = min(x1 for _, x1 in gaps)
        shared = [x0 for x0, _ in gaps if x0 < end]
        gaps = [gap for gap in gaps if gap[0] >= end]
        start = max(shared)
        edge = next((x for x in edges if start - 1 <= x <= end + 1), None)
        x = (start + end) / 2 if edge is None else edge
        is_clear = 2 * sum(_crosses(line, x) for line in lines) < len(shared)
        is_usual = len(shared) >= _MIN_ALIGNED_ROWS and 2 * len(shared) > len(rows)
        if is_clear and (is_usual or edge is not None):
            yield x


def _crosses(line: TextLine, x: float) -> bool:
    """Return whether a line runs over `x` with no more than a space there."""
    reach = _MAX_SPACE * line.size / 2
    return line.x0 < x < line.x1 and any(
        word.x0 - reach < x < word.x1 + reach for word in markers.strip_leaders(line)
    )


def _split_band(band: _Band, is_header: bool, *, is_open: bool) -> list[_Band]:
    """Split a band into a row for each label in its first cell, if the other cells line up.

    Except in the body of an open table, they must also be numbers: text may only have wrapped.
    """
    labels, *others = band
    if len(labels) < 2:
        return [band]
    rows = _cut_band(band, labels)
    starts = [labels[0]]
    for (last, above), (label, row) in pairwise(zip(labels, rows, strict=True)):
        are_both_numeric = _is_numeric(above[1:]) and _is_numeric(row[1:])
        is_wrapped = last.text[-1] in ",-" or label.text[0].islower() or label.text[0] == "("
        is_word = " " not in label.text and all(row)
        is_answer = label.words[0].font.is_field_value and not last.words[0].font.is_field_value
        if (are_both_numeric or is_word or not is_wrapped) and not is_answer:
            starts.append(label)
    rows = _cut_band(band, starts)
    full = [row for row in rows if 2 * sum(map(bool, row)) > len(row)]
    if _is_numeric(others):
        # A header may end in a year, and a figure may have its margin of error below it.
        may_be_one_row = is_header or all(cell[-1].text[0] in "([±" for cell in others if cell)
        is_split = len(full) >= (_MIN_ALIGNED_ROWS if may_be_one_row else 2)
        return rows if is_split and 2 * len(full) > len(rows) else [band]
    is_mid_sentence = any(
        cell[0].text[0].islower() and " " in cell[0].text and above[-1].text[-1] != "."
        for last, row in pairwise(rows)
        for above, cell in zip(last, row, strict=True)
        if above and cell and above[0].text[0].isupper()
    )
    is_even = len(full) == len(rows) and not is_mid_sentence
    is_body = not is_header or len(rows) > _MAX_LINES_IN_HEADER
    return rows if is_open and is_even and is_body else [band]


def _cut_band(band: _Band, starts: list[TextLine]) -> list[_Band]:
    """Cut a band just above each of these lines."""
    tops = [line.y - line.size / 2 for line in starts]
    rows: list[_Band] = [[[] for _ in band] for _ in tops]
    for column, cell in enumerate(band):
        for line in cell:
            rows[max(bisect_right(tops, line.y) - 1, 0)][column].append(line)
    return rows


def _is_numeric(cells: _Band) -> bool:
    return markers.is_numeric(line.text for cell in cells for line in cell)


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
