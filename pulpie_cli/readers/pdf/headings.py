"""Which blocks are headings: those that the outline names, and those that look it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pulpie_cli.html.fragments import MAX_HEADING_LEVEL
from pulpie_cli.readers.pdf import markers
from pulpie_cli.readers.pdf.levels import (
    LABEL,
    MOST_LINES,
    NUMBER,
    TEXT_KINDS,
    in_outline,
    key_of,
    levels_of,
    style_of,
    without_gaps,
)
from pulpie_cli.readers.pdf.model import Block, Bookmark, Kind

_LARGER = 1.12  # times the body's type
_LARGER_CODE = 1.35
_NOT_SMALLER = 0.93
_CENTRED = 2  # ems from the margin, at least
_LINE_PITCH = 1.4  # ems, at most
_MOST_SMALL = 0.2  # of a heading may be in smaller type
_WORDS_IN_A_SENTENCE = 6
_LONGEST = 200  # characters
_LONGEST_BOLD = 100
_MOST_IN_A_ROW = 3  # of one style; more are a list of names, or large text
_MOST_LINES_ON_A_COVER = 14
_TRUSTED_OUTLINE = 5  # bookmarks found on their pages
_ROMAN_SECTION = re.compile(r"[IVX]+\. [A-Z][A-Z ,-]+")
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")


def mark_headings(blocks: list[Block], bookmarks: Sequence[Bookmark], body_size: float) -> None:
    """The title, if the first page shows one, gets level 1, and the rest 2 or more."""
    _join_broken(blocks, body_size)
    listed = in_outline(blocks, bookmarks)
    seeming = _by_look(blocks, body_size)
    if len(listed) >= _TRUSTED_OUTLINE:
        # Indented bold lines that the outline passes over are terms and labels.
        seeming = [b for b in seeming if _is_large(b, body_size) or b.indent < body_size]
    if len(listed) + len(seeming) <= 1:
        seeming += _in_capitals(blocks)
    found = list(dict.fromkeys([*listed, *seeming]))
    if title := _title(blocks, found, body_size):
        title.kind, title.level = Kind.HEADING, 1
        bylines = set(_bylines(blocks, found, title)) - set(listed)
        found = [
            block
            for block in found
            if (key_of(block.text), style_of(block)) != (key_of(title.text), style_of(title))
            and block not in bylines
        ]
    depths = {block: listed[block] for block in found if block in listed}
    for block, level in without_gaps(levels_of(found, depths), blocks):
        block.kind, block.level = Kind.HEADING, min(level, MAX_HEADING_LEVEL)


def _is_large(block: Block, body_size: float) -> bool:
    return block.lines[0].size >= _LARGER * body_size


def _join_broken(blocks: list[Block], body_size: float) -> None:
    """Join a heading's lines, and `Chapter 1` to the title below it."""
    kept: list[Block] = []
    for block in blocks:
        last = kept[-1] if kept else None
        if last and _is_rest_of_heading(last, block, body_size):
            last.lines += block.lines
        else:
            kept.append(block)
    blocks[:] = kept


def _is_rest_of_heading(last: Block, block: Block, body_size: float) -> bool:
    if (
        last.column is not block.column
        or last.kind not in TEXT_KINDS
        or block.kind is not Kind.PARAGRAPH
    ):
        return False
    if (
        not (_is_large(last, body_size) and _is_large(block, body_size))
        or len(last.lines) >= MOST_LINES
    ):
        return False
    end, start = last.lines[-1], block.lines[0]
    is_next_line = start.y - end.y < _LINE_PITCH * start.size and style_of(last) == style_of(block)
    return bool(LABEL.fullmatch(last.text)) or (is_next_line and not NUMBER.match(start.text))


def _by_look(blocks: list[Block], body_size: float) -> list[Block]:
    found: list[Block] = []
    run: list[Block] = []
    typed = [
        word.font
        for block in blocks
        for line in block.lines
        for word in line.words
        if word.font.is_mono
    ]
    is_code_plain = 2 * sum(font.is_bold for font in typed) < len(typed)
    for at, block in enumerate(blocks):
        is_heading = _looks_like_heading(block, body_size) or (
            is_code_plain and _is_definition(blocks, at)
        )
        if run and not (is_heading and _are_peers(block, run[-1])):
            found += run if len(run) <= _MOST_IN_A_ROW else []
            run = []
        run += [block] if is_heading else []
    return found + (run if len(run) == len(blocks) == 1 else [])


def _in_capitals(blocks: list[Block]) -> Iterator[Block]:
    """A document in one type has no other way to show a heading."""
    for block, following in pairwise(blocks):
        text = block.text
        is_label = len(block.lines) == 1 and not block.is_open and text[-1:].isalpha()
        has_text = following.kind is Kind.PARAGRAPH and not following.text.isupper()
        is_in_capitals = text.isupper() and block.kind is not Kind.CODE
        if is_label and is_in_capitals and has_text and markers.SENTENCE_END.search(following.text):
            yield block


def _is_definition(blocks: list[Block], at: int) -> bool:
    """A line of bold code at the margin, which text explains below and does not introduce."""
    block = blocks[at]
    if block.kind is not Kind.CODE or len(block.lines) > 1 or not 0 < at < len(blocks) - 1:
        return False
    line, before, after = block.lines[0], blocks[at - 1], blocks[at + 1]
    is_introduced = before.kind is Kind.PARAGRAPH and not before.lines[-1].text.endswith(".")
    is_explained = after.kind is Kind.PARAGRAPH and after.lines[0].text[0].isupper()
    is_bold = all(word.font.is_bold for word in line.words)
    return is_bold and block.indent < line.size / 2 and is_explained and not is_introduced


def _are_peers(block: Block, other: Block) -> bool:
    return block.column is other.column and style_of(block) == style_of(other)


def _looks_like_heading(block: Block, body_size: float) -> bool:
    if block.kind not in TEXT_KINDS or len(block.lines) > MOST_LINES:
        return False
    text, first = block.text, block.lines[0]
    if len(text) > _LONGEST or not _TWO_LETTERS.search(text) or markers.CAPTION.match(text):
        return False
    is_row = any(b.x0 - a.x1 > first.size for a, b in pairwise(first.words[1:]))
    if is_row or (block.kind is Kind.ITEM and not text[0].isalnum()):
        return False
    if not _is_large(block, body_size):
        return first.size >= _NOT_SMALLER * body_size and _stands_out(block)
    is_sentence = text[-1] in ".,;" and len(text.split()) >= _WORDS_IN_A_SENTENCE
    small = first.share(lambda word: word.size < _LARGER * body_size and not word.shift)
    is_signature = first.words[0].font.is_mono and first.size < _LARGER_CODE * body_size
    return not (is_sentence or is_signature) and (small <= _MOST_SMALL or text.isupper())


def _stands_out(block: Block) -> bool:
    """Whether a block in the body's size is a heading by its weight or its number."""
    text = block.text
    if block.kind is Kind.CODE or len(text) > _LONGEST_BOLD or text[-1] in ".,;:":
        return False
    if _ROMAN_SECTION.fullmatch(text):
        return True
    number = NUMBER.match(text)
    if number and number[2] and text[number.end()].isupper() and not text[-1].isdecimal():
        is_short = len(block.lines) == 1 and not block.is_open
        if is_short or not style_of(block).is_upright:
            return True
    return all(map(markers.is_bold, block.lines)) and text[0].isalnum() and not text[0].islower()


def _title(blocks: list[Block], found: list[Block], body_size: float) -> Block | None:
    """The heading of the first page that is larger than any other there, and is no section's."""
    first = [block for block in found if block.column.sheet.page == blocks[0].column.sheet.page]
    best = max(first, key=lambda block: style_of(block).size, default=None)
    if best is None or not _is_large(best, body_size) or LABEL.match(best.text):
        return None
    is_unique = all(
        style_of(block) != style_of(best) or key_of(block.text) == key_of(best.text)
        for block in found
    )
    is_centred = best is blocks[0] and best.indent > _CENTRED * body_size
    return best if is_unique or is_centred or _is_cover(blocks) else None


def _is_cover(blocks: list[Block]) -> bool:
    """Whether the first page has only a few short lines, and other pages follow."""
    first = [block for block in blocks if block.column.sheet is blocks[0].column.sheet]
    is_sparse = sum(len(block.lines) for block in first) <= _MOST_LINES_ON_A_COVER
    is_terse = all(
        len(block.lines) <= MOST_LINES and block.kind is not Kind.TABLE for block in first
    )
    return is_sparse and is_terse and len(first) < len(blocks)


def _bylines(blocks: list[Block], found: list[Block], title: Block) -> Iterator[Block]:
    """Authors and dates under a title are large too, but have no text of their own."""
    is_cover, headings = _is_cover(blocks), set(found)
    for block, following in pairwise(blocks):
        if block.column.sheet is not title.column.sheet:
            continue
        if (
            block not in headings
            or NUMBER.match(block.text)
            or _ROMAN_SECTION.fullmatch(block.text)
        ):
            continue
        is_centred = block.indent > _CENTRED * block.lines[0].size
        if is_cover or (is_centred and (following in headings or not style_of(block).is_bold)):
            yield block
