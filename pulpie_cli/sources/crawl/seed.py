"""How a crawl begins: claiming its folder, and learning from its first page what it covers."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pulpie_cli.core import settings
from pulpie_cli.core.files import lock_path, remove_temporary_files
from pulpie_cli.library.folder import Folder
from pulpie_cli.library.manifest import Manifest
from pulpie_cli.library.names import prefix_folder
from pulpie_cli.pipeline import interstitials
from pulpie_cli.sources.crawl.editions import is_edition
from pulpie_cli.sources.crawl.listings import Listing, gather
from pulpie_cli.sources.crawl.saved import Saved, claim
from pulpie_cli.sources.crawl.scope import find_root, folder_of, given_root, is_below, parent_of
from pulpie_cli.sources.crawl.session import Session
from pulpie_cli.sources.crawl.visitor import Visit
from pulpie_cli.web.page_keys import source_key, split_url, url_key


@dataclass(frozen=True, slots=True)
class Opening:
    start: Visit
    root: str
    listing: Listing
    saved: Saved


def open_crawl(session: Session) -> Opening:
    job = session.job
    if not job.directory:
        # Its folder is not known yet, and two runs must not use one store at once.
        session.enter_context(lock_path(session.store.folder, while_waiting=session.crew.check))
    folder, manifest = _claim(session, job.directory) if job.directory else (None, None)
    start = session.start()
    source, prefix = start.answer.source, job.options.path_prefix
    if start.reading.is_feed:
        root, listing = folder_of(source), Listing(list(start.reading.links), True, [])
    else:
        root = "" if prefix is None else given_root(source, prefix)
        listing = _listing(session, source, root)
        links = [*start.reading.links, *listing.urls]
        root = root or find_root(session.url, source, links, manifest.root if manifest else "")
    library = None
    if folder is None:
        # In the global library, the folder depends on where the start page led.
        library = Folder(settings.library_dir()).path
        folder, manifest = _claim(session, library / prefix_folder(root), library, root)
    saved = Saved(folder, manifest, root, library)
    _check_root(start, root, saved.manifest)
    _check_still_feed(start, saved.manifest)
    if not job.options.force:
        _check_way_on(start, saved)
    old = saved.file(source) or saved.file(session.url)
    interstitials.check_page(source, start.reading, old, led_on=len(saved.pages) > 1)
    return Opening(start, root, listing, saved)


def _check_root(start: Visit, root: str, earlier: Manifest) -> None:
    """A temporary redirect may lead to another version of what is saved, but to nothing else."""

    def without_editions(url: str) -> list[str]:
        return [segment for segment in url_key(url).split("/") if not is_edition(segment)]

    source = start.answer.source
    if start.answer.is_permanent or earlier.url != start.url:
        return
    is_within = is_below(url_key(source), url_key(earlier.root))
    if not is_within and without_editions(root) != without_editions(earlier.root):
        raise interstitials.StandIn(
            f"{start.url} leads for now to {source}, outside what was saved.",
            remedy="Try again later; if the site has moved, crawl its new address.",
        )


def _check_still_feed(start: Visit, earlier: Manifest) -> None:
    """Only a feed's pages lie outside its root. A page in its place would disown them all."""
    root = url_key(earlier.root)
    was_feed = not all(is_below(url_key(page.source), root) for page in earlier.pages)
    is_own_root = url_key(folder_of(start.url)) == root
    if earlier.url == start.url and is_own_root and was_feed and not start.reading.is_feed:
        raise interstitials.StandIn(
            f"{start.url} was a feed, and is none now.",
            remedy="Try again later; if the feed has moved, crawl its new address.",
        )


def _check_way_on(start: Visit, saved: Saved) -> None:
    """A start that has moved still links to some saved page; a gate in its place does not."""
    earlier, asked, source = saved.manifest, url_key(start.url), url_key(start.answer.source)
    sources = {url_key(page.source) for page in earlier.pages}
    has_left = asked in sources or not is_below(source, url_key(earlier.root))
    if earlier.url != start.url or source in sources or not has_left:
        return
    others = saved.pages.keys() - {asked, source}
    if others and others.isdisjoint(map(source_key, start.reading.links)):
        raise interstitials.StandIn(
            f"{start.url} now leads to {start.answer.source}, which links to no saved page.",
            remedy="Try again later; if the site has really changed so, use --force.",
        )


def _listing(session: Session, start: str, root: str) -> Listing:
    own, journal = folder_of(start), session.journal
    folders = filter(None, [root, own, parent_of(own), f"{split_url(start)[0]}/"])
    work = partial(gather, session.access, folders, session.job.options.max_pages)
    journal.listing = journal.listing or session.crew.call(work)
    return journal.listing


def _claim(
    session: Session, path: Path, boundary: Path | None = None, root: str = ""
) -> tuple[Folder, Manifest | None]:
    options = session.job.options
    folder = Folder(path, boundary=boundary, force=options.force, dry_run=options.dry_run)
    session.enter_context(lock_path(folder.path, while_waiting=session.crew.check))
    manifest = claim(folder, session.url, session.job.name, root)
    if not options.dry_run:
        remove_temporary_files(folder.path)
    return folder, manifest
