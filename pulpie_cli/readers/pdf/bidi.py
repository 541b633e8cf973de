"""Put Arabic and Hebrew, which a page draws in visual order, into the order in which it is read.

PDFium's own reordering goes wrong around numbers, brackets and Latin words. So a page with such
text is extracted a glyph at a time, and each line is sorted by position and then reordered with the
Unicode bidirectional algorithm, which is nearly its own inverse. The words are given new positions,
from left to right, and a right-to-left page is mirrored, so that layout analysis has one direction.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter

from bidi import get_display

from pulpie_cli.readers.pdf.characters import RIGHT_TO_LEFT, is_mostly_rtl, normalize_text
from pulpie_cli.readers.pdf.model import Rect, TextLayer, Word

# In ems.
_ROW_TOLERANCE = 0.45
_MIN_SPACE = 0.15
_MAX_SPACE = 0.8
_MAX_MARK_DISTANCE = 1.0

_MIN_PROSE_WIDTH = 0.6  # of the width of all the text
_OPENING, _CLOSING = "([{«", ")]}»"
_TO_OPENING, _TO_CLOSING = str.maketrans(_CLOSING, _OPENING), str.maketrans(_OPENING, _CLOSING)
_MIRROR = _TO_OPENING | _TO_CLOSING

# The library returns only text, so each glyph is followed by its index, as two digits that the
# algorithm ignores. They also show whether the glyph's run was reversed.
_BASE = 48
_HIGH_DIGITS = "".join(map(chr, range(0xE0020, 0xE0020 + _BASE)))
_LOW_DIGITS = "".join(map(chr, range(0xE0020 + _BASE, 0xE0020 + 2 * _BASE)))
_INDEX = re.compile(f"[{_HIGH_DIGITS}{_LOW_DIGITS}]{{2}}")
_MAX_GLYPHS_IN_FRAGMENT = _BASE**2 // 2  # Each may have a space before it.

_Fragment = list[Word]
"""The glyphs between two wide gaps of a line, from the left. OCR gives whole words instead."""


def reorder_layer(layer: TextLayer) -> None:
    """Replace the glyphs of a layer with words in logical order."""
    if not layer.words:
        return
    order = {glyph: index for index, glyph in enumerate(layer.words)}
    is_page_rtl = _is_mostly_rtl(layer.words)
    left, right = min(word.x0 for word in layer.words), max(word.x1 for word in layer.words)
    placed: list[tuple[int, list[Word]]] = []
    follows_other_direction = False
    for row in _group_rows(layer.words):
        if not (is_page_rtl or any(RIGHT_TO_LEFT.search(glyph.text) for glyph in row)):
            placed += ((order[word], [word]) for word in row)
            follows_other_direction = False
            continue
        fragments = list(_split_fragments(row))
        for fragment in fragments:
            is_rtl = _is_rtl(fragment, default=is_page_rtl)
            x0, x1 = fragment[0].x0, max(glyph.x1 for glyph in fragment)
            # A paragraph or a listing in the other direction starts from its own margin.
            is_block = x1 - x0 > _MIN_PROSE_WIDTH * (right - left) or fragment[0].font.is_mono
            is_at_margin = (right - x1 if is_rtl else x0 - left) < fragment[0].size
            follows_other_direction = (
                len(fragments) == 1
                and is_rtl != is_page_rtl
                and (is_block or (is_at_margin and follows_other_direction))
            )
            start = left + right - x1 if is_page_rtl != follows_other_direction else x0
            words = _join_glyphs(_to_logical_order(fragment, is_rtl=is_rtl), start)
            placed.append((min(map(order.__getitem__, fragment)), words))
    layer.words = [word for _, words in sorted(placed, key=lambda item: item[0]) for word in words]
    if is_page_rtl:
        layer.rules, layer.dots = (
            [Rect(left + right - x1, y0, left + right - x0, y1) for x0, y0, x1, y1 in shapes]
            for shapes in (layer.rules, layer.dots)
        )


def _is_mostly_rtl(glyphs: list[Word]) -> bool:
    return is_mostly_rtl("".join(glyph.text for glyph in glyphs))


def _is_rtl(fragment: _Fragment, *, default: bool) -> bool:
    """Return the direction of the letters at both ends, or the page's if they differ."""
    lettered = [glyph for glyph in fragment if any(map(str.isalpha, glyph.text))]
    ends = {_is_mostly_rtl([glyph]) for glyph in lettered[:1] + lettered[-1:]}
    if len(ends) == 1 and ends == {_is_mostly_rtl(lettered)}:
        return ends.pop()
    return default


def _group_rows(glyphs: list[Word]) -> list[list[Word]]:
    """Group glyphs by baseline, and add each vowel mark to the letter that it is drawn on."""
    rows: list[list[Word]] = []
    marks = []
    for glyph in sorted(glyphs, key=attrgetter("y")):
        if all(map(unicodedata.combining, glyph.text)):
            marks.append(glyph)
        elif rows and glyph.y - rows[-1][0].y <= _ROW_TOLERANCE * max(glyph.size, rows[-1][0].size):
            rows[-1].append(glyph)
        else:
            rows.append([glyph])
    baselines = [row[0].y for row in rows]
    for row in rows:
        row.sort(key=_center)
    for mark in marks if rows else ():
        index = bisect_left(baselines, mark.y - _MAX_MARK_DISTANCE * mark.size / 2)
        row = rows[min(index, len(rows) - 1)]
        index = bisect_left(row, _center(mark), key=_center)
        near = row[max(index - 1, 0) : index + 1]
        min(near, key=lambda glyph: abs(_center(glyph) - _center(mark))).text += mark.text
    return rows


def _center(glyph: Word) -> float:
    return (glyph.x0 + glyph.x1) / 2


def _split_fragments(row: list[Word]) -> Iterator[_Fragment]:
    start = 0
    for index, (last, glyph) in enumerate(pairwise(row), 1):
        if glyph.x0 - last.x1 > _MAX_SPACE * glyph.size or index - start == _MAX_GLYPHS_IN_FRAGMENT:
            yield row[start:index]
            start = index
    yield row[start:]


def _to_logical_order(fragment: _Fragment, *, is_rtl: bool) -> list[Word]:
    """Return the glyphs in reading order, with a glyph for each space. They have no gaps."""
    glyphs = fragment[:1]
    for last, glyph in pairwise(fragment):
        end = glyphs[-1].x1
        if glyph.x0 - end > _MIN_SPACE * glyph.size:
            glyphs.append(replace(last, text=" ", x0=end, x1=glyph.x0))
        glyphs.append(replace(glyph, x0=glyphs[-1].x1, x1=max(glyph.x1, glyphs[-1].x1)))
    if not is_rtl and not any(RIGHT_TO_LEFT.search(glyph.text) for glyph in glyphs):
        return glyphs
    _orient_brackets(glyphs)
    indexed = "".join(
        f"{_placeholder(glyph.text)}{_HIGH_DIGITS[index // _BASE]}{_LOW_DIGITS[index % _BASE]}"
        for index, glyph in enumerate(glyphs)
    )
    # Without a last letter, the last index would be trailing space, and not move with its run.
    indexed += "\N{RIGHT-TO-LEFT MARK}" if is_rtl else "\N{LEFT-TO-RIGHT MARK}"
    ordered = []
    for digits in _INDEX.findall(str(get_display(indexed, base_dir="R" if is_rtl else "L"))):
        high, low = sorted(digits)
        glyph = glyphs[_HIGH_DIGITS.index(high) * _BASE + _LOW_DIGITS.index(low)]
        if digits[0] == low and len(glyph.text) == 1:
            glyph.text = glyph.text.translate(_MIRROR)
        ordered.append(glyph)
    return ordered


def _placeholder(text: str) -> str:
    """Return one visible character that has the direction of a glyph or a word."""
    char = next(filter(str.isalnum, text), text[0])
    return char if char.isprintable() and unicodedata.bidirectional(char) != "NSM" else "?"


def _orient_brackets(glyphs: list[Word]) -> None:
    """Make each bracket face as it is drawn. Files differ in which of a pair they name."""
    texts, depth = [" ", *(glyph.text for glyph in glyphs), " "], 0
    for before, glyph, after in zip(texts, glyphs, texts[2:], strict=False):
        if len(glyph.text) == 1 and glyph.text in _OPENING + _CLOSING:
            opens = before == " " if (before == " ") != (after == " ") else not depth
            glyph.text = glyph.text.translate(_TO_OPENING if opens else _TO_CLOSING)
            depth = max(depth + (1 if opens else -1), 0)


def _join_glyphs(glyphs: list[Word], x: float) -> list[Word]:
    """Join the glyphs of one style into words, and lay them out from `x` to the right."""
    words: list[Word] = []
    style = attrgetter("font", "size", "link", "is_struck")
    has_space_before = True
    for glyph in glyphs:
        start, x = x, x + glyph.x1 - glyph.x0
        if glyph.text == " ":
            has_space_before = True
        elif has_space_before or style(words[-1]) != style(glyph):
            words.append(replace(glyph, x0=start, x1=x, has_space_before=has_space_before))
            has_space_before = False
        else:
            words[-1].text, words[-1].x1 = words[-1].text + glyph.text, x
    for word in words:
        word.text = normalize_text(word.text)
    return words
