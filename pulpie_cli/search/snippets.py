"""Find where a query matches in a passage, and pick the few lines that show it best."""

import re
from collections.abc import Iterator

from pulpie_cli.search.features import LINK, strip_markup
from pulpie_cli.search.inflection import word_forms
from pulpie_cli.search.query import Query
from pulpie_cli.search.terms import WILDCARD, WORD, fold_accents, stem_word
from pulpie_cli.text.fences import spans_outside_fences, strip_fenced_blocks

_LINK_OR_CODE = re.compile(
    r"(?<![\\`])(`++)(?:[^`\n]++|(?!\1(?!`))`++)*+\1"
    r'|<a (?:id|name)="[^"\n]*"></a>'
    rf"|!?{LINK.pattern}"
)
_MAX_LEAD_SHARE = 0.6
# Longer than a label, such as "Added in: v14.14.0".
_MIN_LEAD_CHARS = 24
_MAX_LINES = 3
_MAX_CHARS = 320
_CHARS_BEFORE_MATCH = 60
_SENTENCE_BREAK = re.compile(r"(?<=[.?!])(?<!\.[a-z]\.) (?=[A-Z`*(])|(?<=。)|\n")
_ROW_OR_ITEM = re.compile(r"^[ >]*(?:\||- ).*", re.MULTILINE)
_BLANK_OR_RULE = re.compile(r"[ >|:=-]*")


def strip_link_targets(markdown: str) -> str:
    """Replace each link and image with its text, and remove anchors. Code stays as it is."""

    def replace(match: re.Match[str]) -> str:
        is_code = bool(match[1])
        return match[0] if is_code else _LINK_OR_CODE.sub(replace, match[2] or "")

    pieces, done = [], 0
    for start, end in spans_outside_fences(markdown):
        pieces += [markdown[done:start], _LINK_OR_CODE.sub(replace, markdown[start:end])]
        done = end
    return "".join([*pieces, markdown[done:]])


def find_matches(text: str, query: Query) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and term of each word or symbol of `text` that is in the query."""
    terms = {part: part for term in query.weights for part in term.split()}
    terms = {form: term for term, forms in query.forms.items() for form in forms} | terms
    starts = {form[:-1]: term for form, term in terms.items() if form.endswith(WILDCARD)}
    for word in WORD.finditer(text):
        stems = " ".join(stem_word(fold_accents(word[0]))).split()
        if query.languages or not word[0].isascii():
            stems += (form for each in ("", *query.languages) for form in word_forms(word[0], each))
        found = {terms[stem] for stem in stems if stem in terms}
        found |= {starts[start] for start in starts for stem in stems if stem.startswith(start)}
        yield from ((*word.span(), term) for term in found)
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


def summarize_passage(markdown: str, query: Query, max_chars: int) -> str:
    """Return a passage as one line: its lead sentence, then those that best match the query."""
    sentences = _split_sentences(markdown)
    # A signature or a table of versions often comes before the description.
    prose = _split_sentences(_ROW_OR_ITEM.sub("", strip_fenced_blocks(markdown)))
    first = next((sentence for sentence in prose if len(sentence) >= _MIN_LEAD_CHARS), "")
    lead = sentences.index(first) if first in sentences else 0
    matches = [list(find_matches(sentence, query)) for sentence in sentences]
    terms = [len({term for *_, term in found}) for found in matches]
    shown: dict[int, str] = {}
    room = max_chars
    for index in sorted(range(len(sentences)), key=lambda index: (index != lead, -terms[index])):
        if room <= _CHARS_BEFORE_MATCH:
            break
        if index == lead and len(sentences) > 1:
            shown[index] = _truncate_around(sentences[index], 0, int(room * _MAX_LEAD_SHARE))
        else:
            match_start = min((start for start, *_ in matches[index]), default=0)
            shown[index] = _truncate_around(sentences[index], match_start, room)
        room -= len(shown[index])
    parts = (f"… {shown[at]}" if at and at - 1 not in shown else shown[at] for at in sorted(shown))
    return re.sub("…(?: …)+", "…", " ".join(parts))


def _split_sentences(markdown: str) -> list[str]:
    pieces = _SENTENCE_BREAK.split(strip_markup(strip_link_targets(markdown)))
    return [" ".join(piece.split()) for piece in pieces if not _BLANK_OR_RULE.fullmatch(piece)]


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
