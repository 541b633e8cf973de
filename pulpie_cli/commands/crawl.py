"""crawl: save a site as a folder of Markdown."""

import math
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path

from pulpie_cli.commands.indexing import index_written_pages
from pulpie_cli.commands.save import INCLUDE_FOR_SAVING
from pulpie_cli.core import settings
from pulpie_cli.core.errors import Cancelled, PulpieError
from pulpie_cli.core.files import digest
from pulpie_cli.core.options import spec_of
from pulpie_cli.core.pool import default_pool_size
from pulpie_cli.core.provenance import Provenance
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.library.folder import Folder
from pulpie_cli.library.manifest import Manifest
from pulpie_cli.library.mirror.guard import RefreshGuard
from pulpie_cli.library.mirror.mirror import Mirror
from pulpie_cli.library.mirror.previous import PreviousCrawl, read_own_manifest
from pulpie_cli.library.mirror.results import CrawlResult, CrawlRun, CrawlSummary
from pulpie_cli.library.names import INDEX, prefix_folder
from pulpie_cli.library.removal import remove_source
from pulpie_cli.library.saver import Destination, PageSaver
from pulpie_cli.library.writer import LibraryWriter, NewPage
from pulpie_cli.pipeline.checkpoint import discard_checkpoint, open_checkpoint
from pulpie_cli.pipeline.isolation import Isolation
from pulpie_cli.pipeline.runtime import RunLimits, Runtime
from pulpie_cli.sources.crawl.crawler import Crawler, Progress
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.sources.crawl.politeness import PoliteFetcher
from pulpie_cli.sources.crawl.sampling import LayoutLearner
from pulpie_cli.sources.crawl.seed import Seed, make_seed
from pulpie_cli.sources.crawl.visitor import Visit, Visitor
from pulpie_cli.text.strings import format_count
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.page_keys import normalize_url, url_key
from pulpie_cli.web.query_parameters import (
    credential_parameters,
    redact_credentials,
    remove_parameters,
)
from pulpie_cli.web.urls import app_route, parse_url

# One page is read while the next waits, so that no worker process idles.
_THREADS_PER_WORKER = 2
# After this, a checkpoint's pages are too old to stand for the site.
_MAX_RESUME_SECONDS = 3600
# Those that decide which pages are saved, and what of each.
_RECORDED_OPTIONS = (
    *("max_pages", "path_prefix", "max_depth", "include", "exclude", "documents", "images"),
    *("all_languages", "all_versions", "allow_endless", "delay", "ignore_robots", "prune"),
    *("select", "drop", "precision", "recall", "no_recipes", "detail", "no_links", "no_images"),
    *("no_comments", "dedupe", "ocr", "prefer_markdown", "render", "scroll", "wait"),
)


@dataclass(frozen=True, slots=True)
class CrawlJob:
    """What to crawl, where to, and with which options."""

    url: str
    directory: Path | None
    """None for the global library."""
    options: CrawlOptions
    fetch: FetchOptions
    extract: ExtractOptions
    name: str = ""
    """The source's name in pulpie.yaml."""
    provenance: Provenance | None = None
    """Which release this site is the docs of, if it is a package's."""


def crawl(
    url: str,
    *,
    directory: Path | str | None = None,
    options: CrawlOptions | None = None,
    fetch: FetchOptions | None = None,
    extract: ExtractOptions | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
    seconds: float | None = None,
    isolation: Isolation | None = None,
) -> CrawlRun[CrawlSummary]:
    """Save the pages at and below `url`, in `directory` or else in the global library.

    Nothing happens until the run is iterated, for a CrawlResult for each URL, or its `summary` is
    read. `progress` is called with the pages done and the pages expected. When `cancel` is set or
    `seconds` have passed, it keeps what it has and its summary is `unfinished`; with `seconds`,
    the same call again resumes.
    """
    job = CrawlJob(
        url,
        None if directory is None else settings.parse_directory(directory),
        options or CrawlOptions(),
        fetch or FetchOptions(),
        extract or ExtractOptions(),
    )

    def run() -> Generator[CrawlResult, None, CrawlSummary]:
        deadline = math.inf if seconds is None else time.monotonic() + seconds
        summary = yield from run_crawl(job, RunLimits(cancel, isolation, seconds), progress)
        index_written_pages(summary, job.options, cancel, deadline)
        return summary

    return CrawlRun(run())


def run_crawl(
    job: CrawlJob, control: RunLimits, progress: Progress | None
) -> Generator[CrawlResult, None, CrawlSummary]:
    """Crawl a site into its folder: yield a result for each URL, and return the summary."""
    with ExitStack() as stack:
        try:
            session = _CrawlSession(job, control, stack)
            seed, previous, guard = session.start()
        except Cancelled:
            directory = (job.directory or settings.library_dir()).absolute()
            return CrawlSummary(job.name, directory, None, {}, unfinished=True)
        visitor = session.visitor
        crawler = Crawler(seed, guard, visitor, session.runtime, job.options, progress)
        mirror = Mirror(previous, seed, visitor, guard, job.options, _manifest_header(job))
        yield from mirror.report.count(session.run(seed, crawler, mirror))
    report, folder = mirror.report, previous.writer.path
    if session.learner.has_relearned:
        report.notes.append(f"The layout of {seed.root} has changed, so it was learned again.")
    if outside := crawler.policy.outside_links:
        report.notes.append(f"Not followed: {format_count(outside, 'link')} outside {seed.root}")
    return CrawlSummary(
        name=job.name,
        directory=folder,
        index=folder / INDEX if mirror.entries else None,
        counts=dict(report.counts),
        errors=tuple(dict.fromkeys(report.errors)),
        notes=tuple(report.notes),
        changed=report.has_changed_pages or report.has_changed_other_files,
        edited=report.has_kept_edits,
        limit_reached=crawler.limit_reached or mirror.hit_max_pages,
        unfinished=session.is_cancelled,
        provenance=job.provenance,
    )


def _manifest_header(job: CrawlJob) -> Manifest:
    """Describe the job. In the global library no file lists its options, so its manifest does."""
    options: dict[str, str | list[str]] = {}
    for group in () if job.directory else (job.options, job.extract, job.fetch):
        for field in fields(group):
            value = getattr(group, field.name)
            if field.name in _RECORDED_OPTIONS and value != spec_of(field).default:
                options[field.name] = list(value) if isinstance(value, tuple) else str(value)
    return Manifest("", "", name=job.name, options=options, provenance=job.provenance)


def run_single_page(
    job: CrawlJob, control: RunLimits, filename: str | None
) -> Generator[CrawlResult, None, CrawlSummary]:
    """Save just the job's first page, which is fetched as a crawl would fetch it."""
    # Its links stay absolute, so that the order of a project's sources makes no diff.
    destination = Destination(
        job.directory, filename, job.options.force, job.options.dry_run, relative_links=False
    )
    with ExitStack() as stack:
        session = _CrawlSession(job, control, stack)
        visit = session.visit_start_page(needs_nav_links=False)
        visit.raise_if_empty()
        # It is saved under the URL in the project, so that a redirect never makes a second file.
        source, body = redact_credentials(session.typed_url), session.visitor.load_body(visit.url)
        page = NewPage(
            source, visit.summary.title, body, visit.summary, session.visitor.recheck(visit.url)
        )
        path, status, reason = PageSaver(destination).save(page)
    yield CrawlResult(source, path, status, reason)
    changed = status in ("added", "updated")
    return CrawlSummary(
        job.name, destination.root, None, {status: 1}, changed=changed, edited=bool(reason)
    )


class _CrawlSession:
    """The runtime, checkpoint and locks of one run. They stay open until `stack` closes."""

    def __init__(self, job: CrawlJob, control: RunLimits, stack: ExitStack) -> None:
        self.is_cancelled = False
        self._job, self._stack, self._seconds = job, stack, control.seconds
        url = self.typed_url = normalize_url(parse_url(job.url).url + app_route(job.url))
        self._url = remove_parameters(url, credential_parameters(url))
        jobs = min(job.options.jobs or job.fetch.connections, job.fetch.connections)
        processes = default_pool_size()
        self.runtime = stack.enter_context(
            Runtime(
                replace(job.fetch, cache_ttl=0),  # A crawl always asks the site.
                job.extract,
                INCLUDE_FOR_SAVING,
                control=control,
                threads=jobs + _THREADS_PER_WORKER * processes,
                processes=processes,
            )
        )
        self.runtime.fetcher.trust(job.url)
        self._executor = self.runtime.executor
        # Only a crawl with a time limit resumes from a checkpoint. Any other asks for each page,
        # and so makes the pages in a checkpoint older than the saved ones.
        target = (job.directory or settings.library_dir() / digest(url_key(self._url))) / "crawl"
        if control.seconds is None and not job.options.dry_run:
            discard_checkpoint(target)
        self._checkpoint = stack.enter_context(
            open_checkpoint(
                target,
                None if control.seconds is None else digest(repr(job)),
                max_age=_MAX_RESUME_SECONDS,
                while_waiting=self._executor.raise_if_cancelled,
            )
        )
        self._fetcher = PoliteFetcher(self.runtime.fetcher, job.options, jobs, url)
        self.visitor = Visitor(
            self.runtime, self._fetcher, self._checkpoint, force=job.options.force
        )
        self.learner = LayoutLearner(self.visitor, self.runtime, self._checkpoint, job.options)

    def visit_start_page(self, *, needs_nav_links: bool = True) -> Visit:
        visit = partial(self.visitor.visit_start_page, self._url, needs_nav_links=needs_nav_links)
        return self._executor.call(visit)

    def start(self) -> tuple[Seed, PreviousCrawl, RefreshGuard]:
        """Visit the start page, lock the folder, and check that the two still belong together."""
        try:
            return self._start()
        except Cancelled:
            self._save_checkpoint()
            raise
        except PulpieError:
            self._checkpoint.close()
            self._checkpoint.discard()  # Or the next call would repeat the failure from it.
            raise

    def run(self, seed: Seed, crawler: Crawler, mirror: Mirror) -> Iterator[CrawlResult]:
        """Pass the crawler's findings to the mirror, download the images, and finalize."""
        try:
            for finding in crawler.run():
                yield from mirror.record(finding)
            links = (url for page in crawler.found.values() for url in page.images)
            urls = mirror.images.select(links, skip_saved=self._checkpoint.is_resumed)
            downloads = self._executor.map(self._fetcher.fetch_image, urls)
            yield from filter(None, map(mirror.images.add, urls, downloads))
        except Cancelled:
            self._save_checkpoint()
        if not (crawler.found or self.is_cancelled):
            seed.start.raise_if_empty()
        yield from mirror.finalize(
            crawler.navigation,
            self.learner.layouts,
            is_cancelled=self.is_cancelled,
            is_complete=seed.listing.is_complete,
        )

    def _start(self) -> tuple[Seed, PreviousCrawl, RefreshGuard]:
        job, library = self._job, None
        writer, manifest = self._lock_folder(job.directory) if job.directory else (None, None)
        start, earlier_root = self.visit_start_page(), manifest.root if manifest else ""
        seed = self._executor.call(
            partial(make_seed, start, earlier_root, self._fetcher, self._checkpoint, job.options)
        )
        if writer is None:
            # In the global library, the folder depends on where the start page led.
            library = Folder(settings.library_dir()).path
            folder = library / prefix_folder(seed.root)
            writer, manifest = self._lock_folder(folder, library, seed.root)
        if manifest and manifest.is_of_tree:  # The source has become a site, which answers.
            seed.start.raise_if_empty()
            remove_source(writer, manifest)
            manifest = None
        previous = PreviousCrawl(writer, manifest, seed.root, library, self._fetcher.credentials)
        previous.check_start(seed.start)
        guard = RefreshGuard(previous, self.visitor)
        seed = self.learner.use_known(previous.manifest.layouts, seed)
        guard.check_replacement(seed.start, has_children=len(previous.pages) > 1)
        return self.learner.learn_if_needed(seed), previous, guard

    def _lock_folder(
        self, path: Path, boundary: Path | None = None, root: str = ""
    ) -> tuple[LibraryWriter, Manifest | None]:
        options = self._job.options
        writer = LibraryWriter(
            path, boundary=boundary, force=options.force, dry_run=options.dry_run
        )
        self._stack.enter_context(writer.lock(self._executor.raise_if_cancelled))
        return writer, read_own_manifest(writer, self._url, self._job.name, root)

    def _save_checkpoint(self) -> None:
        """Save a checkpoint so that the next call resumes."""
        self.is_cancelled = True
        if self._seconds is not None:
            self.visitor.fail_stalled_visit(self._seconds)
        self._checkpoint.keep()
