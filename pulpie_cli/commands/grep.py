"""Search saved pages."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path

from pulpie_cli.commands.name_check import MissingName, check_name
from pulpie_cli.core.errors import BadInput
from pulpie_cli.library.scope import Directories, Filters, PageScope, SourceLabel
from pulpie_cli.search.index.reader import IndexedPassage, IndexReader, read_indexes
from pulpie_cli.search.keywords import find_unknown_words, search_keywords, suggest_spelling
from pulpie_cli.search.query import Query, parse_query
from pulpie_cli.search.ranking import Ranker
from pulpie_cli.search.selection import SelectedPassage, label_passage, select_passages

DEFAULT_LIMIT = 8

_MAX_UNKNOWN_WORDS_CHARS = 80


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
    """Set when the pages lack a word, or have a name only in another form, release or version."""
    _: KW_ONLY
    searched: str = ""
    """Where it looked, in words."""
    query: Query = field(default=parse_query(""), repr=False, compare=False)
    """The query with the other forms of its words, to find its matches in a hit."""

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
    parsed = parse_query(query)
    report = progress or (lambda done, total: None)

    def search(indexes: Sequence[IndexReader]) -> Found:
        if source:
            scope.require_sources(_list_sources(indexes, scope))
        results, ranker = search_keywords(indexes, parsed, limit)
        if semantic and parsed.weights:
            from pulpie_cli.search.semantic import search_hybrid

            results = search_hybrid(indexes, ranker, results, limit, report)
        lookup, missing, caution = check_name(query, results, indexes, scope)
        selected = select_passages([*results, *lookup.mentions], lookup.definitions, scope, limit)
        defining = {passage.location for _, passage in lookup.definitions}

        def is_partial(passage: IndexedPassage) -> bool:
            lacks_words = passage.location not in defining and ranker.is_partial(passage.features)
            return lacks_words or missing is not None

        hits = tuple(_to_hit(each, scope, is_partial=is_partial(each.passage)) for each in selected)
        if hits and not (missing or caution or lookup.definitions or semantic):
            caution = _describe_unknown_words(ranker)
        suggestion = suggest_spelling(indexes, query, ranker.unknown_terms)
        return Found(
            hits,
            scope.folders,
            suggestion,
            missing,
            caution,
            searched=str(scope),
            query=ranker.query,
        )

    return read_indexes(
        scope.folders, scope.includes if scope.is_filtered else None, report, search
    )


def _describe_unknown_words(ranker: Ranker) -> str | None:
    words = find_unknown_words(ranker.query.text, ranker.unknown_terms)
    listed = textwrap.shorten(" or ".join(words), _MAX_UNKNOWN_WORDS_CHARS, placeholder=" …")
    return f"No page has the word {listed}, so these hits may be no answer." if words else None


def _list_sources(indexes: Sequence[IndexReader], scope: PageScope) -> set[SourceLabel]:
    return {scope.label(*page) for index in indexes for page in index.list_pages()}


def _to_hit(selected: SelectedPassage, scope: PageScope, *, is_partial: bool) -> Hit:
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
        partial=is_partial,
        source_name=place.source_name,
        version=place.version,
        also_in=tuple(_to_place(copy, scope) for copy in selected.copies),
    )


def _to_place(passage: IndexedPassage, scope: PageScope) -> Place:
    label = label_passage(passage, scope)
    return Place(passage.folder / passage.file, passage.line, label.name, label.version)
