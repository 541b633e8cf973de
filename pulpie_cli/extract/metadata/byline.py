"""Who wrote a page and when, as it shows them near its title."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.metadata.authors import CREDIT, format_authors
from pulpie_cli.extract.metadata.dates import find_date
from pulpie_cli.extract.title import find_title_block
from pulpie_cli.html.blocks import HtmlBlock, HtmlLayout
from pulpie_cli.html.nodes import attribute, normalized_text

_BLOCKS_ABOVE = 6
_BLOCKS_BELOW = 30
_BLOCKS_AT_END = 12
_LONGEST_LINE = 160
_NODES_IN_LINE = 40
_SIGNED = re.compile(
    rf"(?:^|[|•·,\d] ?)(?i:{CREDIT})(?::? |:)(?=[^\Wa-z\d])|(?i:(?:written|posted) by):? "
)
_BARE_CREDIT = re.compile(rf"(?:{CREDIT}) ?:?", re.IGNORECASE)
_AUTHOR = re.compile(r"author|byline|user-?name|user-?link|creator|writer|poster\b", re.IGNORECASE)
_NOT_AUTHOR = re.compile(r"date|time|title|role|job|bio|desc|label|avatar|comment", re.IGNORECASE)
_PROFILE = re.compile(r"/(?:authors?|contributors?|members?|users?|u|profiles?|people|staff)[/.]")
_FULL_NAME = re.compile(r"(?:[^\Wa-z\d][^\WA-Z\d]*[.'’-]?[^\W\d]* ){1,2}[^\Wa-z\d][^\WA-Z\d][\w-]+")
_LINES_UNDER_TITLE = 4
_REVISED = re.compile(r"updated|modified|reviewed|edited|revised|aktualisiert|mis à jour", re.I)
_FIRST_SHOWN = re.compile(r"published|posted|created", re.IGNORECASE)
_OTHER_DAY = re.compile(r"joined|registered|member since|©|copyright", re.IGNORECASE)
_TIME_ATTRIBUTES = ("datetime", "content", "title", "data-timestamp", "data-time")
_LONGEST_DATELINE = 40


class Shown(NamedTuple):
    day: str
    is_revision: bool
    is_bare: bool
    """Whether its line is plainly the page's date: not a revision's, a caption or a sentence."""


class Byline:
    def __init__(
        self, layout: HtmlLayout, kept: Sequence[bool], head: PageHead, *, is_expected: bool
    ) -> None:
        """Unless a byline `is_expected`, only a plain one just under the title counts."""
        blocks, title = layout.blocks, find_title_block(layout.blocks, kept, head)
        first = kept.index(True) if title is None else title
        end = len(kept) - kept[::-1].index(True)
        above = max(first - _BLOCKS_ABOVE, 0)
        places: tuple[int, ...] = (
            *range(first, min(first + _BLOCKS_BELOW, len(blocks))),
            *reversed(range(above, first)),
            *range(max(end - 2, 0), min(end + _BLOCKS_AT_END, len(blocks))),
        )
        if not is_expected:
            places = places[: 0 if title is None else _LINES_UNDER_TITLE]
        self._layout, self._may_guess = layout, is_expected and title is not None
        self._lines = [
            (place, blocks[place])
            for place in places
            if place != title and 0 < len(blocks[place].text) <= _LONGEST_LINE
        ]

    def author(self) -> str:
        texts = chain(self._credits(), self._beside_portrait())
        return next(filter(None, (format_authors([text]) for text in texts)), "")

    def _credits(self) -> Iterator[str]:
        blocks, boxes = self._layout.blocks, self._layout.boxes
        for place, block in self._lines:
            if _BARE_CREDIT.fullmatch(block.text):
                yield from islice(filter(None, (b.text for b in blocks[place + 1 : place + 4])), 1)
                continue
            if block.link_chars or _AUTHOR.search(block.inner_names):
                yield from (normalized_text(node) for node in _elements(block) if _holds_name(node))
            if signed := _SIGNED.search(block.text):
                yield block.text[signed.end() :]
            elif _names_author(block.names) or (
                _names_author(boxes[block.parent].names) and not _NOT_AUTHOR.search(block.names)
            ):
                yield block.text

    def _beside_portrait(self) -> Iterator[str]:
        """With no word or class to say so, a name after a picture, just under the title."""
        blocks = self._layout.blocks
        for place, block in self._lines[: _LINES_UNDER_TITLE if self._may_guess else 0]:
            has_picture = "ximg" in block.inner_names or not blocks[place - 1].text
            if has_picture and not block.kind and _FULL_NAME.fullmatch(block.text):
                yield block.text

    def days(self, *, month_first: bool) -> Iterator[Shown]:
        """Each day that is shown, nearest the title first."""
        for _, block in self._lines:
            text, written = block.text, [block.text]
            is_marked = any(name in block.names + block.inner_names for name in ("time", "date"))
            if is_marked:
                written += (
                    attribute(n, name) for n in _elements(block) for name in _TIME_ATTRIBUTES
                )
            day = next(
                filter(None, (find_date(t, month_first=month_first) for t in written if t)), ""
            )
            if day and not _OTHER_DAY.search(text):
                is_revision = bool(_REVISED.search(text)) and not _FIRST_SHOWN.search(text)
                is_dateline = is_marked or len(text) <= _LONGEST_DATELINE
                yield Shown(day, is_revision, is_dateline and not is_revision)


def _elements(block: HtmlBlock) -> Iterator[LexborNode]:
    """The elements in a block, or for a run of loose text, those just around its pieces."""
    inside = block.nodes[0].traverse() if block.names else (node.parent for node in block.nodes)
    return islice((node for node in inside if node and node.is_element_node), _NODES_IN_LINE)


def _holds_name(node: LexborNode) -> bool:
    if attribute(node, "rel") == "author" or _PROFILE.search(attribute(node, "href")):
        return node.tag == "a"
    names = f"{attribute(node, 'class')} {attribute(node, 'itemprop')}"
    return node.tag in ("a", "span") and _names_author(names)


@lru_cache(maxsize=256)
def _names_author(names: str) -> bool:
    return any(_AUTHOR.search(name) and not _NOT_AUTHOR.search(name) for name in names.split())
