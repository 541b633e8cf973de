"""Work out from a crawl's start page, and the site's sitemaps, what the crawl covers."""

import re
from dataclasses import dataclass

from pulpie_cli.pipeline.checkpoint import Checkpoint
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.sources.crawl.politeness import PoliteFetcher
from pulpie_cli.sources.crawl.scope import (
    common_root,
    find_root,
    folder_of,
    is_below,
    parent_of,
    root_for_prefix,
)
from pulpie_cli.sources.crawl.sitemaps import SiteListing, read_listing, read_one_sitemap
from pulpie_cli.sources.crawl.visitor import Visit
from pulpie_cli.web.page_keys import normalize_url, split_url, url_key

_LISTING_NOTE = "listing"
_LLMS_TXT = re.compile(r"/llms[\w-]*\.txt$")


@dataclass(frozen=True, slots=True)
class Seed:
    """What a crawl starts from."""

    start: Visit
    root: str
    """The origin and the path, which ends in a slash, that the crawl stays below."""
    listing: SiteListing

    @property
    def is_only_a_list(self) -> bool:
        """Whether the start only lists the pages: a sitemap, or an llms.txt outside the root."""
        is_outside = not is_below(url_key(self.start.source), url_key(self.root))
        return self.start.is_sitemap or (is_outside and _is_llms_txt(self.start))


def make_seed(
    start: Visit,
    earlier_root: str,
    fetcher: PoliteFetcher,
    checkpoint: Checkpoint,
    options: CrawlOptions,
) -> Seed:
    """Read the site's listing, and choose the root. `earlier_root` is the last run's, if any."""
    folder = folder_of(start.source)
    if start.is_feed:
        return Seed(start, folder, SiteListing(list(start.links), True, []))
    prefix = options.path_prefix
    root = "" if prefix is None else root_for_prefix(start.source, prefix)
    if listed := _read_start_list(start, fetcher, options):
        start = start._replace(links=tuple(listed.urls))
        if start.is_sitemap or not _is_mostly_below(listed.urls, parent_of(folder)):
            is_same_root = earlier_root and _is_mostly_below(listed.urls, earlier_root)
            root = root or (earlier_root if is_same_root else common_root(listed.urls))
            return Seed(start, root, listed)
    if checkpoint.is_resumed and (note := checkpoint.get(_LISTING_NOTE)):
        listing = SiteListing._make(note)
    else:
        folders = filter(None, [root, folder, parent_of(folder), f"{split_url(start.source)[0]}/"])
        listing = read_listing(fetcher, folders, options.max_pages)
        if checkpoint.is_persistent:
            checkpoint.put(_LISTING_NOTE, listing)
    links = [*start.links, *listing.urls]
    return Seed(start, root or find_root(start.url, start.source, links, earlier_root), listing)


def _read_start_list(
    start: Visit, fetcher: PoliteFetcher, options: CrawlOptions
) -> SiteListing | None:
    """Return what the start lists, if it is a sitemap or an llms.txt that lists anything."""
    if start.is_sitemap:
        listing = read_one_sitemap(fetcher, start.source, options.max_pages)
    else:
        links = start.links if _is_llms_txt(start) else ()
        listing = SiteListing(list(filter(None, map(normalize_url, links))), True, [])
    return listing if listing.urls else None


def _is_llms_txt(visit: Visit) -> bool:
    return _LLMS_TXT.search(split_url(visit.source)[1]) is not None


def _is_mostly_below(urls: list[str], root: str) -> bool:
    return 2 * sum(is_below(url_key(url), url_key(root)) for url in urls) > len(urls)
