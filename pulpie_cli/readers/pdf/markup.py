"""Blocks as simple HTML."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pulpie_cli.html.fragments import footnotes_html
from pulpie_cli.readers.pdf import markers
from pulpie_cli.readers.pdf.hyphens import Hyphens
from pulpie_cli.readers.pdf.inline import code_text, running_text
from pulpie_cli.readers.pdf.model import Block, Cell, Kind, Line, Word
from pulpie_cli.readers.pdf.paragraphs import DEEPEST_INDENT

_SAME_INDENT = 0.7  # ems
_DEEPEST_LIST = 8
_LISTED = (Kind.ITEM, Kind.ENTRY)


class _List(NamedTuple):
    tag: str
    marker_indent: float
    text_indent: float
    kind: Kind


def html_of(blocks: Sequence[Block], notes: Sequence[list[Line]]) -> str:
    lines = [line for block in blocks for line in block.lines]
    hyphens = Hyphens([*lines, *(line for note in notes for line in note)])
    html: list[str] = []
    lists: list[_List] = []
    for block in blocks:
        html += _nest(lists, block)
        html.append(_block(block, hyphens))
    html += (f"</li></{opened.tag}>" for opened in reversed(lists))
    html.append(
        footnotes_html(running_text([line.words for line in note], hyphens) for note in notes)
    )
    return "".join(html)


def _nest(lists: list[_List], block: Block) -> Iterator[str]:
    """Close and open lists, so that the block is as deep in them as it is indented."""
    line = block.lines[0]
    slack = _SAME_INDENT * line.size
    if block.kind not in _LISTED:
        may_nest = block.kind is not Kind.HEADING
        while lists and not (
            may_nest
            and lists[-1].kind is Kind.ITEM
            and _margin_of(block) > lists[-1].text_indent - slack / 2
        ):
            yield f"</li></{lists.pop().tag}>"
        return
    number = _number(block)
    text_indent = markers.text_start(line) - block.column.left
    own = _List("ol" if number else "ul", block.indent, text_indent, block.kind)
    while (
        lists
        and not _is_sibling(lists[-1], own, slack)
        and (
            own.marker_indent < lists[-1].marker_indent + slack
            or own.kind is not lists[-1].kind
            or len(lists) >= _DEEPEST_LIST
        )
    ):
        yield f"</li></{lists.pop().tag}>"
    if lists and _is_sibling(lists[-1], own, slack):
        lists[-1] = own
        yield "</li>"
    else:
        lists.append(own)
        yield f'<ol start="{number}">' if number else "<ul>"
    yield f'<li value="{number}">' if number else "<li>"


def _margin_of(block: Block) -> float:
    """A paragraph's first line may be indented, though the paragraph is not."""
    first, *rest = block.lines
    step = first.x0 - rest[0].x0 if rest and block.kind is Kind.PARAGRAPH else 0
    return block.indent - (step if 0 < step < DEEPEST_INDENT * first.size else 0)


def _is_sibling(opened: _List, own: _List, slack: float) -> bool:
    """Numbers may be set flush right, so that only the texts after them are in line."""
    is_in_line = abs(opened.marker_indent - own.marker_indent) < slack or (
        own.kind is Kind.ITEM and abs(opened.text_indent - own.text_indent) < slack / 2
    )
    return is_in_line and (opened.tag, opened.kind) == (own.tag, own.kind)


def _number(block: Block) -> str:
    marker = markers.marker_of(block.lines[0]) if block.kind is Kind.ITEM else ""
    return marker[:-1] if marker[:-1].isdecimal() else ""


def _block(block: Block, hyphens: Hyphens) -> str:
    lines = [line.words for line in block.lines]
    match block.kind:
        case Kind.HEADING:
            if block.level == 1:  # It is also the name of the document, which has no notes.
                lines = [[word for word in line if not word.note] for line in lines]
            return f"<h{block.level}>{running_text(lines, hyphens, is_plain=True)}</h{block.level}>"
        case Kind.CODE:
            return f"<pre>\n{code_text(block.lines)}</pre>"
        case Kind.TABLE:
            return _table(block.lines[0].rows, hyphens)
        case Kind.ENTRY:
            return running_text(
                [*lines[:-1], _without_leader(block.lines[-1])], hyphens, is_plain=True
            )
        case Kind.ITEM:
            marker = markers.marker_of(block.lines[0])
            # Markdown has no such labels as (a) and [1], and the text may refer to them.
            if _number(block) or len(marker) == 1:
                lines[0] = _sliced(lines[0], len(marker), None)
            return running_text(lines, hyphens)
    return f"<p>{running_text(lines, hyphens)}</p>"


def _sliced(words: list[Word], start: int, end: int | None) -> list[Word]:
    """The words of a part of their line's text."""
    kept, at = [], 0
    for word in words:
        at += word.is_spaced and word is not words[0]
        text = word.text[max(start - at, 0) : None if end is None else max(end - at, 0)]
        if text:
            kept.append(word if text == word.text else replace(word, text=text))
        at += len(word.text)
    return kept


def _without_leader(line: Line) -> list[Word]:
    leader = markers.leader_in(line)
    title, page = line.words[:-1], line.words[-1:]
    if leader:
        title, page = (
            _sliced(line.words, 0, leader.start()),
            _sliced(line.words, leader.end(), None),
        )
    return [*title, replace(page[0], text=f"… {page[0].text}", is_spaced=True), *page[1:]]


def _table(rows: list[list[Cell]], hyphens: Hyphens) -> str:
    head = "".join(f"<th>{running_text(cell, hyphens, is_plain=True)}</th>" for cell in rows[0])
    body = "".join(
        f"<tr>{''.join(f'<td>{running_text(cell, hyphens)}</td>' for cell in row)}</tr>"
        for row in rows[1:]
    )
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
