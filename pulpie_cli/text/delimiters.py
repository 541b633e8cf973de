"""Writing emphasis so that it parses.

CommonMark honours `**` only beside the right neighbours: `**注意。**次` stays literal. Where the
delimiters might fail, the span is written with HTML tags, which every reader takes.
"""

import re
from unicodedata import category

from pulpie_cli.text.marks import BREAK, EMPHASIS, STRIKE, STRONG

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
