"""Locate the headings and blocks of a Markdown page, and cut it into chunks that still parse."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, NamedTuple

from pulpie_cli.text.anchors import ANCHOR_LINE, find_ids
from pulpie_cli.text.block_lines import MarkdownBlock, scan_blocks
from pulpie_cli.text.fences import closing_fence, is_unclosed_fence
from pulpie_cli.text.slugs import Slugger

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# If a cut between blocks would fill less of a chunk than this, a finer cut is used.
_MIN_FILL = 0.25
# Each passage repeats the headings above it, so a very long one is cut to this many characters.
MAX_HEADING_CHARS = 1000
# Each chunk of a split row counts the cells before it, which is skipped for a longer row than this.
_MAX_ROW_CHARS = 100_000

PATH_SEPARATOR = " > "
"""Goes between the headings that a passage is under."""

_NO_BLOCK = MarkdownBlock("rule", level=0, first=-1, stop=0)
_LINE_END = re.compile(r"\r\n?|\n")
_INLINE_MARKUP = re.compile(r"[\\`*_\[<&~\n]")
_CODE_SPAN = re.compile(r"`([^`\s](?:[^`\n]*[^`\s])?)`")
# The HTML blocks that no blank line ends, and what does (CommonMark, 4.6).
_RAW_HTML = re.compile(r" *<(?:(pre|script|style|textarea)(?![^\s>])|(!--|\?|!\[CDATA\[|!))", re.I)
_RAW_ENDS = {"!--": "-->", "?": "?>", "![CDATA[": "]]>", "!": ">"}
_MAY_STAY_OPEN = re.compile(r"^ {0,3}(?:```|~~~|<(?i:[!?]|pre|script|style|textarea))", re.M)


@dataclass(frozen=True, slots=True)
class OutlineHeading:
    """A heading, and its position in the page."""

    level: int
    text: str
    """Its text, without inline markup."""
    slug: str
    ids: tuple[str, ...]
    """The ids in the `<a id="..."></a>` lines before it."""
    line: int
    """The index of its line."""
    start: int
    """The offset of its first anchor line, or else of its own line."""
    end: int
    is_nested: bool
    """Whether it is inside a quote or a list, as an admonition's title is. It opens no section."""

    @property
    def anchor(self) -> str:
        """The URL fragment that links to it on the site."""
        return self.ids[0] if self.ids else self.slug


class LayoutAnchor(NamedTuple):
    """An `<a id="..."></a>`, and its position in the page."""

    id: str
    start: int
    """The offset of its paragraph or row."""
    position: int
    """The index of its token."""


class _SplittableBlock(NamedTuple):
    """A fenced code block or a table, as the offsets of its start, its body and its end.

    A chunk that starts in the body needs `opener` before it, and one that ends there needs
    `closer`.
    """

    start: int
    body: int
    end: int
    opener: str
    closer: str


class Layout:
    """The structure of one page of Markdown, as character offsets."""

    def __init__(self, markdown: str) -> None:
        self.markdown = markdown
        self.headings: list[OutlineHeading] = []
        self._line_starts = line_starts(markdown)
        self._splittables: list[_SplittableBlock] = []
        self._lists: list[range] = []
        # Where blocks start, best places to cut first: top level, list items, any other.
        self._block_starts: tuple[list[int], ...] = ([], [], [])
        self._locate_blocks(scan_blocks(markdown))

    @cached_property
    def tokens(self) -> "list[Token]":
        """The page as markdown-it parses it, without inline markup."""
        return _get_parser(inline=False).parse(self.markdown)

    @property
    def closer(self) -> str:
        """The line that ends a block which the page leaves open, so that text can follow it."""
        return _closing_line(self.tokens[-1]) if self.tokens else ""

    def _locate_blocks(self, blocks: list[MarkdownBlock]) -> None:
        slugger = Slugger()
        for before, block in pairwise([_NO_BLOCK, *blocks]):
            start = self._line_starts[block.first]
            if block.kind == "heading":
                self.headings.append(self._locate_heading(block, slugger))
                start = self.headings[-1].start
            elif block.kind in ("fence", "table"):
                self._splittables.append(self._locate_splittable(block))
            elif block.kind == "list" and not block.level:
                self._lists.append(range(start, self._line_starts[block.stop]))
            is_sibling = before.level == block.level
            # A heading stays with the block below it, and so if possible does a lead-in.
            if before.first != block.first and not (is_sibling and before.kind == "heading"):
                has_lead_in = is_sibling and is_lead_in(before.text.rstrip())
                self._block_starts[2 if has_lead_in else min(block.level, 2)].append(start)
        for offsets in self._block_starts:
            offsets.sort()

    def _locate_heading(self, block: MarkdownBlock, slugger: Slugger) -> OutlineHeading:
        top = block.first
        while top and ANCHOR_LINE.fullmatch(self.join_lines(top - 1, top)):
            top -= 1
        text = plain_text(block.text)
        return OutlineHeading(
            level=len(block.marker),
            text=text[:MAX_HEADING_CHARS],
            slug=slugger(text),
            ids=tuple(find_ids(self.join_lines(top, block.first))),
            line=block.first,
            start=self._line_starts[top],
            end=self._line_starts[block.stop],
            is_nested=block.level > 0,
        )

    def _locate_splittable(self, block: MarkdownBlock) -> _SplittableBlock:
        body = block.first + (1 if block.kind == "fence" else 2)
        opener, closer = self.join_lines(block.first, body), ""
        if block.kind == "fence":
            closer = closing_fence(opener, block.marker) + "\n"
        offsets = (self._line_starts[line] for line in (block.first, body, block.stop))
        start, body_start, end = offsets
        return _SplittableBlock(start, body_start, end, opener, closer)

    def join_lines(self, first: int, last: int) -> str:
        """Return the lines from index `first` up to `last`."""
        return self.markdown[self._line_starts[first] : self._line_starts[last]]

    @property
    def section_headings(self) -> list[OutlineHeading]:
        return [heading for heading in self.headings if not heading.is_nested]

    def find_anchors(self) -> Iterator[LayoutAnchor]:
        """Yield the page's anchors in order, with those of its headings."""
        for position, token in enumerate(self.tokens):
            if token.type == "inline" and token.map:
                for name in find_ids(token.content):
                    yield LayoutAnchor(name, self._line_starts[token.map[0]], position)

    def line_start(self, line: int) -> int:
        """Return the offset of the line with this index; past the last, that of the end."""
        return self._line_starts[min(line, len(self._line_starts) - 1)]

    def line_at(self, offset: int) -> int:
        """Return the index of the line that holds `offset`."""
        return bisect_right(self._line_starts, offset, hi=len(self._line_starts) - 1) - 1

    def is_in_list(self, offset: int) -> bool:
        index = bisect_right(self._lists, offset, key=lambda span: span.start)
        return index > 0 and offset in self._lists[index - 1]

    def take_chunk(self, start: int, stop: int, limit: int) -> tuple[str, int]:
        """Return as much of `start` to `stop` as fits in `limit` characters, and where it ends.

        It ends between blocks if it can, else between lines, else between words. A code block that
        it splits is closed and reopened, and a table gets its header again.
        """
        block = self._splittable_at(start, limit)
        opener = block.opener + self._cells_before(start, block)
        room = limit - len(opener)
        end = stop if stop - start <= room else self._find_cut(start, start + room)
        while closer := self._splittable_at(end, limit).closer:
            closer = closer if self.markdown[end - 1] in "\r\n" else "\n" + closer
            if end - start + len(closer) <= room:
                break
            end = self._find_cut(start, start + room - len(closer))
        return opener + self.markdown[start:end] + closer, end

    def _splittable_at(self, offset: int, limit: int) -> _SplittableBlock:
        """Return the block whose body holds `offset`, if `limit` leaves room for its edges.

        Otherwise return one with no opener or closer.
        """
        if index := bisect_right(self._splittables, offset, key=lambda block: block.body):
            block = self._splittables[index - 1]
            if offset < block.end and 2 * (len(block.opener) + len(block.closer) + 1) <= limit:
                return block
        return _SplittableBlock(offset, offset, offset, "", "")

    def _cells_before(self, offset: int, block: _SplittableBlock) -> str:
        """Return the empty cells that keep the rest of a split row in its columns."""
        if block.closer or not block.opener:
            return ""
        row = self._line_starts[self.line_at(offset)]
        before = self.markdown[row:offset] if offset - row <= _MAX_ROW_CHARS else ""
        bars = before.count("|") - before.count("\\|")
        return "| " * min(bars, block.opener.count("|") // 2)

    def _find_cut(self, start: int, furthest: int) -> int:
        """Return the best offset to stop at, after `start` and no later than `furthest`."""
        nearest = start + int((furthest - start) * _MIN_FILL)
        cuts = [
            offsets[index - 1]
            for offsets in (*self._block_starts, self._line_starts)
            if (index := bisect_right(offsets, furthest))
        ]
        cuts = [self._avoid_empty_block(cut) for cut in cuts]
        for cut in cuts:
            if cut > nearest:
                return cut
        line = self.line_at(furthest)
        line_length = self._line_starts[line + 1] - self._line_starts[line]
        if max(cuts) > start and line_length <= furthest - start:
            return max(cuts)
        # This line must be split in any case.
        for separator in (". ", " "):
            if (position := self.markdown.rfind(separator, nearest, furthest)) >= 0:
                return position + len(separator)
        return furthest

    def _avoid_empty_block(self, cut: int) -> int:
        """Move a cut back, so that no chunk has a code block or a table with an empty body."""
        if index := bisect_right(self._splittables, cut, key=lambda block: block.start):
            block = self._splittables[index - 1]
            line = self.line_at(cut)
            if block.closer and cut < block.end == self._line_starts[line + 1]:
                cut = self._line_starts[line - 1]
            if cut <= block.body:
                return block.start
        return cut


def line_starts(markdown: str) -> list[int]:
    """Return the offset of each line, as the parser counts lines, and then that of the end."""
    if "\r" in markdown:
        return [0, *(end.end() for end in _LINE_END.finditer(markdown)), len(markdown)]
    lines = markdown.split("\n")[:-1]
    return [0, *accumulate([len(line) + 1 for line in lines]), len(markdown)]


def is_lead_in(paragraph: str) -> bool:
    """Return whether a paragraph only introduces the next block, as a label or anchors do."""
    return paragraph.endswith((":", "**", '"></a>'))


def close_last_block(markdown: str) -> str:
    """End the last line, and any fence, comment or raw HTML that would swallow what follows."""
    markdown = markdown.removesuffix("\n") + "\n"
    if not _MAY_STAY_OPEN.search(markdown):
        return markdown
    tokens = _get_parser(inline=False).parse(markdown)
    return markdown + _closing_line(tokens[-1]) if tokens else markdown


def plain_text(inline: str) -> str:
    """Return the text that a reader sees in one line of Markdown."""
    if not _INLINE_MARKUP.search(inline):
        return inline
    if code := _CODE_SPAN.fullmatch(inline):
        return code[1]
    tokens = _get_parser(inline=True).parseInline(inline)[0].children or []
    return "".join(
        " " if token.type.endswith("break") else token.content
        for token in tokens
        if token.type not in ("html_inline", "image")
    ).strip()


@cache
def _get_parser(*, inline: bool) -> "MarkdownIt":
    from pulpie_cli.text.parser import create_parser

    parser = create_parser()
    return parser if inline else parser.disable(["inline", "text_join"])


def _closing_line(last: "Token") -> str:
    """Return the line that closes a page's last block, or an empty string if it needs none.

    A block in a list or a quote needs none, since it ends with its container.
    """
    if is_unclosed_fence(last):
        return f"{last.markup}\n"
    if last.type == "html_block" and (raw := _RAW_HTML.match(last.content)):
        end = f"</{raw[1].lower()}>" if raw[1] else _RAW_ENDS[raw[2].upper()]
        return "" if end in last.content.lower() else f"{end}\n"
    return ""
