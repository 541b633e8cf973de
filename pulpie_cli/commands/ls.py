"""List saved pages."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pulpie_cli.library.pages import site_name
from pulpie_cli.library.scope import Directories, Filters, PageScope
from pulpie_cli.search.terms import fold_accents


@dataclass(frozen=True, slots=True)
class Listed:
    """A saved page."""

    path: Path
    title: str
    source: str
    fetched: str
    """When this content was first seen, in ISO 8601; empty if the file does not say."""
    source_name: str = ""
    """The name of its source in pulpie.yaml, or else its site; empty if it has neither."""
    version: str = ""
    """The version of that source; empty if it has none."""
    match: str = ""
    """How well the docs match that version: exact, series or unversioned. Empty if not added."""


@dataclass(frozen=True, slots=True)
class SiteSummary:
    """How many saved pages a site has, and when the oldest and newest were fetched."""

    site: str
    """Empty for the pages that name no source."""
    pages: int
    oldest: str
    newest: str


@dataclass(frozen=True, slots=True)
class SourceSummary(SiteSummary):
    """The same for a source, whose `site` is that of its first page."""

    source_name: str
    version: str
    match: str


def ls(
    text: str | None = None,
    *,
    directory: Directories = None,
    site: Filters = None,
    source: Filters = None,
) -> list[Listed]:
    """List saved pages by path: all, or those with each word of `text` in title, URL or name.

    Without `directory`, it looks in the global library and the folders of the nearest pulpie.yaml.
    `source` is `NAME` or `NAME@VERSION`; like `directory` and `site`, it may be a list.
    """
    words = _normalize(text or "").split()
    listed = []
    for file, page, label in PageScope(directory, site=site, source=source).pages():
        searched = _normalize(f"{page.title} {page.source} {file} {label.name}") if words else ""
        if all(word in searched for word in words):
            details = label.name, label.version, label.match
            listed.append(Listed(page.path, page.title, page.source, page.fetched, *details))
    return listed


def _normalize(text: str) -> str:
    return fold_accents(text).casefold()


def summarize_by_site(pages: Iterable[Listed]) -> list[SiteSummary]:
    """Group pages by site, and summarize each group."""
    by_site = defaultdict(list)
    for page in pages:
        by_site[site_name(page.source)].append(page)
    return [SiteSummary(site, *_count_and_date(by_site[site])) for site in sorted(by_site)]


def summarize_by_source(pages: Iterable[Listed]) -> list[SourceSummary]:
    """Group pages by source and version, and summarize each group. Added sources come first."""
    by_source = defaultdict(list)
    for page in pages:
        by_source[page.source_name, page.version, page.match].append(page)
    summaries = (
        SourceSummary(site_name(group[0].source), *_count_and_date(group), *source)
        for source, group in by_source.items()
    )
    return sorted(summaries, key=lambda each: (not each.match, each.source_name, each.version))


def _count_and_date(pages: Sequence[Listed]) -> tuple[int, str, str]:
    times = [page.fetched for page in pages]
    return len(pages), min(filter(None, times), default=""), max(times)
