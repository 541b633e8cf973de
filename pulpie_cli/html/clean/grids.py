"""Find the tables that are built from other elements, and give their HTML as real tables."""

import re
from html import escape

from selectolax.lexbor import LexborNode

from pulpie_cli.html.clean.index import ElementIndex, Trait
from pulpie_cli.html.nodes import (
    attribute,
    child_elements,
    classes,
    has_descendant,
    limit_nesting,
    text_length,
)

_Row = list[tuple[str, LexborNode]]
"""Each cell, after the tag that it should have."""

_CELL_TAGS = {"columnheader": "th", "rowheader": "td", "cell": "td", "gridcell": "td"}
_DISPLAY_ROW = re.compile(r"display\s*:\s*table-row\s*(?:[;!]|$)")
_ROW_GROUP = re.compile(r"body|head|foot|group", re.IGNORECASE)
_HEADER = re.compile(r"head|(?<![a-z])th(?![a-z])", re.IGNORECASE)
_SPAN_CLASS = re.compile(r"ltx_(colspan|rowspan)_(\d+)")
_MIN_ROWS = _MIN_COLUMNS = 2


def find_grids(index: ElementIndex) -> list[tuple[LexborNode, list[_Row]]]:
    """Return each element that is shown as a table, with its rows."""
    grids = [
        (node, _aria_rows(node) if attribute(node, "role") else _javadoc_rows(node))
        for node in index.nodes[Trait.GRID]
        if not has_descendant(node, "table, [role=table], [role=grid], [role=row] [role=row]")
    ]
    styled = index.nodes[Trait.INLINE_STYLE]
    rows = [node for node in styled if _DISPLAY_ROW.search(attribute(node, "style"))]
    by_owner: dict[int, tuple[LexborNode, list[_Row]]] = {}
    for row in {
        row.mem_id: row for row in (*index.nodes[Trait.ROW], *limit_nesting(rows))
    }.values():
        if row.tag == "tr" or (owner := row.parent) is None:
            continue
        is_header = _HEADER.search(_names(row)) is not None
        if _ROW_GROUP.search(_names(owner)) and owner.parent is not None:
            is_header, owner = is_header or bool(_HEADER.search(_names(owner))), owner.parent
        cells = [
            ("th" if is_header or _HEADER.search(_names(cell)) else "td", cell)
            for cell in child_elements(row)
        ]
        by_owner.setdefault(owner.mem_id, (owner, []))[1].append(cells)
    return grids + [
        (owner, rows)
        for owner, rows in by_owner.values()
        if max(map(len, rows)) >= _MIN_COLUMNS and not has_descendant(owner, "h1, h2, h3")
    ]


def format_grid(node: LexborNode, rows: list[_Row]) -> str:
    """Return a grid as a table, or "" unless it has two rows and its cells hold all of its text."""
    kept = sum(text_length(cell) for row in rows for _, cell in row)
    if len(rows) < _MIN_ROWS or kept != text_length(node):
        return ""
    cells_by_row = ("".join(_format_cell(*cell) for cell in row) for row in rows)
    return f"<table>{''.join(f'<tr>{cells}' for cells in cells_by_row)}</table>"


def _names(node: LexborNode) -> str:
    return f"{attribute(node, 'class')} {attribute(node, 'style')}"


def _format_cell(tag: str, node: LexborNode) -> str:
    spans = {name: attribute(node, f"aria-{name}") for name in ("colspan", "rowspan")}
    spans.update(_SPAN_CLASS.findall(attribute(node, "class")))
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in spans.items() if value)
    return f"<{tag}{attributes}>{node.inner_html}</{tag}>"


def _aria_rows(node: LexborNode) -> list[_Row]:
    return [
        [
            (_CELL_TAGS[role], cell)
            for cell in row.css("[role]")
            if (role := attribute(cell, "role")) in _CELL_TAGS
        ]
        for row in node.css("[role=row]")
    ]


def _javadoc_rows(node: LexborNode) -> list[_Row]:
    """Split Javadoc's flat list of cells into the rows that its CSS grid shows."""
    cells = [
        ("th" if "table-header" in classes(cell) else "td", cell) for cell in child_elements(node)
    ]
    width = sum(tag == "th" for tag, _ in cells)
    return [cells[start : start + width] for start in range(0, len(cells), width)] if width else []
