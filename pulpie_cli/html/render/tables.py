"""Tables: a grid of data becomes a GFM table, and a page's layout becomes prose."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import (
    ancestors,
    attribute,
    child_elements,
    first_content_child,
    has_descendant,
    leading_elements,
)
from pulpie_cli.html.render.media import tick_of
from pulpie_cli.html.render.writer import Kind, Writer
from pulpie_cli.text.escaping import escape
from pulpie_cli.text.filters import rows_note
from pulpie_cli.text.strings import one_line

_SPANNED_COLUMNS = 100  # Spans end at this column, so a table's text cannot explode.
_LONGEST_REPEATED_CELL = 200
_LONGEST_CELL = 1000  # Without a header, a longer cell is a column of the page.
_LONGEST_CELL_IN_ONE_ROW = 120
_NODES_BEFORE_ICON = 8
_PAGE_PARTS = "table, h1, h2, h3, pre, blockquote, nav, form, p + p + p"
_SPAN = re.compile(r"\s*(\d{1,9})")
_ALIGNMENT = re.compile(r"(?:^|text-align\s*:\s*)(right|center)")
_DELIMITERS = {"": "---", "right": "---:", "center": ":---:"}

Row = list[LexborNode]


class _Carried(NamedTuple):
    """A cell that reaches down into later rows."""

    text: str
    last_row: int


def is_data_table(node: LexborNode) -> bool:
    """Whether a table holds a grid of data, rather than the layout of a page."""
    return _is_data(node, _rows(node))


def table(node: LexborNode, writer: Writer) -> bool:
    if not writer.can_nest or not _is_data(node, rows := _rows(node)):
        return False
    for caption in child_elements(node):
        if caption.tag == "caption":
            writer.children(caption)
    grid = _grid(rows, writer)
    header = grid.pop(0) if _has_header(rows) or _is_bold(rows[0]) else []
    grid = [header, *filter(any, grid)]
    if not any(map(any, grid)):
        return True
    left_out = max(len(grid) - 1 - (writer.shape.max_rows or len(grid)), 0)
    del grid[len(grid) - left_out :]
    width = max(map(len, grid))
    alignments = list(map(_alignment, rows[0])) if len(rows[0]) == width else [""] * width
    lines = [
        _line(header, width),
        _line([_DELIMITERS[alignment] for alignment in alignments], width),
        *(_line(row, min(width, _SPANNED_COLUMNS)) for row in grid[1:]),
    ]
    writer.add(Kind.OTHER, "\n".join(lines))
    if left_out:
        writer.add(Kind.OTHER, rows_note(left_out))
    return True


def loose_row(node: LexborNode, writer: Writer) -> bool:
    """A row of a table inside a cell is one line of that cell."""
    if not writer.flat or node.css_first("table") is not None:
        return False
    cells = [writer.flattened(cell, " ") for cell in child_elements(node)]
    if any(cells):
        writer.add(Kind.PARAGRAPH, " ".join(filter(None, cells)))
    return True


def _rows(node: LexborNode) -> list[Row]:
    sections: dict[str | None, list[LexborNode]] = {"thead": [], "tbody": [], "tfoot": []}
    for section in node.iter():
        if section.tag in sections:
            sections[section.tag] += (row for row in section.iter() if row.tag == "tr")
    rows = [
        [cell for cell in row.iter() if cell.tag in ("td", "th")]
        for section in sections.values()
        for row in section
    ]
    return rows if any(rows) else []


def _is_data(node: LexborNode, rows: list[Row]) -> bool:
    if not rows or attribute(node, "role") in ("presentation", "none"):
        return False
    is_column = max(map(len, rows)) == 1
    if len(rows) > 1 and (_has_header(rows) or any(cell.tag == "th" for cell in rows[0])):
        return not has_descendant(node, "pre, table, h1" if is_column else "h1, td td td")
    if is_column or has_descendant(node, _PAGE_PARTS):
        return False
    lengths = [len(" ".join(cell.text().split())) for row in rows for cell in row]
    if len(rows) == 1:
        return all(0 < length <= _LONGEST_CELL_IN_ONE_ROW for length in lengths)
    return max(lengths) <= _LONGEST_CELL


def _has_header(rows: list[Row]) -> bool:
    first = rows[0]
    if not first:
        return False
    row = first[0].parent
    if row is not None and row.parent is not None and row.parent.tag == "thead":
        return True
    # The corner above a column of row headers is often a plain, empty cell.
    return first[-1].tag == "th" and all(c.tag == "th" or not c.text().strip() for c in first)


def _is_bold(row: Row) -> bool:
    """Editors with no header cells make do with a bold first row."""
    filled = [cell for cell in row if first_content_child(cell) is not None and cell.text().strip()]
    return bool(filled) and all(
        (bold := cell.css_first("b, strong")) is not None
        and bold.text().strip() == cell.text().strip()
        for cell in filled
    )


def _grid(rows: list[Row], writer: Writer) -> list[list[str]]:
    """Each cell's text in its column. A cell is repeated down its rows, but not across."""
    grid: list[list[str]] = []
    carried: dict[int, _Carried] = {}
    used: set[int] = set()
    for index, row in enumerate(rows):
        if carried and row and rows[index - 1] and _section_of(row) != _section_of(rows[index - 1]):
            carried.clear()  # No cell reaches out of its `thead` or `tbody`.
        texts = {column: cell.text for column, cell in carried.items() if cell.last_row >= index}
        column = 0
        for cell in row:
            while column in texts:
                column += 1
            used.add(column)
            text = (writer.flattened(cell, "<br>") or _icon(cell)).replace("|", r"\|")
            attributes = cell.attributes
            across = min(_span(attributes.get("colspan")), _SPANNED_COLUMNS - column)
            down = _span(attributes.get("rowspan")) or len(rows)
            for offset in range(max(across, 1)):
                texts[column + offset] = shown = "" if offset else text
                if down > 1 and across >= 0:
                    repeated = shown if len(shown) <= _LONGEST_REPEATED_CELL else ""
                    carried[column + offset] = _Carried(repeated, index + down - 1)
        grid.append([texts.get(place, "") for place in range(max(texts, default=-1) + 1)])
    return [[text for column, text in enumerate(row) if column in used] for row in grid]


def _icon(cell: LexborNode) -> str:
    """What an icon that is all of a cell stands for."""
    for inner in leading_elements(cell, _NODES_BEFORE_ICON):
        if inner.tag in ("i", "span"):
            name = attribute(inner, "aria-label") or attribute(inner, "title") or tick_of(inner)
            if name:
                return escape(one_line(name))
    return ""


def _section_of(row: Row) -> int:
    _, section = ancestors(row[0], 2)
    return section.mem_id


def _span(value: str | None) -> int:
    match = _SPAN.match(value) if value else None
    return int(match[1]) if match else 1


def _alignment(cell: LexborNode) -> str:
    match = _ALIGNMENT.search(attribute(cell, "align") or attribute(cell, "style"))
    return match[1] if match else ""


def _line(cells: list[str], width: int) -> str:
    return f"| {' | '.join(cells + [''] * (width - len(cells)))} |"
