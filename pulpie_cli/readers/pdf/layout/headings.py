"""Find headings by the file's outline and by their appearance, and assign their levels."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pulpie_cli.html.fragments import MAX_HEADING_LEVEL
from pulpie_cli.readers.pdf.layout import markers
from pulpie_cli.readers.pdf.model import BlockType, Bookmark, TextBlock

_MIN_LARGE_SIZE = 1.12  # times the body's font size
_MIN_LARGE_CODE_SIZE = 1.35
_MIN_SIZE = 0.93
_MIN_CENTERED_INDENT = 2  # ems
_MAX_LINE_PITCH = 1.4  # ems
_MAX_SMALL_TEXT = 0.2  # of a heading's characters
_MIN_WORDS_IN_SENTENCE = 6
_MAX_LENGTH = 200  # characters
_MAX_BOLD_LENGTH = 100
_MAX_CONSECUTIVE = 3  # in one style; more are a list of names, or large text
_MAX_LINES_ON_COVER = 14
_MIN_TRUSTED_BOOKMARKS = 5  # that are found on their pages
_ROMAN_SECTION = re.compile(r"[IVX]+\. [A-Z][A-Z ,-]+")
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")

_MAX_LINES = 3
_MAX_HEADINGS_IN_SHORT_FILE = 8
_SECTION_NUMBER = re.compile(r"(\d{1,2}|[A-Z](?=\.\d))((?:\.\d{1,2})*)\.? (?=\D)")
_CHAPTER_LABEL = re.compile(
    r"(chapter|appendix|part|section|kapitel|chapitre) (\d+|[A-Z]|[IVX]+)\b[.:]?", re.I
)
_PREFIX = re.compile(rf"({_CHAPTER_LABEL.pattern}|[\dA-Z](\.?\d)*\.?|[IVX]+\.?) ", re.I)
_NOT_WORD = re.compile(r"[\W_]+")
_TEXT_KINDS = (BlockType.PARAGRAPH, BlockType.LIST_ITEM, BlockType.CODE)
_MAX_MATCHES_PER_PAGE = 10


class _HeadingStyle(NamedTuple):
    """The look of a heading. Styles sort from the least prominent to the most."""

    size: float
    is_bold: bool
    is_upright: bool


def mark_headings(blocks: list[TextBlock], bookmarks: Sequence[Bookmark], body_size: float) -> None:
    """Mark headings in place. A title on the first page gets level 1, and the rest 2 or more."""
    _join_split_headings(blocks, body_size)
    outlined = _find_in_outline(blocks, bookmarks)
    styled = _find_by_style(blocks, body_size)
    if len(outlined) >= _MIN_TRUSTED_BOOKMARKS:
        # Indented bold lines that the outline omits are terms and labels.
        styled = [b for b in styled if _is_large(b, body_size) or b.indent < body_size]
    if len(outlined) + len(styled) <= 1:
        styled += _find_by_capitals(blocks)
    headings = list(dict.fromkeys([*outlined, *styled]))
    if title := _find_title(blocks, headings, body_size):
        title.kind, title.level = BlockType.HEADING, 1
        bylines = set(_find_bylines(blocks, headings, title)) - set(outlined)
        headings = [
            block for block in headings if not (_repeats_title(block, title) or block in bylines)
        ]
    depths = {block: outlined[block] for block in headings if block in outlined}
    for block, level in _close_level_gaps(_assign_levels(headings, depths), blocks):
        block.kind, block.level = BlockType.HEADING, min(level, MAX_HEADING_LEVEL)


def _repeats_title(block: TextBlock, title: TextBlock) -> bool:
    is_same_text = _match_key(block.text) == _match_key(title.text)
    return is_same_text and _heading_style(block) == _heading_style(title)


def _is_large(block: TextBlock, body_size: float) -> bool:
    return block.lines[0].size >= _MIN_LARGE_SIZE * body_size


def _join_split_headings(blocks: list[TextBlock], body_size: float) -> None:
    """Join a heading's lines, and `Chapter 1` to the title below it."""
    kept: list[TextBlock] = []
    for block in blocks:
        last = kept[-1] if kept else None
        if last and _continues_heading(last, block, body_size):
            last.lines += block.lines
        else:
            kept.append(block)
    blocks[:] = kept


def _continues_heading(last: TextBlock, block: TextBlock, body_size: float) -> bool:
    are_text = last.kind in _TEXT_KINDS and block.kind is BlockType.PARAGRAPH
    if not are_text or last.column is not block.column or len(last.lines) >= _MAX_LINES:
        return False
    if not (_is_large(last, body_size) and _is_large(block, body_size)):
        return False
    end, start = last.lines[-1], block.lines[0]
    is_next_line = start.y - end.y < _MAX_LINE_PITCH * start.size and _are_peers(last, block)
    return bool(_CHAPTER_LABEL.fullmatch(last.text)) or (
        is_next_line and not _SECTION_NUMBER.match(start.text)
    )


def _find_by_style(blocks: list[TextBlock], body_size: float) -> list[TextBlock]:
    """Return the blocks whose size, weight or number makes them headings."""
    headings: list[TextBlock] = []
    run: list[TextBlock] = []
    mono_fonts = [
        word.font
        for block in blocks
        for line in block.lines
        for word in line.words
        if word.font.is_mono
    ]
    is_code_plain = 2 * sum(font.is_bold for font in mono_fonts) < len(mono_fonts)
    for index, block in enumerate(blocks):
        is_heading = _looks_like_heading(block, body_size) or (
            is_code_plain and _is_definition(blocks, index)
        )
        if run and not (is_heading and _are_peers(block, run[-1])):
            headings += run if len(run) <= _MAX_CONSECUTIVE else []
            run = []
        run += [block] if is_heading else []
    return headings + (run if len(run) == len(blocks) == 1 else [])


def _find_by_capitals(blocks: list[TextBlock]) -> Iterator[TextBlock]:
    """Yield lines in capitals, the only way to show a heading in a document with one font."""
    for block, following in pairwise(blocks):
        text = block.text
        is_label = len(block.lines) == 1 and not block.is_last_line_full and text[-1:].isalpha()
        has_text = following.kind is BlockType.PARAGRAPH and not following.text.isupper()
        is_in_capitals = text.isupper() and block.kind is not BlockType.CODE
        if is_label and is_in_capitals and has_text and markers.SENTENCE_END.search(following.text):
            yield block


def _is_definition(blocks: list[TextBlock], index: int) -> bool:
    """Return whether a block is a line of bold code at the margin that heads its explanation.

    Code that the paragraph before it introduces is an example instead.
    """
    block = blocks[index]
    if block.kind is not BlockType.CODE or len(block.lines) > 1 or not 0 < index < len(blocks) - 1:
        return False
    line, before, after = block.lines[0], blocks[index - 1], blocks[index + 1]
    is_introduced = before.kind is BlockType.PARAGRAPH and not before.lines[-1].text.endswith(".")
    is_explained = after.kind is BlockType.PARAGRAPH and after.lines[0].text[0].isupper()
    is_bold = all(word.font.is_bold for word in line.words)
    return is_bold and block.indent < line.size / 2 and is_explained and not is_introduced


def _are_peers(block: TextBlock, other: TextBlock) -> bool:
    return block.column is other.column and _heading_style(block) == _heading_style(other)


def _looks_like_heading(block: TextBlock, body_size: float) -> bool:
    if block.kind not in _TEXT_KINDS or len(block.lines) > _MAX_LINES:
        return False
    text, first = block.text, block.lines[0]
    if len(text) > _MAX_LENGTH or not _TWO_LETTERS.search(text) or markers.CAPTION.match(text):
        return False
    is_row = any(b.x0 - a.x1 > first.size for a, b in pairwise(first.words[1:]))
    if is_row or (block.kind is BlockType.LIST_ITEM and not text[0].isalnum()):
        return False
    if not _is_large(block, body_size):
        return first.size >= _MIN_SIZE * body_size and _stands_out(block)
    is_sentence = text[-1] in ".,;" and len(text.split()) >= _MIN_WORDS_IN_SENTENCE
    small = first.fraction_where(
        lambda word: word.size < _MIN_LARGE_SIZE * body_size and not word.script
    )
    is_signature = first.words[0].font.is_mono and first.size < _MIN_LARGE_CODE_SIZE * body_size
    return not (is_sentence or is_signature) and (small <= _MAX_SMALL_TEXT or text.isupper())


def _stands_out(block: TextBlock) -> bool:
    """Return whether a block in the body's size is a heading by its weight or its number."""
    text = block.text
    if block.kind is BlockType.CODE or len(text) > _MAX_BOLD_LENGTH or text[-1] in ".,;:":
        return False
    if _ROMAN_SECTION.fullmatch(text):
        return True
    number = _SECTION_NUMBER.match(text)
    if number and number[2] and text[number.end()].isupper() and not text[-1].isdecimal():
        is_short = len(block.lines) == 1 and not block.is_last_line_full
        if is_short or not _heading_style(block).is_upright:
            return True
    return all(map(markers.is_bold, block.lines)) and text[0].isalnum() and not text[0].islower()


def _find_title(
    blocks: list[TextBlock], headings: list[TextBlock], body_size: float
) -> TextBlock | None:
    """Return the largest heading of the first page, unless it only heads a section."""
    on_first_page = [
        block for block in headings if block.column.layer.page == blocks[0].column.layer.page
    ]
    best = max(on_first_page, key=lambda block: _heading_style(block).size, default=None)
    if best is None or not _is_large(best, body_size) or _CHAPTER_LABEL.match(best.text):
        return None
    is_unique = all(
        _heading_style(block) != _heading_style(best)
        or _match_key(block.text) == _match_key(best.text)
        for block in headings
    )
    is_centered = best is blocks[0] and best.indent > _MIN_CENTERED_INDENT * body_size
    return best if is_unique or is_centered or _has_cover_page(blocks) else None


def _has_cover_page(blocks: list[TextBlock]) -> bool:
    """Return whether the first page has only a few short lines, and other pages follow."""
    first = [block for block in blocks if block.column.layer is blocks[0].column.layer]
    is_sparse = sum(len(block.lines) for block in first) <= _MAX_LINES_ON_COVER
    is_terse = all(
        len(block.lines) <= _MAX_LINES and block.kind is not BlockType.TABLE for block in first
    )
    return is_sparse and is_terse and len(first) < len(blocks)


def _find_bylines(
    blocks: list[TextBlock], candidates: list[TextBlock], title: TextBlock
) -> Iterator[TextBlock]:
    """Yield the authors and dates under a title, which are large but head no text."""
    has_cover, headings = _has_cover_page(blocks), set(candidates)
    for block, following in pairwise(blocks):
        if block.column.layer is not title.column.layer or block not in headings:
            continue
        if _SECTION_NUMBER.match(block.text) or _ROMAN_SECTION.fullmatch(block.text):
            continue
        is_centered = block.indent > _MIN_CENTERED_INDENT * block.lines[0].size
        if has_cover or (
            is_centered and (following in headings or not _heading_style(block).is_bold)
        ):
            yield block


def _heading_style(block: TextBlock) -> _HeadingStyle:
    line = block.lines[0]
    size = next(
        (word.size for word in line.words if not (word.font.is_mono or word.script)), line.size
    )
    is_upright = line.fraction_where(lambda word: word.font.is_italic) < 0.5
    return _HeadingStyle(round(size * 2) / 2, markers.is_bold(line), is_upright)


def _match_key(text: str) -> str:
    return _NOT_WORD.sub("", text.casefold())


def _match_keys(text: str) -> list[str]:
    """Return a title's keys with and without its number, which the outline or the page may omit."""
    prefix = _PREFIX.match(text)
    unnumbered = text[prefix.end() :] if prefix else ""
    return [key for key in map(_match_key, (text, unnumbered)) if key]


def _find_in_outline(
    blocks: list[TextBlock], bookmarks: Sequence[Bookmark]
) -> dict[TextBlock, int]:
    """Return the block that each bookmark names, with the bookmark's depth."""
    pages = {bookmark.page for bookmark in bookmarks}
    by_title: defaultdict[tuple[int, str], list[TextBlock]] = defaultdict(list)
    for block in blocks:
        page = block.column.layer.page
        if page in pages and block.kind in _TEXT_KINDS and len(block.lines) <= _MAX_LINES:
            for key in _match_keys(block.text):
                by_title[page, key].append(block)
    depths: dict[TextBlock, int] = {}
    for title, depth, page in bookmarks:
        keys = _match_keys(" ".join(title.split()))
        unclaimed = (
            block
            for key in keys
            for block in by_title[page, key][:_MAX_MATCHES_PER_PAGE]
            if block not in depths
        )
        if found := max(unclaimed, key=_heading_style, default=None):
            depths[found] = depth
    return depths


def _assign_levels(
    headings: list[TextBlock], outlined: dict[TextBlock, int]
) -> dict[TextBlock, int]:
    """Give each style its level in the outline, or else the next below the larger styles.

    Within a style that the outline does not have, `1.1` is a level below `1`.
    """
    top = min(outlined.values(), default=0)
    levels = {block: depth - top + 2 for block, depth in outlined.items()}
    by_style: defaultdict[_HeadingStyle, list[TextBlock]] = defaultdict(list)
    for block in headings:
        by_style[_heading_style(block)].append(block)
    above = 1
    for style in sorted(by_style, reverse=True):
        same_style = by_style[style]
        known = Counter(levels[block] for block in same_style if block in levels)
        numbers = {block: _SECTION_NUMBER.match(block.text) for block in same_style if not known}
        dots = {block: number[2].count(".") for block, number in numbers.items() if number}
        min_dots = min(dots.values(), default=0)
        level = known.most_common(1)[0][0] if known else above + 1
        for block in same_style:
            levels.setdefault(block, level + dots.get(block, min_dots) - min_dots)
        # A style that is used once, as for the contents, does not push the sections down.
        if len(same_style) > 1 or known or dots or len(headings) <= _MAX_HEADINGS_IN_SHORT_FILE:
            above = max(levels[block] for block in same_style)
    return levels


def _close_level_gaps(
    levels: dict[TextBlock, int], blocks: list[TextBlock]
) -> Iterator[tuple[TextBlock, int]]:
    """Yield each heading one level below its parent.

    Large labels in a figure would otherwise use up levels, though they head nothing.
    """
    open_sections: list[tuple[int, int]] = []  # the old and the new level of each
    for block in filter(levels.__contains__, blocks):
        while open_sections and open_sections[-1][0] >= levels[block]:
            open_sections.pop()
        new_level = open_sections[-1][1] + 1 if open_sections else levels[block]
        open_sections.append((levels[block], new_level))
        yield block, new_level
