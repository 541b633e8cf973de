"""From words to lines."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter

from pulpie_cli.readers.pdf.characters import ACCENT, RIGHT_TO_LEFT, as_typed
from pulpie_cli.readers.pdf.model import Box, Font, Line, Word, commonest

# In ems.
WIDE_GAP = 0.8  # More than a space, and less than the narrowest gutter.
_SPACE = 0.16
_MOST_OVERLAP = 1.0
_SAME_BASELINE = 0.7  # of the smaller type, so that raised and lowered text stays on its line
_SAME_ROW = 0.4
_RAISED, _LOWERED = 0.2, 0.1
_SMALLER = 0.92
_DROP_CAP = 2.2
_FARTHEST_BULLET = 2.0
_HIGHEST_BULLET = 0.8  # above the baseline

_LONGEST_UNDERSCORE = 9  # points
_LINES_BESIDE_A_DOT = 8
_MOST_DOTS = 300  # A page with more has a scatter plot.


def stretches(words: Sequence[Word]) -> list[Line]:
    """The runs of words that follow each other in the file and on the page, with no wide gap."""
    runs: list[list[Word]] = []
    _lift_drop_caps(words)
    for word in _with_accents(words):
        if runs and _follows(runs[-1][-1], word):
            runs[-1].append(word)
        else:
            runs.append([word])
    return [line_of(run, order) for order, run in enumerate(runs)]


def _with_accents(words: Sequence[Word]) -> Iterator[Word]:
    """An accent may be drawn by itself, over the letter that comes next."""
    for accent, word in pairwise(words):
        if len(accent.text) == 1 and ACCENT.match(accent.text) and abs(word.x0 - accent.x0) < 2:
            joined = as_typed(accent.text + word.text)
            if len(joined) == len(word.text):
                word.text, word.is_spaced = joined, accent.is_spaced
                continue
        yield accent
    yield from words[-1:]


def _follows(last: Word, word: Word) -> bool:
    small, large = (last.size, word.size) if last.size < word.size else (word.size, last.size)
    if abs(word.y - last.y) > _SAME_BASELINE * small:
        return False
    if -_MOST_OVERLAP * large < word.x0 - last.x1 < WIDE_GAP * large:
        return True
    return -large < last.x0 - word.x1 < WIDE_GAP * large and bool(
        RIGHT_TO_LEFT.search(last.text + word.text)
    )


def _lift_drop_caps(words: Sequence[Word]) -> None:
    for cap, word in pairwise(words):
        if cap.size > _DROP_CAP * word.size and len(cap.text) == 1 and cap.text.isupper():
            is_beside = (
                abs(word.x0 - cap.x1) < word.size and word.size / 2 < cap.y - word.y < cap.size
            )
            if is_beside:
                cap.y, cap.size, cap.x1, word.is_spaced = word.y, word.size, word.x0, False


def line_of(words: list[Word], order: int) -> Line:
    """Also settles which of the words are spaced, raised and lowered."""
    size, y = words[0].size, words[0].y
    if is_mixed := any(word.size != size for word in words):
        size = commonest((word.size, len(word.text)) for word in words)
        y = next(word.y for word in words if word.size == size)
    widest = 0.0
    for last, word in pairwise(words):
        if (gap := word.x0 - last.x1) > _SPACE * size:
            word.is_spaced, widest = True, max(widest, gap)
    if is_mixed and widest < WIDE_GAP * size:  # The cells of a row need not be level.
        _mark_shifts(words)
    x0, x1 = min([word.x0 for word in words]), max([word.x1 for word in words])
    return Line(words, x0, x1, y, size, order, text_of(words), order)


def _mark_shifts(words: list[Word]) -> None:
    base = max(words, key=attrgetter("size"))
    for word in words:
        if word.size < _SMALLER * base.size:
            rise = (base.y - word.y) / base.size
            word.shift = "sup" if rise > _RAISED else "sub" if rise < -_LOWERED else ""


def text_of(words: Iterable[Word]) -> str:
    return "".join([f" {word.text}" if word.is_spaced else word.text for word in words]).lstrip()


def rows_of(lines: Iterable[Line]) -> list[list[Line]]:
    """Lines that are level with each other, from the top down and each row from the left."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=attrgetter("y")):
        first = rows[-1][0] if rows else None
        is_text = first and not (first.rows or line.rows)
        if first and is_text and line.y - first.y <= _SAME_ROW * max(line.size, first.size):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=attrgetter("x0")) for row in rows]


def merged(lines: Iterable[Line]) -> list[Line]:
    """One line for each row."""
    return [_in_reading_order(_joined(row)) for row in rows_of(lines)]


def _joined(row: list[Line]) -> Line:
    if len(row) == 1:
        return row[0]
    orders = [line.order for line in row]
    joined = line_of([word for line in row for word in line.words], min(orders))
    joined.last_order = max(orders)
    return joined


def _in_reading_order(line: Line) -> Line:
    if line.text.isascii() or line.share(lambda word: RIGHT_TO_LEFT.search(word.text)) < 0.5:
        return line
    words: list[Word] = []
    from_right = sorted(line.words, key=attrgetter("x0"), reverse=True)
    for is_latin, run in groupby(
        from_right, lambda word: word.text.isascii() and word.text.isalpha()
    ):
        words += list(run)[:: -1 if is_latin else 1]
    for last, word in pairwise(words):
        word.is_spaced = max(last.x0 - word.x1, word.x0 - last.x1) > _SPACE * line.size
    line.words, line.text = words, text_of(words)
    return line


def add_drawn_bullets(lines: list[Line], dots: Sequence[Box]) -> None:
    """Browsers draw a list's bullets as shapes."""
    if not dots or len(dots) > _MOST_DOTS:
        return
    by_height = sorted(lines, key=attrgetter("y"))
    for dot in dots:
        at = bisect_left(by_height, dot.y1 - 1, key=attrgetter("y"))
        for line in by_height[at : at + _LINES_BESIDE_A_DOT]:
            is_beside = 0 < line.x0 - dot.x1 < _FARTHEST_BULLET * line.size
            if is_beside and line.y - dot.y0 < _HIGHEST_BULLET * line.size and line.text[:1] != "•":
                line.words[0].is_spaced = True
                line.words.insert(0, Word("•", dot.x0, dot.x1, line.y, line.size, Font()))
                line.x0, line.text = dot.x0, f"• {line.text}"
                break


def add_drawn_underscores(words: Sequence[Word], rules: Sequence[Box]) -> None:
    """TeX's text fonts have no underscore, so it draws one."""
    strokes = sorted(
        (rule.y0, rule.x0, rule.x1) for rule in rules if rule.x1 - rule.x0 < _LONGEST_UNDERSCORE
    )
    if not strokes or len(strokes) > _MOST_DOTS:
        return
    for last, word in pairwise(words):
        if abs(word.y - last.y) < 1 and _SPACE < (word.x0 - last.x1) / word.size < WIDE_GAP:
            level = strokes[
                bisect_left(strokes, (word.y - 1,)) : bisect_left(strokes, (word.y + 1,))
            ]
            if any(last.x1 - 2 < x0 < x1 - 2 < word.x0 for _, x0, x1 in level):
                last.text, last.x1, word.is_spaced = f"{last.text}_", word.x0, False
