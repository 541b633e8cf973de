"""Work out from a crawl's start page, and the site's sitemaps, what the crawl covers."""

from dataclasses import dataclass

from pulpie_cli.pipeline.checkpoint import Checkpoint
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.sources.crawl.politeness import PoliteFetcher
from pulpie_cli.sources.crawl.scope import find_root, folder_of, parent_of, root_for_prefix
from pulpie_cli.sources.crawl.sitemaps import SiteListing, read_listing
from pulpie_cli.sources.crawl.visitor import Visit
from pulpie_cli.web.page_keys import split_url

_LISTING_NOTE = "listing"


@dataclass(frozen=True, slots=True)
class Seed:
    """What a crawl starts from."""

    start: Visit
    root: str
    """The origin and the path, which ends in a slash, that the crawl stays below."""
    listing: SiteListing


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
    if checkpoint.is_resumed and (note := checkpoint.get_note(_LISTING_NOTE)):
        listing = SiteListing._make(note)
    else:
        folders = filter(None, [root, folder, parent_of(folder), f"{split_url(start.source)[0]}/"])
        listing = read_listing(fetcher, folders, options.max_pages)
        if checkpoint.is_persistent:
            checkpoint.put_note(_LISTING_NOTE, listing)
    links = [*start.links, *listing.urls]
    return Seed(start, root or find_root(start.url, start.source, links, earlier_root), listing)
