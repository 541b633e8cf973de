"""The blocks and spans that office readers produce, and their conversion to HTML.

A word processor stores a flat list of paragraphs. Lists, quotations and code blocks are nested
here, from each paragraph's kind and level.
"""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from html import escape, unescape
from itertools import groupby
from string import ascii_uppercase, punctuation
from typing import NamedTuple

from pulpie_cli.html.fragments import MAX_HEADING_LEVEL
from pulpie_cli.readers.common.compose import TITLE_TAG
from pulpie_cli.readers.common.elements import Element, value_of

HIDDEN = "hidden"
"""The pseudo-tag of a run that is not shown."""
MAX_LIST_LEVEL = 8
"""Office's lists have nine levels, counted from 0."""
MAX_STYLE_DEPTH = 20
"""The longest chain of style inheritance that is followed, as a chain may be circular."""
MAX_LABEL_LENGTH = 100
"""A label is stored once but may be repeated on every paragraph, so its length is limited."""

_CODE_FONT = re.compile(r"courier|consolas|menlo|monaco|\bmono|lucida console|\bcode\b", re.I)
_TAG = re.compile(r"<[^>]*>")
_MAX_NUMERAL = 99  # A higher number is written in digits.
_ROMAN_DIGITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_TIMES_TEN = str.maketrans("IVX", "XLC")


class ParagraphKind(Enum):
    TEXT = auto()
    TITLE = auto()
    HEADING = auto()
    LIST_ITEM = auto()
    ITEM_CONTINUATION = auto()
    """A further paragraph of the list item before it."""
    CODE = auto()
    QUOTE = auto()
    RAW_HTML = auto()
    """Complete HTML, such as a table, which is written as it is."""


HEADING_KINDS = (ParagraphKind.TITLE, ParagraphKind.HEADING)


class OfficeBlock(NamedTuple):
    """One paragraph or table, with its content as HTML."""

    kind: ParagraphKind
    html: str
    level: int = 0
    """A heading's level, from 1, or a list item's, from 0."""
    number: int | None = None
    """The number of an item in a numbered list."""


class HtmlSpan(NamedTuple):
    """A piece of a paragraph, and the formatting tags to put around it."""

    html: str
    tags: tuple[str, ...] = ()


class OfficeCell(NamedTuple):
    """A table cell, and how many columns and rows it spans."""

    html: str
    columns: int = 1
    rows: int = 1


# Matched against a paragraph style's name, in lower case and without spaces.
_STYLE_NAMES = {
    ParagraphKind.TITLE: re.compile(r"title"),
    ParagraphKind.CODE: re.compile(
        r"(source|html)?(code|preformatted|verbatim)(block|text|listing)?\d?"
    ),
    ParagraphKind.QUOTE: re.compile(r"(intense|block)?quot(e|ations?)|blocktext"),
}
_GROUPED_WITH = {ParagraphKind.ITEM_CONTINUATION: ParagraphKind.LIST_ITEM}


def classify_style(name: str) -> ParagraphKind | None:
    """Return the kind of paragraph that a style's name implies, if any."""
    name = name.lower().replace("_20_", "").replace(" ", "")
    return next((kind for kind, names in _STYLE_NAMES.items() if names.fullmatch(name)), None)


def is_code_font(name: str) -> bool:
    return bool(_CODE_FONT.search(name))


def has_text(html: str) -> bool:
    return bool(_TAG.sub("", html).strip())


def is_placeholder_title(html: str) -> bool:
    """Return whether a title is only punctuation, as typed to silence a template's prompt."""
    return not unescape(_TAG.sub("", html)).strip(punctuation + "…–— \t\n\xa0")


def render_spans(spans: Iterable[HtmlSpan]) -> str:
    """Return the HTML of spans, joining neighbors of one style: editors split runs arbitrarily."""
    pieces = []
    for tags, run in groupby(spans, lambda span: span.tags):
        pieces += [f"<{tag}>" for tag in tags]
        pieces += [span.html for span in run]
        pieces += [f"</{tag}>" for tag in reversed(tags)]
    return "".join(pieces)


def wrap_in_link(spans: list[HtmlSpan], url: str) -> list[HtmlSpan]:
    """Return the spans inside a link, or unchanged if `url` is empty."""
    return [HtmlSpan(f'<a href="{escape(url)}">'), *spans, HtmlSpan("</a>")] if url else spans


def make_paragraph(
    kind: ParagraphKind, spans: list[HtmlSpan], level: int = 0, number: int | None = None
) -> OfficeBlock:
    """Build a paragraph's block. Plain text that is all in a monospaced font becomes code."""
    text_spans = [span for span in spans if span.html.strip() and span.html[0] != "<"]
    is_monospaced = text_spans and all("code" in span.tags for span in text_spans)
    if kind is ParagraphKind.TEXT and is_monospaced:
        kind = ParagraphKind.CODE
    if kind is ParagraphKind.CODE:
        return OfficeBlock(kind, "".join(span.html for span in spans))
    return OfficeBlock(kind, render_spans(spans), level, number)


def make_table(rows: Sequence[Sequence[OfficeCell]], *, has_header: bool) -> OfficeBlock:
    """Build a table's block. With one column or one row it only frames text, and has no header."""
    lines = [
        "".join(f"<td colspan={cell.columns} rowspan={cell.rows}>{cell.html}" for cell in row)
        for row in rows
    ]
    if has_header and len(rows) > 1 and max(map(len, rows)) > 1:
        lines[0] = f"<thead><tr>{lines[0]}</thead>"
        # The renderer treats a table that contains an <h1> as page layout.
        lines = [line.replace("<h1>", "<h2>").replace("</h1>", "</h2>") for line in lines]
    else:
        lines.insert(0, "")
    return OfficeBlock(ParagraphKind.RAW_HTML, f"<table>{'<tr>'.join(lines)}</table>")


def make_anchor(node: Element) -> HtmlSpan:
    """Return the link target for a bookmark."""
    return HtmlSpan(f'<a id="{escape(value_of(node, "name"))}"></a>')


def mark_title(blocks: list[OfficeBlock]) -> list[OfficeBlock]:
    """Mark the document's title: a Title paragraph above all headings, or a lone top heading."""
    headings = [index for index, block in enumerate(blocks) if block.kind in HEADING_KINDS]
    if not headings:
        return blocks
    first = blocks[headings[0]]
    is_alone = first.level == 1 and all(blocks[i].level > 1 for i in headings[1:])
    is_first = not any(has_text(block.html) for block in blocks[: headings[0]])
    if is_placeholder_title(first.html):
        blocks[headings[0]] = first._replace(kind=ParagraphKind.TEXT)
    elif first.kind is ParagraphKind.TITLE or (is_alone and is_first):
        blocks[headings[0]] = OfficeBlock(ParagraphKind.RAW_HTML, f"{TITLE_TAG}{first.html}</h1>")
    return blocks


def render_blocks(blocks: Iterable[OfficeBlock]) -> str:
    """Return the HTML of blocks, grouping adjacent list items, code lines and quotations."""
    pieces = []
    for kind, run in groupby(blocks, lambda block: _GROUPED_WITH.get(block.kind, block.kind)):
        if kind is ParagraphKind.LIST_ITEM:
            pieces.append(_render_list(run))
        elif kind is ParagraphKind.CODE:
            pieces.append(f"<pre>{'<br>'.join(block.html for block in run)}</pre>")
        elif kind is ParagraphKind.QUOTE:
            pieces.append(f"<blockquote>{''.join(map(_render_block, run))}</blockquote>")
        else:
            pieces += map(_render_block, run)
    return "".join(pieces)


def _render_block(block: OfficeBlock) -> str:
    if block.kind in HEADING_KINDS:
        level = min(max(block.level, 1), MAX_HEADING_LEVEL)
        return f"<h{level}>{block.html}</h{level}>"
    if block.kind is ParagraphKind.RAW_HTML or not block.html:
        return block.html
    return f"<p>{block.html}</p>"


def _render_list(items: Iterable[OfficeBlock]) -> str:
    pieces = []
    open_lists: list[tuple[int, str]] = []
    for item in items:
        tag = "ul" if item.number is None else "ol"
        is_continuation = item.kind is ParagraphKind.ITEM_CONTINUATION
        while open_lists:
            open_level, open_tag = open_lists[-1]
            changes_type = open_level == item.level and open_tag != tag and not is_continuation
            if open_level <= item.level and not changes_type:
                break
            pieces.append(f"</{open_tag}>")
            open_lists.pop()
        if is_continuation:
            pieces.append(f"<div>{item.html}</div>")
            continue
        if not open_lists or open_lists[-1][0] < item.level:
            open_lists.append((item.level, tag))
            pieces.append(f"<{tag}>")
        pieces.append(f"<li value={item.number or 0}>{item.html}")
    return "".join(pieces + [f"</{tag}>" for _, tag in reversed(open_lists)])


def format_check_box(*, is_checked: bool) -> str:
    return "☒" if is_checked else "☐"


def format_numeral(number: int, style: str) -> str:
    """Write a number in a style, which is how 1 looks: `1`, `01`, `a`, `A`, `i`, `I` or empty."""
    if style.upper() == "A" and 0 < number <= _MAX_NUMERAL:
        repeats, letter = divmod(number - 1, len(ascii_uppercase))
        text = ascii_uppercase[letter] * (repeats + 1)
    elif style.upper() == "I" and 0 < number <= _MAX_NUMERAL:
        text = _ROMAN_DIGITS[number // 10].translate(_TIMES_TEN) + _ROMAN_DIGITS[number % 10]
    else:
        return str(number).zfill(2 if style == "01" else 1) if style else ""
    return text.lower() if style.islower() else text
