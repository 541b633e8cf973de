"""Find the lines on which the blocks of a Markdown page start and stop.

It follows CommonMark's block rules and GFM's tables, and builds no tree. markdown-it gives the
same lines, but takes four times as long, which slowed indexing.
"""

import re
from dataclasses import dataclass
from typing import Literal

_Kind = Literal[
    "quote", "list", "item", "heading", "rule", "fence", "code", "html", "table", "paragraph"
]

# Deeper markers are text, as they are to `text.parser`. This bounds the work for each line.
_MAX_LEVEL = 60
_TAB_WIDTH = 4
_CODE_INDENT = 4

_LINE_END = re.compile(r"\r\n?|\n")
_QUOTE_MARKER = re.compile(r" {0,3}> ?")
_BLOCK_START = re.compile(
    r"""(?P<code>[ ]{4})
    | [ ]{0,3}+(?:
        (?P<quote>>[ ]?)
        | (?P<heading>\#{1,6})(?![^ ])
        | (?P<fence>`{3,}+(?!.*`)|~{3,}+)
        | (?P<rule>(?:-[ ]*+){3,}+|(?:\*[ ]*+){3,}+|(?:_[ ]*+){3,}+)$
        | (?P<item>[-+*]|\d{1,9}[.)])(?:[ ]{1,4}+(?=[^ ])|[ ]|$)
        | (?P<html><)
    )""",
    re.VERBOSE | re.ASCII,
)
_SETEXT_UNDERLINE = re.compile(r" {0,3}(=++|-++) *$")
_CLOSING_HASHES = re.compile(r"(?:^|[ \t])#+$")
_DELIMITER_ROW = re.compile(r" {0,3}(?!- )\|?(?: *+:?-++:? *+(?:\||$))++ *$")
_CELL_BORDER = re.compile(r"(?<!\\)\|")

_BLOCK_TAGS = """address article aside base basefont blockquote body caption center col colgroup dd
    details dialog dir div dl dt fieldset figcaption figure footer form frame frameset h[1-6] head
    header hr html iframe legend li link main menu menuitem nav noframes ol optgroup option p param
    search section summary table tbody td tfoot th thead title tr track ul"""
_RAW_TAGS = "pre|script|style|textarea"
_ATTRIBUTE = r""" ++[a-z_:][\w:.-]*+(?: *+= *+(?:[^"'=<>` ]++|'[^']*+'|"[^"]*+"))?+"""
_BLANK = r"^ *$"
# How each kind of HTML block starts, and the line that ends it (CommonMark, 4.6).
_HTML_BLOCKS = [
    (re.compile(start, re.IGNORECASE), re.compile(end, re.IGNORECASE))
    for start, end in (
        (rf"<(?:{_RAW_TAGS})(?![^ >])", rf"</(?:{_RAW_TAGS})>"),
        ("<!--", "-->"),
        (r"<\?", r"\?>"),
        (r"<!\[CDATA\[", r"\]\]>"),
        ("<![a-z]", ">"),
        (rf"</?(?:{'|'.join(_BLOCK_TAGS.split())})(?:[ >]|/>|$)", _BLANK),
        (rf"(?:<[a-z][a-z\d-]*+(?:{_ATTRIBUTE})*+ */?|</[a-z][a-z\d-]*+ *)> *$", _BLANK),
    )
]


@dataclass(slots=True)
class MarkdownBlock:
    """A block, as a range of lines. Of the blocks that hold others, only a list has a `stop`."""

    kind: _Kind
    level: int
    """How many quotes, lists and items are around it."""
    first: int
    stop: int
    marker: str = ""
    """The `#`s that a heading has or stands for, a fence, or the last character of a bullet."""
    text: str = ""
    """The inline Markdown of a heading, or the last line of a paragraph."""
    indent: int = 0
    """How far an item's content is indented."""


def scan_blocks(markdown: str) -> list[MarkdownBlock]:
    """Return every block in the order in which they open."""
    scanner = _BlockScanner()
    lines = _LINE_END.split(markdown) if "\r" in markdown else markdown.split("\n")
    for number, line in enumerate(lines if lines[-1] else lines[:-1]):
        scanner.read_line(number, line.expandtabs(_TAB_WIDTH) if "\t" in line else line)
    return scanner.blocks


class _BlockScanner:
    """The blocks so far, and those of them that the next line may continue."""

    def __init__(self) -> None:
        self.blocks: list[MarkdownBlock] = []
        self._containers: list[MarkdownBlock] = []
        self._leaf: MarkdownBlock | None = None
        self._paragraph: list[str] = []
        self._html_end = _HTML_BLOCKS[0][1]

    def read_line(self, number: int, line: str) -> None:
        if not (line or self._containers) and (not self._leaf or self._leaf.kind == "paragraph"):
            self._leaf = None  # Half of all lines are these.
            return
        depth = 0
        if self._containers:
            depth, line = self._strip_containers(line)
        leaf = self._leaf
        is_inside = depth == len(self._containers)
        if not (leaf and is_inside and self._continue_leaf(leaf, number, line)):
            self._open_blocks(number, line, depth)
        if self._containers:
            self._containers[0].stop = number + 1

    def _strip_containers(self, line: str) -> tuple[int, str]:
        """Return how many open containers a line continues, and the line without their margins."""
        for depth, container in enumerate(self._containers):
            if container.kind == "quote":
                if not (marker := _QUOTE_MARKER.match(line)):
                    return depth, line
                line = line[marker.end() :]
            elif container.kind == "item":
                is_empty = self.blocks[-1] is container and not line.strip(" ")
                if is_empty or line[: container.indent].strip(" "):
                    return depth, line
                line = line[container.indent :]
        return len(self._containers), line

    def _continue_leaf(self, leaf: MarkdownBlock, number: int, line: str) -> bool:
        """Add a line to the open block if that takes precedence over starting a new one."""
        if leaf.kind == "fence":
            if leaf.marker in line and not line.startswith(" " * _CODE_INDENT):
                self._leaf = leaf if line.strip(" ").strip(leaf.marker[0]) else None
        elif leaf.kind == "html":
            self._leaf = None if self._html_end.search(line) else leaf
        elif leaf.kind != "paragraph" or not line:
            return False
        elif underline := _SETEXT_UNDERLINE.match(line):
            leaf.kind, leaf.marker = "heading", "#" if "=" in underline[1] else "##"
            leaf.text, self._leaf = "\n".join(self._paragraph).strip(), None
        elif "|" in leaf.text and _is_table_head(leaf.text, line):
            if leaf.first == number - 1:
                self.blocks.pop()
            self._leaf = leaf = self._add("table", number - 1)
        else:
            return False
        leaf.stop = number + 1
        return True

    def _open_blocks(self, number: int, line: str, depth: int) -> None:
        """Open the containers that start on a line, and then the block that holds its text."""
        while line.strip(" "):
            start = _BLOCK_START.match(line) if depth < _MAX_LEVEL else None
            if not start or not self._may_start(start, depth):
                self._add_text(number, line, depth)
                return
            self._leaf = None
            if start.lastgroup not in ("quote", "item"):
                self._close_containers(depth)
                self._open_leaf(number, line, start)
                return
            self._open_container(number, start, depth)
            depth, line = len(self._containers), line[start.end() :]
        self._leaf = self._leaf if self._leaf and self._leaf.kind == "code" else None
        del self._containers[depth:]

    def _may_start(self, start: re.Match[str], depth: int) -> bool:
        """Return whether this is a block's start here: not all may interrupt a paragraph."""
        in_paragraph = self._leaf is not None and self._leaf.kind == "paragraph"
        if start.lastgroup == "code":
            is_next_line = self._leaf and self._leaf.kind == "code"
            return not (in_paragraph or (is_next_line and depth == len(self._containers)))
        if start.lastgroup == "item" and in_paragraph and depth == len(self._containers):
            has_text = bool(start.string[start.end() :].strip(" "))
            return has_text and start["item"][:-1] in ("", "1")
        if start.lastgroup == "html":
            interrupts = self._leaf and self._leaf.kind in ("paragraph", "table")
            for opening, end in _HTML_BLOCKS[:-1] if interrupts else _HTML_BLOCKS:
                if opening.match(start.string, start.end() - 1):
                    self._html_end = end
                    return True
            return False
        return True

    def _open_container(self, number: int, start: re.Match[str], depth: int) -> None:
        if not (marker := start["item"]):
            self._close_containers(depth)
            self._containers.append(self._add("quote", number))
            return
        del self._containers[depth:]
        outer = self._containers[-1] if self._containers else None
        if not (outer and outer.kind == "list" and outer.marker == marker[-1]):
            self._close_containers(depth)
            self._containers.append(self._add("list", number, marker[-1]))
        self._containers.append(item := self._add("item", number))
        item.indent = max(start.end(), start.end("item") + 1)

    def _open_leaf(self, number: int, line: str, start: re.Match[str]) -> None:
        if hashes := start["heading"]:
            text = _CLOSING_HASHES.sub("", line[start.end() :].strip()).strip()
            self._add("heading", number, hashes).text = text
        elif start["rule"]:
            self._add("rule", number)
        elif start["html"]:
            html = self._add("html", number)
            self._leaf = None if self._html_end.search(line) else html
        else:
            self._leaf = self._add("code" if start["code"] else "fence", number, start["fence"])

    def _add_text(self, number: int, line: str, depth: int) -> None:
        """Add a line to the open paragraph, table or indented code, or else start a paragraph."""
        leaf = self._leaf
        is_inside = depth == len(self._containers)
        continues = leaf and (
            leaf.kind == "paragraph"  # even without the margins of its containers
            or (is_inside and (leaf.kind == "table" or line.startswith(" " * _CODE_INDENT)))
        )
        if not (leaf and continues):
            self._close_containers(depth)
            self._leaf = leaf = self._add("paragraph", number)
            self._paragraph = []
        leaf.stop = number + 1
        if leaf.kind == "paragraph":
            leaf.text = line
            self._paragraph.append(line)

    def _close_containers(self, depth: int) -> None:
        """Close all but `depth` containers, and then a list that has no open item."""
        del self._containers[depth:]
        if self._containers and self._containers[-1].kind == "list":
            self._containers.pop()

    def _add(self, kind: _Kind, number: int, marker: str = "") -> MarkdownBlock:
        block = MarkdownBlock(kind, len(self._containers), number, number + 1, marker)
        self.blocks.append(block)
        return block


def _is_table_head(header: str, delimiters: str) -> bool:
    return bool(_DELIMITER_ROW.match(delimiters)) and _cells(header) == _cells(delimiters)


def _cells(row: str) -> int:
    cells = _CELL_BORDER.split(row.strip())
    return len(cells) - (not cells[0]) - (not cells[-1])
