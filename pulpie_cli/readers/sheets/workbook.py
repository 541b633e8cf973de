"""Write a workbook: each sheet's tables, charts and comments, under its name."""

from collections.abc import Iterable
from html import escape

from pulpie_cli.readers.common.budget import SizeBudget
from pulpie_cli.readers.office.comments import ReviewComment, render_comments
from pulpie_cli.readers.office.grid import SheetGrid, render_paragraphs
from pulpie_cli.readers.office.references import format_cell_reference
from pulpie_cli.readers.sheets.regions import HeaderHints, split_regions

_MAX_QUOTED_CHARS = 80  # A longer cell is named only by its address.


class Worksheet(SheetGrid):
    """One sheet of a workbook, with rows and columns counted from 0."""

    def __init__(self, budget: SizeBudget) -> None:
        super().__init__(budget)
        self.name = ""
        self.is_hidden = False
        self.hints = HeaderHints()
        self.drawings: list[str] = []
        """The HTML of its charts and text boxes."""
        self._comments: list[tuple[int, int, ReviewComment]] = []

    def add_comment(self, row: int, column: int, author: str, text: str) -> None:
        # Excel starts a note with a line that has its author's name.
        text = text.strip().removeprefix(f"{author}:") if author else text
        self._comments.append((row, column, ReviewComment(author, text)))

    def render(self) -> str:
        """Return the sheet under its heading, or "" if it is empty."""
        comments = [
            comment._replace(subject=self._describe_cell(row, column))
            for row, column, comment in sorted(self._comments, key=lambda entry: entry[:2])
        ]
        parts = [
            self.render_table(region.rows) if region.is_table else render_paragraphs(region.rows)
            for region in split_regions(self.rows, self.hints)
        ]
        html = "".join(parts + self.drawings) + render_comments(comments, self.budget)
        heading = f"{self.name} (hidden)" if self.is_hidden else self.name
        return html and f"<h2>{escape(heading)}</h2>{html}"

    def _describe_cell(self, row: int, column: int) -> str:
        """Return a cell's address with its row's first cell and its own: `B2 (May, 41)`."""
        cells = self.rows.get(row, {})
        quoted = (cells.get(n, "") for n in dict.fromkeys((next(iter(cells), column), column)))
        texts = ", ".join(html for html in quoted if 0 < len(html) <= _MAX_QUOTED_CHARS)
        address = format_cell_reference(row, column)
        return f"{address} ({texts})" if texts else address


def render_workbook(sheets: Iterable[Worksheet]) -> str:
    return "".join(sheet.render() for sheet in sheets)
