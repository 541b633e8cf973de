"""Split pages into columns, in reading order."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from statistics import median

from pulpie_cli.readers.pdf.layout.lines import group_rows, merge_rows
from pulpie_cli.readers.pdf.model import Column, TextLayer, TextLine

_Row = list[TextLine]
_Band = tuple[list[TextLine], list[TextLine]]
"""The lines of a left and a right column, or full-width lines and an empty list."""

_MIN_COLUMN_WIDTH = 0.2  # of the width of all the text
_MAX_OVERRUN = 0.25  # of the right column's width
_LINES_PER_OVERRUN = 20
_MAX_GUTTERS_TRIED = 4
_MAX_SPLIT_DEPTH = 3
_MIN_ROWS = 3
_MAX_ROWS_IN_CELL = 7  # A column that is not prose must have more rows.
_MIN_WORDS_IN_PROSE = 4  # per line
_MIN_LETTERS_IN_PROSE = 20
_MAX_INDENT = 4  # ems
_MIN_WIDTH_RATIO = 0.85  # between columns of prose
_MIN_FULL = 0.75  # of a column's width, or of a table's rows
_MIN_NUMERIC_CELLS = 0.25  # of a table's cells
_MIN_TEXT_WIDTH = 0.6  # of the page's width; text that ends before it has no full line


def find_columns(layers: Sequence[TextLayer]) -> list[list[Column]]:
    """Return the columns of each layer, in reading order."""
    pages = [list(_split_columns(layer.lines, layer, 0)) if layer.lines else [] for layer in layers]
    _infer_margins([column for columns in pages for column in columns if column.is_full_width])
    return pages


def _split_columns(lines: list[TextLine], layer: TextLayer, depth: int) -> Iterator[Column]:
    """Split lines at their best gutter, and then each side in the same way."""
    bands = _choose_bands(lines) if depth < _MAX_SPLIT_DEPTH else [(lines, [])]
    if len(bands) > 1:
        # A band that crosses the page's gutter may have its own, as beside a sidebar.
        bands = [part for band in bands for part in ([band] if band[1] else _choose_bands(band[0]))]
    x0, x1 = min(line.x0 for line in lines), _find_right_edge(lines)
    for left, right in bands:
        if right:
            yield from _split_columns(left, layer, depth + 1)
            yield from _split_columns(right, layer, depth + 1)
        else:
            yield Column(merge_rows(left), x0, x1, layer, is_full_width=not depth)


def _choose_bands(lines: list[TextLine]) -> list[_Band]:
    rows = group_rows(lines)
    unsplit: list[_Band] = [(lines, [])]
    return max(
        [unsplit, *(list(_split_bands(rows, x)) for x in _candidate_gutters(lines))],
        key=_score_bands,
    )


def _score_bands(bands: list[_Band]) -> int:
    """Count the lines that are in columns, with a penalty for each that reaches into the next."""
    score = 0
    for left, right in bands:
        if right:
            edge = min(line.x0 for line in right)
            score += len(left) + len(right) - 2 * sum(line.x1 > edge for line in left)
    return score


def _find_right_edge(lines: list[TextLine]) -> float:
    """Return where the lines end, ignoring the few that may stick out."""
    ends = sorted(line.x1 for line in lines)
    return ends[-1 - len(ends) // _LINES_PER_OVERRUN]


def _candidate_gutters(lines: list[TextLine]) -> list[float]:
    """Return the middle of the text, and the positions just left of where many lines start."""
    x0, x1 = min(line.x0 for line in lines), max(line.x1 for line in lines)
    margin = _MIN_COLUMN_WIDTH * (x1 - x0)
    starts = Counter(
        round(line.x0 / 2) * 2 for line in lines if x0 + margin < line.x0 < x1 - margin
    )
    if not starts:
        return []
    return [(x0 + x1) / 2, *(x - 3.0 for x, _ in starts.most_common(_MAX_GUTTERS_TRIED))]


def _split_bands(rows: list[_Row], x: float) -> Iterator[_Band]:
    """Cut rows into bands for a gutter at `x`, joining adjacent full-width bands."""
    for is_full_width, bands in groupby(_classify_runs(rows, x), lambda band: not band[1]):
        if is_full_width:
            yield [line for lines, _ in bands for line in lines], []
        else:
            yield from bands


def _classify_runs(rows: list[_Row], x: float) -> Iterator[_Band]:
    """Yield each run of rows as two columns if it is in columns at `x`, and else as full width."""
    x0, x1 = min(row[0].x0 for row in rows), max(row[-1].x1 for row in rows)

    def crosses(line: TextLine) -> bool:
        """Return whether a line spans the gutter. A long word or a table may jut into it."""
        sticks_out = line.x0 < (x0 + x) / 2 and line.x1 < x + _MAX_OVERRUN * (x1 - x)
        return line.x0 < x < line.x1 and not sticks_out

    for is_crossed, run in groupby(rows, lambda row: any(map(crosses, row))):
        if is_crossed:
            yield [line for row in run for line in row], []
            continue
        parts = [_split_sides(part, x) for part in _split_by_stream_order(list(run))]
        for are_columns, same_kind in groupby(parts, lambda part: _are_columns(*part)):
            if are_columns:
                yield from same_kind
                continue
            # Some programs draw straight across the columns, so the stream's order says nothing.
            left, right = _split_sides([a + b for a, b in same_kind], x)
            is_prose = min(len(left), len(right)) >= _MIN_ROWS and _are_prose(left, right)
            yield (left, right) if is_prose else (left + right, [])


def _split_sides(rows: list[_Row], x: float) -> _Band:
    lines = [line for row in rows for line in row]
    return [line for line in lines if line.x0 < x], [line for line in lines if line.x0 >= x]


def _split_by_stream_order(rows: list[_Row]) -> Iterator[list[_Row]]:
    """Cut wherever the content stream has everything above before everything below.

    This splits a table into its rows, and leaves columns whole.
    """
    latest = accumulate((max(line.order for line in row) for row in rows), max)
    earliest = list(accumulate((min(line.order for line in row) for row in reversed(rows)), min))
    start = 0
    for end, last in enumerate(latest, 1):
        if end == len(rows) or last < earliest[-1 - end]:
            yield rows[start:end]
            start = end


def _are_columns(left: list[TextLine], right: list[TextLine]) -> bool:
    if len(left) < _MIN_ROWS or not right:
        return False
    is_sequential = any(
        median(line.order for line in first) < min(line.order for line in second)
        for first, second in ((left, right), (right, left))  # A sidebar may be drawn last.
    )
    if is_sequential and len(group_rows(left)) > _MAX_ROWS_IN_CELL:
        return not _are_table_columns(left, right)
    return _are_prose(left, right)


def _are_table_columns(left: list[TextLine], right: list[TextLine]) -> bool:
    """Return whether two sides are a table that was drawn a column at a time.

    Its cells are short and share baselines, and many of them are numbers.
    """
    cells = left + right
    rows = group_rows(cells)
    full_rows = len(group_rows(left)) + len(group_rows(right)) - len(rows)
    numbers = sum(not any(map(str.isalpha, cell.text)) for cell in cells)
    is_terse = all(
        median(len(cell.words) for cell in side) < _MIN_WORDS_IN_PROSE for side in (left, right)
    )
    return (
        is_terse and full_rows > _MIN_FULL * len(rows) and numbers > _MIN_NUMERIC_CELLS * len(cells)
    )


def _are_prose(left: list[TextLine], right: list[TextLine]) -> bool:
    """Return whether two sides are columns of prose.

    Unlike those of most tables, they are equally wide and break lines in mid-sentence.
    """
    left_width = max(line.x1 for line in left) - min(line.x0 for line in left)
    widths = left_width, _prose_width(left), _prose_width(right)
    if len(group_rows(left)) < _MIN_ROWS or min(widths) < _MIN_WIDTH_RATIO * max(widths):
        return False
    if any(line.text[:1].islower() or not line.text.isascii() for line in left):
        return True
    # Or else each line is a sentence, and none is short enough to be a table's header.
    return all(len(line.words) > _MIN_WORDS_IN_PROSE for line in left + right)


def _prose_width(lines: list[TextLine]) -> float:
    """Return the width of lines of prose, or 0 if they are not prose.

    If the lines are themselves in columns, this is the width of the first.
    """
    left = min(line.x0 for line in lines)
    first = [line for line in lines if line.x0 - left < _MAX_INDENT * line.size]
    width = max(line.x1 for line in first) - left
    full = [line for line in first if line.x1 - line.x0 > _MIN_FULL * width]
    wordy = sum(
        len(line.words) >= _MIN_WORDS_IN_PROSE or len(line.text) >= _MIN_LETTERS_IN_PROSE
        for line in full
    )
    return width if 2 * wordy >= len(group_rows(lines)) else 0


def _infer_margins(columns: list[Column]) -> None:
    """Widen a page of short or indented lines to the margins of similar pages."""
    similar: defaultdict[tuple[int, int], list[Column]] = defaultdict(list)
    for column in columns:
        similar[column.layer.page % 2, round(column.layer.box.x1)].append(column)
    for group in similar.values():
        left = median(column.left for column in group)
        right = median(column.right for column in group)
        for column in group:
            page = column.layer.box
            column.left, column.right = min(column.left, left), max(column.right, right)
            if column.right - page.x0 < _MIN_TEXT_WIDTH * (page.x1 - page.x0):
                column.right = max(column.right, page.x1 - (column.left - page.x0))
