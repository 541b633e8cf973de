"""urllib3's pools, fitted with our sockets and one TLS context.

They are used without requests, whose import alone is a twelfth of the time of a `get`.
"""

import socket
import ssl
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import Any

import urllib3
import urllib3.connection

from pulpie_cli.web import sockets
from pulpie_cli.web.credentials import basic_authorization
from pulpie_cli.web.guard import Guard
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.reply import Request
from pulpie_cli.web.response import TimedResponse
from pulpie_cli.web.tls import tls_context
from pulpie_cli.web.urls import Target

# urllib3 makes a place for each connection that it may keep, before it has any.
_MOST_KEPT = 1000
_NO_RETRIES = urllib3.Retry(0, read=False)


class _Stale(Exception):
    """The site closed a kept connection as a GET went out on it. RFC 9112 lets us ask again."""


class _Connection(urllib3.connection.HTTPConnection):
    def __init__(self, *arguments: Any, owner: "Connections", **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._owner = owner
        self._has_answered = self._may_repeat = False
        self.response_class = owner.open_response  # type: ignore[assignment]

    def _new_conn(self) -> socket.socket:
        # Private in urllib3, but the one place where it opens a socket; tests prove it is called.
        assert isinstance(self.timeout, float | int)
        self._has_answered = self._may_repeat = False
        host = self._dns_host.strip("[]")  # A proxy's IPv6 address comes in brackets.
        return sockets.connect(host, self.port, self.timeout, self._check)

    def request(self, method: str, *arguments: Any, **keywords: Any) -> None:
        self._may_repeat = self._has_answered and method == "GET"
        with self._noticing_staleness():
            super().request(method, *arguments, **keywords)

    def getresponse(self) -> urllib3.HTTPResponse:  # type: ignore[override]
        with self._noticing_staleness():
            response = super().getresponse()
        self._has_answered = True
        return response

    @contextmanager
    def _noticing_staleness(self) -> Iterator[None]:
        try:
            yield
        except (ConnectionError, ssl.SSLEOFError) as error:
            if self._may_repeat and not self._owner.is_closed:
                raise _Stale from error
            raise

    def _check(self, address: str) -> None:
        # The user chose the proxy; the transport has checked where it is asked to go.
        if not self.proxy:
            self._owner.guard.check_address(self.host, self.port, address)


class _SecureConnection(_Connection, urllib3.connection.HTTPSConnection):
    pass


class _Pool(urllib3.HTTPConnectionPool):
    ConnectionCls = _Connection


class _SecurePool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _SecureConnection


class Connections:
    """Sends one request, with no .netrc, redirect or cookie jar. Safe to share between threads."""

    def __init__(self, options: FetchOptions, guard: Guard) -> None:
        self.guard = guard
        self.is_closed = False
        self._options = options
        self._managers: dict[tuple[str, str] | None, urllib3.PoolManager] = {}
        self._sockets: weakref.WeakSet[socket.socket] = weakref.WeakSet()
        self._lock = threading.Lock()

    @contextmanager
    def send(
        self, request: Request, proxy: Target | None, seconds: float
    ) -> Iterator[urllib3.HTTPResponse]:
        """The response, with its body unread. Its connection is kept if all of that is read."""
        response = self._response(request, proxy, seconds)
        try:
            yield response
        finally:
            response.close()
            response.release_conn()

    def _response(self, request: Request, proxy: Target | None, seconds: float) -> Any:
        target = request.target
        uses_tls = "https" in (target.scheme, proxy and proxy.scheme)
        pool = self._manager(proxy).connection_from_host(
            target.host, target.port, target.scheme, {"ssl_context": self._tls} if uses_tls else {}
        )
        deadline = sockets.Deadline(seconds)
        # This ends, as each stale connection is dropped and a new one is never stale.
        while True:
            with suppress(_Stale):
                return pool.urlopen(
                    request.method,
                    target.url if proxy and target.scheme == "http" else target.path,
                    request.body,
                    request.headers,
                    retries=_NO_RETRIES,
                    redirect=False,
                    assert_same_host=False,
                    timeout=urllib3.Timeout(total=deadline.remaining()),
                    preload_content=False,
                    decode_content=False,
                )

    def _manager(self, proxy: Target | None) -> urllib3.PoolManager:
        key = (proxy.origin, proxy.userinfo) if proxy else None
        with self._lock:
            if key not in self._managers:
                self._managers[key] = self._new_manager(proxy)
            return self._managers[key]

    def _new_manager(self, proxy: Target | None) -> urllib3.PoolManager:
        kept = min(self._options.connections, _MOST_KEPT)
        manager: Any
        if proxy:
            login = proxy.userinfo and basic_authorization(proxy.userinfo)
            manager = urllib3.ProxyManager(
                proxy.origin,
                proxy_headers={"Proxy-Authorization": login} if login else None,
                proxy_ssl_context=self._tls if proxy.scheme == "https" else None,
                maxsize=kept,
            )
        else:
            manager = urllib3.PoolManager(maxsize=kept)
        manager.pool_classes_by_scheme = {
            "http": partial(_Pool, owner=self),
            "https": partial(_SecurePool, owner=self),
        }
        return manager  # type: ignore[no-any-return]

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return tls_context(self._options)

    def open_response(self, source: socket.socket, *arguments: Any, **keywords: Any) -> Any:
        with self._lock:
            self._sockets.add(source)
        return TimedResponse(source, *arguments, **keywords)

    def close(self) -> None:
        """Close every connection, which wakes the threads that are reading from them."""
        with self._lock:
            self.is_closed = True
            reading, managers = list(self._sockets), list(self._managers.values())
        for source in reading:
            # TLS inside a proxy's TLS has no shutdown.
            with suppress(OSError, AttributeError):
                source.shutdown(socket.SHUT_RDWR)
        for manager in managers:
            manager.clear()
