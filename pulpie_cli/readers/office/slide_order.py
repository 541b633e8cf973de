"""Put the shapes of a slide in reading order, from where they are and how their text is set."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

EMU_PER_CM = 360_000

_ROW_TOLERANCE = EMU_PER_CM // 2
_MAX_OVERLAP_SHARE = 0.2  # A box is larger than its text, so neighbors often overlap a little.
_MAX_LABEL_WIDTH = 0.5  # A box this much narrower than the next is its label, not its peer.
_NUMBER = re.compile(r"[^\w\s]{0,2}([0-9]{1,9})")
_PICTURE_TOP = 5 * _ROW_TOLERANCE  # Enough to share a row with the text that starts beside it.
_NOTE_GAP = 3 * _ROW_TOLERANCE  # beyond the gap under the headings
_MAX_ROWS_IN_PLAIN_COLUMN = 3  # More rows of boxes, with no heading that stands out, are a table.
_MAX_DEPTH = 3  # of columns within columns


class ShapeBox(NamedTuple):
    """Where a shape is, in EMU, and how its text starts."""

    left: int
    top: int
    width: int
    height: int
    prominence: tuple[float, bool] = (0, False)
    """The size of its first text, and whether that is bold."""
    text: str = ""
    """Its paragraphs, one to a line. A picture has none."""


_Shape = tuple[int, ShapeBox]
_Span = tuple[float, float]


def reading_order(boxes: Sequence[ShapeBox]) -> list[int]:
    """Return the indexes of the boxes from top to bottom, but a column at a time in columns."""
    return [index for index, _ in _order(list(enumerate(boxes)), _MAX_DEPTH)]


def _order(shapes: list[_Shape], depth: int) -> Iterator[_Shape]:
    if len(shapes) == 1 or depth == 0:
        yield from _sort_by_position(shapes)
        return
    for bands in _find_sections(_cut(shapes, _vertical_span)):
        for run in [[band] for band in bands] if _reads_by_row(bands) else [bands]:
            columns = _cut(list(chain.from_iterable(run)), _horizontal_span)
            for column in columns:
                yield from _order(column, depth - 1 if len(columns) > 1 else 0)


def _find_sections(bands: list[list[_Shape]]) -> Iterator[list[list[_Shape]]]:
    """Group the rows of shapes that stand in the same columns."""
    section: list[list[_Shape]] = []
    gutters: list[float] = []
    for band in bands:
        if not section or not _fits(band, gutters) or _starts_again(section, band):
            if section:
                yield section
            section, gutters = [], _find_gutters(band)
        section.append(band)
    if section:
        yield section


def _find_gutters(band: list[_Shape]) -> list[float]:
    """Return the middle of each gap between the columns of a row."""
    columns = [[_horizontal_span(box) for _, box in run] for run in _cut(band, _horizontal_span)]
    return [(max(end for _, end in left) + right[0][0]) / 2 for left, right in pairwise(columns)]


def _fits(band: list[_Shape], gutters: list[float]) -> bool:
    spans = (_horizontal_span(box) for _, box in band)
    crosses = (bisect_right(gutters, start) != bisect_right(gutters, end) for start, end in spans)
    return bool(gutters) and not any(crosses)


def _starts_again(section: list[list[_Shape]], band: list[_Shape]) -> bool:
    """Return whether a row is a note well below the columns, or starts another row of cards."""
    if len(section) == 1:
        return False
    if len(band) == 1:
        return _gap_between(section[-1], band) > _gap_between(*section[:2]) + _NOTE_GAP
    lowest = min(box.prominence for _, box in band)
    above = max(box.prominence for _, box in section[-1])
    return lowest > above and lowest >= section[0][0][1].prominence


def _gap_between(above: list[_Shape], below: list[_Shape]) -> int:
    return below[0][1].top - above[0][1].top - above[0][1].height


def _reads_by_row(bands: list[list[_Shape]]) -> bool:
    """Return whether rows of boxes are labels with their values, or whole items in a grid."""
    texts = (sorted(box for _, box in band if box.text) for band in bands)
    rows = [row for row in texts if len(row) > 1]
    if len(rows) <= 1:
        return False
    if all(_is_label_of(row[0], row[1]) for row in rows[1:]) or _has_number_column(rows):
        return True
    columns = list(zip(*rows[:2], strict=False))
    if all(above.prominence > below.prominence for above, below in columns):
        return False
    is_plain = len({box.prominence for row in rows for box in row}) == 1
    if _are_whole_items(rows[0] + rows[1]) or (is_plain and len(rows) > _MAX_ROWS_IN_PLAIN_COLUMN):
        return True
    if all(row[0].width <= _MAX_LABEL_WIDTH * row[1].width for row in rows):
        return True
    if any(len(row) > 2 for row in rows):
        return False
    (first, second), below = rows[0], rows[1][0]
    gutter = max(second.left - first.left - first.width, 0)
    return gutter < (below.top - first.top - first.height) / 2


def _is_label_of(label: ShapeBox, value: ShapeBox) -> bool:
    asks = label.text.endswith((":", "?")) and not value.text.endswith((":", "?"))
    return asks or label.prominence > value.prominence


def _has_number_column(rows: list[list[ShapeBox]]) -> bool:
    """Return whether each row has numbers and words in the same places, as a table or an agenda."""
    body = rows[1:] if len(rows) > 2 else rows  # The first may be a header.
    first, *others = ([bool(_NUMBER.match(box.text)) for box in row] for row in body)
    return len(set(first)) > 1 and all(kinds == first for kinds in others)


def _are_whole_items(boxes: list[ShapeBox]) -> bool:
    """Return whether boxes are numbered in this order, or each has several paragraphs."""
    numbers = [int(match[1]) if (match := _NUMBER.search(box.text)) else 0 for box in boxes]
    return numbers == list(range(1, len(boxes) + 1)) or all("\n" in box.text for box in boxes)


def _cut(shapes: list[_Shape], span_of: Callable[[ShapeBox], _Span]) -> list[list[_Shape]]:
    """Split shapes at every gap along one axis."""
    groups: list[list[_Shape]] = []
    reached = float("-inf")
    for shape in sorted(shapes, key=lambda shape: span_of(shape[1])):
        start, end = span_of(shape[1])
        if start > reached:
            groups.append([])
        groups[-1].append(shape)
        reached = max(reached, end)
    return groups


def _horizontal_span(box: ShapeBox) -> _Span:
    return _shrink(box.left, box.width)


def _vertical_span(box: ShapeBox) -> _Span:
    """Return the top and bottom. A picture may lie behind several rows, so only its top counts."""
    return _shrink(box.top, box.height if box.text else min(box.height, _PICTURE_TOP))


def _shrink(start: int, size: int) -> _Span:
    margin = min(size * _MAX_OVERLAP_SHARE, _ROW_TOLERANCE)
    return start + margin, start + size - margin


def _sort_by_position(shapes: list[_Shape]) -> list[_Shape]:
    rows, row = [], None
    for index, box in sorted(shapes, key=lambda shape: shape[1].top):
        row = box.top if row is None or box.top - row > _ROW_TOLERANCE else row
        rows.append((row, box.left, index, box))
    return [(index, box) for *_, index, box in sorted(rows)]
