"""Find footnotes at the bottom of a column, and the superscripts that refer to them."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter

from pulpie_cli.readers.pdf.layout.lines import make_line
from pulpie_cli.readers.pdf.model import Column, TextLine, Word

_MARK = re.compile(r"\d{1,3}|[*∗†‡§¶]{1,3}|[a-z]|[ivx]{2,4}")
_MAX_RELATIVE_SIZE = 0.96  # times the body's font size
_MAX_SEPARATOR_DISTANCE = 2.5  # ems above the first note
_MAX_SEPARATOR_LENGTH = 0.6  # of the column's width


def extract_footnotes(
    columns: Sequence[Column], body_size: float, notes: list[list[TextLine]]
) -> None:
    """Move the footnotes of one page to `notes`, and number their references to match."""
    marks = [word for column in columns for word in _iter_words(column) if word.script == "sup"]
    for column in columns:
        start, is_separated = _find_footnote_start(column, body_size)
        bottom = column.lines[start:]
        labels = {word for line in bottom for word in line.words[:1]}
        unmatched = {
            word.text: word for word in reversed(marks) if word not in labels and not word.footnote
        }
        is_lowest = not any(
            other.lines and bottom and other.lines[0].y > bottom[-1].y for other in columns
        )
        # A long footnote continues at the bottom of the next page.
        is_continued = notes and is_separated and is_lowest and _starts_mid_sentence(bottom)
        note = notes[-1] if is_continued else None
        column.lines = column.lines[:start]
        for line in bottom:
            label = line.words[0].text.rstrip(".)")
            if label in unmatched and _MARK.fullmatch(label) and len(line.words) > 1:
                notes.append(note := [make_line(line.words[1:], line.order)])
                unmatched.pop(label).footnote = len(notes)
            else:
                (column.lines if note is None else note).append(line)


def _iter_words(column: Column) -> Iterator[Word]:
    for line in column.lines:
        yield from line.words
        yield from (word for row in line.rows for cell in row for part in cell for word in part)


def _starts_mid_sentence(lines: list[TextLine]) -> bool:
    return bool(lines) and lines[0].text[0].islower() and not lines[0].words[0].font.is_mono


def _find_footnote_start(column: Column, body_size: float) -> tuple[int, bool]:
    """Return the index of the line where footnotes may start, and whether a short rule is above."""
    lines, max_size = column.lines, _MAX_RELATIVE_SIZE * body_size
    max_length = _MAX_SEPARATOR_LENGTH * (column.right - column.left)
    separators = (
        rule.y0
        for rule in column.layer.rules
        if abs(rule.x0 - column.left) < body_size and 2 * body_size < rule.x1 - rule.x0 < max_length
    )
    lowest = max(separators, default=math.inf)
    start = bisect_right(lines, lowest, key=attrgetter("y"))
    if start < len(lines) and all(line.words for line in lines[start:]):
        first = lines[start]
        # In the body's font size, only a superscript label tells a footnote from a list item.
        is_note = first.size <= max_size or first.words[0].script
        if is_note and first.y - lowest < _MAX_SEPARATOR_DISTANCE * first.size:
            return start, True
    start = len(lines)
    while start and lines[start - 1].words and lines[start - 1].size <= max_size:
        start -= 1
    return start, False
