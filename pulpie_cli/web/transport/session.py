"""The requests Session, and the adapter that applies the address guard, proxy and limits."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from typing import Any
from urllib.request import getproxies

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.utils import should_bypass_proxies

from pulpie_cli.core.errors import BadInput, PulpieError
from pulpie_cli.web.cancellation import StopSignal
from pulpie_cli.web.credentials import basic_authorization
from pulpie_cli.web.guard import AddressGuard
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.transport.connections import StaleConnection, guarded_pool_classes
from pulpie_cli.web.transport.cookies import SiteCookieJar
from pulpie_cli.web.transport.errors import NETWORK_ERRORS, translate_error
from pulpie_cli.web.transport.responses import LimitedResponse, read_body, redirect_location
from pulpie_cli.web.transport.sockets import SocketDeadline, SocketFactory
from pulpie_cli.web.urls import Target, parse_url, without_userinfo

# The only headers that follow a redirect to another origin: any other may be a credential.
_CROSS_ORIGIN_HEADERS = frozenset(
    {"accept", "accept-encoding", "accept-language", "connection", "range", "user-agent"}
    | {"content-length", "content-type", "transfer-encoding"}
)

# urllib3 allocates a slot for each connection that a pool may keep, before it has any.
_MAX_POOL_SIZE = 1000
_MAX_CACHED_ORIGINS = 1000
# Behind a proxy, outside names often do not resolve at all; do not wait long to learn that.
_PROXIED_DNS_SECONDS = 2.0


class GuardedSession(requests.Session):
    """Sends every request and redirect through one GuardedAdapter, whatever is mounted.

    Failures are raised as PulpieError. `close` only drops idle connections, so a library that
    closes the session does not disturb its other users; setting `stop` ends them all.
    """

    def __init__(self, options: FetchOptions, guard: AddressGuard, stop: StopSignal) -> None:
        super().__init__()
        self.trust_env = False  # Otherwise .netrc would replace the Authorization header.
        self.max_redirects = options.max_redirects
        self.cookies = SiteCookieJar()
        self.adapter = GuardedAdapter(options, guard, stop)

    def get_adapter(self, url: str) -> "GuardedAdapter":
        return self.adapter

    def prepare_request(self, request: requests.Request) -> requests.PreparedRequest:
        """Prepare `request` under our cookie policy, which requests drops when it copies a jar."""
        prepared = super().prepare_request(request)
        jar: Any = prepared._cookies  # type: ignore[attr-defined]
        jar.set_policy(self.cookies.get_policy())
        if "cookie" not in {name.lower() for name in (*request.headers, *self.headers)}:
            prepared.headers.pop("Cookie", None)
            prepared.prepare_cookies(jar)
        return prepared

    def resolve_redirects(self, *args: Any, **kwargs: Any) -> Any:
        """Follow redirects, but do not parse one that the caller chose not to follow."""
        if kwargs.get("yield_requests"):
            return iter(())
        return super().resolve_redirects(*args, **kwargs)

    def get_redirect_target(self, resp: requests.Response) -> str | None:
        return parse_url(redirect_location(resp), resp.url).url if resp.is_redirect else None

    def rebuild_auth(
        self, prepared_request: requests.PreparedRequest, response: requests.Response
    ) -> None:
        """Drop the caller's own headers on leaving an origin; requests drops only Authorization."""
        if self.should_strip_auth(response.url, prepared_request.url):  # type: ignore[no-untyped-call]
            for name in list(prepared_request.headers):
                # By now requests has replaced Cookie with the jar's cookies for the new URL.
                if name.lower() not in _CROSS_ORIGIN_HEADERS | {"cookie"}:
                    del prepared_request.headers[name]

    def close(self) -> None:
        self.adapter.close()


class GuardedAdapter(HTTPAdapter):
    """Sends one request under the rules of `options`, and raises PulpieError. Thread-safe."""

    def __init__(self, options: FetchOptions, guard: AddressGuard, stop: StopSignal) -> None:
        self._options = options
        self._guard = guard
        self._stop = stop
        self._timeout = min(options.timeout, threading.TIMEOUT_MAX)
        self._sockets = SocketFactory(options, stop)
        self._pool_classes = guarded_pool_classes(self._sockets, guard)
        self._proxy_for = lru_cache(_MAX_CACHED_ORIGINS)(self._select_proxy)
        super().__init__(pool_maxsize=min(options.connections, _MAX_POOL_SIZE))
        self.poolmanager.pool_classes_by_scheme = self._pool_classes

    def send(self, request: requests.PreparedRequest, *_: Any, **__: Any) -> LimitedResponse:
        """Send `request`, ignoring the caller's `timeout`, `verify`, `cert` and `proxies`."""
        target = _target_of(request)
        self._guard.check_host(target.host, target.port)
        self._proxy_for(target.origin)  # It checks the host too, before the deadline starts.
        with self._translate_errors(target):
            response = LimitedResponse(self._send(request), partial(self._read_body, target))
            if response.is_redirect:
                response.discard_body()
        return response

    def _send(self, request: requests.PreparedRequest) -> requests.Response:
        deadline = SocketDeadline(self._timeout)
        # The loop ends, because each stale connection is dropped and a new one is never stale.
        while True:
            self._stop.raise_if_set()
            timeout: Any = urllib3.Timeout(total=deadline.remaining())
            with suppress(StaleConnection):
                return super().send(request, stream=True, timeout=timeout)

    def _read_body(self, target: Target, raw: urllib3.HTTPResponse) -> bytes:
        with self._translate_errors(target):
            return read_body(raw, target.url, self._options)

    @contextmanager
    def _translate_errors(self, target: Target) -> Iterator[None]:
        try:
            yield
        except NETWORK_ERRORS as error:
            self._stop.raise_if_set()
            proxy = self._proxy_for(target.origin)
            raise translate_error(error, target, proxy, self._timeout) from error
        # Stopping cuts a response short, and one with no stated length would look complete.
        self._stop.raise_if_set()

    def open_socket(self, target: Target) -> socket.socket:
        """Open a guarded TCP connection, for a WebSocket."""
        host, port = target.host, target.port
        self._guard.check_host(host, port)
        if self._proxy_for(target.origin):
            raise ConnectionRefusedError("WebSockets do not go through a proxy")
        check = partial(self._guard.check_address, host, port)
        return self._sockets.connect(host, port, self._timeout, check)

    def _select_proxy(self, origin: str) -> Target | None:
        """Return the proxy for `origin`, if any, and check what the proxy will hide from us."""
        target = parse_url(origin)
        if not (configured := self._options.proxy or _proxy_from_environment(target)):
            return None
        proxy = _parse_proxy(configured)
        self._guard.check_proxied_name(target.host, target.port)
        with suppress(OSError):
            for address in self._sockets.resolve(target.host, _PROXIED_DNS_SECONDS):
                self._guard.check_address(target.host, target.port, address)
        return proxy

    # HTTPAdapter.send calls the methods below.

    def get_connection_with_tls_context(
        self, request: requests.PreparedRequest, *_: Any, **__: Any
    ) -> urllib3.HTTPConnectionPool:
        """Return the pool for the very host that the guard checked, however its URL is spelled."""
        target = _target_of(request)
        proxy = self._proxy_for(target.origin)
        manager = self._proxy_manager(proxy) if proxy else self.poolmanager
        uses_tls = "https" in (target.scheme, proxy and proxy.scheme)
        tls = {"ssl_context": self._sockets.tls_context} if uses_tls else {}
        return manager.connection_from_host(target.host, target.port, target.scheme, tls)

    def _proxy_manager(self, proxy: Target) -> urllib3.PoolManager:
        url = proxy.origin.replace("//", f"//{proxy.userinfo}@") if proxy.userinfo else proxy.origin
        context = self._sockets.tls_context if proxy.scheme == "https" else None
        manager: urllib3.PoolManager = self.proxy_manager_for(url, proxy_ssl_context=context)
        manager.pool_classes_by_scheme = self._pool_classes
        return manager

    def proxy_headers(self, proxy: str) -> dict[str, str]:
        """Return the proxy's login. requests would fail on a password that is not Latin-1."""
        userinfo = parse_url(proxy).userinfo
        return {"Proxy-Authorization": basic_authorization(userinfo)} if userinfo else {}

    def cert_verify(self, *_: Any, **__: Any) -> None:
        """Do nothing: the TLS context has the certificates, which requests would load again."""

    def request_url(self, request: requests.PreparedRequest, *_: Any, **__: Any) -> str:
        target = _target_of(request)
        is_forwarded = target.scheme == "http" and self._proxy_for(target.origin)
        return target.url if is_forwarded else target.path


def _target_of(request: requests.PreparedRequest) -> Target:
    return parse_url(request.url or "")


def _proxy_from_environment(target: Target) -> str | None:
    proxies = getproxies()
    proxy = proxies.get(target.scheme) or proxies.get("all")
    return proxy if proxy and not should_bypass_proxies(target.url, None) else None


def _parse_proxy(configured: str) -> Target:
    url = configured if "://" in configured else f"http://{configured}"
    try:
        return parse_url(url)
    except PulpieError:
        raise BadInput(
            f"The proxy {without_userinfo(url)} is not an http or https URL.",
            remedy="Give --proxy, HTTP_PROXY or HTTPS_PROXY as http://HOST:PORT.",
        ) from None
