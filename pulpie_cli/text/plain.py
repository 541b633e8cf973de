"""Markdown as plain text."""

from collections.abc import Iterable
from textwrap import indent

from pulpie_cli.text import blocks
from pulpie_cli.text.blocks import Block
from pulpie_cli.text.spans import Span


def as_text(markdown: str) -> str:
    """What a reader sees, less the images. Lists keep their markers; tabs part a table's cells."""
    text = _joined(blocks.parse(markdown))
    return text and f"{text}\n"


def _words(spans: Iterable[Span]) -> str:
    return "".join(map(_said, spans)).strip()


def _said(span: Span) -> str:
    if span.kind == "image":
        return span.text if span.link else ""
    return f"^{span.text}" if span.is_exponent else span.plain


def _joined(children: list[Block], gap: str = "\n\n") -> str:
    return gap.join(filter(None, map(_text, children)))


def _text(block: Block) -> str:
    match block:
        case blocks.Heading(_, spans) | blocks.Paragraph(spans):
            return _words(spans)
        case blocks.Code(text) | blocks.Formula(text):
            return text
        case blocks.Quote(children):
            return _joined(children)
        case blocks.Note(label, children):
            return f"[{label}] {_joined(children)}"
        case blocks.Items(items, start):
            texts = enumerate((_joined(item, "\n") for item in items), start or 0)
            return "\n".join(
                _hanging("- " if start is None else f"{number}. ", text)
                for number, text in texts
                if text
            )
        case blocks.Table(header, rows):
            return "\n".join("\t".join(map(_cell, row)) for row in [header, *rows] if row)
    return ""


def _hanging(marker: str, text: str) -> str:
    first, newline, rest = text.partition("\n")
    return marker + first + newline + indent(rest, " " * len(marker))


def _cell(spans: list[Span]) -> str:
    return _words(spans).replace("\n", " ").replace("\t", " ")
