"""The HTML of running text and of code."""

import re
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from itertools import groupby, pairwise
from statistics import median

from pulpie_cli.html.fragments import footnote_reference_html
from pulpie_cli.readers.pdf.hyphens import Hyphens
from pulpie_cli.readers.pdf.lines import text_of
from pulpie_cli.readers.pdf.model import Line, Word

_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0e7f\u2e80-\u9fff\uff00-\uffef]{2}")
_ADDRESS = re.compile(r"[(<]?(https?:|www\.)")
_REST_OF_ADDRESS = re.compile(r"[./_=]\w|/$")
_WIDEST_INDENT = 200
_MOST_BLANK_LINES = 2
_WIDEST_CODE_PITCH = 1.6  # ems; lines that are all farther apart have blank ones between them
_LONG_WORD = 4  # letters
_AS_TYPED = str.maketrans("’−∗␣", "'-* ")


def running_text(lines: Sequence[list[Word]], hyphens: Hyphens, *, is_plain: bool = False) -> str:
    """`is_plain` leaves out bold and italics, which say nothing in a heading."""
    html = []
    for link, linked in groupby(_unbroken(lines, hyphens), lambda word: word.link):
        words = list(linked)
        inner = "".join(
            _styled(list(run), tags)
            for tags, run in groupby(words, lambda word: _tags(word, is_plain))
        )
        if link:
            inner = f'{" " * words[0].is_spaced}<a href="{escape(link)}">{inner.lstrip()}</a>'
        html.append(inner)
    return "".join(html).lstrip()


def _unbroken(lines: Sequence[list[Word]], hyphens: Hyphens) -> list[Word]:
    words: list[Word] = []
    for line in filter(None, lines):
        is_spaced = False
        if words and not _is_broken_address(words[-1], line[0]):
            last, ending = words[-1], text_of(words[-3:])
            if last.text.endswith("-"):
                joint = hyphens.joint(ending, text_of(line[:3]))
                words[-1] = replace(last, text=last.text[:-1] + joint)
            else:
                is_dash = len(ending) > 1 and ending[-1] in "—–" and ending[-2] != " "
                is_spaced = not (
                    is_dash or _UNSPACED_SCRIPT.fullmatch(ending[-1] + line[0].text[0])
                )
        line[0].is_spaced = is_spaced
        words += line
    return words


def _is_broken_address(last: Word, first: Word) -> bool:
    if last.link:
        return last.link == first.link and last.text + first.text in last.link
    is_broken = last.text[-1] in "/_=?&:" and _ADDRESS.match(last.text)
    return bool(is_broken and _REST_OF_ADDRESS.search(first.text))


def _tags(word: Word, is_plain: bool) -> tuple[str, ...] | int:
    """The tags around a word, or the number of its footnote."""
    font = word.font
    if word.note:
        return word.note
    if word.shift:
        return (word.shift,)
    if font.is_mono:
        return () if word.link and word.text in word.link else ("code",)
    return () if is_plain else ("b",) * font.is_bold + ("i",) * font.is_italic


def _styled(words: list[Word], tags: tuple[str, ...] | int) -> str:
    if isinstance(tags, int):
        return footnote_reference_html(tags)
    html = escape(text_of(words), quote=False)
    for tag in tags:
        html = f"<{tag}>{html}</{tag}>"
    return " " * words[0].is_spaced + html


def code_text(lines: Sequence[Line]) -> str:
    """Spaces and blank lines are counted from where the words stand."""
    rows = [line.words for line in lines]
    if all(not row[0].font.is_mono and row[0].text.isdecimal() for row in rows):
        rows = [row[1:] for row in rows]  # Line numbers.
    words = [word for row in rows for word in row]
    width = _cell_width(words)
    left = min(word.x0 for word in words)
    steps = [line.y - last.y for last, line in pairwise(lines)]
    pitch = max(min([*steps, _WIDEST_CODE_PITCH * lines[0].size]), lines[0].size)
    texts = []
    for row, step in zip(rows, [0.0, *steps], strict=True):
        texts += [""] * min(round(step / pitch - 0.1) - 1, _MOST_BLANK_LINES)
        pieces: list[str] = []
        end, follows_text = left, False
        for word in row:
            # Between monospaced words, a gap of under half a cell is only spread letters.
            is_spaced = word.is_spaced and bool(pieces) and (follows_text or not word.font.is_mono)
            spaces = max(round((word.x0 - end) / width), is_spaced)
            pieces += " " * min(spaces, _WIDEST_INDENT), word.text
            end, follows_text = word.x1, not word.font.is_mono
        texts.append("".join(pieces))
    return escape("\n".join(texts).translate(_AS_TYPED), quote=False)


def _cell_width(words: list[Word]) -> float:
    """Letters may be spread wider than they are, which only a long word shows."""
    long = [word for word in words if len(word.text) >= _LONG_WORD] or words
    return max(median((word.x1 - word.x0) / len(word.text) for word in long), 0.1)
