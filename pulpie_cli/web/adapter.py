"""requests' adapter, fitted with our sockets and one TLS context."""

import os
import socket
import ssl
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import Any

import requests.adapters
import requests.utils
import urllib3
import urllib3.connection
import urllib3.exceptions

from pulpie_cli.errors import BadInput
from pulpie_cli.web import sockets
from pulpie_cli.web.guard import Guard
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.response import TimedResponse

_BUNDLE_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")

# urllib3 makes a place for each connection that it may keep, before it has any.
_MOST_KEPT = 1000


class StaleConnection(Exception):
    """The site closed a kept connection as a GET went out on it. RFC 9112 lets us ask again."""


class _Connection(urllib3.connection.HTTPConnection):
    def __init__(self, *arguments: Any, adapter: "Adapter", **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._adapter = adapter
        self._has_answered = self._may_repeat = False
        self.response_class = adapter.open_response  # type: ignore[assignment]

    def _new_conn(self) -> socket.socket:
        # Private in urllib3, but the one place where it opens a socket; tests prove it is called.
        assert isinstance(self.timeout, float | int)
        self._has_answered = self._may_repeat = False
        return sockets.connect(self._dns_host, self.port, self.timeout, self._check)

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
            if self._may_repeat and not self._adapter.is_closed:
                raise StaleConnection from error
            raise

    def _check(self, address: str) -> None:
        # The user chose the proxy; the transport has checked where it is asked to go.
        if not self.proxy:
            self._adapter.guard.check_address(self.host, self.port, address)


class _SecureConnection(_Connection, urllib3.connection.HTTPSConnection):
    pass


class _Pool(urllib3.HTTPConnectionPool):
    ConnectionCls = _Connection


class _SecurePool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _SecureConnection


class Adapter(requests.adapters.HTTPAdapter):
    """Sends one request. With no Session around it, there is no .netrc, redirect or cookie jar."""

    def __init__(self, options: FetchOptions, guard: Guard) -> None:
        super().__init__(pool_maxsize=min(options.connections, _MOST_KEPT))
        self.guard = guard
        self.is_closed = False
        self._options = options
        self._sockets: weakref.WeakSet[socket.socket] = weakref.WeakSet()
        self._lock = threading.Lock()
        self._fit(self.poolmanager)

    def _fit(self, manager: Any) -> Any:
        manager.pool_classes_by_scheme = {
            "http": partial(_Pool, adapter=self),
            "https": partial(_SecurePool, adapter=self),
        }
        return manager

    def proxy_manager_for(self, proxy: str, **keywords: Any) -> Any:
        if proxy.startswith("https:"):
            keywords["proxy_ssl_context"] = self._tls
        return self._fit(super().proxy_manager_for(proxy, **keywords))

    def build_connection_pool_key_attributes(
        self, request: requests.PreparedRequest, verify: Any, cert: Any = None
    ) -> Any:
        host, pool = super().build_connection_pool_key_attributes(request, verify, cert)
        return host, ({**pool, "ssl_context": self._tls} if host["scheme"] == "https" else pool)

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        """Do nothing: requests would load every root certificate again for each connection."""

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if self._options.insecure:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
            return context
        bundles = filter(None, map(os.environ.get, _BUNDLE_VARIABLES))
        _trust(context, next(bundles, requests.utils.DEFAULT_CA_BUNDLE_PATH))
        if self._options.ca_cert:
            _trust(context, str(self._options.ca_cert))
        return context

    def open_response(self, source: socket.socket, *arguments: Any, **keywords: Any) -> Any:
        with self._lock:
            self._sockets.add(source)
        return TimedResponse(source, *arguments, **keywords)

    def close(self) -> None:
        """Close every connection, which wakes the threads that are reading from them."""
        with self._lock:
            self.is_closed = True
            reading = list(self._sockets)
        for source in reading:
            # TLS inside a proxy's TLS has no shutdown.
            with suppress(OSError, AttributeError):
                source.shutdown(socket.SHUT_RDWR)
        super().close()


def _trust(context: ssl.SSLContext, bundle: str) -> None:
    is_folder = os.path.isdir(bundle)  # noqa: PTH112
    try:
        context.load_verify_locations(**{"capath" if is_folder else "cafile": bundle})
    except OSError as error:
        raise BadInput(
            f"Cannot read certificates from {bundle}.",
            remedy=f"Name a PEM file in --ca-cert or {_BUNDLE_VARIABLES[0]}.",
        ) from error
