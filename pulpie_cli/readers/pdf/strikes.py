"""Find the lines that are drawn through text to strike it out."""

from bisect import bisect_left
from collections.abc import Iterator
from operator import attrgetter

from pulpie_cli.readers.pdf.model import Rect, Word, midline

# In ems.
_MIN_HEIGHT, _MAX_HEIGHT = 0.15, 0.48  # above the baseline: between an underline and an overline
_MIN_LENGTH = 0.25
_MAX_OVERHANG = 0.8  # A table's rule or a chart's grid line runs on past the text.
_MAX_THICKNESS = 0.25
_MAX_UNDERLINE_DEPTH = 0.3

_MAX_RULES = 2000  # per page
_MAX_FONT_SIZE = 60  # points


def find_strikes(words: list[Word], rules: list[Rect]) -> Iterator[Rect]:
    """Yield the area of each rule that runs through the middle of some words, and no farther."""
    horizontals = [rule for rule in rules if rule.x1 - rule.x0 > rule.y1 - rule.y0]
    if not horizontals or len(rules) > _MAX_RULES:
        return
    by_baseline = sorted(words, key=attrgetter("y"))
    baselines, sizes = [word.y for word in by_baseline], {word.size for word in words}
    smallest, largest = min(sizes, default=0), min(max(sizes, default=0), _MAX_FONT_SIZE)
    for rule in horizontals:
        x0, y0, x1, y1 = rule
        y = (y0 + y1) / 2
        start = bisect_left(baselines, y + _MIN_HEIGHT * smallest)
        crossed = [
            word
            for word in by_baseline[start : bisect_left(baselines, y + _MAX_HEIGHT * largest)]
            if word.x0 < x1
            and x0 < word.x1
            and _MIN_HEIGHT < (word.y - y) / word.size < _MAX_HEIGHT
        ]
        if not crossed:
            continue
        size = crossed[0].size
        overhang = max(min(word.x0 for word in crossed) - x0, x1 - max(word.x1 for word in crossed))
        is_stroke = x1 - x0 > _MIN_LENGTH * size and y1 - y0 < _MAX_THICKNESS * size
        if not is_stroke or overhang >= _MAX_OVERHANG * size or _has_corner(rule, rules, size):
            continue
        start = bisect_left(baselines, y - _MAX_UNDERLINE_DEPTH * size)
        above = by_baseline[start : bisect_left(baselines, y)]
        if not any(_underlines_base(crossed[0], word, y, horizontals) for word in above):
            middles = list(map(midline, crossed))
            yield Rect(x0, min(middles) - 1, x1, max(middles) + 1)


def _has_corner(rule: Rect, rules: list[Rect], size: float) -> bool:
    """Return whether a vertical ends at a rule, as in a frame. The side of a cell runs on past."""
    y, reach = (rule.y0 + rule.y1) / 2, _MAX_THICKNESS * size
    around = Rect(rule.x0 - 1, y - 1, rule.x1 + 1, y + 1)
    verticals = (x for x in rules if x.y1 - x.y0 > x.x1 - x.x0 and x.overlaps(around))
    return any(min(y - x.y0, x.y1 - y) < reach for x in verticals)


def _underlines_base(subscript: Word, base: Word, y: float, rules: list[Rect]) -> bool:
    """Return whether the rule through a subscript is the underline of the word before it."""
    is_base = base.size > subscript.size and abs(subscript.x0 - base.x1) < subscript.size
    middle = (base.x0 + base.x1) / 2
    return is_base and any(x0 < middle < x1 and y0 <= y <= y1 for x0, y0, x1, y1 in rules)
