"""Search saved pages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pulpie_cli.core.errors import BadInput
from pulpie_cli.library.scope import Directories, Filters, PageScope, SourceLabel, format_sources
from pulpie_cli.search.identifiers import parse_identifier
from pulpie_cli.search.index.reader import IndexedPassage, IndexReader, read_indexes
from pulpie_cli.search.keywords import search_keywords, suggest_spelling
from pulpie_cli.search.lookup import NameLookup, look_up_name
from pulpie_cli.search.query import parse_query
from pulpie_cli.search.ranking import Ranker
from pulpie_cli.search.selection import SelectedPassage, label_passage, select_passages

DEFAULT_LIMIT = 8


@dataclass(frozen=True, slots=True)
class Place:
    """Where a passage is."""

    path: Path
    line: int
    source_name: str
    version: str


@dataclass(frozen=True, slots=True)
class Hit:
    """A passage of a saved page."""

    path: Path
    line: int
    """The number, from 1, of the file's line on which `text` starts."""
    title: str
    heading: str
    """The headings that it is under, as `Page > Section > Subsection`."""
    source: str
    """The page's URL, with the section's anchor; empty if the file names none."""
    text: str
    score: float
    partial: bool
    """Whether it lacks some word of the query."""
    source_name: str = ""
    """The name of its source in pulpie.yaml, or else its site; empty if it has neither."""
    version: str = ""
    """The version of that source; empty if it has none."""
    also_in: tuple[Place, ...] = ()
    """The other places that have the same text."""


@dataclass(frozen=True, slots=True)
class MissingName:
    """A name of an API that was searched for, and is in no page."""

    name: str
    searched: tuple[str, ...]
    """The sources that do not have it, as `NAME@VERSION`; or the folders, if there are none."""
    nearest: tuple[str, ...]
    """The most similar names that they do have."""

    def __str__(self) -> str:
        nearest = f" Nearest names: {', '.join(self.nearest)}." if self.nearest else ""
        return (
            f"No page has the name {self.name}. Searched: {format_sources(self.searched)}.{nearest}"
        )


@dataclass(frozen=True, slots=True)
class Found:
    """The hits of a search, best first."""

    hits: tuple[Hit, ...]
    folders: tuple[Path, ...]
    """The folders that were searched."""
    suggestion: str | None = None
    """The query with its spelling corrected, when one of its words is in no page."""
    missing: MissingName | None = None
    """Set when the query is a name that no page has. The hits then have only parts of it."""
    caution: str | None = None
    """Set when only release notes have that name, or only a version that the project lacks."""

    @property
    def distinct_hits(self) -> list[Hit]:
        """The hits, without those that a better one names in `also_in`."""
        copies = {(place.path, place.line) for hit in self.hits for place in hit.also_in}
        return [hit for hit in self.hits if hit.also_in or (hit.path, hit.line) not in copies]


def grep(
    query: str,
    *,
    directory: Directories = None,
    site: Filters = None,
    source: Filters = None,
    limit: int = DEFAULT_LIMIT,
    semantic: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Found:
    """Find the passages of saved pages that best answer `query`, best first.

    Any text is a query; words in double quotes must appear as a phrase. Without `directory`, it
    searches the global library and the folders of the nearest pulpie.yaml. `source` is `NAME` or
    `NAME@VERSION`; like `directory` and `site`, it may be a list. `semantic` also matches by
    meaning, and needs the extra of that name. `progress` is called during indexing, with the
    number of items done and their total.
    """
    if limit < 1:
        raise BadInput(f"--limit is {limit}.", remedy="Give a number, 1 or more.")
    if semantic:
        from pulpie_cli.commands.installation import require

        require("semantic", "--semantic")
    scope = PageScope(directory, site=site, source=source)
    parsed, name = parse_query(query), parse_identifier(query)
    report = progress or (lambda done, total: None)

    def search(indexes: Sequence[IndexReader]) -> Found:
        if source:
            scope.require_sources(_list_sources(indexes, scope))
        results, ranker = search_keywords(indexes, parsed, limit)
        if semantic and parsed.weights:
            from pulpie_cli.search.semantic import search_hybrid

            results = search_hybrid(indexes, ranker, results, limit, report)
        lookup = look_up_name(indexes, name, results) if name else NameLookup([], [], [])
        missing = None
        if name and not (lookup.definitions or lookup.mentions):
            missing = MissingName(name, _name_searched(indexes, scope), tuple(lookup.nearest))
        caution = _find_caution(name, lookup, scope) if name and not missing else None
        selected = select_passages([*results, *lookup.mentions], lookup.definitions, scope, limit)
        hits = tuple(_to_hit(each, ranker, scope, missing) for each in selected)
        suggestion = suggest_spelling(indexes, query, ranker.unknown_terms)
        return Found(hits, scope.folders, suggestion, missing, caution)

    return read_indexes(
        scope.folders, scope.includes if scope.is_filtered else None, report, search
    )


def _list_sources(indexes: Sequence[IndexReader], scope: PageScope) -> set[SourceLabel]:
    return {scope.label(*page) for index in indexes for page in index.list_pages()}


def _name_searched(indexes: Sequence[IndexReader], scope: PageScope) -> tuple[str, ...]:
    """Return the sources of the pages that were searched, and the folders of those with none."""
    pages = (page for index in indexes for page in index.list_pages() if scope.includes(*page))
    names = {str(scope.label(folder, file, url)) or str(folder) for folder, file, url in pages}
    return tuple(sorted(names or map(str, scope.folders)))


def _find_caution(name: str, lookup: NameLookup, scope: PageScope) -> str | None:
    """Say why a name that some page has may still not exist in the version that is used."""
    other_versions = {}
    for _, passage in (*lookup.definitions, *lookup.mentions):
        if not passage.features.is_release_notes:
            label = label_passage(passage, scope)
            own = scope.find_project_copy(passage.folder, label)
            if not own or own.version == label.version:
                return None
            other_versions[label] = own
    if not other_versions:
        return f"Only release notes have the name {name}, so it may have been removed."
    other, used = (format_sources(list(side)) for side in (other_versions, other_versions.values()))
    return f"The name {name} is documented in {other}, but not in this project's {used}."


def _to_hit(
    selected: SelectedPassage, ranker: Ranker, scope: PageScope, missing: MissingName | None
) -> Hit:
    passage = selected.passage
    place, source = _to_place(passage, scope), passage.source
    if source and passage.anchor:
        source = f"{source.partition('#')[0]}#{passage.anchor}"
    return Hit(
        path=place.path,
        line=place.line,
        title=passage.title,
        heading=passage.heading,
        source=source,
        text=passage.text,
        score=round(selected.score, 3),
        partial=missing is not None or ranker.is_partial(passage.features),
        source_name=place.source_name,
        version=place.version,
        also_in=tuple(_to_place(copy, scope) for copy in selected.copies),
    )


def _to_place(passage: IndexedPassage, scope: PageScope) -> Place:
    label = label_passage(passage, scope)
    return Place(passage.folder / passage.file, passage.line, label.name, label.version)
