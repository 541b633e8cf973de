"""Send one request, with the cache, the session's cookies, per-host throttling and retries."""

import random
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from http import HTTPStatus

import requests
from requests.structures import CaseInsensitiveDict
from urllib3.util.request import ACCEPT_ENCODING

from pulpie_cli.core.errors import ConnectionFailed, FetchTimeout, HttpError, PulpieError
from pulpie_cli.web.cache import HttpCache
from pulpie_cli.web.cancellation import StopSignal, stopped_error
from pulpie_cli.web.credentials import merge_cookies
from pulpie_cli.web.guard import AddressGuard
from pulpie_cli.web.messages import RETRYABLE_STATUSES, FullResponse, HttpRequest, ParsedResponse
from pulpie_cli.web.options import RETRIES, FetchOptions
from pulpie_cli.web.transport.cookies import cookie_header
from pulpie_cli.web.transport.responses import (
    LimitedResponse,
    decode_header_value,
    encode_header_value,
    parse_response,
    read_full_response,
)
from pulpie_cli.web.transport.session import GuardedSession
from pulpie_cli.web.urls import Target

_FIRST_BACKOFF_SECONDS = 0.3
_MAX_BACKOFF_SECONDS = 10.0
_MAX_IDLE_THROTTLES = 1000

# After a 429 or a Retry-After, requests to the host are spaced out. The interval doubles with each
# further one and shrinks with each other response, so it settles near the host's rate limit.
_FIRST_INTERVAL_SECONDS = 0.1
_MAX_INTERVAL_SECONDS = 5.0
_INTERVAL_DECAY = 0.9


class HttpClient:
    """Sends requests without following redirects, until `stop` is set. Thread-safe."""

    def __init__(self, options: FetchOptions, guard: AddressGuard, stop: StopSignal) -> None:
        self.session = GuardedSession(options, guard, stop)
        self._options = options
        self._stop = stop
        self._cache = HttpCache(options)
        self._throttles: dict[str, HostThrottle] = {}
        self._prune_at = _MAX_IDLE_THROTTLES
        self._lock = threading.Lock()
        stop.add_callback(self._close)

    def get(
        self, target: Target, headers: Mapping[str, str], *, revalidate: bool
    ) -> ParsedResponse:
        """GET `target` through the cache. With `revalidate`, ask the site even if it is fresh."""
        request = HttpRequest(target, headers)
        # The values of a site's cookies differ from run to run, so in the key they would defeat
        # the cache. Instead, responses to any such cookies are kept apart and always revalidated.
        cookies = self._site_cookies(request)
        key = self._cache.key(target.url, headers, has_site_cookies=bool(cookies))
        entry = self._cache.get(key)
        # A cookie is never stored, so only the site can set it again.
        may_skip_site = entry and not (revalidate or cookies or entry.reply.sets_cookie)
        if entry and may_skip_site and 0 <= entry.age < self._options.cache_ttl:
            return entry.reply
        conditions = entry.conditional_headers if entry else {}
        response = self._send_with_retries(HttpRequest(target, {**headers, **conditions}), cookies)
        if entry and response.status == HTTPStatus.NOT_MODIFIED:
            if self._can_reuse(entry.reply, response, request):
                self._cache.refresh(key, entry, response)
                return replace(entry.reply, is_no_store=response.is_no_store)
            response = self._send_with_retries(request, cookies)
        if cookies and response.varies_by_cookie:
            # Unlike an ETag, a date does not tell one visitor's page from another's.
            response = replace(response, last_modified="")
        if response.status not in RETRYABLE_STATUSES:
            self._cache.put(key, response)
        return response

    def _can_reuse(
        self, stored: ParsedResponse, not_modified: ParsedResponse, request: HttpRequest
    ) -> bool:
        """Tell whether, after a 304, the stored response gives all that a new one would."""
        if stored.sets_cookie and not not_modified.sets_cookie:
            return False
        if stored.etag:
            return True
        # A 304 to a date says only that the page is no newer. A restored page is older.
        date = not_modified.last_modified
        date = date or self.send(request._replace(method="HEAD")).last_modified
        return date == stored.last_modified

    def send(self, request: HttpRequest) -> ParsedResponse:
        """Send `request` without the cache."""
        return self._send_with_retries(request, self._site_cookies(request))

    def relay(self, request: HttpRequest, *, is_throttled: bool) -> FullResponse:
        """Send a browser's request. It has its own cookies, so the session's jar is left out."""
        adapter, prepared = self.session.adapter, _prepare(request)
        throttle = self.throttle(request.target)
        self._stop.raise_if_set()
        with throttle.slot() if is_throttled else nullcontext():
            if request.method == "GET":
                # Retry only once, and with no backoff, because the page's time is running.
                with suppress(ConnectionFailed):
                    return read_full_response(adapter.send(prepared))
            return read_full_response(adapter.send(prepared))

    def throttle(self, target: Target) -> "HostThrottle":
        """Return the throttle of a host. Idle ones are forgotten when there are many."""
        host, options = target.host, self._options
        with self._lock:
            if host not in self._throttles:
                if len(self._throttles) >= self._prune_at:
                    for name, throttle in list(self._throttles.items()):
                        if throttle.is_idle:
                            del self._throttles[name]
                    self._prune_at = len(self._throttles) + _MAX_IDLE_THROTTLES
                self._throttles[host] = HostThrottle(
                    host, connections=options.connections, max_retry_after=options.max_retry_after
                )
            return self._throttles[host]

    def _site_cookies(self, request: HttpRequest) -> str:
        host_header = encode_header_value(request.headers.get("Host", ""))
        cookies = cookie_header(self.session.cookies, request.target.url, host_header)
        return decode_header_value(cookies)

    def _send_with_retries(self, request: HttpRequest, site_cookies: str) -> ParsedResponse:
        if site_cookies:
            cookies = merge_cookies(request.headers.get("Cookie", ""), site_cookies)
            request = request._replace(headers={**request.headers, "Cookie": cookies})
        backoff, retries = _FIRST_BACKOFF_SECONDS, self._options.retries
        for _ in range(RETRIES if retries is None else retries):
            try:
                response = self._send_once(request, backoff)
                if response.status not in RETRYABLE_STATUSES:
                    return response
            except FetchTimeout:
                # Without --retries, a retry would make the user wait longer than --timeout says.
                if retries is None:
                    raise
            except ConnectionFailed:
                pass
            # Jitter, so that threads that failed together do not retry together.
            self._stop.sleep(random.uniform(backoff / 2, backoff))
            backoff = min(2 * backoff, _MAX_BACKOFF_SECONDS)
        return self._send_once(request, backoff)

    def _send_once(self, request: HttpRequest, backoff: float) -> ParsedResponse:
        throttle = self.throttle(request.target)
        self._stop.raise_if_set()
        with throttle.slot():
            prepared = _prepare(request)
            with self.session.send(
                prepared, stream=True, allow_redirects=False, proxies={}
            ) as sent:
                assert isinstance(sent, LimitedResponse)
                response = parse_response(sent)
            if response.status not in RETRYABLE_STATUSES:
                throttle.speed_up()
            elif response.retry_after is not None:
                throttle.slow_down(response.retry_after, response.status)
            elif response.status == HTTPStatus.TOO_MANY_REQUESTS:
                throttle.slow_down(min(backoff, self._options.max_retry_after), response.status)
        return response

    def _close(self) -> None:
        with self._lock:
            for throttle in self._throttles.values():
                throttle.close(stopped_error())
        self.session.close()
        self._cache.close()


def _prepare(request: HttpRequest) -> requests.PreparedRequest:
    """Convert `request` to a PreparedRequest without changing it.

    Session.prepare_request would quote the URL again, add whatever headers another library has put
    on the session, and copy the cookie jar each time.
    """
    prepared = requests.PreparedRequest()
    prepared.method, prepared.url = request.method, request.target.url
    prepared.body = request.body or None
    prepared.headers = CaseInsensitiveDict({"Accept-Encoding": ACCEPT_ENCODING})
    for name, value in request.headers.items():
        if name.lower() != "content-length":
            prepared.headers[name] = encode_header_value(value)
    prepared.prepare_content_length(prepared.body)
    return prepared


class HostThrottle:
    """Limits the rate and the number of parallel requests to one host. Thread-safe."""

    def __init__(self, name: str, *, connections: int, max_retry_after: float) -> None:
        self._name = name
        self._max_retry_after = max_retry_after
        self._changed = threading.Condition()
        self._connections = self._free_connections = connections
        self._min_interval = 0.0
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
        return max(pause, self._last_start + max(self._min_interval, self._adaptive_interval) - now)

    @property
    def is_idle(self) -> bool:
        """Whether no request, pause or interval applies, so that the throttle can be dropped."""
        with self._changed:
            busy_until = max(self._resume_at, self._last_start + self._adaptive_interval)
            is_unused = self._free_connections == self._connections and not self._min_interval
            return is_unused and busy_until <= time.monotonic()

    def set_min_interval(self, seconds: float) -> None:
        """Keep at least `seconds` between the starts of requests."""
        with self._changed:
            self._min_interval = seconds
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
