"""Write a sheet as an HTML table."""

from bisect import bisect_right
from collections.abc import Iterable
from html import escape
from itertools import islice

from pulpie_cli.readers.common.budget import CELL_BYTES, NODE_BYTES, SizeBudget

_MAX_ROWS_ABOVE_HEADER = 12
_ROWS_SAMPLED = 200


class SheetGrid:
    """A sparse grid: only filled cells take memory, and empty rows and columns are omitted."""

    def __init__(self, budget: SizeBudget) -> None:
        self.heading = ""
        self._budget = budget
        self._rows: dict[int, dict[int, str]] = {}
        self._merges: list[tuple[int, int, int]] = []
        self._filled = 0

    def set_name(self, name: str, *, is_hidden: bool) -> None:
        self.heading = f"{name} (hidden)" if is_hidden else name

    def put(self, row: int, column: int, text: str) -> None:
        """Set a cell to plain text, unless that is blank."""
        if text := text.strip():
            self.put_html(row, column, escape(text, quote=False).replace("\n", "<br>"))

    def put_html(self, row: int, column: int, html: str) -> None:
        if row not in self._rows:
            self._budget.spend(NODE_BYTES)
            self._rows[row] = {}
        self._budget.spend(CELL_BYTES + len(html))
        self._filled += 1
        self._rows[row][column] = html

    def fill_range(self, rows: range, columns: range, html: str) -> None:
        self._budget.check(len(rows) * len(columns) * (CELL_BYTES + len(html)))
        for row in rows:
            for column in columns:
                self.put_html(row, column, html)

    def add_link(self, row: int, column: int, url: str) -> None:
        """Make a cell that is already filled a link."""
        if url and (html := self._rows.get(row, {}).get(column)):
            self.put_html(row, column, f'<a href="{escape(url)}">{html}</a>')

    def merge_down(self, top: int, column: int, bottom: int) -> None:
        """Record a merged cell, which is repeated down its rows as in a web page's table."""
        self._merges.append((top, column, bottom))

    def render(self) -> str:
        """Return the table, after any title and notes that are above its header."""
        numbers = sorted(self._rows)
        above = self._count_rows_above_header(numbers)
        preamble = "".join(f"<p>{' '.join(self._row_cells(n))}</p>" for n in numbers[:above])
        numbers = numbers[above:]
        if not numbers:
            return preamble
        self._repeat_merged(numbers)
        columns = sorted({column for number in numbers for column in self._rows[number]})
        self._budget.spend((len(numbers) * len(columns) - self._filled) * CELL_BYTES)
        header, *body = (
            "<td>" + "<td>".join([row.get(column, "") for column in columns])
            for row in map(self._rows.__getitem__, numbers)
        )
        # The renderer treats a header with no row under it as page layout.
        return f"{preamble}<table><thead><tr>{header}</thead><tr>{'<tr>'.join(body)}</table>"

    def _row_cells(self, number: int) -> list[str]:
        return [html for _, html in sorted(self._rows[number].items())]

    def _count_rows_above_header(self, numbers: list[int]) -> int:
        """Count the leading rows of one cell, and narrow rows that an empty row sets apart."""
        widest = max((len(self._rows[n]) for n in islice(numbers, _ROWS_SAMPLED)), default=0)
        above = 0
        for index, number in enumerate(numbers[:-1][:_MAX_ROWS_ABOVE_HEADER]):
            row, below = self._rows[number], self._rows[numbers[index + 1]]
            if len(row) == widest:
                break
            # A two-column table whose top left cell is empty has a header of one cell.
            is_single_cell = len(row) == 1 and (widest > 2 or min(row) <= min(below))
            is_separated = numbers[index + 1] > number + 1 and len(row) <= max(widest / 2, 2)
            if is_separated or (is_single_cell and above == index):
                above = index + 1
        return above

    def _repeat_merged(self, numbers: list[int]) -> None:
        for top, column, bottom in self._merges:
            if top >= numbers[0] and (html := self._rows.get(top, {}).get(column)):
                for number in numbers[bisect_right(numbers, top) : bisect_right(numbers, bottom)]:
                    self.put_html(number, column, html)


def render_workbook(sheets: Iterable[SheetGrid]) -> str:
    """Return each sheet that is not empty, under its name."""
    tables = ((sheet.heading, sheet.render()) for sheet in sheets)
    return "".join(f"<h2>{escape(name)}</h2>{table}" for name, table in tables if table)
