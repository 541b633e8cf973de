"""Make every request of a crawl obey robots.txt and the site's rate limit."""

import logging
import threading
from collections.abc import Container
from contextlib import suppress

from pulpie_cli.core.document import Redirect, Resource
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.web.ads import is_ad
from pulpie_cli.web.fetcher import Fetcher, RedirectHook
from pulpie_cli.web.page_keys import normalize_url, split_url
from pulpie_cli.web.query_parameters import (
    credential_parameters,
    query_parameters,
    remove_parameters,
)
from pulpie_cli.web.robots import Robots

_log = logging.getLogger(__name__)

# From this delay on, the user is told why the crawl is slow.
_MIN_LOGGED_DELAY_SECONDS = 2.0


class Excluded(PulpieError):
    """The crawl leaves a URL out on purpose."""


class PoliteFetcher:
    """A fetcher that checks robots.txt, keeps to the delay and makes `jobs` requests at a time."""

    def __init__(self, fetcher: Fetcher, options: CrawlOptions, jobs: int, start_url: str) -> None:
        self._fetcher = fetcher
        self._options = options
        self._robots = Robots(fetcher)
        self._slots = threading.Semaphore(jobs)
        self._lock = threading.Lock()
        self._paced_origins: set[str] = set()
        self.credentials = credential_parameters(start_url)
        """Parameters of the start URL that are sent with each request to its origin."""
        self._tokens_by_url: dict[str, dict[str, str]] = {}
        self._start_origin = split_url(start_url)[0]

    def fetch(
        self,
        url: str,
        *,
        accept: str | None = None,
        on_redirect: RedirectHook | None = None,
        fresh: bool = False,
    ) -> Resource:
        """Fetch as `Fetcher.fetch` does, checking robots.txt for each redirect too."""

        def check_redirect(redirect: Redirect, target: str) -> None:
            if on_redirect:
                on_redirect(redirect, target)
            self.prepare_request(target)

        self.prepare_request(url)
        with self._slots:
            return self._fetcher.fetch(
                self._add_credentials(url), accept=accept, on_redirect=check_redirect, fresh=fresh
            )

    def fetch_image(self, url: str) -> Resource | PulpieError:
        """Return an image, or the error that prevented it. Ad and tracker hosts are not asked."""
        try:
            self._refuse_ad(url)
            return self.fetch(url, accept="image/*", on_redirect=lambda _, to: self._refuse_ad(to))
        except PulpieError as error:
            return error

    def prepare_request(self, url: str) -> None:
        """Raise Excluded if robots.txt forbids `url`, and else set the delay for its origin."""
        obeys_robots = not self._options.ignore_robots
        if obeys_robots and not self._robots.allows(url):
            raise Excluded(
                f"robots.txt forbids {url}.", remedy="If the site is yours, use --ignore-robots."
            )
        crawl_delay = self._robots.crawl_delay(url) if obeys_robots else 0.0
        with self._lock:
            if (origin := split_url(url)[0]) in self._paced_origins:
                return
            self._paced_origins.add(origin)
            self._fetcher.set_min_interval(url, max(self._options.delay, crawl_delay))
        if crawl_delay >= _MIN_LOGGED_DELAY_SECONDS:
            _log.info("%s asks for %g seconds between requests.", origin, crawl_delay)

    def declared_sitemaps(self, url: str) -> tuple[str, ...]:
        """Return the sitemaps that the robots.txt of a URL's site names."""
        with suppress(PulpieError):
            return self._robots.sitemaps(url)
        return ()

    def remember_tokens(self, url: str, tokens: Container[str]) -> dict[str, str]:
        """Send the `tokens` in a link when its URL is requested without them, and return them."""
        found = {name: value for name, value in query_parameters(url) if value in tokens}
        if found:
            self._tokens_by_url[normalize_url(remove_parameters(url, found))] = found
        return found

    def _add_credentials(self, url: str) -> str:
        credentials = self.credentials if split_url(url)[0] == self._start_origin else {}
        credentials = credentials | self._tokens_by_url.get(url, {})
        if not credentials:
            return url
        address, hash_mark, fragment = remove_parameters(url, credentials).partition("#")
        query = "&".join(f"{name}={value}" for name, value in credentials.items())
        return f"{address}{'&' if '?' in address else '?'}{query}{hash_mark}{fragment}"

    def _refuse_ad(self, url: str) -> None:
        if not self._options.allow_ads and is_ad(url, self._options.ad_host):
            raise Excluded("It is on an ad or tracker host.", remedy="To take it, use --allow-ads.")
