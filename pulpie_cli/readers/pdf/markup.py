"""Write the blocks as simple HTML, for the renderer to turn into Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from html import escape
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from pulpie_cli.html.fragments import footnote_reference_html, footnotes_html
from pulpie_cli.readers.pdf.layout import markers
from pulpie_cli.readers.pdf.layout.lines import join_words
from pulpie_cli.readers.pdf.layout.paragraphs import MAX_FIRST_LINE_INDENT
from pulpie_cli.readers.pdf.model import BlockType, Cell, TextBlock, TextLine, Word

_INDENT_TOLERANCE = 0.7  # ems
_MAX_LIST_DEPTH = 8
_LIST_KINDS = (BlockType.LIST_ITEM, BlockType.TOC_ENTRY)

_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0e7f\u2e80-\u9fff\uff00-\uffef]{2}")
_URL_START = re.compile(r"[(<]?(https?:|www\.)")
_URL_REMAINDER = re.compile(r"[./_=]\w|/$")
_MAX_SPACES = 200
_MAX_BLANK_LINES = 2
_MAX_CODE_PITCH = 1.6  # ems; if all lines are farther apart, blank lines separate them
_MIN_LETTERS_MEASURED = 4
_CODE_TO_ASCII = str.maketrans("’−∗␣", "'-* ")

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_SPLIT_WORD = re.compile(r"(?<!\S)\S++(?<=-)\n\S+")
_HEAD = re.compile(r"(?<![^\W\d_])([^\W\d_]+)-$")
_TAIL = re.compile(r"[^\W\d_]+")
_MAX_WORD_LENGTH = 60
_MIN_PART_LENGTH = 3
# As in "pre- and post-war".
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder"})


class _ListLevel(NamedTuple):
    tag: str
    marker_indent: float
    text_indent: float
    kind: BlockType


def render_html(blocks: Sequence[TextBlock], notes: Sequence[list[TextLine]]) -> str:
    """Return the HTML of the blocks, followed by the footnotes."""
    lines = [line for block in blocks for line in block.lines]
    dehyphenator = _Dehyphenator([*lines, *(line for note in notes for line in note)])
    html: list[str] = []
    lists: list[_ListLevel] = []
    for block in blocks:
        html += _nest_lists(lists, block)
        html.append(_render_block(block, dehyphenator))
    html += (f"</li></{open_list.tag}>" for open_list in reversed(lists))
    note_texts = (_render_inline([line.words for line in note], dehyphenator) for note in notes)
    return "".join(html) + footnotes_html(note_texts)


class _Dehyphenator:
    """Decides whether a hyphen at the end of a line is part of the word.

    The document's own words serve as the dictionary.
    """

    def __init__(self, lines: Iterable[TextLine]) -> None:
        texts = [line.text.lower() for line in lines if line.text]
        self._words = set(_WORD.findall(_SPLIT_WORD.sub(" ", "\n".join(texts))))
        self._words |= {
            f"{head}-{tail}" for word in self._words for head, tail in pairwise(word.split("-"))
        }
        # Browsers and word processors break lines only at hyphens that are already there.
        breaks = (halves for pair in pairwise(texts) if (halves := _split_word_halves(*pair)))
        self._is_hyphenated = any(
            head + tail in self._words or self._words.isdisjoint((head, tail, f"{head}-{tail}"))
            for head, tail in breaks
        )

    def replace_hyphen(self, last: str, following: str) -> str:
        """Return what replaces the hyphen that ends `last`: nothing, `-`, or `-` and a space."""
        parts = _split_word_halves(last.lower(), following.lower())
        if parts is None:
            return "- " if last[-2:-1] in ("", " ") else "-"
        head, tail = parts
        if head + tail in self._words:
            return "-" if f"{head}-{tail}" in self._words and self._are_words(head, tail) else ""
        if tail in _CONJUNCTIONS and following[len(tail) : len(tail) + 1] == " ":
            return "- "
        is_compound = (
            f"{head}-{tail}" in self._words
            or self._are_words(head, tail)
            or (following[0].isupper() and last[-2].islower())
            or (following[0].islower() and last[-3:-1].isupper())
        )
        return "-" if is_compound or not self._is_hyphenated else ""

    def _are_words(self, *parts: str) -> bool:
        return all(len(part) >= _MIN_PART_LENGTH and part in self._words for part in parts)


def _split_word_halves(last: str, following: str) -> tuple[str, str] | None:
    head = _HEAD.search(last[-_MAX_WORD_LENGTH:]) if last.endswith("-") else None
    tail = _TAIL.match(following) if head else None
    return (head[1], tail[0]) if head and tail else None


def _nest_lists(lists: list[_ListLevel], block: TextBlock) -> Iterator[str]:
    """Yield the tags that close and open lists, so that a block nests as deep as its indent."""
    line = block.lines[0]
    tolerance = _INDENT_TOLERANCE * line.size
    if block.kind not in _LIST_KINDS:
        may_nest = block.kind is not BlockType.HEADING
        while lists and not (
            may_nest
            and lists[-1].kind is BlockType.LIST_ITEM
            and _body_indent(block) > lists[-1].text_indent - tolerance / 2
        ):
            yield f"</li></{lists.pop().tag}>"
        return
    number = _item_number(block)
    text_indent = markers.text_start(line) - block.column.left
    item = _ListLevel("ol" if number else "ul", block.indent, text_indent, block.kind)
    while (
        lists
        and not _is_sibling(lists[-1], item, tolerance)
        and (
            item.marker_indent < lists[-1].marker_indent + tolerance
            or item.kind is not lists[-1].kind
            or len(lists) >= _MAX_LIST_DEPTH
        )
    ):
        yield f"</li></{lists.pop().tag}>"
    if lists and _is_sibling(lists[-1], item, tolerance):
        lists[-1] = item
        yield "</li>"
    else:
        lists.append(item)
        yield f'<ol start="{number}">' if number else "<ul>"
    yield f'<li value="{number}">' if number else "<li>"


def _body_indent(block: TextBlock) -> float:
    """Return a block's indent, ignoring the extra indent of a paragraph's first line."""
    first, *rest = block.lines
    step = first.x0 - rest[0].x0 if rest and block.kind is BlockType.PARAGRAPH else 0
    return block.indent - (step if 0 < step < MAX_FIRST_LINE_INDENT * first.size else 0)


def _is_sibling(open_list: _ListLevel, item: _ListLevel, tolerance: float) -> bool:
    """Return whether an item belongs to an open list.

    Numbers may be right-aligned, so that only the text after them lines up.
    """
    is_aligned = abs(open_list.marker_indent - item.marker_indent) < tolerance or (
        item.kind is BlockType.LIST_ITEM
        and abs(open_list.text_indent - item.text_indent) < tolerance / 2
    )
    return is_aligned and (open_list.tag, open_list.kind) == (item.tag, item.kind)


def _item_number(block: TextBlock) -> str:
    marker = markers.list_marker(block.lines[0]) if block.kind is BlockType.LIST_ITEM else ""
    return marker[:-1] if marker[:-1].isdecimal() else ""


def _render_block(block: TextBlock, dehyphenator: _Dehyphenator) -> str:
    lines = [line.words for line in block.lines]
    match block.kind:
        case BlockType.HEADING:
            if block.level == 1:  # It is also the document's title, which has no footnotes.
                lines = [[word for word in line if not word.footnote] for line in lines]
            text = _render_inline(lines, dehyphenator, is_plain=True)
            return f"<h{block.level}>{text}</h{block.level}>"
        case BlockType.CODE:
            return f"<pre>\n{_render_code(block.lines)}</pre>"
        case BlockType.TABLE:
            return _render_table(block.lines[0].rows, dehyphenator)
        case BlockType.TOC_ENTRY:
            lines[-1] = _replace_leader(block.lines[-1])
            return _render_inline(lines, dehyphenator, is_plain=True)
        case BlockType.LIST_ITEM:
            marker = markers.list_marker(block.lines[0])
            # Labels such as (a) and [1] stay: Markdown has none, and the text may cite them.
            if _item_number(block) or len(marker) == 1:
                lines[0] = _slice_words(lines[0], len(marker), None)
            return _render_inline(lines, dehyphenator)
    return f"<p>{_render_inline(lines, dehyphenator)}</p>"


def _slice_words(words: list[Word], start: int, end: int | None) -> list[Word]:
    """Return the words that make up a slice of their line's text."""
    kept, offset = [], 0
    for word in words:
        offset += word.has_space_before and word is not words[0]
        text = word.text[max(start - offset, 0) : None if end is None else max(end - offset, 0)]
        if text:
            kept.append(word if text == word.text else replace(word, text=text))
        offset += len(word.text)
    return kept


def _replace_leader(line: TextLine) -> list[Word]:
    """Return a table-of-contents entry with one ellipsis before its page number."""
    leader = markers.find_leader(line)
    title, page = line.words[:-1], line.words[-1:]
    if leader:
        title = _slice_words(line.words, 0, leader.start())
        page = _slice_words(line.words, leader.end(), None)
    return [*title, replace(page[0], text=f"… {page[0].text}", has_space_before=True), *page[1:]]


def _render_table(rows: list[list[Cell]], dehyphenator: _Dehyphenator) -> str:
    head = "".join(
        f"<th>{_render_inline(cell, dehyphenator, is_plain=True)}</th>" for cell in rows[0]
    )
    body = "".join(
        f"<tr>{''.join(f'<td>{_render_inline(cell, dehyphenator)}</td>' for cell in row)}</tr>"
        for row in rows[1:]
    )
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _render_inline(
    lines: Sequence[list[Word]], dehyphenator: _Dehyphenator, *, is_plain: bool = False
) -> str:
    """Return the HTML of running text. `is_plain` omits bold and italics, as for a heading."""
    html = []
    marks = attrgetter("link", "is_struck")
    for (link, is_struck), marked in groupby(_unwrap_lines(lines, dehyphenator), marks):
        words = list(marked)
        inner = "".join(
            _wrap_in_tags(list(run), tags)
            for tags, run in groupby(words, lambda word: _inline_tags(word, is_plain))
        )
        space = " " * words[0].has_space_before
        if is_struck:
            inner = f"{space}<del>{inner.lstrip()}</del>"
        if link:
            inner = f'{space}<a href="{escape(link)}">{inner.lstrip()}</a>'
        html.append(inner)
    return "".join(html).lstrip()


def _unwrap_lines(lines: Sequence[list[Word]], dehyphenator: _Dehyphenator) -> list[Word]:
    """Join lines into one list of words, repairing words and URLs that a line break split."""
    words: list[Word] = []
    for line in filter(None, lines):
        needs_space = False
        if words and not _is_split_url(words[-1], line[0]):
            last, ending = words[-1], join_words(words[-3:])
            if last.text.endswith("-"):
                replacement = dehyphenator.replace_hyphen(ending, join_words(line[:3]))
                words[-1] = replace(last, text=last.text[:-1] + replacement)
            else:
                is_dash = len(ending) > 1 and ending[-1] in "—–" and ending[-2] != " "
                needs_space = not (
                    is_dash or _UNSPACED_SCRIPT.fullmatch(ending[-1] + line[0].text[0])
                )
        line[0].has_space_before = needs_space
        words += line
    return words


def _is_split_url(last: Word, first: Word) -> bool:
    if last.link:
        return last.link == first.link and last.text + first.text in last.link
    is_broken = last.text[-1] in "/_=?&:" and _URL_START.match(last.text)
    return bool(is_broken and _URL_REMAINDER.search(first.text))


def _inline_tags(word: Word, is_plain: bool) -> tuple[str, ...] | int:
    """Return the tags that go around a word, or the number of its footnote."""
    font = word.font
    if word.footnote:
        return word.footnote
    if word.script:
        return (word.script,)
    if font.is_mono:
        return () if word.link and word.text in word.link else ("code",)
    return () if is_plain else ("b",) * font.is_bold + ("i",) * font.is_italic


def _wrap_in_tags(words: list[Word], tags: tuple[str, ...] | int) -> str:
    if isinstance(tags, int):
        return footnote_reference_html(tags)
    html = escape(join_words(words), quote=False)
    for tag in tags:
        html = f"<{tag}>{html}</{tag}>"
    return " " * words[0].has_space_before + html


def _render_code(lines: Sequence[TextLine]) -> str:
    """Return escaped code, with spaces and blank lines worked out from the words' positions."""
    rows = [line.words for line in lines]
    if all(not row[0].font.is_mono and row[0].text.isdecimal() for row in rows):
        rows = [row[1:] for row in rows]  # Line numbers.
    words = [word for row in rows for word in row]
    width = _character_width(words)
    left = min(word.x0 for word in words)
    steps = [line.y - last.y for last, line in pairwise(lines)]
    pitch = max(min([*steps, _MAX_CODE_PITCH * lines[0].size]), lines[0].size)
    texts = []
    for row, step in zip(rows, [0.0, *steps], strict=True):
        texts += [""] * min(round(step / pitch - 0.1) - 1, _MAX_BLANK_LINES)
        pieces: list[str] = []
        end, follows_text = left, False
        for word in row:
            # Between monospaced words, a gap of under half a cell is only spread letters.
            needs_space = (
                word.has_space_before and bool(pieces) and (follows_text or not word.font.is_mono)
            )
            spaces = max(round((word.x0 - end) / width), needs_space)
            pieces += " " * min(spaces, _MAX_SPACES), word.text
            end, follows_text = word.x1, not word.font.is_mono
        texts.append("".join(pieces))
    return escape("\n".join(texts).translate(_CODE_TO_ASCII), quote=False)


def _character_width(words: list[Word]) -> float:
    """Return the width of one character, measured on long words because letters may be spread."""
    long = [word for word in words if len(word.text) >= _MIN_LETTERS_MEASURED] or words
    return max(median((word.x1 - word.x0) / len(word.text) for word in long), 0.1)
