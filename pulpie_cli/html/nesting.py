"""Keeping the work linear on a page that nests the same thing hundreds deep."""

from selectolax.lexbor import LexborNode

_MOST_AROUND = 12  # Real pages put a thing inside its like three or four times at most.


def shallow(nodes: list[LexborNode]) -> list[LexborNode]:
    """The nodes, given in document order, less those inside many of the others.

    A search of each that is left then visits no part of the page more than a few times.
    """
    if len(nodes) <= _MOST_AROUND:
        return nodes
    ids = {node.mem_id for node in nodes}
    counts: dict[int, int] = {}
    kept: list[LexborNode] = []
    index = 0
    while index < len(nodes):
        # Each node is inside at most one more than the last, so most need no counting.
        room = max(_MOST_AROUND - _count_around(nodes[index], ids, counts), 0)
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
