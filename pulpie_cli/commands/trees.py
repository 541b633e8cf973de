"""Save the pages of a tree of files in a source's folder."""

import posixpath
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pulpie_cli.core.document import SiteLayout
from pulpie_cli.core.errors import EmptyPage, PulpieError
from pulpie_cli.core.files import digest
from pulpie_cli.library.mirror.results import CrawlResult, CrawlSummary
from pulpie_cli.library.mirror.tree import TreeMirror, TreePage
from pulpie_cli.library.names import INDEX
from pulpie_cli.library.writer import LibraryWriter
from pulpie_cli.pipeline.convert import convert_all
from pulpie_cli.pipeline.items import Conversion, Failed, Item, Skipped, Unconverted
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.crawl.crawler import Progress
from pulpie_cli.sources.crawl.navigation import Navigation
from pulpie_cli.sources.crawl.options import CrawlOptions, pattern
from pulpie_cli.sources.crawl.sampling import (
    MIN_SAMPLE_PAGES,
    SAMPLE_PAGES,
    fits_sample,
    learn_from_sample,
    uses_layouts,
)
from pulpie_cli.sources.tree import TREE_ROOT, TreeDocs, TreeItem, TreeSource, is_document
from pulpie_cli.web.page_keys import source_key

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class TreeJob:
    """Which pages to save, and where."""

    name: str
    directory: Path
    options: CrawlOptions
    docs: TreeDocs


@dataclass(frozen=True, slots=True)
class _Converted:
    item: TreeItem
    page: TreePage
    links: tuple[str, ...]
    warnings: tuple[str, ...]
    has_recipe: bool


def run_tree(
    job: TreeJob, runtime: Runtime, progress: Progress | None
) -> Generator[CrawlResult, None, CrawlSummary]:
    """Convert every page, and only then change the folder. Yield a result for each."""
    writer = LibraryWriter(job.directory, force=job.options.force, dry_run=job.options.dry_run)
    with writer.lock(runtime.executor.raise_if_cancelled):
        mirror = TreeMirror(writer, job.name, job.docs.provenance)
        layouts = _use_layouts(job.docs.source, mirror.earlier.layouts, runtime)
        items = (item for item in job.docs.source.items() if _is_wanted(item, job.options))
        saved_sources = {page.source for page in mirror.earlier.pages}
        results = [
            _fail_if_spoiled(result, saved_sources)
            for result in _with_progress(convert_all(items, runtime, _finish), progress)
        ]
        converted = [result for result in results if isinstance(result, _Converted)]
        failed = [result for result in results if isinstance(result, Failed)]
        if not converted:
            cause = _without_tree_urls(failed[0].error) if failed else ""
            raise EmptyPage(
                cause or f"{job.docs.provenance.origin} holds no pages.",
                remedy="" if cause else "Name a folder of HTML, Markdown, reST or documents.",
            )
        docs = job.docs.finalize(job.docs) if job.docs.finalize else job.docs
        report = mirror.report
        yield from report.count(
            CrawlResult(result.input, None, "skipped", _without_tree_urls(result.reason))
            for result in results
            if isinstance(result, Skipped)
        )
        yield from report.count(
            report.fail_run(CrawlResult(each.input, None, "failed", _without_tree_urls(each.error)))
            for each in failed
        )
        pages, sources = _in_reading_order(converted), (each.input for each in failed)
        yield from report.count(
            mirror.save(pages, sources, docs.provenance, layouts, docs.originals)
        )
    warnings = (_locate(warning, each.item) for each in converted for warning in each.warnings)
    return CrawlSummary(
        name=job.name,
        directory=writer.path,
        index=writer.path / INDEX,
        counts=dict(report.counts),
        errors=tuple(report.errors),
        notes=tuple(dict.fromkeys([*docs.notes, *report.notes])),
        changed=report.has_changed_pages or report.has_changed_other_files,
        edited=report.has_kept_edits,
        warnings=tuple(dict.fromkeys(map(_without_tree_urls, warnings))),
        provenance=docs.provenance,
    )


def _finish(item: Item, conversion: Conversion) -> _Converted:
    assert isinstance(item, TreeItem)
    document = conversion.document
    page = TreePage(item.url, item.id, item.title or document.title, conversion.body)
    links = conversion.links if item.is_web_page else ()
    return _Converted(item, page, links, document.warnings, "recipe" in document.metadata)


def _fail_if_spoiled(result: T | Unconverted, saved_sources: set[str]) -> T | Unconverted:
    """Count a saved document that can no longer be read as failed, so that its copy stays."""
    if isinstance(result, Skipped) and is_document(result.input) and result.input in saved_sources:
        return Failed(result.input, f"{result.reason} Restore the file, or delete it.")
    return result


def _is_wanted(item: TreeItem, options: CrawlOptions) -> bool:
    """Apply `include` and `exclude` to a page's path, which starts with a slash as in a URL."""

    def matches(patterns: Iterable[str]) -> bool:
        return any(pattern(text).search(f"/{item.path}") for text in patterns)

    return (not options.include or matches(options.include)) and not matches(options.exclude)


def _with_progress(results: Iterable[T], progress: Progress | None) -> Iterator[T]:
    for done, result in enumerate(results, 1):
        if progress:
            progress(done, done + 1)  # A builder does not say how many pages are coming.
        yield result


def _use_layouts(
    source: TreeSource, earlier: tuple[SiteLayout, ...] | None, runtime: Runtime
) -> tuple[SiteLayout, ...] | None:
    """Give the runtime the layouts of the tree's web pages: the earlier ones, if they still fit."""
    web_pages = [item for item in source.file_items() if item.is_web_page]
    runtime.expect(len(web_pages))
    if len(web_pages) < MIN_SAMPLE_PAGES or not uses_layouts(runtime.extract):
        return None
    sample = sorted(web_pages, key=lambda item: digest(item.path))[:SAMPLE_PAGES]
    if earlier:
        runtime.find_layouts = lambda _: earlier
        results = convert_all(sample, runtime, _finish)
        if fits_sample([isinstance(each, _Converted) and each.has_recipe for each in results]):
            return earlier
    resources = []
    for item in sample:
        with suppress(PulpieError):  # Converting the page will report it.
            resources.append(item.load(runtime))
    layouts = learn_from_sample(resources, runtime)
    runtime.find_layouts = lambda _: layouts
    return layouts


def _in_reading_order(converted: list[_Converted]) -> list[TreePage]:
    """Return the web pages in the order of their links, and then the others as they came."""
    web_pages = {source_key(each.page.url): each for each in converted if each.item.is_web_page}
    navigation = Navigation()

    def depth(key: str) -> tuple[int, bool]:
        path = web_pages[key].item.path
        return path.count("/"), not posixpath.basename(path).startswith("index.")

    for key in sorted(web_pages, key=depth):
        navigation.add_page(key, web_pages[key].page.url, web_pages[key].links, "")
    ordered = [web_pages[key] for key in navigation.order(web_pages, source_key)]
    return [each.page for each in (*ordered, *(c for c in converted if not c.item.is_web_page))]


def _locate(warning: str, item: TreeItem) -> str:
    """Start a warning with its page's source, in place of the file that it may start with."""
    file, _, rest = warning.partition(": ")
    return f"{item.id}: {rest if rest and item.id.endswith(file) else warning}"


def _without_tree_urls(message: str) -> str:
    return message.replace(TREE_ROOT, "")
