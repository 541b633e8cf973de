"""Limit how fast, and how many at once, requests go to each host."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pulpie_cli.core.errors import HttpError, PulpieError
from pulpie_cli.web.guard import AddressGuard
from pulpie_cli.web.options import FetchOptions

_log = logging.getLogger(__name__)

_MAX_IDLE_THROTTLES = 1000

# It asks for under 4 requests a second, for all the projects that it hosts together.
_READ_THE_DOCS_SECONDS = 0.3
_READ_THE_DOCS_DOMAINS = (".readthedocs.io", ".readthedocs.org", ".readthedocs-hosted.com")
# From this many requests on, a run is a crawl that the host would want to reach someone about.
_REQUESTS_BEFORE_CONTACT_NOTICE = 30
# This API takes a request for each comment, and states that it has no rate limit.
_UNPACED_HOSTS = ("hacker-news.firebaseio.com",)

# After a 429 or a Retry-After, requests to the host are spaced out. The interval doubles with each
# further one and shrinks with each other response, so it settles near the host's rate limit.
_FIRST_INTERVAL_SECONDS = 0.1
_MAX_INTERVAL_SECONDS = 5.0
_INTERVAL_DECAY = 0.9


class Throttles:
    """The throttles of all the hosts of one run. Thread-safe."""

    def __init__(self, options: FetchOptions, guard: AddressGuard) -> None:
        self._options = options
        self._guard = guard
        self._lock = threading.Lock()
        self._by_host: dict[str, HostThrottle] = {}
        self._prune_at = _MAX_IDLE_THROTTLES
        self._read_the_docs = self._create_throttle("Read the Docs")
        self._read_the_docs.set_min_interval(_READ_THE_DOCS_SECONDS)
        self._read_the_docs_hosts: set[str] = set()
        self._read_the_docs_requests = 0

    def for_host(self, host: str) -> "HostThrottle":
        """Return the throttle of a host. Idle ones are forgotten when there are many."""
        with self._lock:
            if host not in self._by_host:
                if len(self._by_host) >= self._prune_at:
                    self._by_host = {k: v for k, v in self._by_host.items() if not v.is_idle}
                    self._prune_at = len(self._by_host) + _MAX_IDLE_THROTTLES
                self._by_host[host] = self._create_throttle(host)
            return self._by_host[host]

    @contextmanager
    def slot(self, host: str) -> Iterator["HostThrottle"]:
        """Wait until a request to `host` may start, and hold one connection while it runs."""
        throttle = self.for_host(host)
        throttle.set_default_interval(self._default_interval(host))
        with throttle.slot():
            if host in self._read_the_docs_hosts or host.endswith(_READ_THE_DOCS_DOMAINS):
                self._wait_for_read_the_docs()
            yield throttle

    def add_read_the_docs_host(self, host: str) -> None:
        """Note that `host` is a custom domain of Read the Docs."""
        self._read_the_docs_hosts.add(host)

    def close(self, reason: PulpieError) -> None:
        """Raise `reason` in every thread that waits for a slot."""
        with self._lock:
            for throttle in (*self._by_host.values(), self._read_the_docs):
                throttle.close(reason)

    def _create_throttle(self, name: str) -> "HostThrottle":
        options = self._options
        return HostThrottle(
            name, connections=options.connections, max_retry_after=options.max_retry_after
        )

    def _default_interval(self, host: str) -> float:
        rate = self._options.max_rate
        is_paced = rate and host not in _UNPACED_HOSTS and not self._guard.is_known_private(host)
        return 1 / rate if is_paced else 0.0

    def _wait_for_read_the_docs(self) -> None:
        with self._read_the_docs.slot(), self._lock:
            self._read_the_docs_requests += 1
            is_crawl = self._read_the_docs_requests == _REQUESTS_BEFORE_CONTACT_NOTICE
        if is_crawl and not (self._options.contact or self._options.user_agent):
            _log.info("Read the Docs asks crawlers for an email address or URL. Set --contact.")


class HostThrottle:
    """Limits the rate and the number of parallel requests to one host. Thread-safe."""

    def __init__(self, name: str, *, connections: int, max_retry_after: float) -> None:
        self._name = name
        self._max_retry_after = max_retry_after
        self._changed = threading.Condition()
        self._connections = self._free_connections = connections
        self._min_interval = 0.0
        self._default_interval = 0.0
        self._adaptive_interval = 0.0
        self._last_start = float("-inf")
        self._resume_at = float("-inf")
        self._pause_status = 0
        self._close_error: PulpieError | None = None

    @contextmanager
    def slot(self) -> Iterator[None]:
        """Wait until a request may start, and hold one connection while it runs."""
        with self._changed:
            while (seconds := self._seconds_to_wait()) > 0 or not self._free_connections:
                self._changed.wait(min(seconds, threading.TIMEOUT_MAX) if seconds > 0 else None)
            self._free_connections -= 1
            self._last_start = time.monotonic()
        try:
            yield
        finally:
            with self._changed:
                self._free_connections += 1
                self._changed.notify_all()

    def _seconds_to_wait(self) -> float:
        if self._close_error:
            raise self._close_error
        now = time.monotonic()
        if (pause := self._resume_at - now) > self._max_retry_after:
            raise HttpError(
                f"{self._name} answered {self._pause_status}"
                f" and asked for a pause of {pause:.0f} s.",
                remedy="Try again after that, or wait it out with a longer --max-retry-after.",
                status=self._pause_status,
            )
        return max(pause, self._last_start + self._interval - now)

    @property
    def _interval(self) -> float:
        return max(self._min_interval, self._default_interval, self._adaptive_interval)

    @property
    def is_idle(self) -> bool:
        """Whether no request, pause or interval applies, so that the throttle can be dropped."""
        with self._changed:
            busy_until = max(self._resume_at, self._last_start + self._interval)
            is_unused = self._free_connections == self._connections and not self._min_interval
            return is_unused and busy_until <= time.monotonic()

    def set_min_interval(self, seconds: float) -> None:
        """Keep at least `seconds` between the starts of requests."""
        with self._changed:
            self._min_interval = seconds
            self._changed.notify_all()

    def set_default_interval(self, seconds: float) -> None:
        """Set the interval that applies when nobody has asked for a longer one."""
        with self._changed:
            if seconds != self._default_interval:
                self._default_interval = seconds
                self._changed.notify_all()

    def slow_down(self, seconds: float, status: int) -> None:
        """Pause all requests for `seconds`, and lengthen the interval after that."""
        with self._changed:
            now = time.monotonic()
            # Requests that were in flight together are all rejected; count that once.
            if now >= self._resume_at:
                doubled = max(2 * self._adaptive_interval, _FIRST_INTERVAL_SECONDS)
                self._adaptive_interval = min(doubled, _MAX_INTERVAL_SECONDS)
            self._resume_at = max(self._resume_at, now + seconds)
            self._pause_status = status

    def speed_up(self) -> None:
        """Shorten the interval after a response that did not ask us to slow down."""
        with self._changed:
            self._adaptive_interval *= _INTERVAL_DECAY

    def close(self, reason: PulpieError) -> None:
        """Raise `reason` in every thread that waits for a slot, now or later."""
        with self._changed:
            self._close_error = reason
            self._changed.notify_all()
