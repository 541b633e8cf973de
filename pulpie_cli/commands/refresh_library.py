"""Find what else the global library holds, besides the sources that `add` has listed."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pulpie_cli.commands.project import ProjectSource, make_source
from pulpie_cli.commands.save import Saved, save_to
from pulpie_cli.core.document import Url
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.library.folder import Folder
from pulpie_cli.library.manifest import MANIFEST_NAME, Manifest, read_manifest
from pulpie_cli.library.mirror.results import CrawlResult, CrawlSummary, CrawlTally
from pulpie_cli.library.names import prefix_folder
from pulpie_cli.library.pages import saved_pages
from pulpie_cli.library.project import LocatedValue, Project, ProjectEntry
from pulpie_cli.library.saver import Destination
from pulpie_cli.pipeline.items import Failed, Unconverted
from pulpie_cli.pipeline.options import BulkOptions
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.page_keys import normalize_url


def find_library_crawls(
    library: Project, listed: Sequence[ProjectSource], fetch: FetchOptions
) -> list[ProjectSource]:
    """Return each crawl of the library that is not `listed`, with the options that it last had."""
    listed_folders = {source.entry.directory for source in listed}
    sources = []
    for folder, manifest in _find_manifests(library.folder):
        if not manifest.url or folder in listed_folders:
            continue
        location = str(folder / MANIFEST_NAME)
        # A manifest of an earlier release does not say how far its limit was raised.
        limit = max(CrawlOptions().max_pages, len(manifest.pages))
        written = {"prune": "false", "max_pages": str(limit), **manifest.options}
        options = {key: LocatedValue(value, location) for key, value in written.items()}
        entry = ProjectEntry(manifest.url, "url", manifest.url, {}, folder, location, options)
        source = make_source(library, entry, fetch, set())
        is_in_place = folder == library.folder / prefix_folder(manifest.root)
        job = replace(
            source.job,
            name=manifest.name,
            directory=None if is_in_place else folder,
            extract=replace(source.job.extract, engine=ExtractOptions().engine),
        )
        sources.append(replace(source, job=job))
    return sources


def refresh_single_pages(
    library: Destination, fetch: FetchOptions
) -> Generator[CrawlResult, None, CrawlSummary]:
    """Save again each web page of the library that belongs to no crawl."""
    report = CrawlTally(strict=True)
    for destination, urls in _group_single_pages(library).items():
        results = save_to(destination, urls, None, (BulkOptions(), fetch, ExtractOptions()))
        yield from report.count(map(_as_crawl_result, results))
    return CrawlSummary(
        "single pages",
        library.root,
        None,
        dict(report.counts),
        tuple(report.errors),
        changed=report.has_changed_pages,
    )


def _group_single_pages(library: Destination) -> dict[Destination, list[Url]]:
    """Group the pages by where to save them, so that each keeps its file."""
    root = library.root
    in_crawls = {
        (folder / page.path).resolve()
        for folder, manifest in _find_manifests(root)
        for page in manifest.pages
    }
    groups: dict[Destination, list[Url]] = {}
    for page in saved_pages(root):
        if page.is_ours and normalize_url(page.source) and page.path.resolve() not in in_crawls:
            has_usual_name = page.path in (root / n for n in library.web_names(page.source)[1])
            named = replace(library, directory=page.path.parent, filename=page.path.name)
            groups.setdefault(library if has_usual_name else named, []).append(Url(page.source))
    return groups


def _find_manifests(library: Path) -> Iterator[tuple[Path, Manifest]]:
    for file in sorted(library.rglob(MANIFEST_NAME)):
        if manifest := read_manifest(Folder(file.parent, boundary=library)):
            yield file.parent, manifest


def _as_crawl_result(result: Saved | Unconverted) -> CrawlResult:
    if isinstance(result, Saved):
        reason = result.warnings[-1] if result.status == "skipped" and result.warnings else None
        return CrawlResult(result.source, result.path, result.status, reason)
    if isinstance(result, Failed):
        return CrawlResult(result.input, None, "failed", result.error)
    return CrawlResult(result.input, None, "skipped", result.reason)
