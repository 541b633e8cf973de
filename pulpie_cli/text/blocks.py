"""Markdown as a tree of blocks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it.token import Token

from pulpie_cli.text.frontmatter import parted
from pulpie_cli.text.parser import parser
from pulpie_cli.text.spans import Line, Span
from pulpie_cli.text.strings import strip_controls

_PREFORMATTED = re.compile(r"\s*<pre[\s>]", re.IGNORECASE)


class Heading(NamedTuple):
    level: int
    spans: list[Span]


class Paragraph(NamedTuple):
    spans: list[Span]


class Code(NamedTuple):
    text: str
    language: str


class Formula(NamedTuple):
    tex: str


class Quote(NamedTuple):
    blocks: "list[Block]"


class Items(NamedTuple):
    items: "list[list[Block]]"
    start: int | None
    """None for bullets."""


class Table(NamedTuple):
    header: list[list[Span]]
    """Empty if all its cells are."""
    rows: list[list[list[Span]]]
    alignments: list[str]
    """For each column: left, center, right, or empty."""


class Note(NamedTuple):
    label: str
    blocks: "list[Block]"


class Rule(NamedTuple):
    pass


class Target(NamedTuple):
    """An id that leads to the next block."""

    id: str


Block = Heading | Paragraph | Code | Formula | Quote | Items | Table | Note | Rule | Target


def parse(markdown: str) -> list[Block]:
    """Frontmatter becomes a block of code. No text in the tree has a control character."""
    yaml, body = parted(strip_controls(markdown))
    return [*([Code(yaml, "yaml")] if yaml else []), *_blocks(iter(parser().parse(body)))]


def _blocks(tokens: Iterator[Token]) -> list[Block]:
    """Takes tokens up to the end of the enclosing block."""
    blocks: list[Block] = []
    for token in _inside(tokens):
        if token.type == "html_block" and _PREFORMATTED.match(token.content):
            line = Line(keeps_spaces=True)
            line.read_html(token.content)
            blocks.append(Code("".join(span.text for span in line.spans).strip("\n"), ""))
        elif token.type in ("heading_open", "paragraph_open", "html_block"):
            line = _line(token, tokens)
            blocks += map(Target, line.ids)
            if token.type == "heading_open":
                blocks.append(Heading(int(token.tag[1]), line.spans))
            elif spans := line.spans:
                blocks.append(Paragraph(spans))
        else:
            blocks.append(_block(token, tokens))
    return blocks


def _block(token: Token, tokens: Iterator[Token]) -> Block:
    match token.type:
        case "blockquote_open":
            return Quote(_blocks(tokens))
        case "bullet_list_open" | "ordered_list_open":
            start = int(token.attrs.get("start", 1)) if token.tag == "ol" else None
            return Items([_blocks(tokens) for _ in _inside(tokens)], start)
        case "footnote_reference_open":
            return Note(token.meta["label"], _blocks(tokens))
        case "table_open":
            return _table(tokens)
        case "math_block":
            return Formula(token.content.strip())
        case "hr":
            return Rule()
    return Code(token.content.removesuffix("\n"), "".join(token.info.split()[:1]))


def _inside(tokens: Iterator[Token]) -> Iterator[Token]:
    """The first token of each child. The caller takes the rest of it before asking for the next."""
    for token in tokens:
        if token.nesting < 0:
            return
        yield token


def _line(opening: Token, tokens: Iterator[Token]) -> Line:
    line = Line()
    if opening.type == "html_block":
        line.read_html(opening.content)
    else:
        for inline in _inside(tokens):
            line.read(inline.children or ())
    return line


def _table(tokens: Iterator[Token]) -> Table:
    rows = [
        [(cell, _line(cell, tokens).spans) for cell in _inside(tokens)]
        for _group in _inside(tokens)
        for _row in _inside(tokens)
    ]
    alignments = [str(cell.attrs.get("style", "")).partition(":")[2] for cell, _ in rows[0]]
    header, *body = ([spans for _, spans in row] for row in rows)
    return Table(header if any(header) else [], body, alignments)
