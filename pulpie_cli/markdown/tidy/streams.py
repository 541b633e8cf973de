"""Pages that React streams: each late part arrives hidden, and a script moves it into place."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.markdown.tidy.edits import detach


def assemble(tree: LexborHTMLParser) -> None:
    """Put each part `S:n` where the placeholder `B:n` or `P:n` is."""
    parts = tree.css('[hidden][id^="S:"]')
    if not parts:
        return
    places = {(node.id or "")[2:]: node for node in tree.css("template[id]")}
    for part in reversed(parts):  # A later part may belong inside an earlier one.
        place = places.pop((part.id or "")[2:], None)
        if place is None:
            continue
        if (place.id or "").startswith("B:"):
            _remove_fallback(place)
        for child in list(part.iter(include_text=True)):
            place.insert_before(child)
        detach(part)


def _remove_fallback(place: LexborNode) -> None:
    """What shows while the part loads runs up to the comment that closes its boundary."""
    fallback, depth = [], 1
    node = place.next
    while node is not None and depth:
        comment = node.comment_content or ""
        depth += comment.startswith("$") - (comment == "/$")
        fallback.append(node)
        node = node.next
    if depth == 0:
        for node in fallback:
            detach(node)
