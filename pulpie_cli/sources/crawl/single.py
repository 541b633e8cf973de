"""A source of pulpie.yaml that is one page."""

from collections.abc import Generator
from functools import partial

from pulpie_cli.core.errors import EmptyPage
from pulpie_cli.library.destination import Destination
from pulpie_cli.library.single import save_single
from pulpie_cli.pipeline import interstitials
from pulpie_cli.sources.crawl.results import CrawlResult, CrawlSummary
from pulpie_cli.sources.crawl.session import Control, Job, Session


def run_single(job: Job, filename: str | None) -> Generator[CrawlResult, None, CrawlSummary]:
    # Its links stay absolute, so that the order of a project's sources makes no diff.
    to = Destination(
        job.directory, filename, job.options.force, job.options.dry_run, links_to_others=False
    )
    with Session(job, Control()) as session:
        visit = session.start(needs_menus=False)
        reading = visit.reading
        if reading.empty:
            raise EmptyPage(reading.empty[0], remedy=reading.empty[1])
        # Known by the address in the project, so that a redirect never makes a second file.
        path, status, reason = save_single(
            visit.url,
            reading.title,
            session.store.body(visit.url),
            to,
            check=partial(interstitials.check_page, visit.url, reading),
        )
    yield CrawlResult(visit.url, path, status, reason)
    changed = status in ("added", "updated")
    return CrawlSummary(job.name, to.root, None, {status: 1}, changed=changed, edited=bool(reason))
