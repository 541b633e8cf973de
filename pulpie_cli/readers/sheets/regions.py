"""Split a sheet's cells into its separate tables, and the remarks between them.

Empty rows and columns are where a sheet may be cut, but one table often has them too. So a cut
also needs a sign that another table starts there: a header, or other rows or columns.
"""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from pulpie_cli.readers.office.grid import Cell, Row, Rows

_MAX_CUTS = 4  # Cuts alternate between rows and columns, and each reads every cell.
_SAMPLED_ROWS = 20
_WIDE_GAP = 2  # One empty row or column is a common spacer within a table, and two are not.
_MIN_FILLED_SHARE = 0.8  # With fewer of their rows filled, columns annotate those beside them.
_MIN_TABLE_ROWS = 3  # Two columns with fewer rows and no header are labels with their values.
_MAX_NUMBER_CHARS = 40  # A cell may be examined once for each run of rows below it.
_NUMBER = re.compile(r"(?:[A-Z]{1,3} |\W){0,5}\d[\d\W]*+(?:[^\W\d]{1,3}|E[-+]\d+)?\W*")
_NO_VALUE = re.compile(r"[-–—?.]*|#[A-Z/0]+[!?]|#?n[/.]a\.?|tb[cd]|none|unknown", re.IGNORECASE)
_YEAR = re.compile(r"(?:19|20)\d\d")


class Region(NamedTuple):
    """The cells of one table, or of rows that are only text."""

    rows: Rows
    is_table: bool = True


@dataclass(frozen=True, slots=True)
class HeaderHints:
    """What a sheet's formatting says about where its tables start."""

    bold: set[Cell] = field(default_factory=set)
    corners: set[Cell] = field(default_factory=set)
    """The top left cells of the tables that the file declares."""

    def is_bold(self, number: int, row: Row) -> bool:
        return all((number, column) in self.bold for column in row)


def split_regions(rows: Rows, hints: HeaderHints) -> list[Region]:
    """Return a sheet's regions in reading order. Each cell is in exactly one."""
    regions = [Region(dict(sorted(rows.items())))]
    for cut in range(_MAX_CUTS):
        split = _split_side_by_side if cut % 2 else _split_stacked
        regions = [
            part
            for region in regions
            for part in (split(region.rows, hints) if region.is_table else [region])
        ]
    return regions


# Tables above one another


class _OpenTable:
    """A table to which runs of rows are still being added."""

    def __init__(self, hints: HeaderHints) -> None:
        self._hints = hints
        self.rows: Rows = {}
        self.columns: set[int] = set()
        self._sample: Rows = {}
        """The first rows that have several cells."""

    def extend(self, band: Rows) -> None:
        self.rows |= band
        self._sample |= islice(_wide_rows(band), _SAMPLED_ROWS - len(self._sample))
        for _, row in _wide_rows(band):
            self.columns.update(row)

    @cached_property
    def _header_format(self) -> tuple[int, bool]:
        """The first column of the header, and whether the header is bold."""
        top, header = next(iter(self._sample.items()))
        return min(header), self._hints.is_bold(top, header)

    def is_only_labels(self) -> bool:
        """Return whether this is a few labels with their values, as above a report's table."""
        (number, first), *rest = self._sample.items()
        if not rest:
            return True
        if len(self.columns) > len(first) or len(first) > 2:
            return False
        if all(row[min(row)].endswith(":") for row in self._sample.values()):
            return True
        has_header = self._hints.is_bold(number, first) or _heads_numbers(first, dict(rest))
        return len(self._sample) < _MIN_TABLE_ROWS and not has_header

    def ends_before(self, band: Rows, gap: int) -> bool:
        """Return whether a run of rows, after `gap` empty ones, is the start of another table."""
        if not self._sample:
            return False
        (number, first), *rest = islice(_wide_rows(band), _SAMPLED_ROWS)
        columns = set(first).union(*(row for _, row in rest))
        if (number, min(first)) in self._hints.corners:
            return True
        if len(columns - self.columns) > len(columns) / 2:
            return bool(rest) or self.columns.isdisjoint(columns)
        if not rest or len(self._sample) == 1:
            return False
        if self._is_new_header(number, first, dict(rest), gap, columns != self.columns):
            return True
        return gap >= _WIDE_GAP and len(columns) <= len(self.columns) / 2

    def _is_new_header(self, number: int, row: Row, body: Rows, gap: int, moved: bool) -> bool:
        """Return whether `row` is a header. `moved` says that its run of rows has other columns."""
        (_, header), *earlier = self._sample.items()
        is_bold, (left, was_bold) = self._hints.is_bold(number, row), self._header_format
        if not all(_is_label(text) for text in row.values()):
            return row == header
        values = (old.get(column) == text for _, old in earlier for column, text in row.items())
        if is_bold and not self._hints.is_bold(*next(iter(body.items()))):
            return True
        is_plainer = was_bold and not is_bold
        if any(values) or (is_plainer and not moved):
            return False
        if row.get(left) == header[left]:
            return True
        if len(set(row.values())) < len(row) or any(map(_NO_VALUE.fullmatch, row.values())):
            return False
        if _heads_numbers(row, body) or _heads_numbers(row, dict(earlier)):
            return True
        if is_plainer and self.columns.issuperset(row):  # These rows only have empty cells.
            return False
        was_full = len(body) > 1 and all(len(old) == len(self.columns) for _, old in earlier)
        return gap >= _WIDE_GAP or (moved and (was_full or not self.columns.issuperset(row)))


def _split_stacked(rows: Rows, hints: HeaderHints) -> Iterator[Region]:
    table = _OpenTable(hints)
    pending: Rows = {}  # Rows of one cell, which are in the table only if it goes on below them.
    widest_gap = 0
    for gap, band in _find_bands(rows, hints.corners):
        widest_gap = max(widest_gap, gap)
        if next(_wide_rows(band), None) is None:
            cells = (cell for row in band.values() for cell in row.items())
            if not any(column in table.columns and _is_number(text) for column, text in cells):
                pending |= band
                continue
        elif table.ends_before(band, widest_gap):
            is_wider = max(map(len, band.values())) > len(table.columns)
            yield Region(table.rows, is_table=not (is_wider and table.is_only_labels()))
            table = _OpenTable(hints)
        if pending and not table.rows:
            yield Region(pending, is_table=False)
            pending = {}
        table.extend(pending | band)
        pending, widest_gap = {}, 0
    if table.rows:
        yield Region(table.rows)
    if pending:
        yield Region(pending, is_table=not table.rows)


def _find_bands(rows: Rows, corners: Set[Cell]) -> Iterator[tuple[int, Rows]]:
    """Yield each run of adjacent rows, after the number of empty rows above it."""
    band: Rows = {}
    gap = previous = 0
    for number, row in rows.items():
        if band and (number > previous + 1 or (corners and (number, min(row)) in corners)):
            yield gap, band
            band, gap = {}, number - previous - 1
        band[number], previous = row, number
    if band:
        yield gap, band


# Tables beside one another


class _ColumnGroup:
    """Adjacent columns, with what their first rows show of their shape."""

    def __init__(self, columns: list[int]) -> None:
        self.left, self.right = columns[0], columns[-1]
        self.rows: Rows = {}

    def describe(self) -> "_Shape | None":
        """Return the shape of the rows that have several cells, or None if there are not two."""
        wide = dict(_wide_rows(self.rows))
        if len(wide) <= 1:
            return None
        (top, header), *body = islice(wide.items(), _SAMPLED_ROWS)
        labels = [row.get(self.left, "") for _, row in body]
        return _Shape(
            top=top,
            bottom=max(wide),
            height=len(wide),
            corner=header.get(self.left, ""),
            has_labels=all(_has_value(text) and _is_label(text) for text in labels),
            has_numbers=_heads_numbers(header, dict(body)),
        )


class _Shape(NamedTuple):
    top: int
    bottom: int
    height: int
    """The number of filled rows."""
    corner: str
    """The text of the top left cell."""
    has_labels: bool
    """Whether the first column names the rows."""
    has_numbers: bool


def _split_side_by_side(rows: Rows, hints: HeaderHints) -> list[Region]:
    groups = _group_columns(rows)
    tables: list[Rows] = [{}]
    left: _Shape | None = None
    for index, group in enumerate(groups):
        shape = group.describe()
        if left and shape:
            gap = group.left - groups[index - 1].right - 1
            if (shape.top, group.left) in hints.corners or _are_separate(left, shape, gap):
                tables.append({})
                left = None
        left = left or shape
        for number, row in group.rows.items():
            tables[-1].setdefault(number, {}).update(row)
    if len(tables) == 1:
        return [Region(rows)]
    return [Region(dict(sorted(table.items()))) for table in tables]


def _group_columns(rows: Rows) -> list[_ColumnGroup]:
    """Return the groups that empty columns divide, or none if there would be only one."""
    runs: list[list[int]] = []
    for column in sorted({column for row in rows.values() for column in row}):
        if not runs or column > runs[-1][-1] + 1:
            runs.append([])
        runs[-1].append(column)
    if len(runs) <= 1:
        return []
    groups = list(map(_ColumnGroup, runs))
    by_column = {column: group for run, group in zip(runs, groups, strict=True) for column in run}
    for number, row in rows.items():
        for column, text in row.items():
            by_column[column].rows.setdefault(number, {})[column] = text
    return groups


def _are_separate(left: _Shape, right: _Shape, gap: int) -> bool:
    """Return whether two groups of columns, `gap` empty ones apart, are different tables."""
    if right.corner and right.corner == left.corner and right.has_labels == left.has_labels:
        return True
    is_filled = right.height >= _MIN_FILLED_SHARE * (right.bottom - right.top + 1)
    offset = max(abs(left.top - right.top), abs(left.bottom - right.bottom))
    if left.has_labels and not right.has_labels:  # These may be more values of the same rows.
        may_be_unfinished = left.has_numbers and gap < _WIDE_GAP  # such as actuals beside a budget
        shortfall = 0 if may_be_unfinished else left.bottom - right.bottom
        offset = max(left.top - right.top, right.bottom - left.bottom, shortfall)
    if offset > 1 and is_filled:  # A header of two rows, or a total, makes an offset of one.
        return True
    both_have_numbers = left.has_numbers and right.has_numbers
    has_other_rows = offset == 1 or right.height > left.height
    return right.has_labels and (both_have_numbers or gap >= _WIDE_GAP or has_other_rows)


# Rows and cells


def _wide_rows(rows: Rows) -> Iterator[tuple[int, Row]]:
    return ((number, row) for number, row in rows.items() if len(row) > 1)


def _has_value(text: str) -> bool:
    """Return whether a cell has more than a dash or another mark for a missing value."""
    return len(text) > _MAX_NUMBER_CHARS or not _NO_VALUE.fullmatch(text)


def _is_number(text: str) -> bool:
    """Return whether a cell shows a number, a date or a time, with any currency or unit."""
    return len(text) <= _MAX_NUMBER_CHARS and _NUMBER.fullmatch(text) is not None


def _is_label(text: str) -> bool:
    return not _is_number(text) or _YEAR.fullmatch(text) is not None


def _heads_numbers(row: Row, body: Rows) -> bool:
    """Return whether a row has a label for a column that holds only numbers in `body`."""
    for column, text in row.items():
        below = list(filter(_has_value, (other.get(column, "") for other in body.values())))
        is_year_among_years = _is_number(text) and any(map(_is_label, below))
        if below and _is_label(text) and all(map(_is_number, below)) and not is_year_among_years:
            return True
    return False
