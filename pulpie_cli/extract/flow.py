"""Giving back what an author wrote in the flow of the content.

A list of links or a caption looks like a menu to an engine. But a site's templates name their
parts, so a part of the content that bears no such name is the author's own.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from pulpie_cli.extract.furniture import has_furniture
from pulpie_cli.extract.layout import Block, Box, Layout
from pulpie_cli.markdown.tags import names

_LANDMARK = re.compile(r" (xmain|xarticle|main)(?= |$)")
_UNNAMED = re.compile(r"(\s+x[a-z0-9]+)*\s*")
_PROSE_TAGS = names("p ul ol dl li dt dd figure figcaption blockquote details")
_FLOW_SHARE = 0.7  # of the rest of a box's text; with that much kept, the box is running content
_FEW_BLOCKS = 40


def restore_flow(layout: Layout, kept: list[bool]) -> None:
    """Add to `kept`, in which at least one block is kept."""
    blocks = layout.blocks
    first, last = kept.index(True), len(kept) - kept[::-1].index(True)
    if main := _plain_main(layout, first, last):
        kept[main.start : main.end] = [True] * (main.end - main.start)
        return
    sizes = [len(block.text) for block in blocks]
    text_before = [0, *accumulate(sizes)]
    kept_before = [0, *accumulate(map(int.__mul__, sizes, kept))]
    # In docs, the author's own parts have names too: tabs, callouts, lists of contents.
    is_docs = any(keep and block.kind == "pre" for block, keep in zip(blocks, kept, strict=True))
    for start, end, part in _dropped_parts(layout, kept_before):
        box = layout.boxes[part.parent]
        size = text_before[end] - text_before[start]
        chosen = kept_before[box.end] - kept_before[box.start]
        rest = text_before[box.end] - text_before[box.start] - size
        if (
            size
            and start > first
            and chosen >= max(_FLOW_SHARE * rest, size)
            and ((start < last and (is_docs or len(blocks) <= _FEW_BLOCKS)) or _is_prose(part))
            and not has_furniture(layout, start, end)
        ):
            kept[start:end] = [True] * (end - start)


def _plain_main(layout: Layout, start: int, end: int) -> Box | None:
    """The `main` or `article` around these blocks, if it is simple and has no furniture in it."""
    around = (box for box in layout.boxes if box.start <= start and end <= box.end)
    main = next((box for box in around if _LANDMARK.search(box.names)), None)
    if main is None:
        return None
    inside = layout.blocks[main.start : main.end]
    is_simple = len(inside) <= _FEW_BLOCKS or all(_UNNAMED.fullmatch(each.names) for each in inside)
    return main if is_simple and not has_furniture(layout, main.start, main.end) else None


def _dropped_parts(
    layout: Layout, kept_before: Sequence[int]
) -> Iterator[tuple[int, int, Block | Box]]:
    """Each largest box or block that has no text kept, with the range of its blocks."""
    is_alive = [kept_before[box.end] > kept_before[box.start] for box in layout.boxes]
    for box, alive in zip(layout.boxes, is_alive, strict=True):
        if not alive and is_alive[box.parent]:
            yield box.start, box.end, box
    for index, block in enumerate(layout.blocks):
        if kept_before[index] == kept_before[index + 1] and is_alive[block.parent]:
            yield index, index + 1, block


def _is_prose(part: Block | Box) -> bool:
    """Whether it is as Markdown or an editor writes it: a plain element with no class."""
    node = part.node if isinstance(part, Box) else part.nodes[0]
    return node.tag in _PROSE_TAGS and _UNNAMED.fullmatch(part.names) is not None
