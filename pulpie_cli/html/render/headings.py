"""Headings, and the ids by which the site links to them."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import (
    ancestors,
    attribute,
    is_leaf,
    limit_nesting,
    previous_sibling,
    short_text,
    tag_ids,
)
from pulpie_cli.html.render.text import bold_line, nothing, unmarked
from pulpie_cli.html.render.writer import Heading, Kind, Writer
from pulpie_cli.text.html_tags import HEADING_LEVELS
from pulpie_cli.text.marks import HEADING, Style, is_all_bold
from pulpie_cli.text.strings import one_line

_CLOSING_HASHES = re.compile(r"(?<![^ ])#+$")
_LINK = tag_ids("a")
_SIGNS = ("#", "¶", "§", "🔗")
_DECORATIONS = "span:is([aria-hidden], [class*=anchor], [class*=hash], [class*=link])"
_WRAPPERS_TRIED = 6  # DocBook has four between a section and its heading.
_TARGETS_TRIED = 8
_NODES_IN_TARGET = 4
_NOT_SECTIONS = ("body", "main", "html")
_NOT_IN_HEADINGS = ("pre", "table", "ul", "ol", "p")


def heading(node: LexborNode, writer: Writer) -> bool:
    if writer.flat:
        return bold_line(node, writer)
    if _has_swallowed_blocks(node):
        return False
    level = HEADING_LEVELS[node.tag or ""]
    if write_heading(node, writer, level):
        writer.section_level = level
    return True


def write_heading(
    node: LexborNode,
    writer: Writer,
    level: int,
    *,
    style: Style | None = None,
    defines: bool = False,
) -> bool:
    """Write any element as a heading; False if it is empty."""
    inside = [
        inner
        for inner in node.traverse()
        if inner.tag_id in _LINK or (inner.is_element_node and inner.id)
    ]
    ids = dict.fromkeys(filter(None, (*map(_name, inside), *_ids_around(node))))
    whole = node.text_lexbor().strip()
    if whole.startswith(_SIGNS) or whole.endswith(_SIGNS):
        _remove_signs(node)
        whole = node.text_lexbor().strip()
    for link in limit_nesting([inner for inner in inside if inner.tag_id in _LINK]):
        page, _, fragment = attribute(link, "href").partition("#")
        if not fragment or link.text_lexbor().strip() not in ("", whole):
            continue
        is_local = not page or writer.resolve(page) == writer.resolve.page
        if is_local and (not ids or unquote(fragment) in ids):
            ids[unquote(fragment)] = None
            is_icon = whole and not link.text_lexbor().strip()
            writer.overrides[link.mem_id] = nothing if is_icon else unmarked
    markdown = writer.flattened(node, " ", style)
    if not markdown:
        return False
    if is_all_bold(markdown):
        markdown = markdown[2:-2]
    writer.add(Kind.HEADING, f"{HEADING} {close_safely(markdown)}")
    names = [name for name in dict.fromkeys(map(one_line, ids)) if name]
    writer.headings.append(Heading(level, node, names, defines, writer.is_nested))
    return True


def close_safely(markdown: str) -> str:
    """Escape hashes at the end of a heading, which would read as its closing sequence."""
    return _CLOSING_HASHES.sub(r"\\\g<0>", markdown) if markdown.endswith("#") else markdown


def _remove_signs(node: LexborNode) -> None:
    """A permalink's sign may be a box in the heading, with the link around both."""
    for inner in node.css(_DECORATIONS):
        if is_leaf(inner) and inner.text_lexbor().strip() in _SIGNS:
            inner.decompose(recursive=False)


def _has_swallowed_blocks(node: LexborNode) -> bool:
    """A heading that was never closed holds the blocks that follow it."""
    tags = [child.tag for child in node.iter() if child.tag in _NOT_IN_HEADINGS]
    return tags not in ([], ["p"])


def _ids_around(node: LexborNode) -> Iterator[str]:
    """The ids of the sections that the heading opens, and of the empty targets before it."""
    inner = node
    for wrapper in ancestors(node, _WRAPPERS_TRIED):
        previous, tried = previous_sibling(inner), 0
        while previous is not None and tried < _TARGETS_TRIED and _is_empty(previous):
            yield from map(_name, previous.traverse())
            previous, tried = previous_sibling(previous), tried + 1
        if previous is not None or wrapper.tag in _NOT_SECTIONS:
            break
        yield _name(wrapper)
        inner = wrapper


def _is_empty(node: LexborNode) -> bool:
    return node.is_element_node and node.tag != "img" and short_text(node, _NODES_IN_TARGET) == ""


def _name(node: LexborNode) -> str:
    if not node.is_element_node:
        return ""
    return node.id or (attribute(node, "name") if node.tag == "a" else "")
