"""Parsing HTML as a browser does, within the limits on its markup."""

import re
from collections import defaultdict
from typing import NamedTuple

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from pulpie_cli.core.errors import TooLarge
from pulpie_cli.html.nodes import detach, limit_nesting
from pulpie_cli.html.prescan import ParserHazard, find_hazard, is_cheap_to_parse
from pulpie_cli.text.html_tags import format_start_tag

_ELEMENTS_A_TAG = 10  # Some are implied, and formatting that was left open is opened again.
_FEW_ELEMENTS = 100_000
# An element takes some 800 bytes to convert. With these, the limit on size bounds memory too.
_MOST_CRAMMED = 2_500_000
_CHARS_AN_ELEMENT = 8


def parse_html(html: str, *, max_nesting: int, name: str) -> LexborHTMLParser:
    """The tree of `html`. `name` is what an error calls the page."""
    tags = html.count("<")
    if tags > _MOST_CRAMMED and _is_crammed(html, tags - html.count("</")):
        raise TooLarge(
            f"{name} is little but tags, and has over {_MOST_CRAMMED:,}.",
            remedy="Split it, and convert the parts.",
        )
    if not is_cheap_to_parse(html, tags):
        match find_hazard(html, max_nesting):
            case ParserHazard.DEPTH:
                raise _too_deep(name, max_nesting)
            case ParserHazard.NAMES:
                raise _unsound(f"{name} has thousands of different attributes or tags.")
            case ParserHazard.COPIES:
                raise _left_open(name)
    # With events, each `option` is compared with all those before it.
    tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    if tree.body and 2 * tags >= max_nesting:  # <table><td> is four deep.
        elements = tree.body.css("*")
        if _nests_deeper(elements, max_nesting):
            raise _too_deep(name, max_nesting)
        if len(elements) > max(_ELEMENTS_A_TAG * tags, _FEW_ELEMENTS):
            raise _left_open(name)
    return tree


def _too_deep(name: str, limit: int) -> TooLarge:
    return TooLarge(
        f"{name} nests its elements more than {limit:,} deep.",
        remedy="Allow more with --max-nesting.",
    )


def _left_open(name: str) -> TooLarge:
    return _unsound(f"{name} leaves too much formatting open to repeat in each paragraph.")


def _unsound(cause: str) -> TooLarge:
    return TooLarge(cause, remedy="Mend its HTML, and convert that file.")


def _is_crammed(html: str, elements: int) -> bool:
    return elements > max(_MOST_CRAMMED, len(html) // _CHARS_AN_ELEMENT)


def _nests_deeper(elements: list[LexborNode], limit: int) -> bool:
    # In document order an element is at most one deeper than the one before, so most can be
    # stepped over.
    depths = {element.mem_id: 0 for element in elements[:1]}
    index = limit + 1
    while index < len(elements):
        depth = _depth(elements[index], depths)
        if depth > limit:
            return True
        index += limit - depth + 1
    return False


def _depth(element: LexborNode, known: dict[int, int]) -> int:
    path = []
    node: LexborNode | None = element
    while node is not None and node.mem_id not in known:
        path.append(node.mem_id)
        node = node.parent
    above = known[node.mem_id] if node is not None else 0
    known.update((key, above + steps) for steps, key in enumerate(reversed(path), 1))
    return above + len(path)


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
    opening = format_start_tag(node.tag or "", node.attributes.items())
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
    tree = parse_html(html, max_nesting=max_nesting, name=name)
    # The first test is the quicker.
    if tree.tags("template") and ("shadowroot" in html or "shadowRootMode" in html):
        html = flattened(parse_html(with_roots(html), max_nesting=max_nesting, name=name))
        return parse_html(html, max_nesting=max_nesting, name=name)
    return tree


_NODES_IN_FALLBACK = 100


def finish_loading(tree: LexborHTMLParser) -> None:
    _close_frames(tree)
    _place_streamed_parts(tree)


def _close_frames(tree: LexborHTMLParser) -> None:
    """A browser skips a `noscript`. We parse it, and a frame left open there eats the page."""
    for frame in tree.tags("iframe"):
        holder = frame.parent
        if holder is not None and holder.tag == "noscript":
            _, closed, rest = frame.text_lexbor().partition("</noscript>")
            if closed:
                box = tree.create_node("div")
                box.inner_html = rest
                holder.replace_with(box)


def _place_streamed_parts(tree: LexborHTMLParser) -> None:
    """React sends each late part hidden, as `S:n`, for the place that `B:n` or `P:n` holds."""
    parts = tree.css('[id^="S:"][hidden]')
    if not parts:
        return
    places = _places(tree)
    for part in limit_nesting(parts):
        place = places.pop((part.id or "")[2:], None)
        if place is None:
            continue
        if (place.id or "").startswith("B:"):
            _remove_fallback(place)
        for child in list(part.iter(include_text=True)):
            place.insert_before(child)
            if child.is_element_node and (copy := place.prev) is not None:
                places |= _places(copy)  # A later part may belong inside this one.
        detach(part)


def _places(root: LexborHTMLParser | LexborNode) -> dict[str, LexborNode]:
    return {(node.id or "")[2:]: node for node in root.css("template[id]")}


def _remove_fallback(place: LexborNode) -> None:
    """What shows while the part loads runs up to the comment that closes its boundary."""
    fallback: list[LexborNode] = []
    node, depth = place.next, 1
    while node is not None and depth and len(fallback) < _NODES_IN_FALLBACK:
        comment = node.comment_content or ""
        depth += comment.startswith("$") - (comment == "/$")
        fallback.append(node)
        node = node.next
    if depth == 0:
        for node in fallback:
            detach(node)
