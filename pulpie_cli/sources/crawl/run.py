"""One crawl, from its start page to its summary."""

from collections.abc import Generator, Iterator
from dataclasses import replace

from pulpie_cli.core import settings
from pulpie_cli.core.errors import EmptyPage
from pulpie_cli.library.names import INDEX
from pulpie_cli.sources.crawl import naming
from pulpie_cli.sources.crawl.crawler import Survey
from pulpie_cli.sources.crawl.crew import Stopped
from pulpie_cli.sources.crawl.images import Images
from pulpie_cli.sources.crawl.mirror import Mirror
from pulpie_cli.sources.crawl.policy import Policy
from pulpie_cli.sources.crawl.report import Report
from pulpie_cli.sources.crawl.results import CrawlResult, CrawlSummary
from pulpie_cli.sources.crawl.seed import Opening, open_crawl
from pulpie_cli.sources.crawl.session import Control, Job, Session
from pulpie_cli.sources.crawl.settle import settle
from pulpie_cli.text.strings import counted


def run_crawl(job: Job, control: Control) -> Generator[CrawlResult, None, CrawlSummary]:
    with Session(job, control) as session:
        try:
            crawl = _Crawl(session, open_crawl(session))
        except Stopped:
            session.pause()
            directory = (job.directory or settings.library_dir()).absolute()
            return CrawlSummary(job.name, directory, None, {}, unfinished=True)
        yield from crawl.report.counting(crawl.results())
        return crawl.summary()


class _Crawl:
    def __init__(self, session: Session, opening: Opening) -> None:
        job, start, root, saved = session.job, opening.start, opening.root, opening.saved
        self._session, self._opening = session, opening
        self.report = Report(strict=job.options.strict)
        self._policy = Policy(root, start, job.options)
        self._survey = Survey(session, self._policy, opening)
        in_folder = naming.below if job.directory else naming.in_library
        namer = naming.Namer(saved, (naming.of_feed if start.reading.is_feed else in_folder)(root))
        name = job.name or saved.manifest.name
        head = replace(saved.manifest, name=name, url=session.url, root=root, unfinished=False)
        self._mirror = Mirror(saved, namer, session.store, self.report, head, job.options.max_pages)
        self._images = Images(saved, job.options)
        self._was_stopped = False

    def results(self) -> Iterator[CrawlResult]:
        session, opening, survey = self._session, self._opening, self._survey
        try:
            yield from self._gather()
        except Stopped:
            self._was_stopped = True
            session.pause()
        if (empty := opening.start.reading.empty) and not (survey.found or self._was_stopped):
            raise EmptyPage(empty[0], remedy=empty[1])
        yield from settle(
            self._mirror,
            self._images,
            survey.navigation,
            session.job.options,
            was_stopped=self._was_stopped,
            saw_all=opening.listing.is_whole,
        )
        if not self._was_stopped:
            session.journal.discard()
            if self._mirror.is_all_found:
                session.store.keep_only(session.visitor.stored_names)

    def _gather(self) -> Iterator[CrawlResult]:
        for finding in self._survey.run():
            yield from self._mirror.take(finding)
        shown = (url for page in self._survey.found.values() for url in page.images)
        yield from self._images.download(shown, self._session)

    def summary(self) -> CrawlSummary:
        report, folder = self.report, self._opening.saved.folder
        if outside := self._policy.outside:
            report.notes.append(
                f"Not followed: {counted(outside, 'link')} outside {self._opening.root}"
            )
        return CrawlSummary(
            name=self._session.job.name,
            directory=folder.path,
            index=folder.path / INDEX if self._mirror.rows else None,
            counts=dict(report.counts),
            errors=tuple(dict.fromkeys(report.errors)),
            notes=tuple(report.notes),
            changed=report.has_changed_pages or report.has_changed_others,
            edited=report.has_kept_edits,
            limit_reached=self._survey.limit_reached or self._mirror.is_full,
            unfinished=self._was_stopped,
        )
