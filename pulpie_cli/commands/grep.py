"""Search saved pages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pulpie_cli.core.errors import BadInput
from pulpie_cli.library.scope import Directories, Filters, Scope
from pulpie_cli.search.index.reader import IndexReader, read_indexes
from pulpie_cli.search.keywords import ScoredPassage, search_keywords, suggest_spelling
from pulpie_cli.search.query import parse_query
from pulpie_cli.search.ranking import Ranker

DEFAULT_LIMIT = 8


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


@dataclass(frozen=True, slots=True)
class Found:
    """The hits of a search, best first."""

    hits: tuple[Hit, ...]
    folders: tuple[Path, ...]
    """The folders that were searched."""
    suggestion: str | None = None
    """The query with its spelling corrected, when one of its words is in no page."""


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
    searches the global library and the folders of the nearest pulpie.yaml. `semantic` also
    matches by meaning, and needs the extra of that name. `progress` is called during indexing,
    with the number of items done and their total.
    """
    if limit < 1:
        raise BadInput(f"--limit is {limit}.", remedy="Give a number, 1 or more.")
    if semantic:
        from pulpie_cli.commands.installation import require

        require("semantic", "--semantic")
    scope = Scope(directory, site=site, source=source)
    parsed = parse_query(query)
    report = progress or (lambda done, total: None)

    def search(indexes: Sequence[IndexReader]) -> Found:
        results, ranker = search_keywords(indexes, parsed, limit)
        if semantic and parsed.weights:
            from pulpie_cli.search.semantic import search_hybrid

            results = search_hybrid(indexes, ranker, results, limit, report)
        hits = tuple(_to_hit(result, ranker) for result in results[:limit])
        return Found(hits, scope.folders, suggest_spelling(indexes, query, ranker.unknown_terms))

    return read_indexes(
        scope.folders, scope.includes if scope.is_filtered else None, report, search
    )


def _to_hit(result: ScoredPassage, ranker: Ranker) -> Hit:
    passage = result.passage
    source = passage.source
    if source and passage.anchor:
        source = f"{source.partition('#')[0]}#{passage.anchor}"
    return Hit(
        path=passage.folder / passage.file,
        line=passage.line,
        title=passage.title,
        heading=passage.heading,
        source=source,
        text=passage.text,
        score=round(result.score, 3),
        partial=ranker.is_partial(passage.features),
    )
