"""Look up a name of an API: find its definitions, or establish that no page has it."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from pulpie_cli.search.features import LINK
from pulpie_cli.search.identifiers import (
    find_identifiers,
    mention_pattern,
    names_in_heading,
    nearest_names,
    split_name,
)
from pulpie_cli.search.index.reader import IndexedPassage, IndexReader
from pulpie_cli.search.keywords import ScoredPassage, search_keywords
from pulpie_cli.search.query import parse_query
from pulpie_cli.text.layout import PATH_SEPARATOR, plain_text

# The index compares stems, so passages with `max_retries` may outnumber one with `max_retry`.
_MAX_CHECKED_PASSAGES = 1000
_MAX_PASSAGES_FOR_NEAREST = 100
_HEADING_LINE = re.compile(r"#{1,6} (.*)\n*")
_EMPHASIS_OR_ESCAPE = str.maketrans("", "", "\\*`")


class _Fit(IntEnum):
    """How closely the name that a heading defines is the one that is looked up."""

    NONE = 0
    SAME_PACKAGE = 1
    SAME_OWNER = 2
    RESPELLED = 3
    SAME_ENDING = 4
    EQUAL = 5


class NameLookup(NamedTuple):
    """What the pages have of a name."""

    definitions: list[ScoredPassage]
    """The passages that define it, best first."""
    mentions: list[ScoredPassage]
    nearest: list[str]
    """If there are neither, the most similar names."""


def look_up_name(
    indexes: Sequence[IndexReader], name: str, results: Sequence[ScoredPassage]
) -> NameLookup:
    """Look for a name in the `results` of a search for it, and if need be in other passages."""
    lookup = _find_among(results, name)
    if lookup.definitions or not all(each.features.is_release_notes for _, each in lookup.mentions):
        return lookup
    *_, last_part = re.split(r"[^\w$-]+", name)
    with_last_part = _search(indexes, last_part, _MAX_PASSAGES_FOR_NEAREST)
    with_all_words = _search(indexes, f'"{name}"', _MAX_CHECKED_PASSAGES)
    lookup = _find_among([*lookup.mentions, *with_all_words, *with_last_part], name)
    if lookup.definitions or lookup.mentions:
        return lookup
    passages = [passage for _, passage in (*results, *with_last_part)]
    defined = (each for passage in passages for each in _defined_names(passage))
    nearest = nearest_names(name, defined)
    # A name that is defined is better advice than a variable of some example.
    if len(name_parts := split_name(name)) == 1 or not nearest:
        mentioned = {
            each for passage in passages for each in find_identifiers(_plain_words(passage))
        }
        alike = sorted(each for each in mentioned if len(split_name(each)) == len(name_parts))
        nearest = nearest_names(name, [*nearest, *alike])
    return NameLookup([], [], nearest)


def _search(indexes: Sequence[IndexReader], query: str, limit: int) -> list[ScoredPassage]:
    return search_keywords(indexes, parse_query(query), limit)[0][:limit]


def _find_among(results: Sequence[ScoredPassage], name: str) -> NameLookup:
    pattern = mention_pattern(name)
    mentions = [result for result in results if pattern.search(_plain_words(result.passage))]
    fits = [(_fit(result.passage, name), result) for result in results]
    # `flask.jsonify` is `flask.json.jsonify`, but `os.join` is not `os.path.join`: use tells.
    worst = _Fit.SAME_PACKAGE if mentions else _Fit.SAME_OWNER
    fits.sort(key=lambda pair: -pair[0])
    return NameLookup([result for fit, result in fits if fit >= worst], mentions, [])


def _plain_words(passage: IndexedPassage) -> str:
    text = LINK.sub(r"\1", passage.text).translate(_EMPHASIS_OR_ESCAPE)
    return f"{passage.title}\n{passage.heading}\n{text}"


def _defined_names(passage: IndexedPassage) -> Iterator[str]:
    """Yield what the headings that open a passage define, in full if its anchor is qualified."""
    position = 0
    while heading := _HEADING_LINE.match(passage.text, position):
        position = heading.end()
        for name in names_in_heading(plain_text(heading[1])):
            yield passage.anchor if passage.anchor.endswith(f".{name}") else name


def _fit(passage: IndexedPassage, name: str) -> _Fit:
    """Return how well a passage defines a name."""
    if passage.features.is_release_notes:
        return _Fit.NONE
    fits = (_compare(defined, name, passage) for defined in _defined_names(passage))
    return max(fits, default=_Fit.NONE)


def _compare(defined: str, name: str, passage: IndexedPassage) -> _Fit:
    *owners, member = wanted = split_name(name)
    *written, last = parts = [part for part in split_name(defined) if part != "prototype"] or [""]
    if last != member:
        return _Fit.NONE
    if parts[-len(wanted) :] == wanted:
        if defined == name:
            return _Fit.EQUAL
        return _Fit.SAME_ENDING if defined.endswith(name) else _Fit.RESPELLED
    # What the heading leaves out of a name, the headings above it may have.
    above = f"{passage.title} {passage.heading.rpartition(PATH_SEPARATOR)[0]}"
    is_in_package = owners[0] in written or mention_pattern(owners[0]).search(above)
    has_owner = written[-1] == owners[-1] if written else mention_pattern(owners[-1]).search(above)
    if (is_in_package and has_owner) or "".join(owners) == "".join(written):
        return _Fit.SAME_OWNER
    return _Fit.SAME_PACKAGE if written[:1] == owners[:1] else _Fit.NONE
