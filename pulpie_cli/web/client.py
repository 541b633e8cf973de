"""Send one request, with the cache, the session's cookies, per-host throttling and retries."""

import random
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import replace
from http import HTTPStatus

import requests
from requests.structures import CaseInsensitiveDict
from urllib3.util.request import ACCEPT_ENCODING

from pulpie_cli.core.errors import ConnectionFailed, FetchTimeout
from pulpie_cli.web.cache import HttpCache
from pulpie_cli.web.cancellation import StopSignal, stopped_error
from pulpie_cli.web.credentials import merge_cookies
from pulpie_cli.web.guard import AddressGuard
from pulpie_cli.web.messages import RETRYABLE_STATUSES, FullResponse, HttpRequest, ParsedResponse
from pulpie_cli.web.options import RETRIES, FetchOptions
from pulpie_cli.web.throttling import Throttles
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
_READ_THE_DOCS_HEADERS = frozenset({"x-rtd-project", "x-rtd-domain", "x-rtd-version"})


class HttpClient:
    """Sends requests without following redirects, until `stop` is set. Thread-safe."""

    def __init__(self, options: FetchOptions, guard: AddressGuard, stop: StopSignal) -> None:
        self.session = GuardedSession(options, guard, stop)
        self._options = options
        self._stop = stop
        self.cache = HttpCache(options)
        self.throttles = Throttles(options, guard)
        stop.add_callback(self._close)

    def get(
        self, target: Target, headers: Mapping[str, str], *, revalidate: bool
    ) -> ParsedResponse:
        """GET `target` through the cache. With `revalidate`, ask the site even if it is fresh."""
        request = HttpRequest(target, headers)
        # The values of a site's cookies differ from run to run, so in the key they would defeat
        # the cache. Instead, responses to any such cookies are kept apart and always revalidated.
        cookies = self._site_cookies(request)
        key = self.cache.key(target.url, headers, has_site_cookies=bool(cookies))
        entry = self.cache.get(key)
        # A cookie is never stored, so only the site can set it again.
        may_skip_site = entry and not (revalidate or cookies or entry.reply.sets_cookie)
        if entry and may_skip_site and 0 <= entry.age < self._options.cache_ttl:
            return entry.reply
        conditions = entry.conditional_headers if entry else {}
        response = self._send_with_retries(HttpRequest(target, {**headers, **conditions}), cookies)
        if entry and response.status == HTTPStatus.NOT_MODIFIED:
            if self._can_reuse(entry.reply, response, request):
                self.cache.refresh(key, entry, response)
                return replace(entry.reply, is_no_store=response.is_no_store)
            response = self._send_with_retries(request, cookies)
        if cookies and response.varies_by_cookie:
            # Unlike an ETag, a date does not tell one visitor's page from another's.
            response = replace(response, last_modified="")
        if response.status not in RETRYABLE_STATUSES:
            self.cache.put(key, response)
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

    def send_as_new_visitor(self, request: HttpRequest) -> ParsedResponse:
        """Send `request` without the cache, and without the cookies that sites have set."""
        return self._send_with_retries(request, "")

    def relay(self, request: HttpRequest, *, is_throttled: bool) -> FullResponse:
        """Send a browser's request. It has its own cookies, so the session's jar is left out."""
        adapter, prepared = self.session.adapter, _prepare(request)
        self._stop.raise_if_set()
        with self.throttles.slot(request.target.host) if is_throttled else nullcontext():
            if request.method == "GET":
                # Retry only once, and with no backoff, because the page's time is running.
                with suppress(ConnectionFailed):
                    return read_full_response(adapter.send(prepared))
            return read_full_response(adapter.send(prepared))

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
        self._stop.raise_if_set()
        with self.throttles.slot(request.target.host) as throttle:
            prepared = _prepare(request)
            with self.session.send(
                prepared, stream=True, allow_redirects=False, proxies={}
            ) as sent:
                assert isinstance(sent, LimitedResponse)
                if _READ_THE_DOCS_HEADERS & {name.lower() for name in sent.headers}:
                    self.throttles.add_read_the_docs_host(request.target.host)
                response = parse_response(sent)
            if response.status not in RETRYABLE_STATUSES:
                throttle.speed_up()
            elif response.retry_after is not None:
                throttle.slow_down(response.retry_after, response.status)
            elif response.status == HTTPStatus.TOO_MANY_REQUESTS:
                throttle.slow_down(min(backoff, self._options.max_retry_after), response.status)
        return response

    def _close(self) -> None:
        self.throttles.close(stopped_error())
        self.session.close()
        self.cache.close()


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
