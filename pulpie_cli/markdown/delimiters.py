"""Writing emphasis so that it parses.

CommonMark honours `**` only beside the right neighbours: `**注意。**次` stays literal. Where the
delimiters might fail, the span is written with HTML tags, which every reader takes.
"""

import re
from unicodedata import category

from pulpie_cli.markdown.marks import BREAK, EMPHASIS, STRIKE, STRONG

SPELLINGS = {STRONG: ("**", "strong"), EMPHASIS: ("*", "em"), STRIKE: ("~~", "del")}
_OPENS = "".join(style.open for style in SPELLINGS)
_CLOSES = "".join(style.close for style in SPELLINGS)
_AS_DELIMITERS = {mark: stars for style, (stars, _) in SPELLINGS.items() for mark in style}
_AS_TAGS = {
    mark: f"<{slash}{tag}>"
    for style, (_, tag) in SPELLINGS.items()
    for mark, slash in zip(style, ("", "/"), strict=True)
}
_RUN = re.compile(f"[{_OPENS}]+|[{_CLOSES}]+")
_EDGE = " "


def spell_emphasis(text: str) -> str:
    """Replace the marks of emphasis in escaped text."""
    written: list[str] = []
    done = depth = 0
    span: list[re.Match[str]] = []  # The runs of one outermost span share a spelling.
    parses = True
    for run in _RUN.finditer(text):
        span.append(run)
        left = text[run.start() - 1 : run.start()] or _EDGE
        right = text[run.end() : run.end() + 1] or _EDGE
        if run[0][0] in _OPENS:
            parses = parses and _opens(left, right, several=len(run[0]) > 1, nested=depth > 0)
            depth += len(run[0])
        else:
            parses = parses and _faces(left, right, several=len(run[0]) > 1)
            depth -= len(run[0])
        if depth == 0:
            spelling = _AS_DELIMITERS if parses else _AS_TAGS
            for part in span:
                written.append(text[done : part.start()])
                written.extend(spelling[mark] for mark in part[0])
                done = part.end()
            span, parses = [], True
    return "".join(written) + text[done:]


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
