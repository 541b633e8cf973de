"""Plain boxes that a style sheet or an ARIA role makes into tables, headings and the like."""

import re
from html import escape

from selectolax.lexbor import LexborNode

from pulpie_cli.html.clean.survey import Survey, Trait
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
_AROUND = {"classifier": (" : ", ""), "sidenote": (" (", ")"), "marginnote": (" (", ")")}
_AS_BLOCK = re.compile(r"display\s*:\s*block")
_AS_ROW = re.compile(r"display\s*:\s*flex")
_PICTURE = re.compile(r"\.(?:svg|png|jpe?g|gif|webp)(?:$|[?#])", re.IGNORECASE)
_LONGEST_ALT = 300
_PDOC_KINDS = {"function", "class", "variable"}
_BLOCKS = "p, pre, ul, ol, dl, h1, h2, h3, h4, h5, h6"


def rewrite(found: Survey) -> None:
    """Each is parsed again from its HTML, so this comes after all else in it is tidied."""
    nodes = found.nodes
    for badge in nodes[Trait.BADGE]:
        left, right = next(
            (_AROUND[name] for name in classes(badge) if name in _AROUND), (" ", " ")
        )
        if badge.tag not in BLOCK_TAGS:
            badge.insert_before(left)
            badge.insert_after(right)
    for embedded in nodes[Trait.OBJECT]:
        _as_image(embedded)
    for styled in nodes[Trait.STYLED]:
        style = attribute(styled, "style")
        if _AS_ROW.search(style):
            for item in child_elements(styled):
                item.insert_after(" ")
        elif styled.tag not in BLOCK_TAGS and _AS_BLOCK.search(style):
            styled.insert_before(styled.parser.create_node("div"))
            styled.insert_after(styled.parser.create_node("div"))
    for trait, rewriter in (
        (Trait.SIGNATURE, _signature),
        (Trait.HEADING, _heading),
        (Trait.GRID, _grid),
    ):
        for node in nodes[trait]:
            if node.parent is not None and (html := rewriter(node)):
                _replace_insides(node, html)


def _as_image(node: LexborNode) -> None:
    """An `object` that shows a picture, unless it has an `img` to fall back on."""
    address = attribute(node, "data") or attribute(node, "src")
    is_picture = attribute(node, "type").startswith("image/") or _PICTURE.search(address)
    if address and is_picture and node.parent is not None and node.css_first("img") is None:
        image = node.parser.create_node("img")
        image.attrs["src"] = address
        name = attribute(node, "aria-label") or attribute(node, "title")
        image.attrs["alt"] = name or normalized_text(node)[:_LONGEST_ALT]
        node.insert_before(image)
        detach(node)


def _replace_insides(node: LexborNode, html: str) -> None:
    # Assigning to inner_html would free nodes that the survey still holds.
    for inner in list(node.traverse(include_text=True))[1:]:
        detach(inner)
    node.inner_html = html


def _signature(node: LexborNode) -> str:
    """An API's signature is code. Where no heading names the definition, it is the heading too."""
    if node.css_first(_BLOCKS) is not None and node.tag not in ("p", *HEADING_LEVELS):
        return ""
    given = classes(node)
    if "memproto" in given:  # Doxygen lines the parameters up in a table.
        cells = node.css("table.memname td")
        return f"<code>{' '.join(cell.inner_html or '' for cell in cells)}</code>" if cells else ""
    if "attr" in given:
        return _pdoc_definition(node) if _PDOC_KINDS.intersection(given) else ""
    if "symbol" in given and "monospace" not in given:  # Dokka's has both.
        return ""
    if "src" in given:  # Haddock
        is_definition = node.tag == "p" and node.css_first("a.def") is not None
        return f"<h3><code>{node.inner_html}</code></h3>" if is_definition else ""
    return f"<code>{node.inner_html}</code>"


def _pdoc_definition(node: LexborNode) -> str:
    owner, name = node.parent, node.css_first(".name")
    if owner is None or name is None or not owner.id:
        return ""
    outer, dot, own = owner.id.rpartition(".")
    if own == name.text():
        name.insert_before(outer + dot)
    tag = "h3" if dot else "h2"
    return f"<{tag}><code>{node.inner_html}</code></{tag}>"


def _heading(node: LexborNode) -> str:
    if node.tag in HEADING_LEVELS or node.css_first(_BLOCKS) is not None:
        return ""
    is_title = "headertitle" in classes(node)  # Doxygen
    tag = "h1" if is_title else f"h{attribute(node, 'aria-level') or 2}"
    return f"<{tag}>{node.inner_html}</{tag}>" if tag in HEADING_LEVELS else ""


def _grid(node: LexborNode) -> str:
    if has_descendant(node, "table, [role=table], [role=grid], [role=row] [role=row]"):
        return ""
    rows = _aria_rows(node) if attribute(node, "role") else _javadoc_rows(node)
    kept = sum(len("".join(cell.text_lexbor().split())) for row in rows for _, cell in row)
    if len(rows) < 2 or kept != len("".join(node.text_lexbor().split())):
        return ""
    return (
        f"<table>{''.join('<tr>' + ''.join(_cell(*cell) for cell in row) for row in rows)}</table>"
    )


def _cell(tag: str, node: LexborNode) -> str:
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
    """Javadoc lists the cells one after another, and a CSS grid wraps them."""
    cells = [
        ("th" if "table-header" in classes(cell) else "td", cell) for cell in child_elements(node)
    ]
    width = sum(tag == "th" for tag, _ in cells)
    return [cells[start : start + width] for start in range(0, len(cells), width)] if width else []
