"""Recognize list markers, dot leaders, captions, code and bold text in a line."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from pulpie_cli.readers.pdf.layout.lines import WIDE_GAP, join_words
from pulpie_cli.readers.pdf.model import Column, TextLine, Word

BULLETS = "•◦▪▫■□●○‣⁃∙·➢►▶▸✓✔❖◆◇"
_MARKER = re.compile(
    rf"[{BULLETS}] ?(?=\S)|(?:[-–—−*∗]|\[\d{{1,3}}\]"
    r"|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5})\)|(?:\d{1,3}|[a-z]|[ivx]{2,5})\.) (?=\S)"
)
_LEADER = re.compile(r"(?<![.·…])(?: ?[.·…]){4,}+ ?(?=[\divxlc][\divxlc, –-]{0,40}$)")
_LEADER_DOTS = ".·…"
_MIN_LEADER_DOTS = 4  # Fewer are an ellipsis, or stand for a missing value.
_ANY_LEADER = re.compile(rf"[{_LEADER_DOTS}](?: ?[{_LEADER_DOTS}]){{{_MIN_LEADER_DOTS - 1}}}")
_LEADER_TOLERANCE = 0.03  # ems by which the steps between its dots may differ
CURRENCY_SIGNS = frozenset("$€£¥")
_RIGHT_LABEL = re.compile(r" (\[[A-Z][\w ]+\]|\((?P<number>\d+(\.\d+)?)\))$")
_MAX_LABEL_LENGTH = 30
_MAX_TOC_ENTRY_LENGTH = 600  # characters, with its dots
_MIN_GAP_BEFORE_PAGE_NUMBER = 2.0  # ems
MAX_MARKER_GAP = 3.4  # ems between a list marker and its text
CAPTION = re.compile(
    r"(fig(ure|\.)?|table|tab\.|listing|abbildung|tabelle|example)"
    r" ?[\dIVX]+([.-]\d+)*([.:]| [–—-]|$)",
    re.I,
)
SENTENCE_END = re.compile(r"""[.!?:。！？][)"'”’\]]*\d{0,2}$""")
_MIN_MARKER_GAP = 0.6  # ems; wider than a space
_ALIGNMENT_TOLERANCE = 1  # points


def list_marker(line: TextLine) -> str:
    """Return the bullet or number that would make the line a list item, or an empty string."""
    if match := _MARKER.match(line.text):
        return match[0].rstrip()
    # Word's second-level bullet is the letter "o" in Courier.
    is_hollow_bullet = line.text.startswith("o ") and line.words[0].font.is_mono
    return "o" if is_hollow_bullet and not line.words[1].font.is_mono else ""


def is_marker(text: str) -> bool:
    """Return whether a text is only a bullet or a list number."""
    match = _MARKER.match(f"{text} x")
    return bool(match and match.end() > len(text))


def text_start(line: TextLine) -> float:
    """Return the x at which the text after a list marker starts."""
    return next((word.x0 for word in line.words[1:] if word.has_space_before), line.x0)


def find_leader(line: TextLine) -> re.Match[str] | None:
    """Find the dots between a table-of-contents entry and its page number."""
    return (
        _LEADER.search(line.text)
        if len(line.text) < _MAX_TOC_ENTRY_LENGTH and has_leader(line)
        else None
    )


def has_leader(line: TextLine) -> bool:
    return bool(_ANY_LEADER.search(line.text))


def strip_leaders(line: TextLine) -> list[Word]:
    """Return a line's words without the dots that lead from a label to its values."""
    if not has_leader(line):
        return line.words
    words: list[Word] = []
    leader: list[Word] = []
    for is_dots, group in groupby(line.words, lambda word: not word.text.strip(_LEADER_DOTS)):
        run = list(group)
        if not is_dots:
            run[0], leader = _strip_last_dot_of(leader, run[0]), []
            words += (_strip_trailing_dots(word, _MIN_LEADER_DOTS) for word in run)
        elif not any(_ANY_LEADER.search(join_words(part)) for part in _split_at_gaps(run)):
            words += run
        else:  # The first dot may touch the label.
            words[-1:], leader = [_strip_trailing_dots(word, 1) for word in words[-1:]], run
    return words or line.words


def _strip_last_dot_of(leader: list[Word], value: Word) -> Word:
    """Return a value without a first dot that is in step with the leader's, unlike that of `.5`."""
    if len(leader) < 2 or value.text[0] not in _LEADER_DOTS:
        return value
    before, last = leader[-2:]
    if abs((value.x0 - last.x0) - (last.x0 - before.x0)) > _LEADER_TOLERANCE * value.size:
        return value
    return replace(value, text=value.text[1:], x0=value.x0 + last.x1 - last.x0)


def _split_at_gaps(words: list[Word]) -> Iterator[list[Word]]:
    start = 0
    for end, (last, word) in enumerate(pairwise(words), 1):
        if word.x0 - last.x1 > WIDE_GAP * word.size:
            yield words[start:end]
            start = end
    yield words[start:]


def _strip_trailing_dots(word: Word, min_dots: int) -> Word:
    text = word.text.rstrip(_LEADER_DOTS)
    if not text or len(word.text) - len(text) < min_dots:
        return word
    return replace(word, text=text, x1=word.x0 + (word.x1 - word.x0) * len(text) / len(word.text))


def ends_in_page_number(line: TextLine) -> bool:
    if len(line.words) < 2 or not line.words[-1].text.isdecimal():
        return False
    return line.words[-1].x0 - line.words[-2].x1 > _MIN_GAP_BEFORE_PAGE_NUMBER * line.size


def is_numeric(texts: Iterable[str]) -> bool:
    """Return whether most of these texts have no letters, as a table's figures and dashes do."""
    has_letters = [any(map(str.isalpha, text)) for text in texts]
    return 2 * sum(has_letters) < len(has_letters)


def is_code(line: TextLine) -> bool:
    """Return whether a line is monospaced, apart from a line number and symbols.

    Symbols that a monospaced font lacks are taken from another font.
    """
    has_mono = False
    for word in line.words:
        if word.font.is_mono:
            has_mono = True
        elif word.text[0].isalnum() and not (word is line.words[0] and word.text.isdecimal()):
            return False
    if not has_mono or all(word.link for word in line.words):
        return False
    return line.words[0].font.is_mono or not list_marker(line)


def is_bold(line: TextLine) -> bool:
    """Return whether a line is bold, apart from code and symbols, which may have no bold face."""
    plain = (
        word for word in line.words if not (word.font.is_bold or word.font.is_mono or word.script)
    )
    if any(word.text[0].isalnum() and len(word.text) > 1 for word in plain):
        return False
    return any(word.font.is_bold for word in line.words)


def ends_in_label(line: TextLine) -> bool:
    """Return whether a label stands far right: a formula's `(8)`, a definition's `[Function]`."""
    label = _RIGHT_LABEL.search(line.text[-_MAX_LABEL_LENGTH:])
    if not label or (label["number"] and "=" not in line.text):
        return False
    return any(
        word.text[0] in "[(" and word.x0 - last.x1 > WIDE_GAP * line.size
        for last, word in pairwise(line.words[-4:])
    )


def punctuate_list_numbers(column: Column) -> None:
    """Add a full stop to bare list numbers, without which a list looks like a table or prose."""
    for items in _find_numbered_runs(column.lines):
        if len(items) > 1:
            for line in items:
                line.words[0].text += "."
                line.text = join_words(line.words)


def _find_numbered_runs(lines: list[TextLine]) -> Iterator[list[TextLine]]:
    """Yield runs of lines that count up from 1, with only their continuation lines between."""
    items: list[TextLine] = []
    for before, line in zip([None, *lines], lines, strict=False):
        has_next_number = items and _is_numbered_item(line, len(items) + 1)
        if has_next_number and _aligns_with_text(line.words[1].x0, items[0]):
            items.append(line)
        elif not (items and _aligns_with_text(line.x0, items[0])):
            yield items
            is_first = _is_numbered_item(line, 1) and not (
                before and _is_table_header(before, line)
            )
            items = [line] if is_first else []
    yield items


def _is_numbered_item(line: TextLine, number: int) -> bool:
    if len(line.words) < 2 or line.words[0].text != str(number):
        return False
    marker_gap, *gaps = ((word.x0 - last.x1) / line.size for last, word in pairwise(line.words))
    first = line.words[1]
    is_text = first.text[0].isalpha() and not (first.font.is_mono or is_bold(line))
    is_marker_gap = _MIN_MARKER_GAP < marker_gap < MAX_MARKER_GAP
    return is_text and is_marker_gap and max(gaps, default=0) < WIDE_GAP and not find_leader(line)


def _aligns_with_text(x: float, item: TextLine) -> bool:
    return abs(x - item.words[1].x0) < _ALIGNMENT_TOLERANCE


def _is_table_header(line: TextLine, item: TextLine) -> bool:
    return len(line.words) > 1 and _aligns_with_text(line.words[1].x0, item)
