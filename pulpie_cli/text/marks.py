"""Placeholders ("marks") for inline markup, and their conversion to emphasis.

Which characters need escaping, and whether `**` would parse, depend on the whole line. So the
renderer collects a line as text with these marks in it, and turns it into Markdown at its end. The
marks are lone surrogates, which no decoded page can contain.
"""

import re
from typing import NamedTuple
from unicodedata import category


class MarkPair(NamedTuple):
    """The two marks that enclose the text of one kind of span."""

    open: str
    close: str


STRONG = MarkPair("\ud800", "\ud810")
EMPHASIS = MarkPair("\ud801", "\ud811")
STRIKE = MarkPair("\ud802", "\ud812")
LINK = MarkPair("\ud803", "\ud813")
SUPERSCRIPT = MarkPair("\ud804", "\ud814")
SUBSCRIPT = MarkPair("\ud805", "\ud815")
CODE = MarkPair("\ud806", "\ud816")

BREAK = "\ud820"
LITERAL = "\ud821"
"""Stands for finished Markdown, such as an image, which is stored apart from the line."""
CODE_SPAN = "\ud822"
"""Stands for a finished code span."""
HEADING = "\ud823"
"""Stands for the hashes of a heading, which are counted once the page's title is known."""
ANCHOR = MarkPair("\ud82d", "\ud82e")
"""Encloses the number of an id that leads to this line."""
ANCHOR_BEFORE_BLOCK = "\ud82f"
"""Follows that number if the id names the whole list or table that this line starts."""

# For use inside the brackets of a regular expression.
OPENING = "\ud800-\ud80f"
CLOSING = "\ud810-\ud81f"
ANY = "\ud800-\ud82f"

_SPACES = " \t\n\r\f\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
BLANK = _SPACES + "\u200b\u200c\u200d\u2060\ufeff" + BREAK
"""The characters that are not content on their own."""


EMPHASIS_MARKUP = {STRONG: ("**", "strong"), EMPHASIS: ("*", "em"), STRIKE: ("~~", "del")}
_OPENS = "".join(style.open for style in EMPHASIS_MARKUP)
_CLOSES = "".join(style.close for style in EMPHASIS_MARKUP)
_AS_DELIMITERS = {
    ord(mark): stars for style, (stars, _) in EMPHASIS_MARKUP.items() for mark in style
}
_AS_TAGS = {
    ord(mark): f"<{slash}{tag}>"
    for style, (_, tag) in EMPHASIS_MARKUP.items()
    for mark, slash in zip(style, ("", "/"), strict=True)
}
# A pattern that starts with one character of a set is searched for much faster.
_MARK_RUN = re.compile(f"([{_OPENS}{_CLOSES}](?:(?<=[{_OPENS}])[{_OPENS}]*|[{_CLOSES}]*))")
_EDGE = " "


def is_all_bold(markdown: str) -> bool:
    """Return whether the whole text is one bold span."""
    return markdown.startswith("**") and markdown.find("**", 2) == len(markdown) - 2


def resolve_emphasis(text: str) -> str:
    """Replace the emphasis marks in escaped text with delimiters, or else with HTML tags.

    CommonMark honours `**` only beside the right neighbours: `**注意。**次` stays literal. Where
    the delimiters might not parse, the span is written with tags, which every parser accepts.
    """
    parts = _MARK_RUN.split(f"{_EDGE}{text}{_EDGE}")  # Text alternates with runs of marks.
    first = 1  # All the runs of one outermost span are written alike.
    depth, parses = 0, True
    left = _EDGE
    for index in range(1, len(parts), 2):
        run = parts[index]
        left = parts[index - 1][-1:] or left
        right = parts[index + 1][:1] or parts[index + 2][0]
        if run[0] in _OPENS:
            parses = parses and _can_open(left, right, is_mixed=len(run) > 1, is_nested=depth > 0)
            depth += len(run)
        else:
            parses = parses and _is_flanking(left, right, is_mixed=len(run) > 1)
            depth -= len(run)
        if depth == 0:
            for position in range(first, index + 1, 2):
                parts[position] = parts[position].translate(_AS_DELIMITERS if parses else _AS_TAGS)
            first, parses = index + 2, True
        left = run[-1]
    return "".join(parts)[1:-1]


def _can_open(left: str, right: str, *, is_mixed: bool, is_nested: bool) -> bool:
    """Return whether a delimiter run between these characters can only open a span."""
    if left in _CLOSES:
        return False
    could_close = not left.isspace() and left != BREAK and (left.isalnum() or not right.isalnum())
    if is_nested and (could_close or is_mixed or not _is_boundary(left)):
        return False
    return _is_flanking(right, left, is_mixed=is_mixed)


def _is_flanking(inside: str, outside: str, *, is_mixed: bool) -> bool:
    """Return whether a delimiter run between these characters flanks the inner one."""
    if inside.isspace():
        return False
    return (category(inside)[0] in "LNM" and not is_mixed) or _is_boundary(outside)


def _is_boundary(character: str) -> bool:
    """Return whether every version of CommonMark takes this for space or punctuation.

    A mark counts, since it will become punctuation.
    """
    if character.isascii():
        return not character.isalnum()
    kind = category(character)
    return kind[0] == "P" or kind in ("Zs", "Cs")
