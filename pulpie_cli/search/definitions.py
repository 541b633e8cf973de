"""Find the passages whose headings define a name of an API, and those that mention it."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from pulpie_cli.search.features import LINK
from pulpie_cli.search.identifiers import (
    mention_pattern,
    name_parts,
    names_in_heading,
    normalize_name,
    parse_identifier,
)
from pulpie_cli.search.index.reader import IndexedPassage, IndexReader
from pulpie_cli.search.keywords import ScoredPassage, search_keywords, suggest_spelling
from pulpie_cli.search.query import parse_query
from pulpie_cli.text.layout import PATH_SEPARATOR, plain_text

_MAX_CHECKED_PASSAGES = 200
_HEADING_LINE = re.compile(r"#{1,6} (.*)\n*")
_EMPHASIS_OR_ESCAPE = str.maketrans("", "", "\\*`")
# As in `pd`, `df`, `ctx` and `conn`.
_MAX_ALIAS_CHARS = 4
_SELF = ("self", "this", "cls")


class Fit(IntEnum):
    """How closely the name that a heading defines is the one that is looked up."""

    NONE = 0
    ALIASED = 1
    REEXPORTED = 2
    SAME_OWNER = 3
    RESPELLED = 4
    PLAIN_WORD = 5
    SAME_ENDING = 6
    EQUAL = 7


class Definition(NamedTuple):
    """A passage that opens with a heading for `name`."""

    name: str
    fit: Fit
    result: ScoredPassage


class NameFinder:
    """Searches indexes for names, and remembers each search."""

    def __init__(self, indexes: Sequence[IndexReader]) -> None:
        self._indexes = indexes
        self._results: dict[str, list[ScoredPassage]] = {}

    def search(self, query: str, limit: int = _MAX_CHECKED_PASSAGES) -> list[ScoredPassage]:
        """Return the best passages for a query."""
        if query not in self._results:
            results, _ = search_keywords(self._indexes, parse_query(query), limit)
            self._results[query] = results[:limit]
        return self._results[query]

    def search_corrected(self, name: str) -> list[ScoredPassage]:
        """Return the best passages for a name with its unknown words respelled, if it has any."""
        unknown = frozenset(
            term
            for term in parse_query(name).weights
            if not any(index.count_passages(term) for index in self._indexes)
        )
        corrected = suggest_spelling(self._indexes, name, unknown)
        return self.search(corrected) if corrected else []

    def define(self, name: str, results: Sequence[ScoredPassage] | None = None) -> list[Definition]:
        """Return the definitions of a name among `results`, or else in a new search, best first."""
        results = self.search(name) if results is None else results
        found = sorted(filter(None, (_define(each, name) for each in results)), key=_worst_last)
        if found and found[0].fit > Fit.ALIASED:
            return [each for each in found if each.fit > Fit.ALIASED]
        # `fs` is short for `fsPromises`, but it is a module too.
        return [] if found and self._is_owner(name_parts(name)[0]) else found

    def _is_owner(self, name: str) -> bool:
        defined = (each for _, passage in self.search(name) for each in defined_names(passage))
        return any(name in name_parts(each)[:-1] for each in defined)


def _worst_last(definition: Definition) -> int:
    return -definition.fit


def find_mentions(name: str, results: Sequence[ScoredPassage]) -> list[ScoredPassage]:
    """Return the results that have a name, in any style of spelling."""
    pattern = mention_pattern(name)
    return [result for result in results if pattern.search(searchable_text(result.passage))]


def searchable_text(passage: IndexedPassage) -> str:
    """Return a passage with its headings, and without the markup that may split a name."""
    text = LINK.sub(r"\1", passage.text).translate(_EMPHASIS_OR_ESCAPE)
    return f"{passage.title}\n{passage.heading}\n{text}"


def defined_names(passage: IndexedPassage) -> Iterator[str]:
    """Yield what the headings that open a passage define, in full if its anchor is qualified."""
    position = 0
    anchor = passage.anchor.removeprefix("c.")  # Sphinx's mark of a name in C.
    while heading := _HEADING_LINE.match(passage.text, position):
        position = heading.end()
        for name in names_in_heading(plain_text(heading[1])):
            yield anchor if anchor.endswith(f".{name}") else name


def _define(result: ScoredPassage, name: str) -> Definition | None:
    passage = result.passage
    defined = () if passage.features.is_release_notes else defined_names(passage)
    found = (Definition(each, _compare(each, name, passage), result) for each in defined)
    return min((each for each in found if each.fit), key=_worst_last, default=None)


def _compare(defined: str, name: str, passage: IndexedPassage) -> Fit:
    *owners, member = wanted = normalize_name(name)
    parts = [part for part in normalize_name(defined) if part != "prototype"] or [""]
    *written, last = parts
    if last != member:
        return Fit.NONE
    if defined == name:
        is_code = parse_identifier(name) or re.match(r"#+ [^\n]*[`(]", passage.text)
        return Fit.EQUAL if is_code else Fit.PLAIN_WORD
    if parts[-len(wanted) :] == wanted:
        return Fit.SAME_ENDING if defined.endswith(name) else Fit.RESPELLED
    # What the heading leaves out of a name, the headings above it may have.
    above = f"{passage.title} {passage.heading.rpartition(PATH_SEPARATOR)[0]}"
    is_in_package = owners[0] in written or mention_pattern(owners[0]).search(above)
    has_owner = written[-1] == owners[-1] if written else mention_pattern(owners[-1]).search(above)
    if (is_in_package and has_owner) or "".join(owners) == "".join(written):
        return Fit.SAME_OWNER
    asked, own = name_parts(name)[:-1], name_parts(defined)[:-1]
    if own[:1] == asked[:1] and _is_reexport(own, asked):
        return Fit.REEXPORTED
    return Fit.ALIASED if _is_aliased(own, asked) else Fit.NONE


def _is_reexport(first: list[str], second: list[str]) -> bool:
    """Tell whether one path is the other with some modules left out, and no class."""
    shorter, longer = sorted([set(first), set(second)], key=len)
    return shorter < longer and all(map(str.islower, longer - shorter))


def _is_aliased(own: list[str], asked: list[str]) -> bool:
    """Tell whether the first part is short for a package or a class, as `pd` and `df` are."""
    alias, *rest = asked
    start = own[: len(own) - len(rest)]
    if not start or own[len(start) :] != rest:
        return False
    if alias in _SELF:
        return start[-1][:1].isupper()
    is_module = all(map(str.islower, start))
    return _abbreviates(alias, start[-1]) or (is_module and _abbreviates(alias, start[0]))


def _abbreviates(alias: str, word: str) -> bool:
    if len(alias) > min(_MAX_ALIAS_CHARS, len(word) - 1):
        return False
    return bool(re.match(".*?".join(map(re.escape, alias)), word.lower()))
