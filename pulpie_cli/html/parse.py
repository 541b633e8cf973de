"""Parse HTML into the tree that a browser would show, within limits on its markup.

That includes declarative shadow DOM, and the content that React streams in after the page.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from pulpie_cli.core.errors import TooLarge
from pulpie_cli.html.confluence import convert_storage_format, is_storage_format
from pulpie_cli.html.emails import decode_emails, has_protected_emails
from pulpie_cli.html.nodes import detach, ids_with_ancestors, limit_nesting
from pulpie_cli.html.prescan import ParserHazard, find_hazard, is_cheap_to_parse
from pulpie_cli.html.xhtml import is_xhtml, xhtml_to_html
from pulpie_cli.text.html_tags import format_start_tag

_MAX_ELEMENTS_PER_TAG = 10  # Some are implied, and unclosed formatting is reopened.
_ELEMENTS_ALWAYS_ALLOWED = 100_000
# An element takes about 800 bytes to convert. With these two, the size limit bounds memory too.
_MAX_DENSE_TAGS = 2_500_000
_MIN_CHARS_PER_ELEMENT = 8

_SHADOW_ROOT_TAG = "pulpie-shadow-root"
# Matches comments and raw text, so as to skip the tags in them, and `template` tags.
_TEMPLATE_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea)[\s>].*?(?:</\1|\Z)|<(/?)template(?=[\s>])([^<>]*)>",
    re.IGNORECASE | re.DOTALL,
)
_SHADOW_ROOT_MODE = re.compile(
    r"""\sshadowroot(?:mode)?\s*=\s*["']?(?:open|closed)\b""", re.IGNORECASE
)

_MAX_FALLBACK_NODES = 100


def parse_page(
    html: str, *, max_nesting: int, name: str, content_type: str = ""
) -> LexborHTMLParser:
    """Parse a whole page of HTML or XHTML as `parse_html` does, and flatten its shadow DOM."""
    is_confluence = is_storage_format(html)
    if is_confluence or is_xhtml(html, content_type):
        html = xhtml_to_html(html)
    tree = parse_html(html, max_nesting=max_nesting, name=name)
    if is_confluence:
        convert_storage_format(tree)
    # The cheaper test comes first.
    if tree.tags("template") and ("shadowroot" in html or "shadowRootMode" in html):
        tree = parse_html(_rename_shadow_templates(html), max_nesting=max_nesting, name=name)
        tree = parse_html(_flatten_shadow_dom(tree), max_nesting=max_nesting, name=name)
    return tree


def parse_html(html: str, *, max_nesting: int, name: str) -> LexborHTMLParser:
    """Return the tree of `html`, or raise TooLarge if it would cost too much to convert.

    `name` is what an error message calls the page.
    """
    tags = html.count("<")
    if tags > _MAX_DENSE_TAGS and _is_too_dense(html, tags - html.count("</")):
        raise TooLarge(
            f"{name} is almost all markup, with over {_MAX_DENSE_TAGS:,} tags.",
            remedy="Split it, and convert the parts.",
        )
    if not is_cheap_to_parse(html, tags):
        match find_hazard(html, max_nesting):
            case ParserHazard.DEPTH:
                raise _nesting_error(name, max_nesting)
            case ParserHazard.NAMES:
                raise _markup_error(f"{name} has thousands of different attributes or tags.")
            case ParserHazard.COPIES:
                raise _formatting_error(name)
    # With events on, the parser compares each `option` with all those before it.
    tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    if tree.body and 2 * tags >= max_nesting:  # <table><td> is four deep.
        elements = tree.body.css("*")
        if _nests_deeper(elements, max_nesting):
            raise _nesting_error(name, max_nesting)
        if len(elements) > max(_MAX_ELEMENTS_PER_TAG * tags, _ELEMENTS_ALWAYS_ALLOWED):
            raise _formatting_error(name)
    if has_protected_emails(html):
        decode_emails(tree)
    return tree


def _is_too_dense(html: str, elements: int) -> bool:
    return elements > max(_MAX_DENSE_TAGS, len(html) // _MIN_CHARS_PER_ELEMENT)


def _nests_deeper(elements: list[LexborNode], limit: int) -> bool:
    """Return whether a body's `elements`, in document order, nest deeper than `limit`."""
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


def _depth(element: LexborNode, cache: dict[int, int]) -> int:
    """Return the element's depth, and cache it and those of its ancestors in `cache`."""
    path = []
    node: LexborNode | None = element
    while node is not None and node.mem_id not in cache:
        path.append(node.mem_id)
        node = node.parent
    base_depth = cache[node.mem_id] if node is not None else 0
    cache.update((key, base_depth + steps) for steps, key in enumerate(reversed(path), 1))
    return base_depth + len(path)


def _nesting_error(name: str, limit: int) -> TooLarge:
    return TooLarge(
        f"{name} nests its elements more than {limit:,} deep.",
        remedy="Allow more with --max-nesting.",
    )


def _formatting_error(name: str) -> TooLarge:
    return _markup_error(f"{name} leaves too much formatting open to repeat in each paragraph.")


def _markup_error(cause: str) -> TooLarge:
    return TooLarge(cause, remedy="Fix its HTML, and convert that file.")


# Declarative shadow DOM


class _ShadowHost(NamedTuple):
    """An element with a shadow root, and the host whose shadow tree it is in."""

    children: dict[str, list[LexborNode]]
    """Its children, by the name of their slot."""
    outer: "_ShadowHost | None"


_FlattenStep = str | tuple[LexborNode, _ShadowHost | None]


def _rename_shadow_templates(html: str) -> str:
    """Rename each shadow root's `template` tag, since the parser hides a template's content."""
    is_root: list[bool] = []

    def rename(tag: re.Match[str]) -> str:
        if tag[2] == "":
            is_root.append(_SHADOW_ROOT_MODE.search(tag[3]) is not None)
            return f"<{_SHADOW_ROOT_TAG}>" if is_root[-1] else tag[0]
        return f"</{_SHADOW_ROOT_TAG}>" if tag[2] and is_root and is_root.pop() else tag[0]

    return _TEMPLATE_TAG.sub(rename, html)


def _flatten_shadow_dom(tree: LexborHTMLParser) -> str:
    """Return the HTML with each shadow tree in its host, and the host's children in its slots."""
    # The styles in a shadow tree do not apply to the page around it.
    for style in tree.css(f"{_SHADOW_ROOT_TAG} style"):
        detach(style)
    to_expand = ids_with_ancestors(tree.css(f"{_SHADOW_ROOT_TAG}, slot"))
    pieces = ["<!doctype html>"]
    steps: list[_FlattenStep] = [(tree.root, None)] if tree.root else []
    while steps:
        if isinstance(step := steps.pop(), str):
            pieces.append(step)
        elif step[0].mem_id in to_expand:
            steps += reversed(_expand_element(*step))
        else:
            pieces.append(step[0].html or "")
    return "".join(pieces)


def _expand_element(node: LexborNode, host: _ShadowHost | None) -> list[_FlattenStep]:
    """Return the tags and children to write for an element in the shadow tree of `host`."""
    children = list(node.iter(include_text=True))
    if node.tag == "slot" and host:
        assigned = host.children.pop(node.attributes.get("name") or "", None)
        return [(child, host.outer if assigned else host) for child in assigned or children]
    root = next((child for child in children if child.tag == _SHADOW_ROOT_TAG), None)
    if root is not None:
        host = _ShadowHost(_group_by_slot(children), host)
        children = list(root.iter(include_text=True))
    start_tag = format_start_tag(node.tag or "", node.attributes.items())
    return [start_tag, *((child, host) for child in children), f"</{node.tag}>"]


def _group_by_slot(children: list[LexborNode]) -> dict[str, list[LexborNode]]:
    slots = defaultdict(list)
    for child in children:
        if child.is_element_node and child.tag != _SHADOW_ROOT_TAG:
            slots[child.attributes.get("slot") or ""].append(child)
        elif child.is_text_node:
            slots[""].append(child)
    return slots


# Streamed pages


def finish_loading(tree: LexborHTMLParser) -> None:
    """Make the changes to the tree that a browser with JavaScript makes while the page loads."""
    _close_noscript_frames(tree)
    _insert_streamed_segments(tree)


def _close_noscript_frames(tree: LexborHTMLParser) -> None:
    """Recover the rest of the page from an `iframe` that is left open in a `noscript`.

    A browser skips a `noscript`. The parser reads it, and takes all that follows as the frame's
    text.
    """
    for frame in tree.tags("iframe"):
        parent = frame.parent
        if parent is not None and parent.tag == "noscript":
            _, closed, rest = frame.text_lexbor().partition("</noscript>")
            if closed:
                box = tree.create_node("div")
                box.inner_html = rest
                parent.replace_with(box)


def _insert_streamed_segments(tree: LexborHTMLParser) -> None:
    """Move each hidden segment `S:n` that React streams to its placeholder, `B:n` or `P:n`."""
    segments = tree.css('[id^="S:"][hidden]') if tree.tags("template") else []
    if not segments:
        return
    placeholders = _find_placeholders(tree)
    for segment in limit_nesting(segments):
        placeholder = placeholders.pop((segment.id or "")[2:], None)
        if placeholder is None:
            continue
        if (placeholder.id or "").startswith("B:"):
            _remove_fallback(placeholder)
        for child in list(segment.iter(include_text=True)):
            placeholder.insert_before(child)
            if child.is_element_node and (copy := placeholder.prev) is not None:
                # A later segment may belong inside this one.
                placeholders |= _find_placeholders(copy)
        detach(segment)


def _find_placeholders(root: LexborHTMLParser | LexborNode) -> dict[str, LexborNode]:
    return {(node.id or "")[2:]: node for node in root.css("template[id]")}


def _remove_fallback(placeholder: LexborNode) -> None:
    """Remove the loading indicator, which runs to the comment that ends the Suspense boundary."""
    fallback: list[LexborNode] = []
    node, depth = placeholder.next, 1
    while node is not None and depth and len(fallback) < _MAX_FALLBACK_NODES:
        comment = node.comment_content or ""
        depth += comment.startswith("$") - (comment == "/$")
        fallback.append(node)
        node = node.next
    if depth == 0:
        for node in fallback:
            detach(node)
