"""Group words into lines, and repair what typesetters draw in unusual ways."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import median

from pulpie_cli.readers.pdf.characters import ACCENT, normalize_text
from pulpie_cli.readers.pdf.model import Column, Font, Rect, TextLine, Word, weighted_mode

# In ems.
WIDE_GAP = 0.8  # Wider than a space, and narrower than any gutter.
_MIN_SPACE = 0.16
_MAX_OVERLAP = 1.0
_BASELINE_TOLERANCE = 0.7  # of the smaller font, so that a superscript stays on its line
_ROW_TOLERANCE = 0.4
_MIN_SUPERSCRIPT_RISE = 0.2
_MIN_SUBSCRIPT_DROP = 0.1
_MAX_SCRIPT_SIZE = 0.92
_MIN_DROP_CAP_SIZE = 1.8
_MAX_DROP_CAP_GAP = 1.5
_MAX_BULLET_DISTANCE = 2.0
_MAX_BULLET_RISE = 0.8  # above the baseline

_DROP_CAP = re.compile(r"\W?[^\W\d]")
_MAX_DROP_CAPS = 40  # per page
_MAX_UNDERSCORE_WIDTH = 9  # points
_MAX_LINES_TRIED_PER_DOT = 8
_MAX_DOTS = 300  # A page with more has a scatter plot.

# For code from LaTeX's `listings` package, in ems.
_MIN_LISTING_SPACE = 0.55
_MIN_PROSE_SPACE = 0.2
_SIDE_BEARINGS = 0.25  # by which a word's glyphs are usually narrower than its cells
_CELL_TOLERANCE = 0.5

_SPREAD_LETTERS = re.compile(r"\b[a-z] [a-z] [a-z]\b")
_MIN_LETTERS_MEASURED = 5

_Token = list[Word]
"""The pieces that stand between two real spaces of a listing."""


def group_fragments(words: list[Word]) -> list[TextLine]:
    """Group words that are adjacent both in the content stream and on the page into fragments."""
    runs: list[list[Word]] = []
    _attach_drop_caps(words)
    for word in _attach_accents(words):
        if runs and _is_adjacent(runs[-1][-1], word):
            runs[-1].append(word)
        else:
            runs.append([word])
    return [make_line(run, order) for order, run in enumerate(runs)]


def _attach_accents(words: Sequence[Word]) -> Iterator[Word]:
    """Yield the words, joining an accent that is drawn separately to the letter under it."""
    for accent, word in pairwise(words):
        if len(accent.text) == 1 and ACCENT.match(accent.text) and abs(word.x0 - accent.x0) < 2:
            joined = normalize_text(accent.text + word.text)
            if len(joined) == len(word.text):
                word.text, word.has_space_before = joined, accent.has_space_before
                continue
        yield accent
    yield from words[-1:]


def _is_adjacent(last: Word, word: Word) -> bool:
    small, large = (last.size, word.size) if last.size < word.size else (word.size, last.size)
    if abs(word.y - last.y) > _BASELINE_TOLERANCE * small:
        return False
    return -_MAX_OVERLAP * large < word.x0 - last.x1 < WIDE_GAP * large


def _attach_drop_caps(words: list[Word]) -> None:
    """Move each drop cap to just before the word that it begins, with that word's line and font."""
    min_size = _MIN_DROP_CAP_SIZE * median([word.size for word in words] or [0])
    large = [word for word in words if word.size > min_size]
    for cap in [word for word in large if _DROP_CAP.fullmatch(word.text)][:_MAX_DROP_CAPS]:
        beside = sorted(
            (
                word
                for word in words
                if -word.size / 2 < word.x0 - cap.x1 < _MAX_DROP_CAP_GAP * word.size
                and -word.size < cap.y - word.y < cap.size - word.size / 2
                and cap.size > _MIN_DROP_CAP_SIZE * word.size
            ),
            key=lambda word: (word.y, word.x0),
        )
        if not (cap.text.isupper() and beside and beside[0].text[0].isalpha()):
            continue
        word = beside[0]
        if cap.y - word.y < word.size / 2:  # A raised cap is on its line already.
            continue
        # After a cap that is a word by itself, the first line starts farther right than the next.
        is_indented = word.x0 - min(other.x0 for other in beside) > _MIN_SPACE * word.size
        texts = {other.text.lower() for other in words if other is not word}
        is_known = word.text.lower() in texts and (cap.text + word.text).lower() not in texts
        is_word = cap.text[-1] in "AIO" and (is_indented or is_known)
        # A capitalized word is whole. The letter labels it, as in an index or a Q&A.
        word.has_space_before = is_word or (word.text[0].isupper() and word.text[1:].islower())
        cap.y, cap.size, cap.font, cap.x1 = word.y, word.size, word.font, word.x0
        words.remove(cap)
        words.insert(words.index(word), cap)


def make_line(words: list[Word], order: int) -> TextLine:
    """Build a line, and mark its words' spaces, superscripts and subscripts."""
    size, y = words[0].size, words[0].y
    if len(words) == 1:  # As most cells of a table are.
        return TextLine(
            words, words[0].x0, words[0].x1, y, size, order, words[0].text.lstrip(), order
        )
    if is_mixed := len({word.size for word in words}) > 1:
        size = weighted_mode((word.size, len(word.text)) for word in words)
        y = next(word.y for word in words if word.size == size)
    widest_gap, min_space = 0.0, _MIN_SPACE * size
    for last, word in pairwise(words):
        if (gap := word.x0 - last.x1) > min_space:
            word.has_space_before = True
            widest_gap = gap if gap > widest_gap else widest_gap
    if is_mixed and widest_gap < WIDE_GAP * size:  # Table cells need not share a baseline.
        _mark_scripts(words)
    x0, x1 = min([word.x0 for word in words]), max([word.x1 for word in words])
    return TextLine(words, x0, x1, y, size, order, join_words(words), order)


def _mark_scripts(words: list[Word]) -> None:
    base = max(words, key=attrgetter("size"))
    for word in words:
        if word.size < _MAX_SCRIPT_SIZE * base.size:
            rise = (base.y - word.y) / base.size
            if rise > _MIN_SUPERSCRIPT_RISE:
                word.script = "sup"
            else:
                word.script = "sub" if rise < -_MIN_SUBSCRIPT_DROP else ""


def join_words(words: Iterable[Word]) -> str:
    return "".join(
        [f" {word.text}" if word.has_space_before else word.text for word in words]
    ).lstrip()


def group_rows(lines: Iterable[TextLine]) -> list[list[TextLine]]:
    """Group lines that share a baseline into rows, top to bottom and each left to right."""
    rows: list[list[TextLine]] = []
    for line in sorted(lines, key=attrgetter("y")):
        first = rows[-1][0] if rows else None
        is_text = first and not (first.rows or line.rows)
        if first and is_text and line.y - first.y <= _ROW_TOLERANCE * max(line.size, first.size):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=attrgetter("x0")) for row in rows]


def merge_rows(lines: Iterable[TextLine]) -> list[TextLine]:
    """Return one line for each row of fragments."""
    return list(map(_join_fragments, group_rows(lines)))


def _join_fragments(row: list[TextLine]) -> TextLine:
    if len(row) == 1:
        return row[0]
    orders = [line.order for line in row]
    joined = make_line([word for line in row for word in line.words], min(orders))
    joined.last_order = max(orders)
    return joined


def add_drawn_bullets(lines: list[TextLine], dots: Sequence[Rect]) -> None:
    """Add a bullet character to each line that has a dot before it, as browsers draw bullets."""
    if not dots or len(dots) > _MAX_DOTS:
        return
    by_height = sorted(lines, key=attrgetter("y"))
    for dot in dots:
        index = bisect_left(by_height, dot.y1 - 1, key=attrgetter("y"))
        for line in by_height[index : index + _MAX_LINES_TRIED_PER_DOT]:
            is_beside = 0 < line.x0 - dot.x1 < _MAX_BULLET_DISTANCE * line.size
            is_level = line.y - dot.y0 < _MAX_BULLET_RISE * line.size
            if is_beside and is_level and line.text[:1] != "•":
                line.words[0].has_space_before = True
                line.words.insert(0, Word("•", dot.x0, dot.x1, line.y, line.size, Font()))
                line.x0, line.text = dot.x0, f"• {line.text}"
                break


def add_drawn_underscores(words: Sequence[Word], rules: Sequence[Rect]) -> None:
    """Add an underscore where a short rule joins two words: TeX's text fonts have no such glyph."""
    strokes = sorted(
        (y0, x0, x1) for x0, y0, x1, y1 in rules if y1 - y0 < x1 - x0 < _MAX_UNDERSCORE_WIDTH
    )
    if not strokes or len(strokes) > _MAX_DOTS:
        return
    for last, word in pairwise(words):
        if abs(word.y - last.y) < 1 and _MIN_SPACE < (word.x0 - last.x1) / word.size < WIDE_GAP:
            on_baseline = strokes[
                bisect_left(strokes, (word.y - 1,)) : bisect_left(strokes, (word.y + 1,))
            ]
            if any(last.x1 - 2 < x0 < x1 - 2 < word.x0 for _, x0, x1 in on_baseline):
                last.text, last.x1, word.has_space_before = f"{last.text}_", word.x0, False


def repair_listings(column: Column) -> None:
    """Rebuild code from LaTeX's `listings` package as monospaced words.

    The package spreads the letters of a proportional font over cells of one width, so that each
    word arrives in pieces.
    """
    spread = [line for line in column.lines if _SPREAD_LETTERS.search(line.text)]
    cell_widths = [
        _token_width(token) / len(token)
        for line in spread
        for token in _split_tokens(line)
        if len(token) == _count_letters(token) >= _MIN_LETTERS_MEASURED
    ]
    if not cell_widths:
        return
    cell_width, mono = median(cell_widths), Font(is_mono=True)
    for fits_cells, run in groupby(column.lines, lambda line: _fits_cells(line, cell_width)):
        lines = list(run)
        if fits_cells and len(lines) > 1 and any(_SPREAD_LETTERS.search(x.text) for x in lines):
            for line in lines:
                line.words = [_join_token(token, cell_width, mono) for token in _split_tokens(line)]
                line.text = join_words(line.words)


def _split_tokens(line: TextLine) -> Iterator[_Token]:
    """Split a line of a listing at its real spaces."""
    parts = line.words[:1]
    for last, word in pairwise(line.words):
        if word.x0 - last.x1 > _MIN_LISTING_SPACE * line.size:
            yield parts
            parts = []
        parts.append(word)
    if parts:
        yield parts


def _count_letters(token: _Token) -> int:
    return sum(len(part.text) for part in token)


def _token_width(token: _Token) -> float:
    return token[-1].x1 - token[0].x0 + _SIDE_BEARINGS * token[0].size


def _fits_cells(line: TextLine, cell_width: float) -> bool:
    return bool(line.words) and all(
        abs(_token_width(token) - cell_width * _count_letters(token)) < _CELL_TOLERANCE * line.size
        and not any(_are_prose_words(*pair) for pair in pairwise(token))
        for token in _split_tokens(line)
    )


def _are_prose_words(last: Word, word: Word) -> bool:
    """Return whether two pieces are words of prose, which may fit the cells by chance.

    The spread letters of a listing stand singly or close together.
    """
    is_long = min(len(last.text), len(word.text)) > 1 and word.text[0].isalpha()
    return is_long and word.x0 - last.x1 > _MIN_PROSE_SPACE * word.size


def _join_token(token: _Token, cell_width: float, font: Font) -> Word:
    first, text = token[0], "".join(part.text for part in token).replace("”", '"')
    middle, half = (first.x0 + token[-1].x1) / 2, cell_width * len(text) / 2
    return Word(text, middle - half, middle + half, first.y, first.size, font)
