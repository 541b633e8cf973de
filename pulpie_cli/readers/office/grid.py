"""Write the cells of a sheet or a chart as an HTML table."""

from bisect import bisect_right
from html import escape
from itertools import islice
from typing import TypeAlias

from pulpie_cli.readers.common.budget import CELL_BYTES, NODE_BYTES, SizeBudget

Cell: TypeAlias = tuple[int, int]
"""A row and a column."""
Row: TypeAlias = dict[int, str]
"""The HTML of each filled cell, by its column."""
Rows: TypeAlias = dict[int, Row]

_MAX_ROWS_ABOVE_HEADER = 12
_ROWS_SAMPLED = 200


class SheetGrid:
    """A sparse grid: only filled cells take memory, and empty rows and columns are omitted."""

    def __init__(self, budget: SizeBudget) -> None:
        self.budget = budget
        self.rows: Rows = {}
        self._merge_bottoms: dict[Cell, int] = {}

    def put(self, row: int, column: int, text: str) -> None:
        """Set a cell to plain text, unless that is blank."""
        if text := text.strip():
            self.put_html(row, column, escape(text, quote=False).replace("\n", "<br>"))

    def put_html(self, row: int, column: int, html: str) -> None:
        if row not in self.rows:
            self.budget.spend(NODE_BYTES)
            self.rows[row] = {}
        self.budget.spend(CELL_BYTES + len(html))
        self.rows[row][column] = html

    def fill_range(self, rows: range, columns: range, html: str) -> None:
        self.budget.check(len(rows) * len(columns) * (CELL_BYTES + len(html)))
        for row in rows:
            for column in columns:
                self.put_html(row, column, html)

    def add_link(self, row: int, column: int, url: str) -> None:
        """Make a cell that is already filled a link."""
        if url and (html := self.rows.get(row, {}).get(column)):
            self.put_html(row, column, f'<a href="{escape(url)}">{html}</a>')

    def merge_down(self, top: int, column: int, bottom: int) -> None:
        """Record a merged cell, which is repeated down its rows as in a web page's table."""
        if bottom > top:
            self._merge_bottoms[top, column] = bottom

    def render(self) -> str:
        """Return all the cells as one table."""
        return self.render_table(self.rows)

    def render_table(self, rows: Rows) -> str:
        """Return some of the cells as a table, after any title and notes above its header."""
        numbers = sorted(rows)
        above = _count_rows_above_header(rows, numbers)
        preamble = render_paragraphs({number: rows[number] for number in numbers[:above]})
        numbers = numbers[above:]
        if not numbers:
            return preamble
        self._repeat_merged(rows, numbers)
        columns = sorted({column for number in numbers for column in rows[number]})
        self.budget.spend(sum(len(columns) - len(rows[n]) for n in numbers) * CELL_BYTES)
        header, *body = (
            "<td>" + "<td>".join([row.get(column, "") for column in columns])
            for row in map(rows.__getitem__, numbers)
        )
        # The renderer treats a header with no row under it as page layout.
        return f"{preamble}<table><thead><tr>{header}</thead><tr>{'<tr>'.join(body)}</table>"

    def _repeat_merged(self, rows: Rows, numbers: list[int]) -> None:
        cells = ((top, column) for top in numbers for column in rows[top])
        merged = [c for c in cells if c in self._merge_bottoms] if self._merge_bottoms else []
        for top, column in merged:
            html, bottom = rows[top][column], self._merge_bottoms[top, column]
            for number in numbers[bisect_right(numbers, top) : bisect_right(numbers, bottom)]:
                self.budget.spend(CELL_BYTES + len(html))
                rows[number][column] = html


def render_paragraphs(rows: Rows) -> str:
    """Return each row as a paragraph."""
    lines = (" ".join(html for _, html in sorted(row.items())) for row in rows.values())
    return "".join(f"<p>{line}</p>" for line in lines)


def _count_rows_above_header(rows: Rows, numbers: list[int]) -> int:
    """Count the leading rows of one cell, and narrow rows that an empty row sets apart."""
    widest = max((len(rows[n]) for n in islice(numbers, _ROWS_SAMPLED)), default=0)
    above = 0
    for index, number in enumerate(numbers[:-1][:_MAX_ROWS_ABOVE_HEADER]):
        row, below = rows[number], rows[numbers[index + 1]]
        if len(row) == widest:
            break
        # A two-column table whose top left cell is empty has a header of one cell.
        is_single_cell = len(row) == 1 and (widest > 2 or min(row) <= min(below))
        is_separated = numbers[index + 1] > number + 1 and len(row) <= max(widest / 2, 2)
        if is_separated or (is_single_cell and above == index):
            above = index + 1
    return above
