"""List saved pages."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pulpie_cli.library.pages import folders_to_search, is_on_site, saved_pages, site_name
from pulpie_cli.search.terms import fold_accents


@dataclass(frozen=True, slots=True)
class Listed:
    """A saved page."""

    path: Path
    title: str
    source: str
    fetched: str
    """When this content was first seen, in ISO 8601; empty if the file does not say."""


@dataclass(frozen=True, slots=True)
class SiteSummary:
    """How many saved pages a site has, and when the oldest and newest were fetched."""

    site: str
    """Empty for the pages that name no source."""
    pages: int
    oldest: str
    newest: str


def ls(
    text: str | None = None, *, directory: Path | str | None = None, site: str | None = None
) -> list[Listed]:
    """List saved pages by path: all, or those with each word of `text` in title, URL or name.

    Without `directory`, it looks in the global library and the folders of the nearest pulpie.yaml.
    """
    words = _normalize(text or "").split()
    listed = []
    for folder in folders_to_search(directory):
        for page in saved_pages(folder):
            label = _normalize(f"{page.title} {page.source} {page.path.relative_to(folder)}")
            if all(word in label for word in words) and (not site or is_on_site(page.source, site)):
                listed.append(Listed(page.path, page.title, page.source, page.fetched))
    return listed


def _normalize(text: str) -> str:
    return fold_accents(text).casefold()


def summarize_by_site(pages: Iterable[Listed]) -> list[SiteSummary]:
    """Group pages by site, and summarize each group."""
    times_by_site = defaultdict(list)
    for page in pages:
        times_by_site[site_name(page.source)].append(page.fetched)
    return [
        SiteSummary(site, len(times), min(filter(None, times), default=""), max(times))
        for site, times in sorted(times_by_site.items())
    ]
