"""Find tables that have no grid, from lines whose gaps are aligned.

First the lines are grouped into runs that keep to the same columns. Then each run is cut into rows,
and kept if it looks more like a table than like code, formulas or a list.
"""

import re
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise, takewhile
from operator import itemgetter
from statistics import median
from typing import NamedTuple

from pulpie_cli.readers.pdf.layout import markers
from pulpie_cli.readers.pdf.layout.charts import is_chart
from pulpie_cli.readers.pdf.layout.lines import WIDE_GAP, join_words
from pulpie_cli.readers.pdf.layout.ruled_tables import RuleSegment, horizontal_rules
from pulpie_cli.readers.pdf.model import Cell, Column, TextLine, Word

# In ems. A pitch is the distance from one baseline to the next.
_MIN_LINE_PITCH = 0.9
_MAX_LINE_PITCH = 1.7
_MAX_ROW_PITCH = 3.4
_MIN_PITCH_BEFORE_HEADING = 1.8
_ROW_PADDING = 0.15  # by which rows are farther apart than the lines of a cell
_MAX_JUSTIFIED_SPACE = 1.6
_MIN_GUTTER = 0.4
_MIN_GUTTER_IN_CODE = 1.0
_MIN_GAP_IN_TOC = 8
_MAX_RULE_DISTANCE = 2.2

_MAX_COLUMNS = 60
_MAX_LINES_IN_ROW = 10
_MAX_LINES_BETWEEN_ROWS = 2  # such as a subheading
_MAX_FRAGMENTS_IN_ROW = 50
_MIN_SPACES_IN_PROSE = 4
_MAX_SPACE_STRETCH = 2.0  # times the line's narrowest space; a gap under that is a space too
_SIZE_TOLERANCE = 0.2

_MAX_WORDS_IN_SHORT_CELL = 3
_MIN_FILLED = 0.55  # of the cells
_MIN_WORDY_CELLS = 0.6  # of the cells hold a word or a number; fewer of a formula's do
_FORMULA_OR_STATEMENT = re.compile(r"(^| )[-+]?[=≤≥≡] |[;{}]$|//")
_VALUE = re.compile(r".*\d|[-–—]+|\.{2,3}")
_THOUSANDS = re.compile(r"\d,\d{3}$")
_MIN_PAGE_NUMBERS = 0.7  # of the consecutive lines with leaders, in a table of contents
_MAX_FORMULA_LINES = 0.3  # of a table's lines

_Extent = tuple[float, float]
"""The left and right of a table's column."""
_Phrase = list[Word]
"""The words between two wide gaps of a line."""


class _SplitLine(NamedTuple):
    """A line, split at the gaps that may be a table's gutters."""

    line: TextLine
    phrases: list[_Phrase]
    joins_row_above: bool
    """Whether the line is known to be in the same row as the line above."""


def extract_aligned_tables(column: Column) -> None:
    """Replace each run of aligned lines that forms a table with that table."""
    rules = cache(lambda: horizontal_rules(column.layer.rules))
    kept: list[TextLine] = []
    for run in _group_aligned_runs(column.lines):
        if len(run) > 1 and (rows := _build_table(run, rules())) and not is_chart(rows):
            first = run[0].line
            kept.append(
                TextLine([], first.x0, first.x1, first.y, first.size, first.order, rows=rows)
            )
        else:
            kept += (entry.line for entry in run)
    column.lines = kept


def _group_aligned_runs(lines: list[TextLine]) -> Iterator[list[_SplitLine]]:
    """Yield all the lines in order, as runs. A line that aligns with no other is a run of one."""
    toc_entries = _find_toc_entries(lines)
    phrases = ([] if line in toc_entries else _split_phrases(line) for line in lines)
    entries = list(map(_SplitLine, lines, phrases, _find_row_continuations(lines)))
    index = 0
    while index < len(entries):
        yield (run := _take_run(entries, index))
        index += len(run)


def _find_toc_entries(lines: list[TextLine]) -> set[TextLine]:
    """Return the lines whose dots lead to a page number. A table's dots lead to other figures."""
    entries = set()
    for has_leader, group in groupby(lines, markers.has_leader):
        run = list(group) if has_leader else []
        pages = [line for line in run if markers.find_leader(line) and not _has_figures(line)]
        if len(pages) > _MIN_PAGE_NUMBERS * len(run):
            entries.update(pages)
    return entries


def _has_figures(line: TextLine) -> bool:
    """Return whether a line ends in several columns of numbers, or in a thousands separator."""
    values = list(takewhile(lambda word: _VALUE.fullmatch(word.text), reversed(line.words)))
    gaps = (right.x0 - left.x1 for right, left in pairwise(values))
    return max(gaps, default=0) > WIDE_GAP * line.size or bool(_THOUSANDS.search(line.text))


def _find_row_continuations(lines: list[TextLine]) -> Iterator[bool]:
    """Yield for each line whether it is in the same row as the line above.

    A table is drawn cell by cell, so the lines of one row are out of order in the content stream.
    """
    for index in range(len(lines)):
        above = lines[max(index - _MAX_LINES_IN_ROW, 0) : index]
        below = lines[index : index + _MAX_LINES_IN_ROW]
        latest = max([line.last_order for line in above], default=-1)
        is_out_of_order = 0 < latest - min([line.order for line in below]) < _MAX_FRAGMENTS_IN_ROW
        # Beside a cell of two lines, a centered cell of one line stands between the two.
        is_between = bool(above) and below[0].y - above[-1].y < _MIN_LINE_PITCH * below[0].size
        yield is_out_of_order or is_between


def _split_phrases(line: TextLine) -> list[_Phrase]:
    """Split a line at its wide gaps. Return an empty list if it cannot be in a table."""
    words = markers.strip_leaders(line)
    gaps = [(word.x0 - last.x1) / line.size for last, word in pairwise(words)]
    if max(gaps, default=0) < WIDE_GAP:
        return [words] if words else []
    if markers.ends_in_label(line):
        return []
    spaces = [gap for gap, word in zip(gaps, words[1:], strict=True) if word.has_space_before]
    is_prose = any(word.text[0].isalpha() and not word.text[0].isupper() for word in words)
    min_gutter = _min_gutter(spaces, is_prose=is_prose)
    is_numbered_heading = (
        words[0].text[0].isdecimal()
        and markers.is_bold(line)
        and max(gaps[1:], default=0) < WIDE_GAP
    )
    is_marked = is_numbered_heading or words[0].text == markers.list_marker(line)
    if is_marked and gaps[0] < markers.MAX_MARKER_GAP:
        gaps[0] = 0
    phrases = [[words[0]]]
    for gap, (last, word) in zip(gaps, pairwise(words), strict=True):
        is_mono = last.font.is_mono and word.font.is_mono
        if gap >= min_gutter and not (is_mono and gap < _MIN_GUTTER_IN_CODE):
            phrases.append([])
        phrases[-1].append(word)
    return phrases if len(phrases) <= _MAX_COLUMNS else []


def _min_gutter(spaces: list[float], *, is_prose: bool) -> float:
    """Return the narrowest gap that counts as a gutter in a line with these spaces.

    In a loosely justified line of prose, every space is wide.
    """
    narrowest = min(spaces, default=0)
    is_loose = len(spaces) >= _MIN_SPACES_IN_PROSE and max(spaces) < _MAX_JUSTIFIED_SPACE
    if narrowest >= WIDE_GAP and not (is_prose and is_loose):
        return WIDE_GAP
    return min(max(WIDE_GAP, _MAX_SPACE_STRETCH * narrowest), _MAX_JUSTIFIED_SPACE)


def _take_run(lines: list[_SplitLine], start: int) -> list[_SplitLine]:
    """Return the lines from `start` on that keep to the same columns."""
    run = [lines[start]]
    joins_row_above = start + 1 < len(lines) and lines[start + 1].joins_row_above
    if not run[0].phrases or (len(run[0].phrases) < 2 and not joins_row_above):
        return run
    extents: list[_Extent] = []
    _extend_columns(extents, run[0].phrases)
    length = 1
    for index in range(start + 1, len(lines)):
        line, phrases, joins_row_above = lines[index]
        phrases = _split_at_gutters(phrases, extents)
        is_subheading = _is_subheading(lines[index : index + 1 + _MAX_LINES_BETWEEN_ROWS], extents)
        if not _may_extend_run(run[-1].line, line, phrases, extents, is_subheading):
            break
        run.append(_SplitLine(line, phrases, joins_row_above))
        pitch = (line.y - run[-2].line.y) / line.size
        is_rest_of_cell = (
            length + 1 == len(run)
            and pitch < _MAX_LINE_PITCH
            and phrases[0][0].x0 > extents[0][1]
            and len(_covered_columns(extents, phrases[0])) <= 1
        )
        if len(phrases) > 1 or joins_row_above or is_rest_of_cell:
            length = len(run)
        elif len(run) - length > _MAX_LINES_BETWEEN_ROWS:
            break
        _extend_columns(extents, phrases)
    return run[:length]


def _is_subheading(lines: list[_SplitLine], extents: list[_Extent]) -> bool:
    """Return whether the first line labels a group of records that fill the same columns."""
    if len(lines[0].phrases) != 1 or lines[0].line.text.endswith("."):
        return False
    row = next((entry.phrases for entry in lines if len(entry.phrases) > 1), [])
    columns = [list(_covered_columns(extents, phrase)) for phrase in row]
    return len(row) > 2 and columns == [[at] for at in range(len(extents))] and _is_record(row)


def _may_extend_run(
    last: TextLine,
    line: TextLine,
    phrases: list[_Phrase],
    extents: list[_Extent],
    is_subheading: bool,
) -> bool:
    pitch = (line.y - last.y) / line.size
    changes_size = abs(line.size - last.size) > _SIZE_TOLERANCE * line.size
    if not phrases or pitch > _MAX_ROW_PITCH or changes_size or markers.CAPTION.match(line.text):
        return False
    if is_subheading:
        return True
    is_heading = pitch > _MIN_PITCH_BEFORE_HEADING and len(phrases) == 1 and markers.is_bold(line)
    if is_heading:
        return False
    spanning = [
        len(covered) for phrase in phrases if len(covered := _covered_columns(extents, phrase)) > 1
    ]
    return not spanning or (len(phrases) > 1 and len(spanning) == 1 and spanning[0] < len(extents))


def _split_at_gutters(phrases: list[_Phrase], extents: list[_Extent]) -> list[_Phrase]:
    """Split phrases at the known gutters too: after a full cell, one is as narrow as a space."""
    cut: list[_Phrase] = []
    for phrase in phrases:
        cut.append([phrase[0]])
        for last, word in pairwise(phrase):
            if word.x0 - last.x1 > _MIN_GUTTER * word.size:
                index = bisect_left(extents, word.x0 - 1, key=itemgetter(0))
                starts_column = index < len(extents) and extents[index][0] < word.x0 + 1
                word_columns = _covered_columns(extents, [word])
                is_across = _covered_columns(extents, [last]).stop <= word_columns.start
                is_mono = last.font.is_mono and word.font.is_mono
                if starts_column or (is_across and word_columns and not is_mono):
                    cut.append([])
            cut[-1].append(word)
    return cut


def _covered_columns(extents: list[_Extent], phrase: _Phrase) -> range:
    """Return the indexes of the columns that a phrase overlaps."""
    start = bisect_right(extents, phrase[0].x0, key=itemgetter(1))
    return range(start, max(start, bisect_left(extents, phrase[-1].x1, key=itemgetter(0))))


def _extend_columns(extents: list[_Extent], phrases: list[_Phrase]) -> None:
    """Widen or add columns to hold a line's phrases, except any phrase that spans several."""
    for phrase in phrases:
        covered, x0, x1 = _covered_columns(extents, phrase), phrase[0].x0, phrase[-1].x1
        if not covered:
            insort(extents, (x0, x1))
        elif len(covered) == 1:
            left, right = extents[covered.start]
            extents[covered.start] = min(left, x0), max(right, x1)


def _build_table(run: list[_SplitLine], rules: Sequence[RuleSegment]) -> list[list[Cell]]:
    """Return the rows of a run, or an empty list if it is not a table."""
    lines = [entry.line for entry in run]
    extents: list[_Extent] = []
    for parts in sorted((entry.phrases for entry in run), key=len, reverse=True):
        _extend_columns(extents, _split_at_gutters(parts, extents))
    if not 1 < len(extents) <= _MAX_COLUMNS:
        return []
    reach = _MAX_RULE_DISTANCE * lines[0].size
    start = bisect_left(rules, (lines[0].y - reach,))
    stop = bisect_left(rules, (lines[-1].y + reach,))
    rule_ys = [
        rule.position
        for rule in rules[start:stop]
        if rule.reaches(extents[0][1] - 1) and rule.reaches(extents[-1][0] + 1)
    ]
    placed = [_assign_cells(entry.phrases, extents) for entry in run]
    rows: list[list[Cell]] = []
    starts = _find_row_starts(run, placed, rule_ys)
    _join_header_lines(starts, run, placed, rule_ys)
    _separate_records(starts, placed)
    for cells, is_new in zip(placed, starts, strict=True):
        if is_new:
            rows.append([[] for _ in extents])
        for cell, words in zip(rows[-1], cells, strict=True):
            cell += [words] if words else []
    rows = _merge_partial_columns(rows)
    is_ruled = any(lines[0].y < y < lines[-1].y for y in rule_ys)
    return rows if _is_table(rows, lines, is_ruled) else []


def _assign_cells(parts: list[_Phrase], extents: list[_Extent]) -> list[_Phrase]:
    cells: list[_Phrase] = [[] for _ in extents]
    for part in _split_at_gutters(parts, extents):
        cells[min(_covered_columns(extents, part).start, len(extents) - 1)] += part
    return cells


def _find_row_starts(
    run: list[_SplitLine], placed: list[list[_Phrase]], rule_ys: list[float]
) -> list[bool]:
    """Return for each line whether it starts a row, or continues the cells above."""
    pairs = list(pairwise(entry.line for entry in run))
    ruled = [bisect_left(rule_ys, last.y) < bisect_left(rule_ys, line.y) for last, line in pairs]
    is_record = list(map(_is_record, placed))
    shares_band = (
        a and b and not rule for (a, b), rule in zip(pairwise(is_record), ruled, strict=True)
    )
    if sum(ruled) > max(2, len(pairs) / 4) and not any(shares_band):
        return [True, *ruled]
    pitches = [(line.y - last.y) / line.size for last, line in pairs]
    tightest = min((pitch for pitch in pitches if pitch >= 1), default=1)
    close = min(tightest + _ROW_PADDING, _MAX_LINE_PITCH)
    # If every line joins the row above, this is one row or a table drawn a column at a time.
    is_terse = all(0 < len(cell) <= _MAX_WORDS_IN_SHORT_CELL for cells in placed for cell in cells)
    is_one_row = len(run) <= _MAX_LINES_IN_ROW and not is_terse
    is_by_cell = is_one_row or not all(entry.joins_row_above for entry in run[2:])
    starts = [True]
    for entry, cells, pitch, is_ruled in zip(run[1:], placed[1:], pitches, ruled, strict=True):
        is_mid_sentence = any(len(cell) > 1 and cell[0].text[0].islower() for cell in cells)
        is_remainder = not cells[0] and (is_mid_sentence or 2 * sum(map(bool, cells)) <= len(cells))
        continues = (entry.joins_row_above and is_by_cell) or (pitch <= close and is_remainder)
        starts.append(is_ruled or not continues)
    # Where rows are padded, a line with empty cells shares a row with any line close to it.
    tight = [
        index
        for index, pitch in enumerate(pitches, 1)
        if starts[index] and pitch <= close and not ruled[index - 1]
    ]
    if 3 * len(tight) < sum(starts):
        for index in tight:
            starts[index] = all(placed[index]) and all(placed[index - 1])
    return starts


def _join_header_lines(
    starts: list[bool], run: list[_SplitLine], placed: list[list[_Phrase]], rule_ys: list[float]
) -> None:
    """Make one row of the lines above the first rule, except for headers that span columns."""
    first_rule = next((y for y in rule_ys if y > run[0].line.y), run[0].line.y)
    height = sum(entry.line.y < first_rule for entry in run)
    if 2 * height > len(run) or any(map(_is_record, placed[1:height])):
        return
    for index in range(1, height):
        above, below = ([cell for cell in cells if cell] for cells in placed[index - 1 : index + 1])
        extents = [(cell[0].x0, cell[-1].x1) for cell in below]
        starts[index] &= any(len(_covered_columns(extents, cell)) > 1 for cell in above)


def _separate_records(starts: list[bool], placed: list[list[_Phrase]]) -> None:
    """Give each record a row, together with the lines over which its label wraps."""
    is_record = list(map(_is_record, placed))
    for index, (above, cells) in enumerate(pairwise(placed), 1):
        is_under_figure = any(
            cell and cell[0].text.istitle() and markers.is_numeric(word.text for word in figure)
            for figure, cell in zip(above[1:], cells[1:], strict=True)
        )
        if (is_record[index] or is_under_figure) and is_record[index - 1]:
            starts[index] = True
        elif above[0] and cells[0] and not any(above[1:]):
            starts[index] &= not _is_wrapped_label(above[0], cells[0])


def _is_wrapped_label(above: _Phrase, below: _Phrase) -> bool:
    """Return whether two lines are one label, and not a subheading and the label under it."""
    is_open = above[-1].font is below[0].font and not above[-1].text.endswith(":")
    return is_open and above[0].text[0].isupper() and below[0].text[0].islower()


def _is_record(cells: list[_Phrase]) -> bool:
    """Return whether a line has a label, and then figures in most of its cells."""
    is_full = bool(cells[0]) and 2 * sum(map(bool, cells)) > len(cells)
    return is_full and markers.is_numeric(join_words(cell) for cell in cells[1:] if cell)


def _merge_partial_columns(rows: list[list[Cell]]) -> list[list[Cell]]:
    """Merge a column that is only a header, or only currency signs, into its neighbor.

    A centered header may stand clear of its cells, and so look like a column of its own.
    """
    index = 0
    while len(rows) > 1 and index + 1 < len(rows[0]):
        has_one_header = bool(rows[0][index]) != bool(rows[0][index + 1])
        with_header = index if rows[0][index] else index + 1
        texts = {word.text for row in rows[1:] for line in row[index] for word in line}
        is_signs = bool(texts) and texts <= markers.CURRENCY_SIGNS
        if is_signs or (has_one_header and not any(row[with_header] for row in rows[1:])):
            for row in rows:
                left, right = row[index], row.pop(index + 1)
                if is_signs and left and right:
                    left[-1] = left[-1] + right.pop(0)
                left += right
        index += 1
    return rows


def _is_table(rows: list[list[Cell]], lines: list[TextLine], is_ruled: bool) -> bool:
    cells = [cell for row in rows for cell in row if cell]
    width, full_rows = len(rows[0]), sum(sum(map(bool, row)) > 1 for row in rows)
    if width < 2 or full_rows < 2 or len(cells) < _MIN_FILLED * width * len(rows):
        return False
    if is_ruled:
        return True
    if len({line.words[0].text for line in lines}) == 1:
        return False  # Every line has the same prefix, as in a comment or a log.
    if 2 * sum(map(markers.is_code, lines)) > len(lines) and not markers.is_bold(lines[0]):
        return False
    formula_lines = sum(bool(_FORMULA_OR_STATEMENT.search(line.text)) for line in lines)
    if formula_lines > _MAX_FORMULA_LINES * len(lines):
        return False
    if sum(map(_is_wordy, cells)) < _MIN_WORDY_CELLS * len(cells) or _is_table_of_contents(lines):
        return False
    if markers.is_bold(lines[0]) and not markers.is_bold(lines[-1]):
        return True
    # Terms with long descriptions are a definition list.
    is_terse = median(len(row[-1]) for row in rows) <= 1 and max(map(len, cells)) <= 2
    if full_rows == 2:
        return width > 2 and is_terse and len(cells) == 2 * width and _is_plain_table(cells)
    return width > 2 or is_terse


def _is_plain_table(cells: list[Cell]) -> bool:
    """Return whether two rows have one font and a capitalized header.

    A fraction or the labels of a figure do not.
    """
    styles = {(word.font, word.size) for cell in cells for line in cell for word in line}
    return len(styles) == 1 and all(cell[0][0].text.istitle() for cell in cells[: len(cells) // 2])


def _is_wordy(cell: Cell) -> bool:
    words = [word for line in cell for word in line]
    return any(
        word.text[0].isdecimal() or sum(map(str.isalpha, word.text)) > 1 or not word.font.is_italic
        for word in words
    )


def _is_table_of_contents(lines: list[TextLine]) -> bool:
    """Return whether the lines end in distant page numbers that never decrease."""
    if not all(map(markers.ends_in_page_number, lines)):
        return False
    pages = [line.words[-1].text.zfill(6) for line in lines]
    is_far = all(
        line.words[-1].x0 - line.words[-2].x1 > _MIN_GAP_IN_TOC * line.size for line in lines
    )
    return is_far and pages == sorted(pages)
