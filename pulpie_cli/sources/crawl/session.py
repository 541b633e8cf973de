"""What a run is asked to do, and the threads, connections and caches that it does it with."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from pulpie_cli.core import settings
from pulpie_cli.core.errors import FetchFailed
from pulpie_cli.core.files import digest, path_id
from pulpie_cli.core.pool import LazyPool, default_pool_size
from pulpie_cli.extract.engines import running_engine
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.pipeline.cache import store_for
from pulpie_cli.sources.crawl.access import Access
from pulpie_cli.sources.crawl.crew import Crew
from pulpie_cli.sources.crawl.journal import Journal
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.sources.crawl.visitor import Visit, Visitor
from pulpie_cli.web.fetcher import Fetcher
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.page_keys import normalize_url, url_key
from pulpie_cli.web.urls import parse_url, route_of

Progress = Callable[[int, int], None]

# One page is read while the next waits, so that no worker idles.
_THREADS_PER_WORKER = 2


@dataclass(frozen=True, slots=True)
class Job:
    url: str
    directory: Path | None
    """None for the global library."""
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


class Session(ExitStack):
    def __init__(self, job: Job, control: Control) -> None:
        super().__init__()
        self.job, self.control = job, control
        self.url = normalize_url(parse_url(job.url).url + route_of(job.url))
        jobs = min(job.options.jobs or job.fetch.connections, job.fetch.connections)
        # The Pulpie model is loaded once, and uses every core or the GPU by itself.
        pool = self.pool = self.enter_context(
            LazyPool(default_pool_size() if running_engine(job.extract) == "builtin" else 1)
        )
        always_asking = replace(job.fetch, cache_ttl=0)
        fetcher = self.enter_context(Fetcher(always_asking, given_for=[job.url]))
        crawl = path_id(job.directory or settings.library_dir()) + url_key(self.url)
        self.store = self.enter_context(store_for(crawl, is_kept=not job.fetch.no_cache))
        self.journal = Journal(self.store, digest(repr(job)))
        self.access = Access(fetcher, job.options, jobs)
        self.visitor = Visitor(self.access, pool, self.store, self.journal, job.extract)
        threads = jobs + _THREADS_PER_WORKER * pool.size
        self.crew = self.enter_context(Crew(threads, control.cancel, control.seconds))

    def start(self, *, needs_menus: bool = True) -> Visit:
        """The page that the user named. If it cannot be had, nothing can."""
        if self.control.seconds is not None:
            self.journal.load()
        visit = self.crew.call(lambda: self.visitor.visit(self.url, needs_menus=needs_menus))
        if visit.answer.problem:
            self.journal.discard()
            raise visit.error or FetchFailed(visit.answer.cause, remedy=visit.answer.remedy)
        return visit

    def pause(self) -> None:
        """Leave word for the next call."""
        self.visitor.give_up_on_slow(self.job.fetch.timeout)
        self.journal.save()
