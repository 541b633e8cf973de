"""Small questions about a node of the parsed page."""

from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

# Changes to the tree. Each is safe on a node whose ancestor is already gone.


def detach(node: LexborNode) -> None:
    node.decompose(recursive=False)


def remove_children(node: LexborNode) -> None:
    while (child := node.first_child) is not None:
        detach(child)


def create_element(beside: LexborNode, tag: str, content: str | LexborNode) -> LexborNode:
    """An element for the same page as `beside`. Inserting it copies it."""
    node = beside.parser.create_node(tag)
    node.insert_child(content)
    return node


# Removing a run of elements leaves all the space between them in one row.
_FILLERS_PASSED = 24


def attribute(node: LexborNode, name: str) -> str:
    """An attribute's value; empty when it is missing or has none."""
    return node.attrs.sget(name) if node.is_element_node else ""


def classes(node: LexborNode) -> list[str]:
    return attribute(node, "class").split()


def normalized_text(node: LexborNode) -> str:
    """The node's text on one line."""
    return " ".join(node.text_lexbor().split())


def child_elements(parent: LexborNode) -> list[LexborNode]:
    """The children that are elements."""
    return [child for child in parent.iter() if child.is_element_node]


def is_leaf(node: LexborNode) -> bool:
    """Whether the node holds one piece of text at most. Asking is far cheaper than any query."""
    child = node.first_child
    return child is None or (child.is_text_node and child.next is None)


def find_tag(node: LexborNode, tags: frozenset[int]) -> LexborNode | None:
    """The first element with one of the `tag_ids`, from the node down. A query is slow to start."""
    for inner in node.traverse():
        if inner.tag_id in tags:
            return inner
    return None


def has_descendant(node: LexborNode, selector: str) -> bool:
    """Whether anything inside the node matches. `css_first` would try the node itself too."""
    return any(child.css_first(selector) is not None for child in child_elements(node))


def ancestors(node: LexborNode, limit: int = -1) -> Iterator[LexborNode]:
    """The elements around the node, innermost first; with a `limit`, only that many."""
    parent = node.parent
    while limit and parent is not None and parent.is_element_node:
        yield parent
        parent, limit = parent.parent, limit - 1


def previous_sibling(node: LexborNode) -> LexborNode | None:
    """The previous sibling that is neither white space nor a comment."""
    sibling, passed = node.prev, 0
    while sibling is not None and _is_filler(sibling):
        sibling, passed = sibling.prev if passed < _FILLERS_PASSED else None, passed + 1
    return sibling


def next_sibling(node: LexborNode) -> LexborNode | None:
    """The next sibling that is neither white space nor a comment."""
    sibling = node.next
    while sibling is not None and _is_filler(sibling):
        sibling = sibling.next
    return sibling


def first_content_child(node: LexborNode) -> LexborNode | None:
    """The first child that is neither white space nor a comment."""
    child = node.first_child
    return next_sibling(child) if child is not None and _is_filler(child) else child


def leading_elements(node: LexborNode, limit: int) -> Iterator[LexborNode]:
    """The elements that open inside the node before any text does; `limit` nodes are tried."""
    for inner in islice(node.traverse(include_text=True), 1, limit):
        if inner.is_element_node:
            yield inner
        elif not _is_filler(inner):
            return


def short_text(node: LexborNode, limit: int) -> str | None:
    """The text of a node made of at most `limit` nodes; None, at no more cost, for a larger one."""
    if is_leaf(node) or next(islice(node.traverse(include_text=True), limit, None), None) is None:
        return "" if node.is_comment_node else normalized_text(node)
    return None


def _is_filler(node: LexborNode) -> bool:
    if node.is_text_node:
        return node.is_empty_text_node or node.text_lexbor().isspace()
    return not node.is_element_node


_MAX_SELF_NESTING = 12  # Real pages put a thing inside its like three or four times at most.


def limit_nesting(nodes: list[LexborNode]) -> list[LexborNode]:
    """The nodes, given in document order, less those inside many of the others.

    A search of each that is left then visits no part of the page more than a few times.
    """
    if len(nodes) <= _MAX_SELF_NESTING:
        return nodes
    ids = {node.mem_id for node in nodes}
    counts: dict[int, int] = {}
    kept: list[LexborNode] = []
    index = 0
    while index < len(nodes):
        # Each node is inside at most one more than the last, so most need no counting.
        room = max(_MAX_SELF_NESTING - _count_around(nodes[index], ids, counts), 0)
        kept += nodes[index : index + room]
        index += room or 1
    return kept


def _count_around(node: LexborNode, ids: set[int], counts: dict[int, int]) -> int:
    """How many of the node's ancestors are in `ids`. `counts` remembers it for each of them."""
    path = []
    above = node.parent
    while above is not None and (key := above.mem_id) not in counts:
        path.append(key)
        above = above.parent
    count = 0 if above is None else counts[above.mem_id]
    for key in reversed(path):
        counts[key] = count = count + (key in ids)
    return count


def tag_ids(text: str) -> frozenset[int]:
    """Return the ids of standard tags, which are several times as fast to read as their names."""
    page = LexborHTMLParser("")
    return frozenset(page.create_node(name).tag_id for name in text.split())
