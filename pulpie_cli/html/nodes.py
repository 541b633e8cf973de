"""Inspect and change the nodes of a parsed page.

The functions that change the tree are safe on a node whose ancestor is already detached.
"""

from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

# Removing a run of elements leaves the white space between them as a long run of text nodes.
_MAX_BLANK_SIBLINGS = 24

_MAX_SELF_NESTING = 12  # Real pages nest an element in its own kind three or four deep at most.


def attribute(node: LexborNode, name: str) -> str:
    """Return an attribute's value, or an empty string if it is missing or has none."""
    return node.attrs.sget(name) if node.is_element_node else ""


def classes(node: LexborNode) -> list[str]:
    return attribute(node, "class").split()


def normalized_text(node: LexborNode) -> str:
    """Return the node's text, with its white space collapsed to single spaces."""
    return " ".join(node.text_lexbor().split())


def text_length(node: LexborNode) -> int:
    """Return the length of the node's text, without its white space."""
    return len("".join(node.text_lexbor().split()))


def short_text(node: LexborNode, limit: int) -> str | None:
    """Return the node's normalized text, or None if it has more than `limit` nodes.

    The cost is bounded by `limit`, however large the node is.
    """
    if is_leaf(node) or next(islice(node.traverse(include_text=True), limit, None), None) is None:
        return "" if node.is_comment_node else normalized_text(node)
    return None


def is_leaf(node: LexborNode) -> bool:
    """Return whether the node holds at most one text node. This is far cheaper than a query."""
    child = node.first_child
    return child is None or (child.is_text_node and child.next is None)


def child_elements(parent: LexborNode) -> list[LexborNode]:
    """Return the children that are elements."""
    return [child for child in parent.iter() if child.is_element_node]


def ancestors(node: LexborNode, limit: int = -1) -> Iterator[LexborNode]:
    """Yield the elements around the node, innermost first, and at most `limit` if it is given."""
    parent = node.parent
    while limit and parent is not None and parent.is_element_node:
        yield parent
        parent, limit = parent.parent, limit - 1


def ids_with_ancestors(nodes: list[LexborNode]) -> set[int]:
    """Return the `mem_id` of each node, and of each of their ancestors."""
    found: set[int] = set()
    for start in nodes:
        node: LexborNode | None = start
        while node is not None and node.mem_id not in found:
            found.add(node.mem_id)
            node = node.parent
    return found


def previous_sibling(node: LexborNode) -> LexborNode | None:
    """Return the previous sibling that is neither white space nor a comment."""
    sibling, skipped = node.prev, 0
    while sibling is not None and _is_blank(sibling):
        sibling, skipped = sibling.prev if skipped < _MAX_BLANK_SIBLINGS else None, skipped + 1
    return sibling


def next_sibling(node: LexborNode) -> LexborNode | None:
    """Return the next sibling that is neither white space nor a comment."""
    sibling = node.next
    while sibling is not None and _is_blank(sibling):
        sibling = sibling.next
    return sibling


def first_content_child(node: LexborNode) -> LexborNode | None:
    """Return the first child that is neither white space nor a comment."""
    child = node.first_child
    return next_sibling(child) if child is not None and _is_blank(child) else child


def leading_elements(node: LexborNode, limit: int) -> Iterator[LexborNode]:
    """Yield the elements that open inside the node before any text, within `limit` nodes."""
    for inner in islice(node.traverse(include_text=True), 1, limit):
        if inner.is_element_node:
            yield inner
        elif not _is_blank(inner):
            return


def _is_blank(node: LexborNode) -> bool:
    if node.is_text_node:
        return node.is_empty_text_node or node.text_lexbor().isspace()
    return not node.is_element_node


def tag_ids(text: str) -> frozenset[int]:
    """Return the ids of standard tags, which are several times as fast to read as their names."""
    page = LexborHTMLParser("")
    return frozenset(page.create_node(name).tag_id for name in text.split())


def find_tag(node: LexborNode, tags: frozenset[int]) -> LexborNode | None:
    """Return the first element with one of these `tag_ids`, starting with the node itself.

    This avoids the start-up cost of a CSS query.
    """
    for inner in node.traverse():
        if inner.tag_id in tags:
            return inner
    return None


def has_descendant(node: LexborNode, selector: str) -> bool:
    """Return whether anything inside the node matches. `css_first` also tries the node itself."""
    return any(child.css_first(selector) is not None for child in child_elements(node))


def limit_nesting(nodes: list[LexborNode]) -> list[LexborNode]:
    """Return `nodes`, which are in document order, without those nested in many of the others.

    Searching each node that is left then visits no part of the page more than a few times, so the
    work stays linear on a page that nests the same element hundreds deep.
    """
    if len(nodes) <= _MAX_SELF_NESTING:
        return nodes
    ids = {node.mem_id for node in nodes}
    counts: dict[int, int] = {}
    kept: list[LexborNode] = []
    index = 0
    while index < len(nodes):
        # Each node is at most one deeper than the last, so most need no counting.
        room = max(_MAX_SELF_NESTING - _count_enclosing(nodes[index], ids, counts), 0)
        kept += nodes[index : index + room]
        index += room or 1
    return kept


def _count_enclosing(node: LexborNode, ids: set[int], counts: dict[int, int]) -> int:
    """Return how many of the node's ancestors are in `ids`. `counts` caches this by `mem_id`."""
    path = []
    ancestor = node.parent
    while ancestor is not None and (key := ancestor.mem_id) not in counts:
        path.append(key)
        ancestor = ancestor.parent
    count = 0 if ancestor is None else counts[ancestor.mem_id]
    for key in reversed(path):
        counts[key] = count = count + (key in ids)
    return count


def create_element(neighbour: LexborNode, tag: str, content: str | LexborNode) -> LexborNode:
    """Return a new element for the same page as `neighbour`. Inserting it inserts a copy."""
    node = neighbour.parser.create_node(tag)
    node.insert_child(content)
    return node


def detach(node: LexborNode) -> None:
    """Remove the node from the tree. Its descendants stay valid."""
    node.decompose(recursive=False)


def remove_children(node: LexborNode) -> None:
    while (child := node.first_child) is not None:
        detach(child)
