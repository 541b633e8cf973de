"""The end of a crawl: links, removals, the manifest and the table of contents."""

from collections.abc import Iterator
from dataclasses import replace

from pulpie_cli.core.errors import Protected
from pulpie_cli.library.contents import write_contents
from pulpie_cli.library.crawls import CrawlLinker
from pulpie_cli.library.links import other_slash
from pulpie_cli.library.manifest import Alias, Manifest, Page, write_manifest
from pulpie_cli.sources.crawl.images import Images
from pulpie_cli.sources.crawl.mirror import Mirror
from pulpie_cli.sources.crawl.navigation import Navigation, merged
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.sources.crawl.prune import prune
from pulpie_cli.sources.crawl.report import Report
from pulpie_cli.sources.crawl.results import CrawlResult
from pulpie_cli.version import __version__
from pulpie_cli.web.page_keys import url_key


def settle(
    mirror: Mirror,
    images: Images,
    navigation: Navigation,
    options: CrawlOptions,
    *,
    was_stopped: bool,
    saw_all: bool,
) -> Iterator[CrawlResult]:
    """`saw_all` if no listing failed."""
    saved, folder, report = mirror.saved, mirror.saved.folder, mirror.report
    yield from mirror.name_the_rest()
    is_safe = not mirror.refuse_stand_ins() and not was_stopped
    yield from prune(mirror, options, is_safe=is_safe)
    yield from mirror.fill_up()
    # A part of the site cannot show that an image, an address or the order has changed.
    is_whole = saw_all and is_safe and mirror.is_all_found
    if is_whole and options.prune:
        images.prune()
    manifest = replace(
        mirror.head,
        pages=tuple(mirror.rows.values()),
        aliases=_aliases(mirror, () if is_whole else saved.manifest.aliases),
        images=tuple(sorted(images.rows.values())),
    )
    yield from mirror.finish_pages(CrawlLinker(folder, manifest, saved.library))
    if not (mirror.rows or saved.manifest.url):
        return
    manifest = replace(
        manifest,
        pages=_ordered(mirror, navigation, () if is_whole else saved.manifest.pages),
        written_by=_version(saved.manifest, report),
    )
    report.has_changed_others = images.changed
    try:
        report.has_changed_others |= write_contents(folder, manifest) != "unchanged"
    except Protected as error:
        report.notes.append(str(error))
    report.has_changed_others |= write_manifest(folder, manifest)


def _aliases(mirror: Mirror, earlier: tuple[Alias, ...]) -> tuple[Alias, ...]:
    paths = {page.path for page in mirror.rows.values()}
    aliases = {url_key(alias.source): alias for alias in earlier if alias.path in paths}
    for key, miss in mirror.aliases.items():
        if miss.same_as in mirror.rows and miss.same_as != other_slash(key):
            aliases[key] = Alias(mirror.rows[miss.same_as].path, miss.url)
    return tuple(sorted(alias for key, alias in aliases.items() if key not in mirror.rows))


def _ordered(mirror: Mirror, navigation: Navigation, earlier: tuple[Page, ...]) -> tuple[Page, ...]:
    def page_at(link: str) -> str:
        key = url_key(link)
        return mirror.aliases[key].same_as if key in mirror.aliases else key

    by_path = {
        mirror.rows[key].path: mirror.rows[key] for key in navigation.order(mirror.rows, page_at)
    }
    kept = [page.path for page in earlier if page.path in by_path]
    return tuple(by_path[path] for path in merged(kept, list(by_path)))


def _version(earlier: Manifest, report: Report) -> str:
    """A new version is recorded only with the pages that it changes, so it alone makes no diff."""
    if earlier.written_by and not report.has_changed_pages:
        return earlier.written_by
    if earlier.written_by not in ("", __version__) and report.counts["updated"]:
        report.notes.append(
            f"These pages were last written by pulpie {earlier.written_by}, and this is "
            f"{__version__}: the new version may be the cause of the updates."
        )
    return __version__
