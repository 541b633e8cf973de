"""urllib3 connections that check their address and give a whole response one deadline."""

import http.client
import io
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from typing import Any

import urllib3
import urllib3.connection

from pulpie_cli.web.guard import AddressGuard
from pulpie_cli.web.transport.sockets import SocketDeadline, SocketFactory

_READ_BUFFER_BYTES = 64 * 1024


class StaleConnection(Exception):
    """The site closed a keep-alive connection as a GET was sent. RFC 9112 allows a retry."""


def guarded_pool_classes(sockets: SocketFactory, guard: AddressGuard) -> dict[str, Any]:
    """Return the `pool_classes_by_scheme` that make a PoolManager use guarded connections."""
    return {
        "http": partial(_GuardedPool, sockets=sockets, guard=guard),
        "https": partial(_GuardedTlsPool, sockets=sockets, guard=guard),
    }


class _GuardedConnection(urllib3.connection.HTTPConnection):
    def __init__(
        self, *args: Any, sockets: SocketFactory, guard: AddressGuard, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self._sockets = sockets
        self._guard = guard
        self._is_reused = self._may_retry = False
        self.response_class = DeadlineResponse

    def _new_conn(self) -> socket.socket:
        # Private in urllib3, but the one place where it opens a socket; tests prove it is called.
        assert isinstance(self.timeout, float | int)
        self._is_reused = self._may_retry = False
        host = self._dns_host.strip("[]")  # A proxy's IPv6 address comes in brackets.
        return self._sockets.connect(host, self.port, self.timeout, self._check_address)

    def _check_address(self, address: str) -> None:
        # A proxy is the user's own choice, and the adapter has checked the URL that is sent to it.
        if not self.proxy:
            self._guard.check_address(self.host, self.port, address)

    def request(self, method: str, *args: Any, **kwargs: Any) -> None:
        self._may_retry = self._is_reused and method == "GET"
        with self._detect_stale_connection():
            super().request(method, *args, **kwargs)

    def getresponse(self) -> urllib3.HTTPResponse:  # type: ignore[override]
        with self._detect_stale_connection():
            response = super().getresponse()
        self._is_reused = True
        return response

    @contextmanager
    def _detect_stale_connection(self) -> Iterator[None]:
        try:
            yield
        except (ConnectionError, ssl.SSLEOFError) as error:
            if self._may_retry:
                raise StaleConnection from error
            raise


class _GuardedTlsConnection(_GuardedConnection, urllib3.connection.HTTPSConnection):
    pass


class _GuardedPool(urllib3.HTTPConnectionPool):
    ConnectionCls = _GuardedConnection


class _GuardedTlsPool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _GuardedTlsConnection


class DeadlineResponse(http.client.HTTPResponse):
    """A response whose headers and body together must arrive within the socket's timeout."""

    def __init__(self, sock: socket.socket, *args: Any, **kwargs: Any) -> None:
        super().__init__(sock, *args, **kwargs)
        self.fp.close()
        self.fp = self._buffer = _ResponseBuffer(sock)

    @property
    def trailing_bytes(self) -> bytes:
        """The bytes that arrived with the body, beyond its Content-Length."""
        return b"" if self.chunked else self._buffer.unread

    def _read_status(self) -> tuple[str, int, str]:
        # http.client skips a 100 Continue, but takes a 103 Early Hints for the final response.
        version, status, reason = super()._read_status()  # type: ignore[misc]
        is_interim = HTTPStatus.SWITCHING_PROTOCOLS < status < HTTPStatus.OK
        return version, HTTPStatus.CONTINUE if is_interim else status, reason


class _ResponseBuffer(io.BufferedReader):
    """Saves the bytes that are still buffered in `unread` when it is closed."""

    def __init__(self, sock: socket.socket) -> None:
        self._reader = _DeadlineReader(sock)
        super().__init__(self._reader, _READ_BUFFER_BYTES)
        self.unread = b""

    def close(self) -> None:
        if not self.closed:
            self._reader.is_at_end = True  # Otherwise peek() would wait for more.
            self.unread = self.peek()
        super().close()


class _DeadlineReader(io.RawIOBase):
    """Applies a socket's timeout to all reads together, so a slow trickle cannot outlast it."""

    def __init__(self, sock: socket.socket) -> None:
        self.is_at_end = False
        self._socket = sock
        self._stream = sock.makefile("rb", buffering=0)
        self._deadline = SocketDeadline(sock.gettimeout() or 0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if self.is_at_end:
            return 0
        self._socket.settimeout(self._deadline.remaining())
        return self._stream.readinto(buffer)

    def close(self) -> None:
        self._stream.close()
        super().close()
