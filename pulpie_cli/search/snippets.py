"""Where a query matches in a passage, and the few lines that show it best."""

import re
from collections.abc import Iterator

from pulpie_cli.search.fields import readable
from pulpie_cli.search.query import Query
from pulpie_cli.search.terms import WORD, fold, forms

_LINES = 3
_CHARS = 320
_CHARS_BEFORE_MATCH = 60
_RULE = re.compile(r"[ >|:=-]*")


def matches(text: str, query: Query) -> Iterator[tuple[int, int, str]]:
    """The start, end and term of each word or symbol of `text` that the query asks for."""
    asked = {part for term in query.weights for part in term.split()}
    for word in WORD.finditer(text):
        for term in asked.intersection(" ".join(forms(fold(word[0]))).split()):
            yield word.start(), word.end(), term
    for chunk in query.text.split():
        if not WORD.search(chunk):
            yield from ((*each.span(), chunk) for each in re.finditer(re.escape(chunk), text))


def snippet(markdown: str, heading: str, query: Query) -> list[str]:
    """The lines that add most of the query's terms to the heading, or else the first lines."""
    lines = [line.strip() for line in readable(markdown).split("\n") if not _RULE.fullmatch(line)]
    found = [list(matches(line, query)) for line in lines]
    told = {term for *_, term in matches(heading, query)}
    best = sorted(range(len(lines)), key=lambda at: -len({term for *_, term in found[at]} - told))
    shown: dict[int, str] = {}
    room = _CHARS
    for at in best[:_LINES]:
        if room > _CHARS_BEFORE_MATCH:
            shown[at] = _around(lines[at], min(found[at], default=(0,))[0], room)
            room -= len(shown[at])
    return [shown[at] for at in sorted(shown)]


def _around(line: str, match: int, room: int) -> str:
    """At most about `room` characters of a line, cut between words, with the match in them."""
    if len(line) <= room:
        return line
    start = 0
    if match > room - _CHARS_BEFORE_MATCH:
        start = line.find(" ", match - _CHARS_BEFORE_MATCH, match) + 1 or match
    stop = start + room
    if stop < len(line):
        stop = line.rfind(" ", match, stop) + 1 or stop
    return "… " * bool(start) + line[start:stop] + "…" * (stop < len(line))
