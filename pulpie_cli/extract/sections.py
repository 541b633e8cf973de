"""Correct an engine's choice of blocks by the page's outline: its title, sections and contents.

Each step changes `kept`, which has a flag for each block.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from pulpie_cli.extract.boilerplate import has_boilerplate, is_main, may_be_boilerplate
from pulpie_cli.extract.head import PageHead
from pulpie_cli.html.blocks import HtmlBlock, HtmlBox, HtmlLayout

_ID = re.compile(r" #\S+")
_BANNER = re.compile(r" xheader\b|[ #](?:(?:site|page)[_-]?)?(?:header|banner|masthead)(?!\S)")
_TITLE_SEPARATOR = re.compile(r"\s+(?:[|–—·•»-]|::)\s+|:\s+")
_WORD = re.compile(r"\w+")
_LIST = re.compile(r" x[uo]l\b")
_PLAIN_PARAGRAPH = " xp"  # The names of a `p` that has no attributes.

_MIN_CONTENT_SHARE = 0.5  # A box is content if this much of its text is kept.
_MIN_KEPT_SIBLINGS = 2
_MIN_SUMMARY_CHARS = 80
_MAX_SUMMARY_BLOCKS = 40
_MIN_CONTENTS_LINKS = 3
_MIN_KEPT_CONTENTS_SHARE = 0.8  # In doubt it goes, since the headings say the same.
_MIN_LOCAL_LINK_SHARE = 0.9  # Of the items in a table of contents.


def keep_sections(layout: HtmlLayout, kept: list[bool]) -> None:
    """Keep the summary under the title, and each section or heading that is like the kept ones."""
    _keep_summary(layout, kept)
    blocks = layout.blocks
    text_before = [0, *accumulate(len(block.text) for block in blocks)]
    kept_before = [0, *accumulate(len(b.text) * keep for b, keep in zip(blocks, kept, strict=True))]
    sections = [box for box in layout.boxes[:-1] if _is_section(box, blocks)]
    is_content = [
        kept_before[box.end] - kept_before[box.start]
        > _MIN_CONTENT_SHARE * (text_before[box.end] - text_before[box.start])
        for box in sections
    ]
    kinds = [(box.parent, _ID.sub("", box.names), blocks[box.start].kind) for box in sections]
    counts = Counter(kind for kind, flag in zip(kinds, is_content, strict=True) if flag)
    for box, kind, flag in zip(sections, kinds, is_content, strict=True):
        if counts[kind] < _MIN_KEPT_SIBLINGS or all(kept[box.start : box.end]):
            continue
        end = box.start
        while end < box.end and blocks[end].kind == blocks[box.start].kind:
            end += 1
        # A manual lets readers link to its sections. A page builder's bands have no anchors.
        if not flag and _has_anchor(blocks[box.start], layout):
            end = box.start if has_boilerplate(layout, box.start, box.end) else box.end
        elif not flag:
            continue
        kept[box.start : end] = [True] * (end - box.start)


def _is_section(box: HtmlBox, blocks: Sequence[HtmlBlock]) -> bool:
    first = blocks[box.start]
    return first.kind.startswith("h") and blocks[box.end - 1].kind != first.kind


def _has_anchor(heading: HtmlBlock, layout: HtmlLayout) -> bool:
    box = layout.boxes[heading.parent]
    own_names = box.names if box.node.tag == heading.kind else ""  # If it has several blocks.
    return "#" in heading.names + heading.inner_names + own_names


def _keep_summary(layout: HtmlLayout, kept: list[bool]) -> None:
    """Keep the box that an `h1` opens just above the content, if it has a paragraph of prose."""
    blocks, boxes = layout.blocks, layout.boxes
    prose = (i for i, block in enumerate(blocks) if kept[i] and block.text and not block.kind)
    start = next(prose, 0)
    title = next((i for i in reversed(range(start)) if blocks[i].kind == "h1"), None)
    if title is None or blocks[title].link_chars or start - title > _MAX_SUMMARY_BLOCKS:
        return
    box = boxes[blocks[title].parent]
    if box.start != title or box.parent < 0 or boxes[box.parent].end <= start:
        return
    if box.end > start or may_be_boilerplate(box.names):
        return
    if any(map(_is_summary, blocks[title : box.end])):
        for index in range(title, box.end):
            block = blocks[index]
            is_menu = block.link_chars and " xdiv" in block.names  # Such as a language switcher.
            kept[index] |= not (is_menu or may_be_boilerplate(block.names))


def _is_summary(block: HtmlBlock) -> bool:
    unlinked = len(block.text) - block.link_chars
    return block.names == _PLAIN_PARAGRAPH and unlinked >= _MIN_SUMMARY_CHARS


def complete_lists(layout: HtmlLayout, kept: list[bool]) -> None:
    """Keep or drop each table of contents whole, and keep the item above each kept sublist."""
    blocks = layout.blocks
    kept_before = [0, *accumulate(kept)]
    links_before = [0, *accumulate(" xlocal" in b.inner_names and b.link_chars > 0 for b in blocks)]
    outer_start = len(blocks)
    for box in reversed(layout.boxes):  # Each comes before those in it.
        size, count = box.end - box.start, kept_before[box.end] - kept_before[box.start]
        if box.start >= outer_start or not 0 < count < size:
            continue
        links = links_before[box.end] - links_before[box.start]
        if links >= max(_MIN_CONTENTS_LINKS, _MIN_LOCAL_LINK_SHARE * size) and _LIST.search(
            box.names
        ):
            kept[box.start : box.end] = [count > _MIN_KEPT_CONTENTS_SHARE * size] * size
            outer_start = box.start
        elif box.names.startswith(" xli") and box is layout.boxes[blocks[box.start].parent]:
            kept[box.start] |= " xli" in blocks[box.start + 1].names


def drop_site_banner(layout: HtmlLayout, kept: list[bool], head: PageHead) -> None:
    """Drop a banner whose `h1` names the site, where a later heading has the page's own title."""
    blocks = layout.blocks
    first = next((i for i, block in enumerate(blocks) if block.kind == "h1"), None)
    if first is None or not kept[first]:
        return
    around = list(_boxes_around(blocks[first], layout))
    if any(is_main(box.names) for box in around):
        return
    spans = [(box.start, box.end) for box in around[:-1] if _BANNER.search(box.names)]
    if not spans and not _BANNER.search(blocks[first].names):
        return
    start, end = spans[-1] if spans else (first, first + 1)
    later = (blocks[i] for i in range(end, len(blocks)) if kept[i] and blocks[i].kind[:1] == "h")
    if (heading := next(later, None)) is None:
        return
    words = _words(heading.text)
    parts = list(map(_words, (head.title, *_TITLE_SEPARATOR.split(head.title))))
    if (
        words
        and words in parts
        and words not in (_words(blocks[first].text), _words(head.site_name))
    ):
        kept[start:end] = [False] * (end - start)


def _boxes_around(block: HtmlBlock, layout: HtmlLayout) -> Iterator[HtmlBox]:
    index = block.parent
    while index >= 0:
        yield (box := layout.boxes[index])
        index = box.parent


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())
