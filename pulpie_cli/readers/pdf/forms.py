"""Put the values of a form's fields among the words of its page, beside their labels."""

import re
from collections.abc import Sequence

from pulpie_cli.readers.pdf.characters import normalize_text
from pulpie_cli.readers.pdf.model import FieldValue, Font, Rect, TextLayer, Word, midline
from pulpie_cli.text.strings import one_line

# In ems.
_SPACE = 0.3
_LETTER_WIDTH = 0.5
_LINE_PITCH = 1.2
_MAX_ONE_LINE_HEIGHT = 2.6  # of a field
_MAX_CHECK_BOX_DISTANCE = 3  # from its label

_DEFAULT_SIZE = 10  # points
_BLANK = re.compile(r"_{3,}|\.{5,}")


def insert_field_values(layer: TextLayer, values: Sequence[FieldValue], turns: int) -> None:
    """Add each value to the layer's words, next to its label in the content stream too."""
    upright = (value._replace(box=value.box.rotate(turns)) for value in values)
    for box, text, is_check_box in sorted(upright, key=lambda value: (value.box.x0, value.box.y0)):
        lines = [line for raw in text.splitlines() if (line := normalize_text(one_line(raw)))]
        if lines and box.overlaps(layer.box):
            _insert_value(layer, box, lines, is_check_box=is_check_box)


def _insert_value(layer: TextLayer, box: Rect, lines: list[str], *, is_check_box: bool) -> None:
    words, font = layer.words, Font(is_field_value=True)
    level = [word for word in words if box.y0 <= midline(word) <= box.y1]
    blanks = (word for word in level if word.x0 < box.x1 and box.x0 < word.x1)
    if blank := next((word for word in blanks if _BLANK.search(word.text)), None):
        value = " ".join(lines)
        blank.text = one_line(_BLANK.sub(lambda _: f" {value}", blank.text, count=1))
        return
    middle = (box.x0 + box.x1) / 2
    before = max((w for w in level if w.x1 < middle), key=lambda word: word.x1, default=None)
    after = min((w for w in level if w.x0 > middle), key=lambda word: word.x0, default=None)
    if before and _has_rule_between(layer, before, box.x0):
        before = None
    is_near = after and after.x0 - box.x1 < _MAX_CHECK_BOX_DISTANCE * after.size
    is_nearer = after and (not before or after.x0 - box.x1 < box.x0 - before.x1)
    if is_check_box and after and is_near and is_nearer:
        x1 = after.x0 - _SPACE * after.size
        mark = Word(lines[0], min(box.x0, x1), x1, after.y, after.size, font)
        words.insert(words.index(after), mark)
        return
    label = before or min(
        (word for word in words if word.y <= box.y1 and word.x0 < box.x1),
        key=lambda word: (abs(box.y0 - word.y) + max(box.x0 - word.x1, 0), -word.x1),
        default=None,
    )
    size = label.size if label else _DEFAULT_SIZE
    y = min(box.y0 + _LINE_PITCH * size, box.y1)
    if level and (before or box.y1 - box.y0 < _MAX_ONE_LINE_HEIGHT * size):
        y = (before or min(level, key=lambda word: abs(word.y - y))).y
    # A label with a colon and its value are one phrase, not two cells of a table.
    x0 = before.x1 + _SPACE * size if before and before.text.endswith(":") else box.x0
    text = " ".join(lines)
    value_word = Word(text, x0, min(x0 + _LETTER_WIDTH * size * len(text), box.x1), y, size, font)
    words.insert(words.index(label) + 1 if label else 0, value_word)


def _has_rule_between(layer: TextLayer, word: Word, x: float) -> bool:
    """Return whether a word is in another cell of a grid than the position to its right."""
    y = midline(word)
    return any(word.x1 <= rule.x0 <= x + 1 and rule.y0 < y < rule.y1 for rule in layer.rules)
