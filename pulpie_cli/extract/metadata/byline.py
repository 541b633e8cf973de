"""Read the author and the dates that a page shows near its title, and clean up authors' names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.metadata.dates import find_date
from pulpie_cli.extract.title import find_title_block
from pulpie_cli.html.blocks import HtmlBlock, HtmlLayout
from pulpie_cli.html.nodes import attribute, normalized_text
from pulpie_cli.text.strings import one_line

# Where a byline is looked for.
_BLOCKS_ABOVE_TITLE = 6
_BLOCKS_BELOW_TITLE = 30
_BLOCKS_AFTER_CONTENT = 12
_LINES_UNDER_TITLE = 4
_MAX_LINE_CHARS = 160
_MAX_LINE_ELEMENTS = 40

# How an author is marked.
_CREDIT = (
    r"(?:(?:written|posted|published|authored|created|started|submitted|words|story|article|text)"
    r" )?by|authors?|auteur|autor(?:in|e)?|(?:écrit |publié )?par|(?:escrito )?por|von|автор"
)
_CREDIT_BEFORE_NAME = re.compile(
    rf"(?:^|[|•·,\d] ?)(?i:{_CREDIT})(?::? |:)(?=[^\Wa-z\d])|(?i:(?:written|posted) by):? "
)
_CREDIT_ALONE = re.compile(rf"(?:{_CREDIT}) ?:?", re.IGNORECASE)
_AUTHOR_CLASS = re.compile(r"author|byline|user-?name|user-?link|creator|writer|poster\b", re.I)
_NON_AUTHOR_CLASS = re.compile(r"date|time|title|role|job|bio|desc|label|avatar|comment", re.I)
_PROFILE_URL = re.compile(
    r"/(?:authors?|contributors?|members?|users?|u|profiles?|people|staff)[/.]"
)
_FULL_NAME = re.compile(r"(?:[^\Wa-z\d][^\WA-Z\d]*[.'’-]?[^\W\d]* ){1,2}[^\Wa-z\d][^\WA-Z\d][\w-]+")

# What pages put around a name.
_NAME_PREFIX = re.compile(rf"^\W*(?:(?:about the )?(?:{_CREDIT})(?:\s*[:：]\s*|\s+|$))+", re.I)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
# After a given name, a short weekday may be a family name: Li Sun.
_WEEKDAY = r"\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|(?:^|, )(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
# The start of a date, a role or a place.
_NAME_SUFFIX = re.compile(
    r"\s*[|•·»]| [-–—/] | (?:on|in|at|le|am|el) | (?i:published|updated|posted|last|reviewed)\b"
    rf"|(?:{_WEEKDAY})\.?,? (?=\d|{_MONTH} \d)|,? {_MONTH} \d|,? \d+[ ./-]"
)
_NOT_A_NAME = re.compile(
    r"://|(?:19|20)\d\d$(?<=[ /.-].{4})|^www\.|^/|[{}<>?!]|^\W*\d*\W*$"
    r"|^(?:unknown|null|none|undefined|n/a|anonymous|follow|share|about|posts?|by|bio|profile"
    r"|writer|login|comments?|find|(?:topic|thread) \w+|subscri(?:be|ption)|(?:print )?article"
    r"|print|e-?mail|facebook|twitter|linkedin|instagram|youtube|bluesky|mastodon|gmail|whatsapp"
    r"|\d+[ -]min\w*\.? read"
    r"|(?:view|see|read|more|all|learn|get|log|sign|meet|about|updated|published|posted) .*)$",
    re.IGNORECASE,
)
_MAX_NAME_WORDS = 7
_MAX_NAME_CHARS = 200

# How a date is marked.
_MODIFIED_LABEL = re.compile(
    r"updated|modified|reviewed|edited|revised|aktualisiert|mis à jour", re.IGNORECASE
)
_PUBLISHED_LABEL = re.compile(r"published|posted|created", re.IGNORECASE)
_UNRELATED_LABEL = re.compile(r"joined|registered|member since|©|copyright", re.IGNORECASE)
_DATE_ATTRIBUTES = ("datetime", "content", "title", "data-timestamp", "data-time")
_MAX_DATELINE_CHARS = 40


class VisibleDate(NamedTuple):
    """A date that the page shows near its title."""

    date: str
    is_modified: bool
    """Whether it is labelled as the date of an update."""
    is_dateline: bool
    """Whether its line is clearly the page's date, and not an update, a caption or a sentence."""


class Byline:
    """The short lines around a page's title and after its content."""

    def __init__(
        self, layout: HtmlLayout, kept: Sequence[bool], head: PageHead, *, is_expected: bool
    ) -> None:
        """Find the lines. Unless a byline `is_expected`, only those just under the title count."""
        blocks, title = layout.blocks, find_title_block(layout.blocks, kept, head)
        start = kept.index(True) if title is None else title
        end = len(kept) - kept[::-1].index(True)
        indexes: tuple[int, ...] = (
            *range(start, min(start + _BLOCKS_BELOW_TITLE, len(blocks))),
            *reversed(range(max(start - _BLOCKS_ABOVE_TITLE, 0), start)),
            *range(max(end - 2, 0), min(end + _BLOCKS_AFTER_CONTENT, len(blocks))),
        )
        if not is_expected:
            indexes = indexes[: 0 if title is None else _LINES_UNDER_TITLE]
        self._layout, self._may_guess = layout, is_expected and title is not None
        self._lines = [
            (index, blocks[index])
            for index in indexes
            if index != title and 0 < len(blocks[index].text) <= _MAX_LINE_CHARS
        ]

    def find_author(self) -> str:
        """Return the first author's name that is shown, or ""."""
        texts = chain(self._credited_names(), self._names_after_portrait())
        return next(filter(None, map(_clean_name, texts)), "")

    def find_dates(self, *, month_first: bool) -> Iterator[VisibleDate]:
        """Yield each date that is shown, nearest to the title first."""
        for _, block in self._lines:
            text, sources = block.text, [block.text]
            is_marked = any(name in block.names + block.inner_names for name in ("time", "date"))
            if is_marked:
                sources += (
                    attribute(node, name) for node in _elements(block) for name in _DATE_ATTRIBUTES
                )
            dates = (find_date(source, month_first=month_first) for source in sources if source)
            if (date := next(filter(None, dates), "")) and not _UNRELATED_LABEL.search(text):
                is_published = bool(_PUBLISHED_LABEL.search(text))
                is_modified = bool(_MODIFIED_LABEL.search(text)) and not is_published
                is_dateline = is_marked or len(text) <= _MAX_DATELINE_CHARS
                yield VisibleDate(date, is_modified, is_dateline and not is_modified)

    def _credited_names(self) -> Iterator[str]:
        """Yield the texts that a word such as "by", a class or a link marks as an author."""
        blocks, boxes = self._layout.blocks, self._layout.boxes
        for index, block in self._lines:
            if _CREDIT_ALONE.fullmatch(block.text):
                yield from islice(filter(None, (b.text for b in blocks[index + 1 : index + 4])), 1)
                continue
            if block.link_chars or _AUTHOR_CLASS.search(block.inner_names):
                yield from map(normalized_text, filter(_is_author_element, _elements(block)))
            if credit := _CREDIT_BEFORE_NAME.search(block.text):
                yield block.text[credit.end() :]
            elif _has_author_class(block.names) or (
                _has_author_class(boxes[block.parent].names)
                and not _NON_AUTHOR_CLASS.search(block.names)
            ):
                yield block.text

    def _names_after_portrait(self) -> Iterator[str]:
        """Yield the unmarked names that follow a picture just under the title."""
        blocks = self._layout.blocks
        for index, block in self._lines[: _LINES_UNDER_TITLE if self._may_guess else 0]:
            has_picture = "ximg" in block.inner_names or not blocks[index - 1].text
            if has_picture and not block.kind and _FULL_NAME.fullmatch(block.text):
                yield block.text


def format_authors(texts: Iterable[str]) -> str:
    """Return the distinct names among `texts`, separated by semicolons."""
    return "; ".join(dict.fromkeys(filter(None, map(_clean_name, texts))))


def _clean_name(text: str) -> str:
    """Return the name in `text` without the words around it, or "" if it has none."""
    unprefixed = _NAME_PREFIX.sub("", one_line(text[:_MAX_NAME_CHARS]))
    name = _NAME_SUFFIX.split(unprefixed, maxsplit=1)[0].strip(" ,;:-–—@").replace(" ,", ",")
    is_short = all(len(part.split()) <= _MAX_NAME_WORDS for part in name.split(","))
    return name if is_short and not _NOT_A_NAME.search(name) else ""


def _elements(block: HtmlBlock) -> Iterator[LexborNode]:
    """Return the elements in a block or, if it has none of its own, the parents of its nodes."""
    nodes = block.nodes[0].traverse() if block.names else (node.parent for node in block.nodes)
    return islice((node for node in nodes if node and node.is_element_node), _MAX_LINE_ELEMENTS)


def _is_author_element(node: LexborNode) -> bool:
    if attribute(node, "rel") == "author" or _PROFILE_URL.search(attribute(node, "href")):
        return node.tag == "a"
    names = f"{attribute(node, 'class')} {attribute(node, 'itemprop')}"
    return node.tag in ("a", "span") and _has_author_class(names)


@lru_cache(maxsize=256)
def _has_author_class(names: str) -> bool:
    return any(
        _AUTHOR_CLASS.search(name) and not _NON_AUTHOR_CLASS.search(name) for name in names.split()
    )
