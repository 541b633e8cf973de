"""Changes to the tree. Each is safe on a node whose ancestor is already gone."""

from selectolax.lexbor import LexborNode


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
