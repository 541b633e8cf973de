"""From the flat paragraphs of a word processor to nested HTML."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from html import escape
from itertools import groupby
from typing import NamedTuple

from pulpie_cli.html.fragments import MAX_HEADING_LEVEL
from pulpie_cli.readers.common.compose import TITLE_TAG
from pulpie_cli.readers.common.elements import Element, value_of

HIDDEN = "hidden"
"""Among the tags of a run that is not shown."""
DEEPEST_ITEM = 8
"""Office's lists have nine levels, counted from 0."""
LONGEST_LINEAGE = 20
"""Of styles that inherit from one another, which they may do in a circle."""

_CODE_FONT = re.compile(r"courier|consolas|menlo|monaco|\bmono|lucida console|\bcode\b", re.I)
_TAG = re.compile(r"<[^>]*>")


class Kind(Enum):
    TEXT = auto()
    TITLE = auto()
    HEADING = auto()
    ITEM = auto()
    MORE_OF_ITEM = auto()
    CODE = auto()
    QUOTE = auto()
    FINISHED = auto()


class Block(NamedTuple):
    kind: Kind
    html: str
    level: int = 0
    """Of a heading, from 1; of an item, from 0."""
    number: int | None = None
    """Of an item that has no bullet."""


class Span(NamedTuple):
    html: str
    tags: tuple[str, ...] = ()


class Cell(NamedTuple):
    html: str
    columns: int = 1
    rows: int = 1


# By a paragraph style's name, in lower case and without its spaces.
_STYLES = {
    Kind.TITLE: re.compile(r"title"),
    Kind.CODE: re.compile(r"(source|html)?(code|preformatted|verbatim)(block|text|listing)?\d?"),
    Kind.QUOTE: re.compile(r"(intense|block)?quot(e|ations?)|blocktext"),
}
_GROUPS = {Kind.MORE_OF_ITEM: Kind.ITEM}


def kind_of_style(name: str) -> Kind | None:
    name = name.lower().replace("_20_", "").replace(" ", "")
    return next((kind for kind, names in _STYLES.items() if names.fullmatch(name)), None)


def is_code_font(name: str) -> bool:
    return bool(_CODE_FONT.search(name))


def has_text(html: str) -> bool:
    return bool(_TAG.sub("", html).strip())


def inline(spans: Iterable[Span]) -> str:
    """Editors cut text into runs at will, so neighbours of one style are joined."""
    pieces = []
    for tags, run in groupby(spans, lambda span: span.tags):
        pieces += [f"<{tag}>" for tag in tags]
        pieces += [span.html for span in run]
        pieces += [f"</{tag}>" for tag in reversed(tags)]
    return "".join(pieces)


def linked(spans: list[Span], address: str) -> list[Span]:
    return [Span(f'<a href="{escape(address)}">'), *spans, Span("</a>")] if address else spans


def paragraph(kind: Kind, spans: list[Span], level: int = 0, number: int | None = None) -> Block:
    """A paragraph that is all in a typewriter's font is code."""
    written = [span for span in spans if span.html.strip() and span.html[0] != "<"]
    if kind is Kind.TEXT and written and all("code" in span.tags for span in written):
        kind = Kind.CODE
    if kind is Kind.CODE:
        return Block(kind, "".join(span.html for span in spans))
    return Block(kind, inline(spans), level, number)


def table(rows: Sequence[Sequence[Cell]], *, has_header: bool) -> Block:
    """With one column or one row, a table is a frame around its text and has no header."""
    lines = [
        "".join(f"<td colspan={cell.columns} rowspan={cell.rows}>{cell.html}" for cell in row)
        for row in rows
    ]
    if has_header and len(rows) > 1 and max(map(len, rows)) > 1:
        lines[0] = f"<thead><tr>{lines[0]}</thead>"
        # The renderer takes a table with a top heading in it for a page's layout.
        lines = [line.replace("<h1>", "<h2>").replace("</h1>", "</h2>") for line in lines]
    else:
        lines.insert(0, "")
    return Block(Kind.FINISHED, f"<table>{'<tr>'.join(lines)}</table>")


def bookmark(node: Element) -> Span:
    return Span(f'<a id="{escape(value_of(node, "name"))}"></a>')


def with_title(blocks: list[Block]) -> list[Block]:
    """The title is in the style of that name above all headings, or is a lone top heading."""
    headings = [i for i, block in enumerate(blocks) if block.kind in (Kind.TITLE, Kind.HEADING)]
    if not headings:
        return blocks
    first = blocks[headings[0]]
    is_alone = first.level == 1 and all(blocks[i].level > 1 for i in headings[1:])
    opens = not any(has_text(block.html) for block in blocks[: headings[0]])
    if first.kind is Kind.TITLE or (is_alone and opens):
        blocks[headings[0]] = Block(Kind.FINISHED, f"{TITLE_TAG}{first.html}</h1>")
    return blocks


def html_of(blocks: Iterable[Block]) -> str:
    pieces = []
    for kind, run in groupby(blocks, lambda block: _GROUPS.get(block.kind, block.kind)):
        if kind is Kind.ITEM:
            pieces.append(_list(run))
        elif kind is Kind.CODE:
            pieces.append(f"<pre>{'<br>'.join(block.html for block in run)}</pre>")
        elif kind is Kind.QUOTE:
            pieces.append(f"<blockquote>{''.join(map(_single, run))}</blockquote>")
        else:
            pieces += map(_single, run)
    return "".join(pieces)


def _single(block: Block) -> str:
    if block.kind in (Kind.TITLE, Kind.HEADING):
        level = min(max(block.level, 1), MAX_HEADING_LEVEL)
        return f"<h{level}>{block.html}</h{level}>"
    return block.html if block.kind is Kind.FINISHED or not block.html else f"<p>{block.html}</p>"


def _list(items: Iterable[Block]) -> str:
    pieces = []
    opened: list[tuple[int, str]] = []
    for item in items:
        tag = "ul" if item.number is None else "ol"
        is_more = item.kind is Kind.MORE_OF_ITEM
        while opened and (
            opened[-1][0] > item.level
            or (opened[-1][0] == item.level and opened[-1][1] != tag and not is_more)
        ):
            pieces.append(f"</{opened.pop()[1]}>")
        if is_more:
            pieces.append(f"<div>{item.html}</div>")
            continue
        if not opened or opened[-1][0] < item.level:
            opened.append((item.level, tag))
            pieces.append(f"<{tag}>")
        pieces.append(f"<li value={item.number or 0}>{item.html}")
    return "".join(pieces + [f"</{tag}>" for _, tag in reversed(opened)])
