"""Search saved pages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pulpie_cli.core.errors import BadInput
from pulpie_cli.library.pages import folders_to_search
from pulpie_cli.search.index import keywords
from pulpie_cli.search.index.access import with_indexes
from pulpie_cli.search.index.reader import Candidate, Index
from pulpie_cli.search.index.spelling import suggest
from pulpie_cli.search.query import parse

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
    """The query in a near spelling, when one of its words is in no page."""


def grep(
    query: str,
    *,
    directory: Path | str | None = None,
    site: str | None = None,
    limit: int = DEFAULT_LIMIT,
    semantic: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Found:
    """Find the passages of saved pages that best answer `query`, best first.

    Any text is a query; words in double quotes must appear as a phrase. Without `directory`, it
    searches the global library and the folders of the nearest pulpie.yaml. `semantic` also
    matches by meaning, and needs the extra of that name. `progress` is told how much indexing is
    done, and of how much.
    """
    if limit < 1:
        raise BadInput(f"--limit is {limit}.", remedy="Give a number, 1 or more.")
    if semantic:
        from pulpie_cli.commands.installation import require

        require("semantic", "--semantic")
    folders = folders_to_search(directory)
    asked, report = parse(query), progress or (lambda done, total: None)

    def search(indexes: Sequence[Index]) -> Found:
        scored, ranker = keywords.search(indexes, asked, limit)
        if semantic and asked.weights:
            from pulpie_cli.search.semantic.fusion import fuse

            scored = fuse(indexes, ranker, scored, limit, report)
        hits = (_hit(each, score, ranker.is_partial(each.fields)) for score, each in scored[:limit])
        return Found(tuple(hits), folders, suggest(indexes, query, ranker.unknown))

    return with_indexes(folders, site, report, search)


def _hit(found: Candidate, score: float, partial: bool) -> Hit:
    source = found.source
    if source and found.anchor:
        source = f"{source.partition('#')[0]}#{found.anchor}"
    path = found.folder / found.file
    return Hit(
        path, found.line, found.title, found.heading, source, found.text, round(score, 3), partial
    )
