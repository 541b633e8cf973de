"""Remove the line numbers from the margins of manuscripts, bills and court filings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pulpie_cli.readers.pdf.layout import markers
from pulpie_cli.readers.pdf.layout.lines import make_line
from pulpie_cli.readers.pdf.model import TextLayer, TextLine, Word

_MAX_DIGITS = 5
_MIN_NUMBERS = 3
_MIN_REGULAR = 0.7  # of the steps from one number to the next
_MIN_SPARSE_STEP = 5  # Only line numbers count in fives or tens with that many lines between them.
_MIN_YEAR = 1000  # Line numbers this high are known by the column of the earlier pages.
_MIN_MID_SENTENCE = 0.3  # of the numbered lines
_MAX_CROSSING = 0.1  # of the page's characters
_MIN_FULL_LINE = 0.85  # of the widest line
_MIN_WRAPPED_LINES = 2
_MIN_WRAPPED_IN_DOUBT = 8  # So many rows of a table are seldom all as wide as the widest.
_SENTENCE_BREAK = re.compile(r"[^\W\d]{3}[.!?] \w")
# In ems.
_ALIGNMENT_TOLERANCE = 0.3
_MIN_PROSE_WIDTH = 15
_MAX_LINE_PITCH = 2.8


def remove_line_numbers(layers: Sequence[TextLayer]) -> None:
    """Remove each column of numbers that counts lines, and the same column from the other pages."""
    samples = {
        (round(number.x0), number.size): number
        for layer in layers
        for column in _find_number_columns(layer)
        if _counts_lines(column, layer) and _is_in_margin(column[0], layer)
        for number in (column[0], column[-1])
    }.values()

    for layer in layers:
        if in_margin := [sample for sample in samples if _is_in_margin(sample, layer)]:
            layer.lines = list(_strip_numbers(layer.lines, in_margin))


def _strip_numbers(lines: list[TextLine], samples: list[TextLine]) -> Iterator[TextLine]:
    """Yield the lines without the numbers that have the size and alignment of a sample."""
    for line in lines:
        # Beside a large heading, the gap is narrow enough for the two to be one fragment.
        words = [
            word
            for word in line.words
            if not word.text.isdecimal()
            or any(other is not word and other.size <= word.size for other in line.words)
            or not any(word.size == x.size and _are_aligned(word, x) for x in samples)
        ]
        if len(words) == len(line.words):
            yield line
        elif words:
            yield make_line(words, line.order)


def _is_in_margin(number: TextLine, layer: TextLayer) -> bool:
    """Return whether a page's text keeps clear of a number's column, but for a title or so."""
    texts = [line for line in layer.lines if not line.text.isdecimal()]
    crossing = [line for line in texts if line.x0 < number.x1 and number.x0 < line.x1]
    return sum(len(x.text) for x in crossing) <= _MAX_CROSSING * sum(len(x.text) for x in texts)


def _find_number_columns(layer: TextLayer) -> list[list[TextLine]]:
    """Return the whole numbers that stand alone, grouped by alignment and from the top down."""
    numbers = [x for x in layer.lines if x.text.isdecimal() and len(x.text) <= _MAX_DIGITS]
    columns: defaultdict[float, list[list[TextLine]]] = defaultdict(list)
    for number in sorted(numbers, key=lambda line: line.x0 + line.x1):
        same_size = columns[number.size]
        if same_size and _are_aligned(same_size[-1][-1], number):
            same_size[-1].append(number)
        else:
            same_size.append([number])
    return [sorted(column, key=lambda x: x.y) for group in columns.values() for column in group]


def _are_aligned(one: TextLine | Word, other: TextLine) -> bool:
    return min(abs(one.x0 - other.x0), abs(one.x1 - other.x1)) < _ALIGNMENT_TOLERANCE * one.size


def _counts_lines(column: list[TextLine], layer: TextLayer) -> bool:
    """Return whether numbers count lines, and not the items of a list or the rows of a table."""
    if len(column) < _MIN_NUMBERS:
        return False
    steps = Counter(int(number.text) - int(last.text) for last, number in pairwise(column))
    [(step, count)] = steps.most_common(1)
    if step < 1 or count < _MIN_REGULAR * steps.total():
        return False
    if not step % _MIN_SPARSE_STEP and not any(int(number.text) % step for number in column):
        gaps = (number.y - last.y for last, number in pairwise(column))
        return int(column[0].text) < _MIN_YEAR and min(gaps) > step * column[0].size
    texts = [line for line in layer.lines if not line.text.isdecimal()]
    beside = [line for number in column if (line := _find_line_beside(number, texts))]
    return _is_running_text(beside, column[0].size)


def _is_running_text(lines: list[TextLine], number_size: float) -> bool:
    """Return whether sentences wrap from each of these numbered lines to the next.

    Items in lower case seem to as well. They have numbers of their own size, and one sentence each.
    """
    widest = max((line.x1 - line.x0 for line in lines), default=0)
    if widest < _MIN_PROSE_WIDTH * number_size:
        return False
    wrapped = [
        line
        for above, line in pairwise(lines)
        if above.x1 - above.x0 > _MIN_FULL_LINE * widest and _continues_sentence(above, line)
    ]
    is_clear = any(number_size < x.size or _SENTENCE_BREAK.search(x.text) for x in wrapped)
    needed = _MIN_WRAPPED_LINES if is_clear else _MIN_WRAPPED_IN_DOUBT
    return len(wrapped) >= max(_MIN_MID_SENTENCE * len(lines), needed)


def _find_line_beside(number: TextLine, lines: list[TextLine]) -> TextLine | None:
    """Return the nearest text on a number's line. On pleading paper, they may be a little apart."""
    level = (line for line in lines if line.words and abs(line.y - number.y) < line.size)
    return min(
        level,
        key=lambda x: max(x.x0 - number.x1, number.x0 - x.x1) + abs(x.y - number.y),
        default=None,
    )


def _continues_sentence(above: TextLine, line: TextLine) -> bool:
    is_next = 0 < line.y - above.y < _MAX_LINE_PITCH * line.size
    is_open = line.text[0].isalpha() and not line.text[0].isupper()
    return is_next and is_open and not markers.SENTENCE_END.search(above.text)
