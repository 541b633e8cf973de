"""Rewrite elements that CSS or an ARIA role makes into tables, headings, images or code."""

import re
from html import escape

from selectolax.lexbor import LexborNode

from pulpie_cli.html.clean.index import ElementIndex, Trait
from pulpie_cli.html.nodes import (
    attribute,
    child_elements,
    classes,
    detach,
    has_descendant,
    normalized_text,
)
from pulpie_cli.text.html_tags import BLOCK_TAGS, HEADING_LEVELS

_CELL_TAGS = {"columnheader": "th", "rowheader": "td", "cell": "td", "gridcell": "td"}
_BADGE_AFFIXES = {"classifier": (" : ", ""), "sidenote": (" (", ")"), "marginnote": (" (", ")")}
_DISPLAY_BLOCK = re.compile(r"display\s*:\s*block")
_DISPLAY_FLEX = re.compile(r"display\s*:\s*flex")
_IMAGE_EXTENSION = re.compile(r"\.(?:svg|png|jpe?g|gif|webp)(?:$|[?#])", re.IGNORECASE)
_MAX_ALT_CHARS = 300
_PDOC_KINDS = {"function", "class", "variable"}
_BLOCK_SELECTOR = "p, pre, ul, ol, dl, h1, h2, h3, h4, h5, h6"


def restore_semantics(index: ElementIndex) -> None:
    """Give badges, flex rows, signatures, headings and grids the markup that they imitate.

    Some are parsed again from their HTML, so this must run after everything in them is cleaned.
    """
    nodes = index.nodes
    for badge in nodes[Trait.BADGE]:
        left, right = next(
            (_BADGE_AFFIXES[name] for name in classes(badge) if name in _BADGE_AFFIXES), (" ", " ")
        )
        if badge.tag not in BLOCK_TAGS:
            badge.insert_before(left)
            badge.insert_after(right)
    for embedded in nodes[Trait.OBJECT]:
        _convert_object_to_image(embedded)
    for styled in nodes[Trait.INLINE_STYLE]:
        style = attribute(styled, "style")
        if _DISPLAY_FLEX.search(style):
            for item in child_elements(styled):
                item.insert_after(" ")
        elif styled.tag not in BLOCK_TAGS and _DISPLAY_BLOCK.search(style):
            styled.insert_before(styled.parser.create_node("div"))
            styled.insert_after(styled.parser.create_node("div"))
    for trait, to_html in (
        (Trait.SIGNATURE, _signature_html),
        (Trait.HEADING, _heading_html),
        (Trait.GRID, _table_html),
    ):
        for node in nodes[trait]:
            if node.parent is not None and (html := to_html(node)):
                _replace_children(node, html)


def _convert_object_to_image(node: LexborNode) -> None:
    """Replace an `object` that shows an image with an `img`, unless it has one to fall back on."""
    url = attribute(node, "data") or attribute(node, "src")
    is_image = attribute(node, "type").startswith("image/") or _IMAGE_EXTENSION.search(url)
    if url and is_image and node.parent is not None and node.css_first("img") is None:
        image = node.parser.create_node("img")
        image.attrs["src"] = url
        name = attribute(node, "aria-label") or attribute(node, "title")
        image.attrs["alt"] = name or normalized_text(node)[:_MAX_ALT_CHARS]
        node.insert_before(image)
        detach(node)


def _replace_children(node: LexborNode, html: str) -> None:
    # Assigning to inner_html would free nodes that the index still holds.
    for inner in list(node.traverse(include_text=True))[1:]:
        detach(inner)
    node.inner_html = html


def _signature_html(node: LexborNode) -> str:
    """Return an API signature as code, in a heading if its generator gives the definition none.

    Like `_heading_html` and `_table_html`, it returns an empty string to leave the element alone.
    """
    if node.css_first(_BLOCK_SELECTOR) is not None and node.tag not in ("p", *HEADING_LEVELS):
        return ""
    class_names = classes(node)
    if "memproto" in class_names:  # Doxygen lines the parameters up in a table.
        cells = node.css("table.memname td")
        return f"<code>{' '.join(cell.inner_html or '' for cell in cells)}</code>" if cells else ""
    if "attr" in class_names:
        return _pdoc_definition_html(node) if _PDOC_KINDS.intersection(class_names) else ""
    if "symbol" in class_names and "monospace" not in class_names:  # Dokka's has both.
        return ""
    if "src" in class_names:  # Haddock
        is_definition = node.tag == "p" and node.css_first("a.def") is not None
        return f"<h3><code>{node.inner_html}</code></h3>" if is_definition else ""
    return f"<code>{node.inner_html}</code>"


def _pdoc_definition_html(node: LexborNode) -> str:
    owner, name = node.parent, node.css_first(".name")
    if owner is None or name is None or not owner.id:
        return ""
    outer, dot, own = owner.id.rpartition(".")
    if own == name.text():
        name.insert_before(outer + dot)
    tag = "h3" if dot else "h2"
    return f"<{tag}><code>{node.inner_html}</code></{tag}>"


def _heading_html(node: LexborNode) -> str:
    if node.tag in HEADING_LEVELS or node.css_first(_BLOCK_SELECTOR) is not None:
        return ""
    is_title = "headertitle" in classes(node)  # Doxygen
    tag = "h1" if is_title else f"h{attribute(node, 'aria-level') or 2}"
    return f"<{tag}>{node.inner_html}</{tag}>" if tag in HEADING_LEVELS else ""


def _table_html(node: LexborNode) -> str:
    """Return a grid as a table, if it has two rows or more and its cells hold all of its text."""
    if has_descendant(node, "table, [role=table], [role=grid], [role=row] [role=row]"):
        return ""
    rows = _aria_rows(node) if attribute(node, "role") else _javadoc_rows(node)
    kept = sum(len("".join(cell.text_lexbor().split())) for row in rows for _, cell in row)
    if len(rows) < 2 or kept != len("".join(node.text_lexbor().split())):
        return ""
    cells_by_row = ("".join(_cell_html(*cell) for cell in row) for row in rows)
    return f"<table>{''.join(f'<tr>{cells}' for cells in cells_by_row)}</table>"


def _cell_html(tag: str, node: LexborNode) -> str:
    return f'<{tag} colspan="{escape(attribute(node, "aria-colspan"))}">{node.inner_html}</{tag}>'


def _aria_rows(node: LexborNode) -> list[list[tuple[str, LexborNode]]]:
    return [
        [
            (_CELL_TAGS[role], cell)
            for cell in row.css("[role]")
            if (role := attribute(cell, "role")) in _CELL_TAGS
        ]
        for row in node.css("[role=row]")
    ]


def _javadoc_rows(node: LexborNode) -> list[list[tuple[str, LexborNode]]]:
    """Split Javadoc's flat list of cells into the rows that its CSS grid shows."""
    cells = [
        ("th" if "table-header" in classes(cell) else "td", cell) for cell in child_elements(node)
    ]
    width = sum(tag == "th" for tag, _ in cells)
    return [cells[start : start + width] for start in range(0, len(cells), width)] if width else []
