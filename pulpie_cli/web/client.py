"""Send one request, with the cache, the session's cookies, per-host throttling and retries."""

import random
import threading
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import replace
from http import HTTPStatus

import requests
from requests.structures import CaseInsensitiveDict
from urllib3.util.request import ACCEPT_ENCODING

from pulpie_cli.core.errors import ConnectionFailed, FetchTimeout
from pulpie_cli.web.cache import Cache
from pulpie_cli.web.cancellation import StopSignal, stopped_error
from pulpie_cli.web.credentials import merge_cookies
from pulpie_cli.web.guard import Guard
from pulpie_cli.web.options import RETRIES, FetchOptions
from pulpie_cli.web.pacing import Host
from pulpie_cli.web.reply import PASSING_STATUSES, Relayed, Reply, Request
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
_HOSTS_REMEMBERED = 1000


class Client:
    """Sends requests without following redirects, until `stop` is set. Thread-safe."""

    def __init__(self, options: FetchOptions, guard: Guard, stop: StopSignal) -> None:
        self.session = GuardedSession(options, guard, stop)
        self._options = options
        self._stop = stop
        self._cache = Cache(options)
        self._hosts: dict[str, Host] = {}
        self._room_for_hosts = _HOSTS_REMEMBERED
        self._lock = threading.Lock()
        stop.add_callback(self._close)

    def get(self, target: Target, headers: Mapping[str, str], *, revalidate: bool) -> Reply:
        """GET `target` through the cache. With `revalidate`, ask the site even if it is fresh."""
        request = Request(target, headers)
        # The values of a site's cookies differ from run to run, so in the key they would defeat
        # the cache. Instead, responses to any such cookies are kept apart and always revalidated.
        cookies = self._site_cookies(request)
        key = self._cache.key(target.url, headers, has_site_cookies=bool(cookies))
        entry = self._cache.get(key)
        if entry and not (revalidate or cookies) and 0 <= entry.age < self._options.cache_ttl:
            return entry.reply
        if entry:
            request = Request(target, {**headers, **entry.conditions})
        reply = self._send_with_retries(request, cookies)
        if cookies and reply.varies_by_cookie:
            # Unlike an ETag, a date does not tell one visitor's page from another's.
            reply = replace(reply, last_modified="")
        if entry and reply.status == HTTPStatus.NOT_MODIFIED:
            self._cache.confirm(key, entry, reply)
            return replace(entry.reply, is_no_store=reply.is_no_store)
        if reply.status not in PASSING_STATUSES:
            self._cache.put(key, reply)
        return reply

    def send(self, request: Request) -> Reply:
        """Send `request` without the cache."""
        return self._send_with_retries(request, self._site_cookies(request))

    def relay(self, request: Request, *, is_paced: bool) -> Relayed:
        """Send a browser's request. It has its own cookies, so the session's jar is left out."""
        adapter, prepared = self.session.adapter, _prepare(request)
        host = self.host(request.target)
        self._stop.raise_if_set()
        with host.turn() if is_paced else nullcontext():
            if request.method == "GET":
                # Retry only once, and with no backoff, because the page's time is running.
                with suppress(ConnectionFailed):
                    return read_full_response(adapter.send(prepared))
            return read_full_response(adapter.send(prepared))

    def host(self, target: Target) -> Host:
        """Return the throttle of a host. Idle ones are forgotten when there are many."""
        name, options = target.host, self._options
        with self._lock:
            if name not in self._hosts:
                if len(self._hosts) >= self._room_for_hosts:
                    self._hosts = {n: host for n, host in self._hosts.items() if not host.is_idle}
                    self._room_for_hosts = len(self._hosts) + _HOSTS_REMEMBERED
                self._hosts[name] = Host(
                    name, connections=options.connections, max_retry_after=options.max_retry_after
                )
            return self._hosts[name]

    def _site_cookies(self, request: Request) -> str:
        host_header = encode_header_value(request.headers.get("Host", ""))
        cookies = cookie_header(self.session.cookies, request.target.url, host_header)
        return decode_header_value(cookies)

    def _send_with_retries(self, request: Request, site_cookies: str) -> Reply:
        if site_cookies:
            cookies = merge_cookies(request.headers.get("Cookie", ""), site_cookies)
            request = request._replace(headers={**request.headers, "Cookie": cookies})
        backoff, retries = _FIRST_BACKOFF_SECONDS, self._options.retries
        for _ in range(RETRIES if retries is None else retries):
            try:
                reply = self._send_once(request, backoff)
                if reply.status not in PASSING_STATUSES:
                    return reply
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

    def _send_once(self, request: Request, backoff: float) -> Reply:
        host = self.host(request.target)
        self._stop.raise_if_set()
        with host.turn():
            prepared = _prepare(request)
            with self.session.send(
                prepared, stream=True, allow_redirects=False, proxies={}
            ) as sent:
                assert isinstance(sent, LimitedResponse)
                reply = parse_response(sent)
            if reply.status not in PASSING_STATUSES:
                host.speed_up()
            elif reply.retry_after is not None:
                host.slow_down(reply.retry_after, reply.status)
            elif reply.status == HTTPStatus.TOO_MANY_REQUESTS:
                host.slow_down(min(backoff, self._options.max_retry_after), reply.status)
        return reply

    def _close(self) -> None:
        with self._lock:
            for host in self._hosts.values():
                host.close(stopped_error())
        self.session.close()
        self._cache.close()


def _prepare(request: Request) -> requests.PreparedRequest:
    """Convert `request` as it is.

    Session.prepare_request would quote the URL again, add whatever headers another library has
    put on the session, and copy the cookie jar each time.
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
