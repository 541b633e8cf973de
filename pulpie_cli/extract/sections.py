"""Correct an engine's choice of blocks by the page's outline: its title, sections and contents.

Each step changes `kept`, which has a flag for each block.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, compress

from pulpie_cli.extract.boilerplate import has_boilerplate, is_main, may_be_boilerplate
from pulpie_cli.extract.head import PageHead
from pulpie_cli.html.blocks import HtmlBlock, HtmlBox, HtmlLayout
from pulpie_cli.text.html_tags import HEADING_LEVELS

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
    siblings = defaultdict(list)
    for box in layout.boxes[:-1]:
        kind = blocks[box.start].kind
        if kind in HEADING_LEVELS and blocks[box.end - 1].kind != kind:
            siblings[box.parent, kind, _ID.sub("", box.names)].append(box)
    for sections in siblings.values():
        if len(sections) > _MIN_KEPT_SIBLINGS:
            _keep_like_siblings(sections, layout, kept)


def _keep_like_siblings(sections: list[HtmlBox], layout: HtmlLayout, kept: list[bool]) -> None:
    """Where some sections of one kind are content, keep their headings and the other sections."""
    blocks = layout.blocks
    is_content = [_is_content(blocks[s.start : s.end], kept[s.start : s.end]) for s in sections]
    if sum(is_content) < _MIN_KEPT_SIBLINGS:
        return
    for box, is_kept in zip(sections, is_content, strict=True):
        start, heading = box.start, blocks[box.start]
        if is_kept:
            while blocks[start].kind == heading.kind:
                kept[start], start = True, start + 1
        # A manual lets readers link to its sections. A page builder's bands have no anchors.
        if _has_anchor(heading, layout) and not has_boilerplate(layout, start, box.end):
            kept[start : box.end] = [True] * (box.end - start)


def _is_content(blocks: Sequence[HtmlBlock], kept: Sequence[bool]) -> bool:
    if all(kept) or not any(kept):
        return kept[0]
    sizes = [len(block.text) for block in blocks]
    return sum(compress(sizes, kept)) > _MIN_CONTENT_SHARE * sum(sizes)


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
    contents_start = len(blocks)
    for box in reversed(layout.boxes):  # Each comes before those in it.
        size, count = box.end - box.start, kept_before[box.end] - kept_before[box.start]
        if box.start >= contents_start or not 0 < count < size:
            continue
        if _LIST.search(box.names) and _is_table_of_contents(blocks[box.start : box.end]):
            kept[box.start : box.end] = [count > _MIN_KEPT_CONTENTS_SHARE * size] * size
            contents_start = box.start
        elif box.names.startswith(" xli") and box is layout.boxes[blocks[box.start].parent]:
            kept[box.start] |= " xli" in blocks[box.start + 1].names


def _is_table_of_contents(blocks: Sequence[HtmlBlock]) -> bool:
    links = sum(" xlocal" in block.inner_names and block.link_chars > 0 for block in blocks)
    return links >= max(_MIN_CONTENTS_LINKS, _MIN_LOCAL_LINK_SHARE * len(blocks))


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
