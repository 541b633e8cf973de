"""Small questions about a node of the parsed page."""

from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

# Changes to the tree. Each is safe on a node whose ancestor is already gone.


def detach(node: LexborNode) -> None:
    node.decompose(recursive=False)


def empty(node: LexborNode) -> None:
    while (child := node.first_child) is not None:
        detach(child)


def new(beside: LexborNode, tag: str, content: str | LexborNode) -> LexborNode:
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


def words_of(node: LexborNode) -> str:
    """The node's text on one line."""
    return " ".join(node.text_lexbor().split())


def elements(parent: LexborNode) -> list[LexborNode]:
    """The children that are elements."""
    return [child for child in parent.iter() if child.is_element_node]


def is_leaf(node: LexborNode) -> bool:
    """Whether the node holds one piece of text at most. Asking is far cheaper than any query."""
    child = node.first_child
    return child is None or (child.is_text_node and child.next is None)


def find(node: LexborNode, tags: frozenset[int]) -> LexborNode | None:
    """The first element with one of the `tag_ids`, from the node down. A query is slow to start."""
    for inner in node.traverse():
        if inner.tag_id in tags:
            return inner
    return None


def holds(node: LexborNode, selector: str) -> bool:
    """Whether anything inside the node matches. `css_first` would try the node itself too."""
    return any(child.css_first(selector) is not None for child in elements(node))


def ancestors(node: LexborNode, limit: int = -1) -> Iterator[LexborNode]:
    """The elements around the node, innermost first; with a `limit`, only that many."""
    parent = node.parent
    while limit and parent is not None and parent.is_element_node:
        yield parent
        parent, limit = parent.parent, limit - 1


def before(node: LexborNode) -> LexborNode | None:
    """The previous sibling that is neither white space nor a comment."""
    sibling, passed = node.prev, 0
    while sibling is not None and _is_filler(sibling):
        sibling, passed = sibling.prev if passed < _FILLERS_PASSED else None, passed + 1
    return sibling


def after(node: LexborNode) -> LexborNode | None:
    """The next sibling that is neither white space nor a comment."""
    sibling = node.next
    while sibling is not None and _is_filler(sibling):
        sibling = sibling.next
    return sibling


def first_inside(node: LexborNode) -> LexborNode | None:
    """The first child that is neither white space nor a comment."""
    child = node.first_child
    return after(child) if child is not None and _is_filler(child) else child


def opening(node: LexborNode, limit: int) -> Iterator[LexborNode]:
    """The elements that open inside the node before any text does; `limit` nodes are tried."""
    for inner in islice(node.traverse(include_text=True), 1, limit):
        if inner.is_element_node:
            yield inner
        elif not _is_filler(inner):
            return


def short_text(node: LexborNode, limit: int) -> str | None:
    """The text of a node made of at most `limit` nodes; None, at no more cost, for a larger one."""
    if is_leaf(node) or next(islice(node.traverse(include_text=True), limit, None), None) is None:
        return "" if node.is_comment_node else words_of(node)
    return None


def _is_filler(node: LexborNode) -> bool:
    if node.is_text_node:
        return node.is_empty_text_node or node.text_lexbor().isspace()
    return not node.is_element_node
