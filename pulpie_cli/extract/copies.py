"""Text that a page holds twice and shows once: for phones and for desks, or in a carousel."""

import re
from functools import lru_cache
from itertools import accumulate

from pulpie_cli.html.blocks import HtmlBlock, HtmlBox, HtmlLayout

_SIZE = "xs|sm|md|lg|xl|small|medium|large"
_SHOWN = "hid(?:e|den)|visible|show|only|none"
# As in Tailwind, Bootstrap, Foundation and Framer.
_BREAKPOINT = re.compile(
    rf"^hidden-|(?:{_SHOWN})[_-]+(?:for-|on-)?(?:{_SIZE})\b"
    rf"|\b(?:{_SIZE})(?:-up|-down)?[:_-]+(?:{_SHOWN}|block)"
)
_VARIANT = re.compile("mobile|desktop|tablet(?![a-z])|clone|duplicate|marquee")
# A tab may be about phones, and repeat the one about desks. So may a section, by its id.
_TAB = re.compile(r"(?<![a-z])tab(?:s|bed|panel)?(?![a-z])")
_ID = re.compile(r"#\S+")
_FEWEST_CHARS = 40  # A label or a price repeats by chance.


def drop_copies(layout: HtmlLayout, kept: list[bool]) -> None:
    """Remove from `kept` each part that has nothing but such second copies."""
    blocks = layout.blocks
    copies = _copies(layout, kept)
    if not copies:
        return
    sizes = [len(block.text) * keep for block, keep in zip(blocks, kept, strict=True)]
    text_before = [0, *accumulate(sizes)]
    copied_before = [0, *accumulate(size * (index in copies) for index, size in enumerate(sizes))]
    parts = [(box.start, box.end, box.node) for box in layout.boxes]
    parts += [(index, index + 1, blocks[index].nodes[0]) for index in copies]
    for start, end, node in parts:
        size = text_before[end] - text_before[start]
        is_copy = _FEWEST_CHARS < size == copied_before[end] - copied_before[start]
        if is_copy and node.tag != "li":  # A list with holes misleads.
            kept[start:end] = [False] * (end - start)


def _copies(layout: HtmlLayout, kept: list[bool]) -> set[int]:
    """The blocks that repeat one that is meant for another screen. Code and tables never do."""
    blocks, boxes = layout.blocks, layout.boxes
    firsts: dict[str, int] = {}
    repeats = [
        (first, index)
        for index, block in enumerate(blocks)
        if kept[index] and block.text and block.kind != "pre"
        if (first := firsts.setdefault(block.text, index)) != index
    ]
    if not repeats:
        return set()
    audiences, in_table = [0] * len(boxes), [False] * len(boxes)
    for index in reversed(range(len(boxes) - 1)):
        box = boxes[index]
        audiences[index] = _audience(box, audiences[box.parent])
        in_table[index] = box.table is not None or in_table[box.parent]

    def audience_of(block: HtmlBlock) -> int:
        return _audience(block, audiences[block.parent])

    return {
        index
        for first, index in repeats
        if not in_table[blocks[index].parent]
        and audience_of(blocks[first]) != audience_of(blocks[index])
    }


def _audience(part: HtmlBlock | HtmlBox, around: int) -> int:
    """A key that is the same for parts which are meant for the same screens."""
    screens = _screens(part.names)
    return hash((around, screens)) if screens else around


@lru_cache(maxsize=1024)
def _screens(names: str) -> tuple[str, ...]:
    classes = _ID.sub("", names).lower()
    is_tab = _TAB.search(classes) is not None
    return tuple(
        name
        for name in classes.split()
        if _BREAKPOINT.search(name) or (not is_tab and _VARIANT.search(name))
    )
