"""Rewrite elements that CSS or an ARIA role makes into tables, headings, images or code."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.html.clean.grids import find_grids, format_grid
from pulpie_cli.html.clean.index import ElementIndex, Trait
from pulpie_cli.html.nodes import (
    attribute,
    child_elements,
    classes,
    create_element,
    detach,
    limit_nesting,
    normalized_text,
)
from pulpie_cli.text.html_tags import BLOCK_TAGS, HEADING_LEVELS, TEX_TAG, format_start_tag

_BADGE_AFFIXES = {"classifier": (" : ", ""), "sidenote": (" (", ")"), "marginnote": (" (", ")")}
_DISPLAY_BLOCK = re.compile(r"display\s*:\s*block")
_DISPLAY_FLEX = re.compile(r"display\s*:\s*flex")
_IMAGE_EXTENSION = re.compile(r"\.(?:svg|png|jpe?g|gif|webp)(?:$|[?#])", re.IGNORECASE)
_LINE_THROUGH = re.compile(r"text-decoration(?:-line)?\s*:[^;]{0,60}line-through", re.IGNORECASE)
_STRUCK_CLASS_RULE = re.compile(
    rf"\s*(\.[a-zA-Z_][\w-]*)\s*\{{[^{{]*?{_LINE_THROUGH.pattern}", re.ASCII
)
_MAX_STRUCK_CLASSES = 20
_NEVER_STRUCK = ("pre", TEX_TAG)  # Their text is written as it is.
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
        _apply_display(styled)
    for trait, to_html in ((Trait.SIGNATURE, _signature_html), (Trait.HEADING, _heading_html)):
        for node in nodes[trait]:
            if node.parent is not None and (html := to_html(node)):
                _replace_children(node, html)
    for node, rows in find_grids(index):
        if node.parent is not None and (html := format_grid(node, rows)):
            _replace_children(node, html)
    for table in nodes[Trait.MEMBER_LIST]:
        if table.parent is not None and table.tag == "table":
            box = table.parser.create_node("div")
            box.inner_html = _member_list_html(table)
            table.insert_before(box)
            detach(table)


def _member_list_html(table: LexborNode) -> str:
    """Return Doxygen's table of members as a list, with each declaration on one line."""
    parts: list[str] = []
    in_list = follows_template = False
    for row in (row for group in child_elements(table) for row in child_elements(group)):
        cells = child_elements(row)
        html = " ".join(cell.inner_html or "" for cell in cells)
        html = html.replace("&nbsp;", " ").strip()
        anchor = format_start_tag("a", [("id", row.id)]) + "</a>" if row.id else ""
        kind = attribute(row, "class")
        if kind.startswith("memitem"):
            opening = " " if follows_template else "<li>" if in_list else "<ul><li>"
            parts.append(opening + anchor + html)
            in_list = True
            follows_template = any("memTemplParams" in classes(cell) for cell in cells)
        elif in_list and kind.startswith("memdesc"):
            parts.append(f"<br>{html}")
        elif html:
            parts.append(f"{'</ul>' * in_list}<div>{anchor}{html}</div>")
            in_list = False
    return "".join(parts)


def _apply_display(node: LexborNode) -> None:
    """Set apart the items of a flex row, or an inline element that is shown as a block."""
    style = attribute(node, "style")
    if _DISPLAY_FLEX.search(style):
        for item in child_elements(node):
            item.insert_after(" ")
    elif node.tag not in BLOCK_TAGS and _DISPLAY_BLOCK.search(style):
        node.insert_before(node.parser.create_node("div"))
        node.insert_after(node.parser.create_node("div"))


def find_struck_by_style_sheet(tree: LexborHTMLParser) -> list[LexborNode]:
    """Return the elements with a class that the page's own styles strike out."""
    names: dict[str, None] = {}
    for style in tree.tags("style"):
        if "line-through" in (sheet := style.text_lexbor()):
            for rule in sheet.split("}"):
                if "line-through" in rule and (match := _STRUCK_CLASS_RULE.match(rule)):
                    names[match[1]] = None
    selectors = ", ".join(list(names)[:_MAX_STRUCK_CLASSES])
    return tree.css(f"body :is({selectors})") if names else []


def strike_out(index: ElementIndex, by_style_sheet: list[LexborNode]) -> None:
    """Put the text that is struck out by a style in `del` elements."""
    styled = index.nodes[Trait.INLINE_STYLE]
    inline = [node for node in styled if _LINE_THROUGH.search(attribute(node, "style"))]
    boxes = (*index.nodes[Trait.STRUCK], *limit_nesting(inline), *limit_nesting(by_style_sheet))
    texts = {
        node.mem_id: node
        for box in boxes
        for node in box.traverse(include_text=True)
        if node.is_text_node and (parent := node.parent) and parent.tag not in _NEVER_STRUCK
        if parent.tag not in BLOCK_TAGS or not node.is_empty_text_node
    }
    for node in texts.values():
        node.insert_before(create_element(node, "del", node.text_lexbor()))
        detach(node)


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

    Like `_heading_html`, it returns an empty string to leave the element alone.
    """
    if node.css_first(_BLOCK_SELECTOR) is not None and node.tag not in ("p", *HEADING_LEVELS):
        return ""
    class_names = classes(node)
    if "memproto" in class_names:  # Doxygen lines the parameters up in a table.
        parts = (part.inner_html or "" for part in node.css("div.memtemplate, table.memname td"))
        labels = (f" <em>{label.inner_html}</em>" for label in node.css("span.mlabel"))
        return f"<code>{code}</code>{''.join(labels)}" if (code := " ".join(parts)) else ""
    if "attr" in class_names:
        return _pdoc_definition_html(node) if _PDOC_KINDS.intersection(class_names) else ""
    if "signature" in class_names and node.tag != "h1":  # ExDoc's is. Others sign a post.
        return ""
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
