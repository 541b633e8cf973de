"""Look up a name of an API: find its definitions, or establish that no page has it."""

from collections.abc import Sequence
from typing import NamedTuple

from pulpie_cli.search.definitions import (
    Definition,
    Fit,
    NameFinder,
    defined_names,
    find_mentions,
    searchable_text,
)
from pulpie_cli.search.identifiers import (
    find_identifiers,
    mention_pattern,
    name_parts,
    nearest_names,
)
from pulpie_cli.search.index.reader import IndexReader
from pulpie_cli.search.keywords import ScoredPassage
from pulpie_cli.search.members import MemberLookup, find_member

# The index compares stems, so passages with `max_retries` may outnumber one with `max_retry`.
_MAX_PASSAGES_WITH_SAME_STEMS = 1000


class NameLookup(NamedTuple):
    """What the pages have of a name."""

    definitions: Sequence[ScoredPassage] = ()
    """The passages that define it, best first."""
    mentions: Sequence[ScoredPassage] = ()
    written_as: str = ""
    """What those have in its place, if none has it as it is written."""
    is_inherited: bool = False
    """Whether the definitions are in a base of its class."""
    possible_bases: Sequence[str] = ()
    """If it has no definition, the classes from which it may be inherited."""
    nearest: Sequence[str] = ()
    """If it has no mention either, the most similar names."""

    @property
    def is_missing(self) -> bool:
        return not (self.definitions or self.mentions)


def look_up_name(
    indexes: Sequence[IndexReader], name: str, results: Sequence[ScoredPassage] = ()
) -> NameLookup:
    """Look for a name in the `results` of a search for it, and if need be in other passages."""
    finder = NameFinder(indexes)
    results = results or finder.search(name)
    definitions, mentions = _find_among(finder, name, results)
    if more := _search_further(finder, name, definitions, mentions):
        seen = {passage.location for _, passage in results}
        added = {each.passage.location: each for each in more if each.passage.location not in seen}
        results = [*results, *added.values()]
        definitions, mentions = _find_among(finder, name, results)
    *owners, _ = name_parts(name)
    # Several classes may be called `Path`, of which one defines the member and another inherits it.
    is_open = owners and (not definitions or (len(owners) == 1 and name[0].isupper()))
    member = find_member(finder, name, definitions) if is_open else MemberLookup()
    found = [definition.result for definition in (*definitions, *member.definitions)]
    if member.is_inherited and not definitions:
        return NameLookup(found, mentions, member.definitions[0].name, is_inherited=True)
    if found or mentions:
        spelling = _other_spelling(name, [*definitions, *member.definitions], mentions)
        return NameLookup(found, mentions, spelling, possible_bases=member.possible_bases)
    nearest = _find_nearest(name, [*results, *finder.search_corrected(name)])
    return NameLookup(possible_bases=member.possible_bases, nearest=nearest)


def _search_further(
    finder: NameFinder, name: str, definitions: list[Definition], mentions: list[ScoredPassage]
) -> list[ScoredPassage]:
    """Return more passages to check, if the best few leave a doubt."""
    *owners, member = name_parts(name)
    is_in_use = definitions or not all(each.features.is_release_notes for _, each in mentions)
    more = []
    if not is_in_use or _other_spelling(name, definitions, mentions):
        more += finder.search(f'"{name}"', _MAX_PASSAGES_WITH_SAME_STEMS)
    if definitions[0].fit == Fit.PLAIN_WORD if definitions else (owners or not is_in_use):
        more += finder.search(member)
    return more


def _find_among(
    finder: NameFinder, name: str, results: Sequence[ScoredPassage]
) -> tuple[list[Definition], list[ScoredPassage]]:
    mentions = find_mentions(name, results)
    # `flask.jsonify` is `flask.json.jsonify`, but `os.join` is not `os.path.join`: use tells.
    defined = finder.define(name, results)
    return [each for each in defined if mentions or each.fit != Fit.REEXPORTED], mentions


def _other_spelling(
    name: str, definitions: Sequence[Definition], mentions: Sequence[ScoredPassage]
) -> str:
    """Return how the pages write a name, unless that is as it was asked for.

    The difference may matter: Express 5 has `res.sendFile`, and no longer `res.sendfile`.
    """
    pattern, parts = mention_pattern(name), name_parts(name)
    if definitions and definitions[0].fit not in (Fit.RESPELLED, Fit.ALIASED):
        return "" if name_parts(definitions[0].name)[-1] == parts[-1] else definitions[0].name
    spellings = [
        each for _, passage in mentions for each in pattern.findall(searchable_text(passage))
    ]
    if parts in map(name_parts, spellings):
        return ""
    return definitions[0].name if definitions else next(iter(spellings), "")


def _find_nearest(name: str, results: Sequence[ScoredPassage]) -> list[str]:
    nearest = nearest_names(
        name, (each for _, passage in results for each in defined_names(passage))
    )
    # A name that is defined is better advice than a variable of some example.
    if (length := len(name_parts(name))) == 1 or not nearest:
        texts = (searchable_text(passage) for _, passage in results)
        mentioned = {each for text in texts for each in find_identifiers(text)}
        alike = sorted(each for each in mentioned if len(name_parts(each)) == length)
        nearest = nearest_names(name, [*nearest, *alike])
    return nearest
