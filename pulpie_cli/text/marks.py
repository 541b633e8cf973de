"""Stand-ins for markup, while a line is still raw text.

What a character needs escaping from, and whether `**` would parse, depend on the whole line. So a
line is collected as page text with these marks in it, and turned into Markdown at its end. The
marks are lone surrogates, which no decoded page can hold.
"""

import re
from typing import NamedTuple
from unicodedata import category


class Style(NamedTuple):
    """A kind of span, as the marks around its text."""

    open: str
    close: str


STRONG = Style("\ud800", "\ud810")
EMPHASIS = Style("\ud801", "\ud811")
STRIKE = Style("\ud802", "\ud812")
LINK = Style("\ud803", "\ud813")
SUPERSCRIPT = Style("\ud804", "\ud814")
SUBSCRIPT = Style("\ud805", "\ud815")
CODE = Style("\ud806", "\ud816")

BREAK = "\ud820"
LITERAL = "\ud821"
"""Finished Markdown, such as an image, which is kept beside the line."""
CODE_SPAN = "\ud822"
"""A finished code span."""
HEADING = "\ud823"
"""The hashes of a heading, which are counted once the page's title is known."""

# For use inside the brackets of a regular expression.
OPENING = "\ud800-\ud80f"
CLOSING = "\ud810-\ud81f"
ANY = "\ud800-\ud82f"

_SPACES = " \t\n\r\f\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
BLANK = _SPACES + "\u200b\u200c\u200d\u2060\ufeff" + BREAK
"""Characters that alone make no content."""


#
# CommonMark honours `**` only beside the right neighbours: `**注意。**次` stays literal. Where the
# delimiters might fail, the span is written with HTML tags, which every reader takes.


SPELLINGS = {STRONG: ("**", "strong"), EMPHASIS: ("*", "em"), STRIKE: ("~~", "del")}
_OPENS = "".join(style.open for style in SPELLINGS)
_CLOSES = "".join(style.close for style in SPELLINGS)
_AS_DELIMITERS = {ord(mark): stars for style, (stars, _) in SPELLINGS.items() for mark in style}
_AS_TAGS = {
    ord(mark): f"<{slash}{tag}>"
    for style, (_, tag) in SPELLINGS.items()
    for mark, slash in zip(style, ("", "/"), strict=True)
}
# A pattern that starts with one character of a set is searched for much faster.
_RUN = re.compile(f"([{_OPENS}{_CLOSES}](?:(?<=[{_OPENS}])[{_OPENS}]*|[{_CLOSES}]*))")
_EDGE = " "


def spell_emphasis(text: str) -> str:
    """Replace the marks of emphasis in escaped text."""
    parts = _RUN.split(f"{_EDGE}{text}{_EDGE}")  # Text and runs of marks by turns.
    first = 1  # The runs of one outermost span share a spelling.
    depth, parses = 0, True
    left = _EDGE
    for index in range(1, len(parts), 2):
        run = parts[index]
        left = parts[index - 1][-1:] or left
        right = parts[index + 1][:1] or parts[index + 2][0]
        if run[0] in _OPENS:
            parses = parses and _opens(left, right, several=len(run) > 1, nested=depth > 0)
            depth += len(run)
        else:
            parses = parses and _faces(left, right, several=len(run) > 1)
            depth -= len(run)
        if depth == 0:
            for place in range(first, index + 1, 2):
                parts[place] = parts[place].translate(_AS_DELIMITERS if parses else _AS_TAGS)
            first, parses = index + 2, True
        left = run[-1]
    return "".join(parts)[1:-1]


def is_all_bold(markdown: str) -> bool:
    return markdown.startswith("**") and markdown.find("**", 2) == len(markdown) - 2


def _opens(left: str, right: str, *, several: bool, nested: bool) -> bool:
    if left in _CLOSES:
        return False
    could_close = not left.isspace() and left != BREAK and (left.isalnum() or not right.isalnum())
    if nested and (could_close or several or not _is_boundary(left)):
        return False
    return _faces(right, left, several=several)


def _faces(inside: str, outside: str, *, several: bool) -> bool:
    """Whether a delimiter run between these characters flanks the inner one."""
    if inside.isspace():
        return False
    return (category(inside)[0] in "LNM" and not several) or _is_boundary(outside)


def _is_boundary(character: str) -> bool:
    """Space or punctuation, in each version of CommonMark. Every mark becomes punctuation."""
    if character.isascii():
        return not character.isalnum()
    kind = category(character)
    return kind[0] == "P" or kind in ("Zs", "Cs")
