"""Tell a chart from a table. Its frame is a grid and its labels line up, but it has an axis."""

import re
from collections import defaultdict
from itertools import groupby, pairwise
from math import isclose
from operator import attrgetter

from pulpie_cli.readers.pdf.model import Cell, Word

_MIN_TICKS = 5
_TICK = re.compile(r"[$€£]?[-−–]?\d[\d,.]{0,12}%?")
_TICK_TO_DIGITS = str.maketrans("−–", "--", ",")


def is_chart(rows: list[list[Cell]]) -> bool:
    """Return whether these cells hold the tick labels of an axis."""
    words = {word for row in rows for cell in row for line in cell for word in line}
    numbers = sorted((word for word in words if _TICK.fullmatch(word.text)), key=attrgetter("y"))
    if len(numbers) < _MIN_TICKS:
        return False
    # A table may count up from 0 in its header, or in a row that has a label.
    labeled = {round(word.y) for word in words.difference(numbers)}
    baselines = [list(row) for _, row in groupby(numbers, lambda word: round(word.y))]
    lower = (x for x in baselines[(len(baselines) + 1) // 2 :] if round(x[0].y) not in labeled)
    if any(_find_origin(sorted(row, key=attrgetter("x0"))) == 0 for row in lower):
        return True
    # A table may count down in a column, but has something else in those rows.
    by_right_edge: defaultdict[int, list[Word]] = defaultdict(list)
    for word in numbers:
        by_right_edge[round(word.x1 / word.size)].append(word)
    axes = (column for column in by_right_edge.values() if _find_origin(column[::-1]) is not None)
    ticks = {word for axis in axes for word in axis}
    others = {round(word.y) for word in words - ticks}
    return 2 * sum(round(tick.y) not in others for tick in ticks) > len(ticks)


def _find_origin(words: list[Word]) -> float | None:
    """Return the first of these numbers if they rise in equal steps."""
    if len(words) < _MIN_TICKS:
        return None
    try:
        values = [float(word.text.strip("$€£%").translate(_TICK_TO_DIGITS)) for word in words]
    except ValueError:
        return None
    step = values[1] - values[0]
    is_even = step > 0 and all(isclose(b - a, step) for a, b in pairwise(values))
    return values[0] if is_even else None
