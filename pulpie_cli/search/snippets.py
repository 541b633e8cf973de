"""Find where a query matches in a passage, and pick the few lines that show it best."""

import re
from collections.abc import Iterator

from pulpie_cli.search.features import strip_markup
from pulpie_cli.search.query import Query
from pulpie_cli.search.terms import WORD, fold_accents, stem_word

_MAX_LINES = 3
_MAX_CHARS = 320
_CHARS_BEFORE_MATCH = 60
_BLANK_OR_RULE = re.compile(r"[ >|:=-]*")


def find_matches(text: str, query: Query) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and term of each word or symbol of `text` that is in the query."""
    query_stems = {part for term in query.weights for part in term.split()}
    for word in WORD.finditer(text):
        for term in query_stems.intersection(" ".join(stem_word(fold_accents(word[0]))).split()):
            yield word.start(), word.end(), term
    for chunk in query.text.split():
        if not WORD.search(chunk):
            yield from ((*match.span(), chunk) for match in re.finditer(re.escape(chunk), text))


def build_snippet(markdown: str, heading: str, query: Query) -> list[str]:
    """Return the lines with the most query terms that the heading lacks, or else the first."""
    text = strip_markup(markdown)
    lines = [line.strip() for line in text.split("\n") if not _BLANK_OR_RULE.fullmatch(line)]
    matches = [list(find_matches(line, query)) for line in lines]
    heading_terms = {term for *_, term in find_matches(heading, query)}
    new_terms = [len({term for *_, term in in_line} - heading_terms) for in_line in matches]
    shown: dict[int, str] = {}
    room = _MAX_CHARS
    for index in sorted(range(len(lines)), key=lambda index: -new_terms[index])[:_MAX_LINES]:
        if room > _CHARS_BEFORE_MATCH:
            match_start = min((start for start, *_ in matches[index]), default=0)
            shown[index] = _truncate_around(lines[index], match_start, room)
            room -= len(shown[index])
    return [shown[index] for index in sorted(shown)]


def _truncate_around(line: str, match_start: int, room: int) -> str:
    """Cut a line between words to about `room` characters that include the match."""
    if len(line) <= room:
        return line
    start = 0
    if match_start > room - _CHARS_BEFORE_MATCH:
        start = line.find(" ", match_start - _CHARS_BEFORE_MATCH, match_start) + 1 or match_start
    stop = start + room
    if stop < len(line):
        stop = line.rfind(" ", match_start, stop) + 1 or stop
    return ("… " if start else "") + line[start:stop] + ("…" if stop < len(line) else "")
