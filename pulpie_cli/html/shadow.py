"""Parsing a page that may have declarative shadow DOM."""

import re
from collections import defaultdict
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.html.nodes import detach
from pulpie_cli.html.parse import parse
from pulpie_cli.text.html_tags import start_tag

# A component's template in its place, with the component's children in its slots.

_ROOT = "pulpie-shadow-root"
# Comments and raw text, whose tags do not count, then the tags of templates.
_TEMPLATE = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea)[\s>].*?(?:</\1|\Z)|<(/?)template(?=[\s>])([^<>]*)>",
    re.IGNORECASE | re.DOTALL,
)
_MODE = re.compile(r"""\sshadowroot(?:mode)?\s*=\s*["']?(?:open|closed)\b""", re.IGNORECASE)


class _Component(NamedTuple):
    children: dict[str, list[LexborNode]]
    """The host's, by the name of their slot."""
    outer: "_Component | None"


_Step = str | tuple[LexborNode, _Component | None]


def with_roots(html: str) -> str:
    """The parser hides what a template holds, so these get a name that it does not know."""
    is_root: list[bool] = []

    def rename(tag: re.Match[str]) -> str:
        if tag[2] == "":
            is_root.append(_MODE.search(tag[3]) is not None)
            return f"<{_ROOT}>" if is_root[-1] else tag[0]
        return f"</{_ROOT}>" if tag[2] and is_root and is_root.pop() else tag[0]

    return _TEMPLATE.sub(rename, html)


def flattened(tree: LexborHTMLParser) -> str:
    """The HTML that a browser shows for a tree parsed `with_roots`."""
    # A component's own styles say nothing of the page around it.
    for style in tree.css(f"{_ROOT} style"):
        detach(style)
    affected = _with_ancestors(tree.css(f"{_ROOT}, slot"))
    pieces = ["<!doctype html>"]
    steps: list[_Step] = [(tree.root, None)] if tree.root else []
    while steps:
        if isinstance(step := steps.pop(), str):
            pieces.append(step)
        elif step[0].mem_id in affected:
            steps += reversed(_opened(*step))
        else:
            pieces.append(step[0].html or "")
    return "".join(pieces)


def _with_ancestors(nodes: list[LexborNode]) -> set[int]:
    found: set[int] = set()
    for start in nodes:
        node: LexborNode | None = start
        while node is not None and node.mem_id not in found:
            found.add(node.mem_id)
            node = node.parent
    return found


def _opened(node: LexborNode, component: _Component | None) -> list[_Step]:
    """What is shown for an element that stands in the template of `component`."""
    children = list(node.iter(include_text=True))
    if node.tag == "slot" and component:
        assigned = component.children.pop(node.attributes.get("name") or "", None)
        return [
            (child, component.outer if assigned else component) for child in assigned or children
        ]
    if (root := next((child for child in children if child.tag == _ROOT), None)) is not None:
        component = _Component(_by_slot(children), component)
        children = list(root.iter(include_text=True))
    opening = start_tag(node.tag or "", node.attributes.items())
    return [opening, *((child, component) for child in children), f"</{node.tag}>"]


def _by_slot(children: list[LexborNode]) -> dict[str, list[LexborNode]]:
    slots = defaultdict(list)
    for child in children:
        if child.is_element_node and child.tag != _ROOT:
            slots[child.attributes.get("slot") or ""].append(child)
        elif child.is_text_node:
            slots[""].append(child)
    return slots


def parse_page(html: str, *, max_nesting: int, name: str) -> LexborHTMLParser:
    """The tree of `html`, with its shadow roots in the place where a browser shows them."""
    tree = parse(html, max_nesting=max_nesting, name=name)
    # The first test is the quicker.
    if tree.tags("template") and ("shadowroot" in html or "shadowRootMode" in html):
        html = flattened(parse(with_roots(html), max_nesting=max_nesting, name=name))
        return parse(html, max_nesting=max_nesting, name=name)
    return tree
