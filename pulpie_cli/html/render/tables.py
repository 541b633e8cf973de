"""Rules for tables. A table of data becomes a GFM table, and one for layout becomes prose."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pulpie_cli.html.images import icon_symbol
from pulpie_cli.html.nodes import (
    ancestors,
    attribute,
    child_elements,
    first_content_child,
    has_descendant,
    leading_elements,
    normalized_text,
    short_text,
)
from pulpie_cli.html.render.anchors import add_marks, split_marks
from pulpie_cli.html.render.writer import BlockKind, MarkdownWriter
from pulpie_cli.text.escaping import escape
from pulpie_cli.text.filters import format_omitted_rows
from pulpie_cli.text.html_tags import TEX_TAG
from pulpie_cli.text.marks import STRONG
from pulpie_cli.text.strings import one_line, strip_controls

_MAX_SPANNED_COLUMNS = 100  # Spans end at this column, so a table's text cannot explode.
_MAX_REPEATED_CELL_CHARS = 200
_MAX_CELL_CHARS = 1000  # Without a header, a longer cell is a column of the page.
_MAX_SINGLE_ROW_CELL_CHARS = 120
_MAX_NODES_BEFORE_ICON = 8
_MAX_TERM_CHARS = 60
_MAX_TERM_NODES = 12
_MAX_DASH_NODES = 4
_MAX_EQUATION_CELL_NODES = 20
_DASHES = ("-", "–", "—", ":")
_EQUATION_CLASS = re.compile(r"eqn|equation|numblk", re.IGNORECASE)
_EQUATION_NUMBER = re.compile(r"\(\s*([A-Z]?\.?\d[\w.]*)\s*\)")
_PAGE_SELECTOR = "h1, h2, h3, pre, blockquote, nav, form, p + p + p"
_LAYOUT_SELECTOR = f"table, {_PAGE_SELECTOR}"
_SPAN = re.compile(r"\s*(\d{1,9})")
_ALIGNMENT = re.compile(r"(?:^|text-align\s*:\s*)(right|center)")
_DELIMITERS = {"": "---", "right": "---:", "center": ":---:"}

_Row = list[LexborNode]


class _RowSpan(NamedTuple):
    """A cell that reaches down into later rows."""

    text: str
    last_row: int


def write_table(node: LexborNode, writer: MarkdownWriter) -> bool:
    if not writer.can_nest:
        return False
    rows = _read_rows(node)
    if equations := _read_equations(node, rows):
        writer.anchors.visit_all(node, 0)
        for tex in equations:
            ids, is_top = writer.anchors.take_pending(), not (writer.is_nested or writer.in_list)
            text = add_marks(f"$$\n{tex}\n$$", ids, before_block=is_top)
            writer.add_block(BlockKind.OTHER, text)
        return True
    if not _is_data(node, rows):
        return False
    for caption in child_elements(node):
        if caption.tag == "caption":
            writer.write_children(caption)
    if _holds_listings(node, rows):
        _write_records(rows, writer)
        return True
    grid = _build_grid(rows, writer)
    header = grid.pop(0) if _has_header(rows) or _is_bold(rows[0]) else []
    grid = [header, *filter(any, grid)]
    if not any(map(any, grid)):
        return True
    omitted = max(len(grid) - 1 - (writer.output_filter.max_rows or len(grid)), 0)
    del grid[len(grid) - omitted :]
    width = max(map(len, grid))
    alignments = list(map(_alignment, rows[0])) if len(rows[0]) == width else [""] * width
    lines = [
        _format_row(header, width),
        _format_row([_DELIMITERS[alignment] for alignment in alignments], width),
        *(_format_row(row, min(width, _MAX_SPANNED_COLUMNS)) for row in grid[1:]),
    ]
    writer.add_block(BlockKind.OTHER, "\n".join(lines))
    if omitted:
        writer.add_block(BlockKind.OTHER, format_omitted_rows(omitted))
    return True


def write_row(node: LexborNode, writer: MarkdownWriter) -> bool:
    """Write a row that is not part of a GFM table. Inside a cell, it is one line of that cell."""
    if not writer.inline_only:
        return writer.can_recurse and _write_term_row(node, writer)
    if node.css_first("table") is not None:
        return False
    cells = [writer.render_inline(cell, " ") for cell in child_elements(node)]
    if any(cells):
        writer.add_block(BlockKind.PARAGRAPH, " ".join(filter(None, cells)))
    return True


def _write_term_row(node: LexborNode, writer: MarkdownWriter) -> bool:
    """Write a row of a name, a dash and a description as one paragraph."""
    match child_elements(node):
        case [term, dash, description] if (mark := short_text(dash, _MAX_DASH_NODES)) in _DASHES:
            writer.write_children(term)
            if writer.line.pieces:
                writer.line.pieces.append(f" {mark} ")
            writer.write_children(description)
            writer.end_line()
            return True
    return False


def _read_equations(node: LexborNode, rows: list[_Row]) -> list[str]:
    """Return the TeX of each row, if the table only lines up equations and their numbers."""
    equations: list[str] = []
    is_marked = _EQUATION_CLASS.search(attribute(node, "class")) is not None
    for row in rows:
        parts: list[str] = []
        tag = ""
        for cell in row:
            if (text := short_text(cell, _MAX_EQUATION_CELL_NODES)) is None or cell.tag == "th":
                return []
            if number := _EQUATION_NUMBER.fullmatch(text):
                tag, is_marked = rf" \tag{{{number[1]}}}", True
            elif text.startswith("$") and (formulas := cell.css(TEX_TAG)):
                if "".join(text.split()) != "".join("".join(f.text() for f in formulas).split()):
                    return []
                parts += (normalized_text(formula).strip("$ ") for formula in formulas)
            elif text:
                return []
        if parts:
            # A line that starts with an operator could be read as a list item or a quote.
            tex = strip_controls(" ".join(parts))
            equations.append(("{}" if tex[:1] in "-+*>#=<|_`~" else "") + tex + tag)
    return equations if is_marked else []


def _holds_listings(node: LexborNode, rows: list[_Row]) -> bool:
    """Return whether a table has code that its cells could not hold: a GFM cell is one line."""
    listings = node.css("pre")
    if any("\n" in listing.text_lexbor().strip() for listing in listings):
        return True
    return bool(listings) and len(listings) >= sum(map(len, rows[1:]))


def _write_records(rows: list[_Row], writer: MarkdownWriter) -> None:
    """Write each row as its cells in turn, each after its column's header in bold."""
    labels: dict[int, str] = {}
    placed = _place_cells(rows)
    if _has_header(rows):
        for column, cell in placed.pop(0):
            if len(cell.text_lexbor()) > _MAX_REPEATED_CELL_CHARS or cell.css_first("pre"):
                writer.write_children(cell)
                writer.end_line()
            else:
                labels[column], ids = split_marks(writer.render_inline(cell, " ", STRONG))
                writer.anchors.put_back(ids)
    shown = placed[: writer.output_filter.max_rows or None]
    for index, row in enumerate(shown):
        if index:
            writer.add_block(BlockKind.RULE, "---")
        for column, cell in row:
            mark = writer.mark()
            writer.write_children(cell)
            if not (blocks := writer.take_blocks(mark)):
                continue
            if (label := labels.get(column, "")) and blocks[0].kind is BlockKind.PARAGRAPH:
                blocks[0] = blocks[0]._replace(text=f"{label}: {blocks[0].text}")
            elif label:
                writer.add_block(BlockKind.PARAGRAPH, label)
            writer.blocks += blocks
    if omitted := len(placed) - len(shown):
        writer.add_block(BlockKind.OTHER, format_omitted_rows(omitted))


def _place_cells(rows: list[_Row]) -> list[list[tuple[int, LexborNode]]]:
    """Return the cells of each row, each after the index of its first column."""
    placed: list[list[tuple[int, LexborNode]]] = []
    taken_until: dict[int, int] = {}
    for index, row in enumerate(rows):
        placed.append([])
        column = 0
        for cell in row:
            while taken_until.get(column, 0) > index:
                column += 1
            placed[-1].append((column, cell))
            end = column + (_parse_span(attribute(cell, "colspan")) or 1)
            for spanned in range(column, min(end, _MAX_SPANNED_COLUMNS)):
                taken_until[spanned] = index + _parse_span(attribute(cell, "rowspan"))
            column = end
    return placed


def is_data_table(node: LexborNode) -> bool:
    """Return whether a table holds data, rather than the layout of a page."""
    return _is_data(node, _read_rows(node))


def _read_rows(node: LexborNode) -> list[_Row]:
    """Return the cells of each row, in the order that a browser shows the rows."""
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


def _is_data(node: LexborNode, rows: list[_Row]) -> bool:
    if not rows or attribute(node, "role") in ("presentation", "none"):
        return False
    is_column = max(map(len, rows)) == 1
    if len(rows) > 1 and (_has_header(rows) or any(cell.tag == "th" for cell in rows[0])):
        return not has_descendant(node, "pre, table, h1" if is_column else "h1, td td td")
    if is_column:
        return False
    if has_descendant(node, _LAYOUT_SELECTOR) and not _is_term_list(node, rows):
        return False
    lengths = [len(" ".join(cell.text().split())) for row in rows for cell in row]
    if len(rows) == 1:
        return all(0 < length <= _MAX_SINGLE_ROW_CELL_CHARS for length in lengths)
    return max(lengths) <= _MAX_CELL_CHARS


def _is_term_list(node: LexborNode, rows: list[_Row]) -> bool:
    """Return whether each row describes a short term, though a description may hold a table."""
    if len(rows) == 1 or len(set(map(len, rows))) > 1:
        return False
    terms = (short_text(row[0], _MAX_TERM_NODES) for row in rows)
    if not all(term and len(term) <= _MAX_TERM_CHARS for term in terms):
        return False
    return not has_descendant(node, f"table table table, {_PAGE_SELECTOR}")


def _has_header(rows: list[_Row]) -> bool:
    first = rows[0]
    if not first:
        return False
    row = first[0].parent
    if row is not None and row.parent is not None and row.parent.tag == "thead":
        return True
    # The corner above a column of row headers is often a plain, empty cell.
    return first[-1].tag == "th" and all(c.tag == "th" or not c.text().strip() for c in first)


def _is_bold(row: _Row) -> bool:
    """Return whether a row is all bold, which is a header in editors without header cells."""
    filled = [cell for cell in row if first_content_child(cell) is not None and cell.text().strip()]
    return bool(filled) and all(
        (bold := cell.css_first("b, strong")) is not None
        and bold.text().strip() == cell.text().strip()
        for cell in filled
    )


def _build_grid(rows: list[_Row], writer: MarkdownWriter) -> list[list[str]]:
    """Return each cell's Markdown in its column. A spanning cell repeats down, but not across."""
    grid: list[list[str]] = []
    row_spans: dict[int, _RowSpan] = {}
    used: set[int] = set()
    for index, row in enumerate(rows):
        if (
            row_spans
            and row
            and rows[index - 1]
            and _section_id(row) != _section_id(rows[index - 1])
        ):
            row_spans.clear()  # No cell reaches out of its `thead` or `tbody`.
        texts = {column: cell.text for column, cell in row_spans.items() if cell.last_row >= index}
        column = 0
        for cell in row:
            while column in texts:
                column += 1
            used.add(column)
            text = (writer.render_inline(cell, "<br>") or _icon_label(cell)).replace("|", r"\|")
            attributes = cell.attributes
            colspan = min(_parse_span(attributes.get("colspan")), _MAX_SPANNED_COLUMNS - column)
            rowspan = _parse_span(attributes.get("rowspan")) or len(rows)
            for offset in range(max(colspan, 1)):
                texts[column + offset] = shown = "" if offset else text
                if rowspan > 1 and colspan >= 0:
                    repeated = shown if len(shown) <= _MAX_REPEATED_CELL_CHARS else ""
                    row_spans[column + offset] = _RowSpan(repeated, index + rowspan - 1)
        grid.append([texts.get(position, "") for position in range(max(texts, default=-1) + 1)])
    return [[text for column, text in enumerate(row) if column in used] for row in grid]


def _icon_label(cell: LexborNode) -> str:
    """Return the label of an icon that is all of a cell."""
    for inner in leading_elements(cell, _MAX_NODES_BEFORE_ICON):
        if inner.tag in ("i", "span"):
            name = attribute(inner, "aria-label") or attribute(inner, "title") or icon_symbol(inner)
            if name:
                return escape(one_line(name))
    return ""


def _section_id(row: _Row) -> int:
    _, section = ancestors(row[0], 2)
    return section.mem_id


def _parse_span(value: str | None) -> int:
    match = _SPAN.match(value) if value else None
    return int(match[1]) if match else 1


def _alignment(cell: LexborNode) -> str:
    match = _ALIGNMENT.search(attribute(cell, "align") or attribute(cell, "style"))
    return match[1] if match else ""


def _format_row(cells: list[str], width: int) -> str:
    return f"| {' | '.join(cells + [''] * (width - len(cells)))} |"
