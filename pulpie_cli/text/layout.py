"""Where a page's headings and blocks are, and how to take a piece that still parses."""

import html
import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from pulpie_cli.text.fences import closing_fence, is_unclosed_fence
from pulpie_cli.text.slugs import Slugger

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# A cut between blocks that leaves the piece emptier than this gives way to a finer cut.
_LEAST_FILL = 0.25
# Each passage repeats the headings above it, so a runaway one is cut to this many characters.
LONGEST_HEADING = 1000
# Each piece of a broken row counts the cells before it, so a runaway row is not counted.
_LONGEST_ROW = 100_000

PATH_SEPARATOR = " > "
"""Stands between the headings that a passage is under."""

_LINE_END = re.compile(r"\r\n?|\n")
_ANCHOR = re.compile(r'<a (?:id|name)="([^"]*)"></a>')
ANCHOR_LINE = re.compile(rf"^[ >]*(?:{_ANCHOR.pattern})+[ \t]*(?:\r\n?|\n)", re.MULTILINE)
_INLINE_MARKUP = re.compile(r"[\\`*_\[<&~\n]")
_CODE_SPAN = re.compile(r"`([^`\s](?:[^`\n]*[^`\s])?)`")
# The HTML blocks that no blank line ends, and what does (CommonMark, 4.6).
_RAW_HTML = re.compile(r" *<(?:(pre|script|style|textarea)(?![^\s>])|(!--|\?|!\[CDATA\[|!))", re.I)
_RAW_ENDS = {"!--": "-->", "?": "?>", "![CDATA[": "]]>", "!": ">"}


@dataclass(frozen=True, slots=True)
class OutlineHeading:
    level: int
    text: str
    """Without its Markdown."""
    slug: str
    ids: tuple[str, ...]
    """From the `<a id="..."></a>` lines before it."""
    line: int
    """Index of its line."""
    start: int
    """Offset of its first anchor line, or else of its own."""
    end: int
    is_nested: bool
    """Whether it is inside a quote or a list, as an admonition's title is. It opens no section."""

    @property
    def anchor(self) -> str:
        """The fragment that reaches it on the site."""
        return self.ids[0] if self.ids else self.slug


class _Frame(NamedTuple):
    """A fence or table: a piece that starts or stops in its body needs `opener` or `closer`."""

    start: int
    body: int
    end: int
    opener: str
    closer: str


@cache
def _parser(*, inline: bool) -> "MarkdownIt":
    from pulpie_cli.text.parser import create_parser

    parser = create_parser()
    return parser if inline else parser.disable(["inline", "text_join"])


def line_starts(markdown: str) -> list[int]:
    """The offset of each line, as the parser counts them, and of the end."""
    return [0, *(end.end() for end in _LINE_END.finditer(markdown)), len(markdown)]


def plain_text(inline: str) -> str:
    """What a reader sees of a line of Markdown."""
    if not _INLINE_MARKUP.search(inline):
        return inline
    if code := _CODE_SPAN.fullmatch(inline):
        return code[1]
    tokens = _parser(inline=True).parseInline(inline)[0].children or []
    return "".join(
        " " if token.type.endswith("break") else token.content
        for token in tokens
        if token.type not in ("html_inline", "image")
    ).strip()


def _closer(last: "Token") -> str:
    """Any block in a list or a quote ends with that."""
    if is_unclosed_fence(last):
        return f"{last.markup}\n"
    if last.type == "html_block" and (raw := _RAW_HTML.match(last.content)):
        end = f"</{raw[1].lower()}>" if raw[1] else _RAW_ENDS[raw[2].upper()]
        return "" if end in last.content.lower() else f"{end}\n"
    return ""


class Layout:
    """The structure of one page of Markdown, in offsets of characters."""

    def __init__(self, markdown: str) -> None:
        self.markdown = markdown
        self.headings: list[OutlineHeading] = []
        self._lines = line_starts(markdown)
        self._frames: list[_Frame] = []
        self._lists: list[range] = []
        # Where blocks start, best places to cut first: top level, list items, any other.
        self._blocks: tuple[list[int], ...] = ([], [], [])
        tokens = _parser(inline=False).parse(markdown)
        self.closer = _closer(tokens[-1]) if tokens else ""
        """The line that ends a block which the page leaves open, so that text can follow it."""
        self._read(tokens)

    def _read(self, tokens: "list[Token]") -> None:
        slugger = Slugger()
        for index, token in enumerate(tokens):
            if token.map is None or token.type == "inline":
                continue
            first, last = token.map
            start = self._lines[first]
            if token.type == "heading_open":
                text = plain_text(tokens[index + 1].content)
                self.headings.append(self._heading(token, text, slugger(text), first, last))
                start = self.headings[-1].start
            elif token.type in ("fence", "table_open"):
                self._frames.append(self._frame(token, first, last))
            elif token.tag in ("ul", "ol") and not token.level:
                self._lists.append(range(start, self._lines[last]))
            elif token.tag in ("thead", "tbody", "tr"):
                continue
            before = tokens[max(0, index - 2) : index]
            # A heading stays with the block below it, and so if possible does a lead-in.
            if not before or before[-1].type != "heading_close":
                is_led_in = bool(before) and before[0].content.endswith((":", "**"))
                self._blocks[2 if is_led_in else min(token.level, 2)].append(start)
        for places in self._blocks:
            places.sort()

    def _heading(
        self, token: "Token", text: str, slug: str, first: int, last: int
    ) -> OutlineHeading:
        top = first
        while top and ANCHOR_LINE.fullmatch(self._between(top - 1, top)):
            top -= 1
        ids = tuple(map(html.unescape, _ANCHOR.findall(self._between(top, first))))
        level, start, end = int(token.tag[1]), self._lines[top], self._lines[last]
        return OutlineHeading(
            level, text[:LONGEST_HEADING], slug, ids, first, start, end, token.level > 0
        )

    def _frame(self, token: "Token", first: int, last: int) -> _Frame:
        body = first + (1 if token.type == "fence" else 2)
        opener, closer = self._between(first, body), ""
        if token.type == "fence":
            closer = closing_fence(opener, token.markup) + "\n"
        return _Frame(self._lines[first], self._lines[body], self._lines[last], opener, closer)

    def _between(self, first: int, last: int) -> str:
        return self.markdown[self._lines[first] : self._lines[last]]

    @property
    def section_headings(self) -> list[OutlineHeading]:
        return [heading for heading in self.headings if not heading.is_nested]

    def line_at(self, offset: int) -> int:
        """Index of the line that holds `offset`."""
        return bisect_right(self._lines, offset, hi=len(self._lines) - 1) - 1

    def is_in_list(self, offset: int) -> bool:
        index = bisect_right(self._lists, offset, key=lambda span: span.start)
        return index > 0 and offset in self._lists[index - 1]

    def take_chunk(self, start: int, stop: int, limit: int) -> tuple[str, int]:
        """As much of `start` to `stop` as fits in `limit` characters, and where that ends.

        It ends between blocks if it can, else between lines, else between words. A fence that
        it cuts is closed and reopened, and a table gets its header again.
        """
        frame = self._frame_at(start, limit)
        opener = frame.opener + self._cells_before(start, frame)
        room = limit - len(opener)
        end = stop if stop - start <= room else self._cut(start, start + room)
        while closer := self._frame_at(end, limit).closer:
            closer = closer if self.markdown[end - 1] in "\r\n" else "\n" + closer
            if end - start + len(closer) <= room:
                break
            end = self._cut(start, start + room - len(closer))
        return opener + self.markdown[start:end] + closer, end

    def _frame_at(self, offset: int, limit: int) -> _Frame:
        """The frame whose body holds `offset`, if `limit` leaves room for it; else a blank one."""
        if index := bisect_right(self._frames, offset, key=lambda frame: frame.body):
            frame = self._frames[index - 1]
            if offset < frame.end and 2 * (len(frame.opener) + len(frame.closer) + 1) <= limit:
                return frame
        return _Frame(offset, offset, offset, "", "")

    def _cells_before(self, offset: int, frame: _Frame) -> str:
        """Empty cells that keep the rest of a broken row in its columns."""
        if frame.closer or not frame.opener:
            return ""
        row = self._lines[self.line_at(offset)]
        before = self.markdown[row:offset] if offset - row <= _LONGEST_ROW else ""
        bars = before.count("|") - before.count("\\|")
        return "| " * min(bars, frame.opener.count("|") // 2)

    def _cut(self, start: int, furthest: int) -> int:
        """The best place to stop after `start` and no later than `furthest`."""
        nearest = start + int((furthest - start) * _LEAST_FILL)
        cuts = [
            places[index - 1]
            for places in (*self._blocks, self._lines)
            if (index := bisect_right(places, furthest))
        ]
        cuts = [self._clear_of_edges(cut) for cut in cuts]
        for cut in cuts:
            if cut > nearest:
                return cut
        line = self.line_at(furthest)
        if max(cuts) > start and self._lines[line + 1] - self._lines[line] <= furthest - start:
            return max(cuts)
        # This line must be broken in any case.
        for gap in (". ", " "):
            if (found := self.markdown.rfind(gap, nearest, furthest)) >= 0:
                return found + len(gap)
        return furthest

    def _clear_of_edges(self, cut: int) -> int:
        """Move a cut back, so that no piece has a frame with nothing in it."""
        if index := bisect_right(self._frames, cut, key=lambda frame: frame.start):
            frame = self._frames[index - 1]
            line = self.line_at(cut)
            if frame.closer and cut < frame.end == self._lines[line + 1]:
                cut = self._lines[line - 1]
            if cut <= frame.body:
                return frame.start
        return cut
