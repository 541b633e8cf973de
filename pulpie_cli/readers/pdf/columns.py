"""Reading order: where a page is in columns, and where it is not."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from statistics import median

from pulpie_cli.readers.pdf.lines import merged, rows_of
from pulpie_cli.readers.pdf.model import Column, Line, Sheet

_Row = list[Line]
_Band = tuple[list[Line], list[Line]]
"""A left and a right column, or lines of the whole width and nothing."""

_NARROWEST = 0.2  # of the width that the columns share
_MOST_OVERRUN = 0.25  # of the right column
_LINES_TO_AN_OVERRUN = 20
_GUTTERS_TRIED = 4
_DEEPEST = 3
_FEWEST_ROWS = 3
_ROWS_OF_A_TALL_CELL = 7  # A column that is not of prose must have more.
_WORDS_IN_PROSE, _LETTERS_IN_PROSE = 4, 20  # a line
_DEEPEST_INDENT = 4  # ems
_SAME_WIDTH = 0.85
_FULL = 0.75  # of its column's width
_LEAST_NUMBERS = 0.25  # of the cells
_SHORT_PAGE = 0.6  # of the page's width; text that ends before it has no full line


def columns_of(sheets: Sequence[Sheet]) -> list[list[Column]]:
    """For each sheet, its columns in reading order."""
    found = [list(_split(sheet.lines, sheet, 0)) if sheet.lines else [] for sheet in sheets]
    _share_edges([column for columns in found for column in columns if column.is_whole_width])
    return found


def _split(lines: list[Line], sheet: Sheet, depth: int) -> Iterator[Column]:
    bands = _best_bands(lines) if depth < _DEEPEST else [(lines, [])]
    if len(bands) > 1:  # What crosses the page's gutter may have one of its own, as by a sidebar.
        bands = [part for band in bands for part in ([band] if band[1] else _best_bands(band[0]))]
    x0, x1 = min(line.x0 for line in lines), _right_edge(lines)
    for left, right in bands:
        if right:
            yield from _split(left, sheet, depth + 1)
            yield from _split(right, sheet, depth + 1)
        else:
            yield Column(merged(left), x0, x1, sheet, is_whole_width=not depth)


def _best_bands(lines: list[Line]) -> list[_Band]:
    rows = rows_of(lines)
    whole: list[_Band] = [(lines, [])]
    return max([whole, *(list(_bands(rows, x)) for x in _gutters(lines))], key=_merit)


def _right_edge(lines: list[Line]) -> float:
    """A few lines may stick out."""
    ends = sorted(line.x1 for line in lines)
    return ends[-1 - len(ends) // _LINES_TO_AN_OVERRUN]


def _gutters(lines: list[Line]) -> list[float]:
    """Places just left of where many lines start."""
    x0, x1 = min(line.x0 for line in lines), max(line.x1 for line in lines)
    margin = _NARROWEST * (x1 - x0)
    starts = Counter(
        round(line.x0 / 2) * 2 for line in lines if x0 + margin < line.x0 < x1 - margin
    )
    if not starts:
        return []
    return [(x0 + x1) / 2, *(x - 3.0 for x, _ in starts.most_common(_GUTTERS_TRIED))]


def _bands(rows: list[_Row], x: float) -> Iterator[_Band]:
    for is_whole, bands in groupby(_narrow_bands(rows, x), lambda band: not band[1]):
        if is_whole:
            yield [line for lines, _ in bands for line in lines], []
        else:
            yield from bands


def _narrow_bands(rows: list[_Row], x: float) -> Iterator[_Band]:
    x0, x1 = min(row[0].x0 for row in rows), max(row[-1].x1 for row in rows)

    def crosses(line: Line) -> bool:
        """A long word or a table may stick out of the left column."""
        sticks_out = line.x0 < (x0 + x) / 2 and line.x1 < x + _MOST_OVERRUN * (x1 - x)
        return line.x0 < x < line.x1 and not sticks_out

    for is_crossed, run in groupby(rows, lambda row: any(map(crosses, row))):
        if is_crossed:
            yield [line for row in run for line in row], []
            continue
        parts = [_sides(part, x) for part in _as_written(list(run))]
        for are_columns, alike in groupby(parts, lambda part: _are_columns(*part)):
            if are_columns:
                yield from alike
                continue
            # Some programs write straight across the columns, so that their order tells nothing.
            left, right = _sides([a + b for a, b in alike], x)
            is_prose = min(len(left), len(right)) >= _FEWEST_ROWS and _are_prose(left, right)
            yield (left, right) if is_prose else (left + right, [])


def _sides(rows: list[_Row], x: float) -> _Band:
    lines = [line for row in rows for line in row]
    return [line for line in lines if line.x0 < x], [line for line in lines if line.x0 >= x]


def _as_written(rows: list[_Row]) -> Iterator[list[_Row]]:
    """Cut wherever the file has all that is above before all that is below.

    A table falls into its rows, and columns stay whole.
    """
    latest = accumulate((max(line.order for line in row) for row in rows), max)
    earliest = list(accumulate((min(line.order for line in row) for row in reversed(rows)), min))
    start = 0
    for end, last in enumerate(latest, 1):
        if end == len(rows) or last < earliest[-1 - end]:
            yield rows[start:end]
            start = end


def _are_columns(left: list[Line], right: list[Line]) -> bool:
    if len(left) < _FEWEST_ROWS or not right:
        return False
    is_in_turn = any(
        median(line.order for line in first) < min(line.order for line in second)
        for first, second in ((left, right), (right, left))  # A sidebar may be written last.
    )
    if is_in_turn and len(rows_of(left)) > _ROWS_OF_A_TALL_CELL:
        return not _are_figures(left, right)
    return _are_prose(left, right)


def _are_figures(left: list[Line], right: list[Line]) -> bool:
    """A table may be written a column at a time: short cells, level, and many of them numbers."""
    cells = left + right
    rows = rows_of(cells)
    full_rows = len(rows_of(left)) + len(rows_of(right)) - len(rows)
    numbers = sum(not any(map(str.isalpha, cell.text)) for cell in cells)
    is_terse = all(
        median(len(cell.words) for cell in side) < _WORDS_IN_PROSE for side in (left, right)
    )
    return is_terse and full_rows > _FULL * len(rows) and numbers > _LEAST_NUMBERS * len(cells)


def _are_prose(left: list[Line], right: list[Line]) -> bool:
    """Columns of prose are equally wide, which those of a table seldom are, and break sentences."""
    whole = max(line.x1 for line in left) - min(line.x0 for line in left)
    widths = whole, _prose_width(left), _prose_width(right)
    if len(rows_of(left)) < _FEWEST_ROWS or min(widths) < _SAME_WIDTH * max(widths):
        return False
    if any(line.text[:1].islower() or not line.text.isascii() for line in left):
        return True
    # Or each line is a sentence, and none is a table's head.
    return all(len(line.words) > _WORDS_IN_PROSE for line in left + right)


def _prose_width(lines: list[Line]) -> float:
    """Nothing if they are not prose. If they are themselves in columns, that of the first."""
    left = min(line.x0 for line in lines)
    first = [line for line in lines if line.x0 - left < _DEEPEST_INDENT * line.size]
    width = max(line.x1 for line in first) - left
    full = [line for line in first if line.x1 - line.x0 > _FULL * width]
    wordy = sum(
        len(line.words) >= _WORDS_IN_PROSE or len(line.text) >= _LETTERS_IN_PROSE for line in full
    )
    return width if 2 * wordy >= len(rows_of(lines)) else 0


def _share_edges(columns: list[Column]) -> None:
    """A page of short or indented lines has the margins of the pages like it."""
    alike: defaultdict[tuple[int, int], list[Column]] = defaultdict(list)
    for column in columns:
        alike[column.sheet.page % 2, round(column.sheet.box.x1)].append(column)
    for group in alike.values():
        left = median(column.left for column in group)
        right = median(column.right for column in group)
        for column in group:
            page = column.sheet.box
            column.left, column.right = min(column.left, left), max(column.right, right)
            if column.right - page.x0 < _SHORT_PAGE * (page.x1 - page.x0):
                column.right = max(column.right, page.x1 - (column.left - page.x0))


def _merit(bands: list[_Band]) -> int:
    """The lines that are in columns, less those that reach into the next."""
    merit = 0
    for left, right in bands:
        if right:
            edge = min(line.x0 for line in right)
            merit += len(left) + len(right) - 2 * sum(line.x1 > edge for line in left)
    return merit
