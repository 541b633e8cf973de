"""Telling an author's own parts from a site's, in the flow of the content.

A list of links or a caption looks like a menu to an engine. But a site's templates name their
parts, so a part of the content that bears no such name is the author's own.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, compress

from selectolax.lexbor import LexborNode

from pulpie_cli.extract.boilerplate import (
    has_furniture,
    is_frame,
    is_interruption,
    is_note,
    may_be_furniture,
)
from pulpie_cli.html.blocks import HtmlBlock, HtmlBox, HtmlLayout
from pulpie_cli.text.html_tags import name_set

_LANDMARK = re.compile(r" (xmain|xarticle|main)(?= |$)")
_TEXT_BOX = re.compile(r" x(article|section)(?= |$)")
_UNNAMED = re.compile(r"(\s+(x[a-z0-9]+|#\S+))*\s*")
_QUOTED = re.compile(r" x(blockquote|figure)\b")  # whose footer is a credit
_PROSE_TAGS = name_set("p ul ol dl li dt dd figure figcaption blockquote details section")
_FLOW_SHARE = 0.7  # of the rest of a box's text; with that much kept, the box is running content
_NEARLY_ALL = 0.95
_FEWEST_WITH_CODE = 3
_FEW_BLOCKS = 40
_SHORT_PAGE_BLOCKS = 100
_MOST_INTERRUPTION_CHARS = 400


def restore_flow(layout: HtmlLayout, kept: list[bool]) -> None:
    """Add to `kept`, in which at least one block is kept."""
    flow = _Flow(layout, kept)
    first, last = flow.first, flow.last
    if whole := _plain_main(layout, first, last) or _under_lone_heading(layout, first, last):
        kept[whole.start : whole.end] = [True] * (whole.end - whole.start)
        return
    for start, end, part in _dropped_parts(layout, flow.kept_before):
        if flow.runs_through(start, end, part) and flow.is_authors(start, end, part):
            kept[start:end] = [True] * (end - start)


class _Flow:
    """Where the content runs, as the engine left it."""

    def __init__(self, layout: HtmlLayout, kept: Sequence[bool]) -> None:
        self.layout, blocks = layout, layout.blocks
        self.first, self.last = kept.index(True), len(kept) - kept[::-1].index(True)
        sizes, chosen = [len(block.text) for block in blocks], list(compress(blocks, kept))
        self.text_before = [0, *accumulate(sizes)]
        self.kept_before = [0, *accumulate(map(int.__mul__, sizes, kept))]
        is_docs = _has_inline_code(blocks) or any(block.kind == "pre" for block in chosen)
        # Docs and short pages name the author's own parts too: tabs, cards, lists of contents.
        self.is_lenient = is_docs or len(blocks) <= _SHORT_PAGE_BLOCKS
        self.in_docs = _in_text(layout, self.kept_before) if is_docs else set()
        # A box with no kept block of its own only sets the content beside something else.
        self.holders = {block.parent for block in chosen} | self.in_docs

    def runs_through(self, start: int, end: int, part: HtmlBlock | HtmlBox) -> bool:
        """Whether the box around this dropped part is running content."""
        box = self.layout.boxes[part.parent]
        size = self.text_before[end] - self.text_before[start]
        is_plain = _node_of(part).tag in _PROSE_TAGS
        may_open = self.is_lenient and is_plain and _LANDMARK.search(box.names)
        if not size or (start < self.first and not may_open):
            return False
        # A list with holes misleads, however little of it was chosen. So does a manual.
        if _node_of(part).tag == "li" or part.parent in self.in_docs:
            return True
        rest = self.text_before[box.end] - self.text_before[box.start] - size
        return self.kept_before[box.end] - self.kept_before[box.start] >= _FLOW_SHARE * rest

    def is_authors(self, start: int, end: int, part: HtmlBlock | HtmlBox) -> bool:
        layout, box = self.layout, self.layout.boxes[part.parent]
        if _QUOTED.match(box.names):
            return True
        in_flow = start < self.last or part.parent in self.holders
        # What follows the content in the box of the whole page is the page's frame.
        follows_page = start >= self.last and box.end - box.start == len(layout.blocks)
        looks_own = (self.is_lenient and not follows_page) or _is_prose(part)
        is_own = (in_flow and looks_own) or is_note(part.names)
        return is_own and not has_furniture(layout, start, end)


def drop_interruptions(layout: HtmlLayout, kept: list[bool]) -> None:
    """Remove from `kept` each small part that is plainly named as an advert or the like."""
    blocks = layout.blocks
    kept_before = [0, *accumulate(len(b.text) * keep for b, keep in zip(blocks, kept, strict=True))]
    most = min(_MOST_INTERRUPTION_CHARS, kept_before[-1] / 2)
    parts = [(index, index + 1, block.names) for index, block in enumerate(blocks) if kept[index]]
    parts += [(box.start, box.end, box.names) for box in layout.boxes]
    for start, end, named in parts:
        if 0 < kept_before[end] - kept_before[start] < most and is_interruption(named):
            kept[start:end] = [kept[i] and blocks[i].kind == "pre" for i in range(start, end)]


def keep_all_but_frame(layout: HtmlLayout, kept: list[bool]) -> None:
    """Add to `kept` each card, figure and table: all but the site's frame around the page."""
    blocks, boxes = layout.blocks, layout.boxes
    kept_before = [0, *accumulate(kept)]
    in_frame = [False] * len(boxes)
    in_main = [False] * len(boxes)
    for index in reversed(range(len(boxes) - 1)):
        box = boxes[index]
        has_content = kept_before[box.end] > kept_before[box.start]
        is_named = not has_content and is_frame(box.names, in_main[box.parent])
        in_frame[index] = in_frame[box.parent] or is_named
        in_main[index] = in_main[box.parent] or _LANDMARK.search(box.names) is not None
    for index, block in enumerate(blocks):
        kept[index] |= not (in_frame[block.parent] or is_frame(block.names, in_main[block.parent]))


def _has_inline_code(blocks: Sequence[HtmlBlock]) -> bool:
    return sum(" xcode" in block.inner_names for block in blocks) >= _FEWEST_WITH_CODE


def _in_text(layout: HtmlLayout, kept_before: Sequence[int]) -> set[int]:
    """The boxes within the one that holds nearly all the content, but for any furniture."""
    boxes = layout.boxes
    sizes = (kept_before[box.end] - kept_before[box.start] for box in boxes)
    text = next(index for index, size in enumerate(sizes) if size >= _NEARLY_ALL * kept_before[-1])
    inside = {text}
    for index in reversed(range(text)):
        if boxes[index].parent in inside and not may_be_furniture(boxes[index].names):
            inside.add(index)
    # A mere wrapper may hold a sidebar too.
    return inside if _TEXT_BOX.search(boxes[text].names) else inside - {text}


def _under_lone_heading(layout: HtmlLayout, start: int, end: int) -> HtmlBox | None:
    """A heading with nothing else kept heads what looks like a menu: a table of contents."""
    heading = layout.blocks[start]
    box = layout.boxes[heading.parent]
    is_lone = end - start == 1 and heading.kind == "h1" and box.start == start
    return box if is_lone and box.end - box.start < len(layout.blocks) else None


def _plain_main(layout: HtmlLayout, start: int, end: int) -> HtmlBox | None:
    """The `main` or `article` around these blocks, if it is simple and has no furniture in it."""
    around = (box for box in layout.boxes if box.start <= start and end <= box.end)
    main = next((box for box in around if _LANDMARK.search(box.names)), None)
    if main is None:
        return None
    inside = layout.blocks[main.start : main.end]
    is_simple = len(inside) <= _FEW_BLOCKS or all(_UNNAMED.fullmatch(each.names) for each in inside)
    return main if is_simple and not has_furniture(layout, main.start, main.end) else None


def _dropped_parts(
    layout: HtmlLayout, kept_before: Sequence[int]
) -> Iterator[tuple[int, int, HtmlBlock | HtmlBox]]:
    """Each largest box or block that has no text kept, with the range of its blocks."""
    is_alive = [kept_before[box.end] > kept_before[box.start] for box in layout.boxes]
    for box, alive in zip(layout.boxes, is_alive, strict=True):
        if not alive and is_alive[box.parent]:
            yield box.start, box.end, box
    for index, block in enumerate(layout.blocks):
        if kept_before[index] == kept_before[index + 1] and is_alive[block.parent]:
            yield index, index + 1, block


def _is_prose(part: HtmlBlock | HtmlBox) -> bool:
    """Whether it is as Markdown or an editor writes it: a plain element with no class."""
    return _node_of(part).tag in _PROSE_TAGS and _UNNAMED.fullmatch(part.names) is not None


def _node_of(part: HtmlBlock | HtmlBox) -> LexborNode:
    return part.node if isinstance(part, HtmlBox) else part.nodes[0]
