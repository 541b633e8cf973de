"""One crawl, from its start page to its summary."""

import threading
from collections.abc import Generator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from pulpie_cli import settings
from pulpie_cli.crawler import listings, naming, stand_ins
from pulpie_cli.crawler.access import Access
from pulpie_cli.crawler.crew import Crew, Stopped
from pulpie_cli.crawler.images import Images
from pulpie_cli.crawler.journal import Journal
from pulpie_cli.crawler.mirror import Mirror
from pulpie_cli.crawler.options import CrawlOptions
from pulpie_cli.crawler.policy import Policy
from pulpie_cli.crawler.report import Report
from pulpie_cli.crawler.results import Result, Summary
from pulpie_cli.crawler.saved import Saved, claim
from pulpie_cli.crawler.scope import find_root, folder_of, given_root, parent_of
from pulpie_cli.crawler.settle import settle
from pulpie_cli.crawler.store import store_for
from pulpie_cli.crawler.survey import Progress, Survey
from pulpie_cli.crawler.visitor import Visit, Visitor
from pulpie_cli.errors import EmptyPage, FetchFailed
from pulpie_cli.extract.engines import resolve
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.library.files import digest, sweep
from pulpie_cli.library.folder import Folder
from pulpie_cli.library.lock import folder_id, locked
from pulpie_cli.library.manifest import Manifest
from pulpie_cli.library.names import INDEX, prefix_folder
from pulpie_cli.library.urls import clean, key_of, parts_of
from pulpie_cli.readers.pool import Pool, cores
from pulpie_cli.text import counted
from pulpie_cli.web.fetcher import Fetcher
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.urls import parse_url


@dataclass(frozen=True, slots=True)
class Job:
    url: str
    directory: Path | None
    options: CrawlOptions
    fetch: FetchOptions
    extract: ExtractOptions
    name: str = ""
    """The source's name in pulpie.yaml."""


@dataclass(frozen=True, slots=True)
class Control:
    """The caller's hold on a run."""

    progress: Progress | None = None
    cancel: threading.Event | None = None
    seconds: float | None = None


def run_crawl(job: Job, control: Control) -> Generator[Result, None, Summary]:
    with ExitStack() as stack:
        crawl = _Crawl(job, control, stack)
        try:
            return (yield from crawl.run())
        except Stopped:
            crawl.pause()
            directory = (job.directory or settings.library_dir()).absolute()
            return Summary(directory, None, {}, unfinished=True)


class _Crawl:
    def __init__(self, job: Job, control: Control, stack: ExitStack) -> None:
        self._job, self._control, self._stack = job, control, stack
        self._url = clean(parse_url(job.url).url)
        self._report = Report(strict=job.options.strict)
        jobs = min(job.options.jobs or job.fetch.connections, job.fetch.connections)
        # The model is loaded once, and uses every core or the GPU by itself.
        pool = stack.enter_context(Pool(cores() if resolve(job.extract) == "builtin" else 1))
        where = folder_id(job.directory or settings.library_dir()) + key_of(self._url)
        self._store = stack.enter_context(store_for(where, is_kept=not job.fetch.no_cache))
        self._journal = Journal(self._store, digest(repr(job)))
        fetcher = stack.enter_context(Fetcher(job.fetch, given_for=[job.url]))
        self._access = Access(fetcher, job.options, jobs)
        self._visitor = Visitor(self._access, pool, self._store, self._journal, job.extract)
        self._crew = stack.enter_context(
            Crew(jobs + 2 * pool.size, control.cancel, control.seconds)
        )

    def run(self) -> Generator[Result, None, Summary]:
        job, options, report = self._job, self._job.options, self._report
        start, listing, saved, root = self._begin()
        is_resumed = len(self._journal.answers) > 1
        policy = Policy(root, start.answer.source, start.reading.language, options)
        progress = self._control.progress or (lambda done, total: None)
        survey = Survey(self._crew, self._visitor, policy, saved, progress)
        namer = naming.Namer(saved, (naming.below if job.directory else naming.in_library)(root))
        head = replace(saved.manifest, url=self._url, root=root, unfinished=False)
        mirror = Mirror(
            saved, namer, self._store, report, replace(head, name=job.name or head.name)
        )
        images, was_stopped = Images(saved, options), False
        try:
            for finding in survey.run(start, listing.urls):
                yield from report.counting(mirror.take(finding))
            shown = (url for page in survey.found.values() for url in page.images)
            yield from report.counting(
                images.download(shown, self._access, self._crew, only_new=is_resumed)
            )
        except Stopped:
            was_stopped = True
            self.pause()
        if start.reading.empty and not survey.found and not was_stopped:
            raise EmptyPage(start.reading.empty[0], remedy=start.reading.empty[1])
        ending = settle(
            mirror,
            saved,
            images,
            survey.navigation,
            options,
            report,
            was_stopped=was_stopped,
            saw_all=listing.is_whole,
        )
        yield from report.counting(ending)
        if not was_stopped:
            self._journal.discard()
            if not survey.limit_reached and mirror.is_all_found:
                self._store.keep_only(self._visitor.stored_names)
        if policy.outside:
            report.notes.append(f"Did not follow {counted(policy.outside, 'link')} out of {root}.")
        return Summary(
            directory=saved.folder.path,
            index=saved.folder.path / INDEX if mirror.rows else None,
            counts=dict(report.counts),
            errors=tuple(report.errors),
            notes=tuple(report.notes),
            changed=report.has_changed_pages or report.has_changed_others,
            limit_reached=survey.limit_reached,
            unfinished=was_stopped,
        )

    def pause(self) -> None:
        self._visitor.give_up_on_slow(self._job.fetch.timeout)
        self._journal.save()

    def _begin(self) -> tuple[Visit, listings.Listing, Saved, str]:
        """Claim the folder, and find out from the start page what the crawl covers."""
        job = self._job
        place = self._claim(job.directory) if job.directory else None
        if self._control.seconds is not None:
            self._journal.load()
        start = self._crew.call(lambda: self._visitor.visit(self._url))
        if start.answer.problem:
            self._journal.discard()
            raise start.error or FetchFailed(start.answer.cause, remedy=start.answer.remedy)
        source, prefix = start.answer.source, job.options.path_prefix
        root = "" if prefix is None else given_root(source, prefix)
        listing = self._listing(source, root)
        earlier = place[1].root if place and place[1] else ""
        root = root or find_root(self._url, source, [*start.reading.links, *listing.urls], earlier)
        library = settings.library_dir()
        folder, manifest = place or self._claim(library / prefix_folder(root), library, root)
        saved = Saved(folder, manifest, root)
        old = saved.file(source) or saved.file(self._url)
        if old and start.reading.empty:
            raise stand_ins.refusal(source, old)
        stand_ins.check_page(source, start.reading, old, led_on=len(saved.pages) > 1)
        return start, listing, saved, root

    def _listing(self, start: str, root: str) -> listings.Listing:
        if self._job.options.max_depth is not None:
            return listings.Listing([])
        own = folder_of(start)
        folders = filter(None, [root, own, parent_of(own), f"{parts_of(start)[0]}/"])
        self._journal.listing = self._journal.listing or self._crew.call(
            lambda: listings.gather(self._access, folders)
        )
        return self._journal.listing

    def _claim(
        self, path: Path, boundary: Path | None = None, root: str = ""
    ) -> tuple[Folder, Manifest | None]:
        options = self._job.options
        folder = Folder(path, boundary=boundary, force=options.force, dry_run=options.dry_run)
        self._stack.enter_context(locked(folder.path, while_waiting=self._crew.check))
        manifest = claim(folder, self._url, self._job.name, root)
        if not options.dry_run:
            sweep(folder.path)
        return folder, manifest
