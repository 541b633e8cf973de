"""Fit styled text to a width without losing any of it: wrapping, indentation and tables."""

from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

_Row = list[Text]

_TAB_SIZE = 4
# Rich needs a console to wrap text, but reads none of its settings when all are passed.
_UNUSED_CONSOLE = Console()

_BORDER_STYLE = "dim"
_COLUMN_GAP = len(" │ ")
# A column is never squeezed below this, so only longer words are ever broken.
_MIN_COLUMN_WIDTH = 12


def wrap(text: Text, width: int) -> list[Text]:
    """Break text into lines between words, or inside a word that is wider than a line."""
    if text.plain.isprintable() and text.cell_len <= width:
        return [text]
    lines = list(text.wrap(_UNUSED_CONSOLE, width, overflow="fold", tab_size=_TAB_SIZE))
    for line in lines:
        line.rstrip()
    return lines


def indent(lines: Iterable[Text], first: Text, rest: Text | None = None) -> Iterator[Text]:
    """Prefix the first line with `first`, and the others with `rest` or as many spaces."""
    rest = Text(" " * first.cell_len) if rest is None else rest
    prefix = first
    for line in lines:
        yield Text.assemble(prefix, line)
        prefix = rest
    if prefix is not rest:  # There were no lines, as in an empty list item.
        yield first


def draw_table(
    header: _Row, rows: list[_Row], alignments: list[str], width: int, on_row: Callable[[int], None]
) -> Iterator[Text]:
    """Draw a grid or, if the columns do not fit side by side, each row as a list of its cells.

    `on_row` is called before each of `rows` is drawn, with its number from 1. Rich's own Table
    would truncate words, and squeeze narrow columns to nothing.
    """
    for cell in header:
        cell.stylize_before("bold")
    all_rows = [header, *rows] if header else rows
    if not all_rows:
        return
    columns = [list(column) for column in zip(*all_rows, strict=True)]
    widths = _allocate_widths(columns, width - _COLUMN_GAP * len(alignments) - 1)
    if widths is None:
        names, records = (header, rows) if rows else ([], [header])
        yield from _draw_stacked(names, records, width, on_row)
        return
    drawn_rows = [list(_draw_row(row, widths, alignments)) for row in all_rows]
    has_wrapped_row = any(len(lines) > 1 for lines in drawn_rows)
    yield _draw_border("┌┬┐", widths)
    for index, lines in enumerate(drawn_rows):
        if index and (has_wrapped_row or (index == 1 and header)):
            yield _draw_border("├┼┤", widths)
        if number := index + (not header):
            on_row(number)
        yield from lines
    yield _draw_border("└┴┘", widths)


def _allocate_widths(columns: list[_Row], available: int) -> list[int] | None:
    """Share the available width between the columns, or return None if they cannot fit."""
    longest_lines = [_measure_longest(column, "\n") for column in columns]
    longest_words = [_measure_longest(column, None) for column in columns]
    widths = [min(width, _MIN_COLUMN_WIDTH) for width in longest_words]
    if sum(widths) > available:
        return None
    # Spare width goes first to keeping words whole, then to keeping lines whole.
    for targets in (longest_words, longest_lines):
        for _ in range(available - sum(widths)):
            if too_narrow := [i for i, target in enumerate(targets) if widths[i] < target]:
                widths[min(too_narrow, key=widths.__getitem__)] += 1
    return widths


def _measure_longest(column: _Row, separator: str | None) -> int:
    """Return the width of the widest part, when each cell is split at `separator`."""
    parts = (part for cell in column for part in cell.plain.split(separator))
    return max(1, max(map(cell_len, parts), default=0))


def _draw_row(row: _Row, widths: list[int], alignments: list[str]) -> Iterator[Text]:
    for parts in zip_longest(*map(wrap, row, widths), fillvalue=Text()):
        line = Text.assemble(("│", _BORDER_STYLE))
        for part, width, alignment in zip(parts, widths, alignments, strict=True):
            padding = width - part.cell_len
            left = {"right": padding, "center": padding // 2}.get(alignment, 0)
            line.append(" " * (left + 1)).append(part).append(" " * (padding - left + 1))
            line.append("│", _BORDER_STYLE)
        yield line


def _draw_border(corners: str, widths: list[int]) -> Text:
    left, middle, right = list(corners)
    return Text(left + middle.join("─" * (width + 2) for width in widths) + right, _BORDER_STYLE)


def _draw_stacked(
    header: _Row, rows: list[_Row], width: int, on_row: Callable[[int], None]
) -> Iterator[Text]:
    """Draw each row as a box of `column: cell` lines."""
    border = Text("│ ", _BORDER_STYLE)
    for index, row in enumerate(rows):
        on_row(index + 1)
        yield Text(("├" if index else "┌") + "─" * (width - 1), _BORDER_STYLE)
        for name, cell in zip_longest(header, row, fillvalue=Text()):
            # An empty cell is shown in the first row only, so that its column's name is not lost.
            if cell or (name and not index):
                entry = Text.assemble(name, ": ", cell) if name else cell
                yield from indent(wrap(entry, width - border.cell_len), border, border)
    yield Text("└" + "─" * (width - 1), _BORDER_STYLE)
