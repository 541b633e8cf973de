"""Pages that come together only in a browser that runs scripts."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.html.nesting import shallow
from pulpie_cli.html.nodes import detach

_NODES_IN_FALLBACK = 100


def assemble(tree: LexborHTMLParser) -> None:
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
    for part in shallow(parts):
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
