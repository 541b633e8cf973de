"""Check the name of an API in a query, and say if the pages lack it or have it in another form."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pulpie_cli.library.scope import PageScope, format_sources
from pulpie_cli.search.definitions import find_mentions
from pulpie_cli.search.identifiers import parse_identifier
from pulpie_cli.search.index.reader import IndexReader
from pulpie_cli.search.keywords import ScoredPassage
from pulpie_cli.search.lookup import NameLookup, look_up_name
from pulpie_cli.search.selection import label_passage

# A longer query is often a pasted error or code, with names of the user's own.
_MAX_WORDS_AROUND_NAME = 8


@dataclass(frozen=True, slots=True)
class MissingName:
    """A name of an API that was searched for, and is in no page."""

    name: str
    searched: tuple[str, ...]
    """The sources that do not have it, as `NAME@VERSION`; or the folders, if there are none."""
    nearest: tuple[str, ...]
    """The most similar names that they do have."""
    possible_bases: tuple[str, ...] = ()
    """The classes from which it may be inherited, since the pages do not rule that out."""

    def __str__(self) -> str:
        searched = f"Searched: {format_sources(self.searched)}."
        nearest = f" Nearest names: {', '.join(self.nearest)}." if self.nearest else ""
        bases = _describe_bases(self.possible_bases)
        return f"No page has the name {self.name}.{bases} {searched}{nearest}"


class NameCheck(NamedTuple):
    """What the pages have of the name that a query is, and what to say about it first."""

    lookup: NameLookup
    missing: MissingName | None = None
    caution: str | None = None


def check_name(
    query: str, results: Sequence[ScoredPassage], indexes: Sequence[IndexReader], scope: PageScope
) -> NameCheck:
    """Look up the name that a query is or has. `results` are those of a search for the query."""
    if not (name := parse_identifier(query)):
        return NameCheck(NameLookup(), caution=_check_name_in_text(query, results, indexes, scope))
    lookup = look_up_name(indexes, name, results)
    if missing := _describe_missing(name, lookup, indexes, scope):
        return NameCheck(lookup, missing)
    return NameCheck(lookup, caution=_find_caution(name, lookup, scope))


def _describe_missing(
    name: str, lookup: NameLookup, indexes: Sequence[IndexReader], scope: PageScope
) -> MissingName | None:
    if not lookup.is_missing:
        return None
    pages = (page for index in indexes for page in index.list_pages() if scope.includes(*page))
    names = {str(scope.label(folder, file, url)) or str(folder) for folder, file, url in pages}
    searched = tuple(sorted(names or map(str, scope.folders)))
    return MissingName(name, searched, tuple(lookup.nearest), tuple(lookup.possible_bases))


def _describe_bases(bases: Sequence[str]) -> str:
    return f" It may be inherited from {' or '.join(bases)}." * bool(bases)


def _check_name_in_text(
    query: str, results: Sequence[ScoredPassage], indexes: Sequence[IndexReader], scope: PageScope
) -> str | None:
    """Say if no page has the name that a short query asks about, as `fs.globSync options` does."""
    words = query.split()
    names = {name for word in words if (name := parse_identifier(word.rstrip("?,.:")))}
    if len(names) != 1 or len(words) > _MAX_WORDS_AROUND_NAME:
        return None
    name = names.pop()
    if find_mentions(name, results):
        return None
    missing = _describe_missing(name, look_up_name(indexes, name), indexes, scope)
    return str(missing) if missing else None


def _find_caution(name: str, lookup: NameLookup, scope: PageScope) -> str | None:
    """Say why a name that some page has may still not exist in the version that is used."""
    other_versions = {}
    for _, passage in (*lookup.definitions, *lookup.mentions):
        if not passage.features.is_release_notes:
            label = label_passage(passage, scope)
            own = scope.find_project_copy(passage.folder, label)
            if not own or own.version == label.version:
                return _describe_substitute(name, lookup)
            other_versions[label] = own
    if not other_versions:
        bases = _describe_bases(lookup.possible_bases)
        return f"Only release notes have the name {name}, so it may have been removed.{bases}"
    other, used = (format_sources(list(side)) for side in (other_versions, other_versions.values()))
    return f"The name {name} is documented in {other}, but not in this project's {used}."


def _describe_substitute(name: str, lookup: NameLookup) -> str | None:
    if lookup.is_inherited:
        return f"{name} is inherited, and documented as {lookup.written_as}."
    if lookup.written_as:
        return f"No page has {name} as it is written. The nearest is {lookup.written_as}."
    return None
