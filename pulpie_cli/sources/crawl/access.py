"""Every request of a crawl: allowed by robots.txt, at the site's pace, and never from memory."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from pulpie_cli.core.document import Redirect, Resource
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.sources.url import obtain
from pulpie_cli.web.fetcher import Allow, Fetcher
from pulpie_cli.web.page_keys import split_url
from pulpie_cli.web.robots import Robots

T = TypeVar("T")

_log = logging.getLogger(__name__)

_NOTABLE_DELAY_SECONDS = 2.0


class Skipped(PulpieError):
    """The crawl chose not to take a URL."""


class Access:
    def __init__(self, fetcher: Fetcher, options: CrawlOptions, jobs: int) -> None:
        self.fetch_options = fetcher.options
        self._fetcher = fetcher
        self._options = options
        self._robots = Robots(fetcher)
        self._turns = threading.Semaphore(jobs)
        self._paced: set[str] = set()

    def fetch(self, url: str, *, accept: str | None = None, allow: Allow | None = None) -> Resource:
        self._admit(url)
        with self._turns:
            return self._fetcher.fetch(url, accept=accept, allow=self._admitting(allow))

    def obtain(
        self, url: str, options: ExtractOptions, read: Callable[[Resource], T], allow: Allow
    ) -> tuple[Resource, T]:
        """A page as `get` has it. What a site's reader or a script loads for it is part of it."""

        self._admit(url)
        return obtain(
            url, self._fetcher, options, read, fetch=self.fetch, allow=self._admitting(allow)
        )

    def sitemaps(self, url: str) -> tuple[str, ...]:
        with suppress(PulpieError):
            return self._robots.sitemaps(url)
        return ()

    def _admitting(self, allow: Allow | None) -> Allow:
        """`allow`, and then the checks that any URL must pass."""

        def follow(hop: Redirect, target: str) -> None:
            if allow:
                allow(hop, target)
            self._admit(target)

        return follow

    def _admit(self, url: str) -> None:
        obeys = not self._options.ignore_robots
        if obeys and not self._robots.allows(url):
            raise Skipped(
                f"robots.txt forbids {url}.", remedy="If the site is yours, use --ignore-robots."
            )
        if (origin := split_url(url)[0]) not in self._paced:
            asked = self._robots.delay(url) if obeys else 0.0
            if asked >= _NOTABLE_DELAY_SECONDS:
                _log.info("%s asks for %g seconds between requests.", origin, asked)
            self._fetcher.pace(url, max(self._options.delay, asked))
            self._paced.add(origin)
