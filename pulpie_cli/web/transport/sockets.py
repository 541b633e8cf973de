"""Open sockets to checked addresses, within a deadline, and shut them all down on demand."""

import os
import socket
import ssl
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

import certifi
import urllib3
import urllib3.exceptions

from pulpie_cli.core.errors import BadInput, Refused
from pulpie_cli.web.cancellation import StopSignal
from pulpie_cli.web.guard import is_ip_address
from pulpie_cli.web.options import FetchOptions

_CA_BUNDLE_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")


class SocketDeadline:
    """A time limit that several socket operations share."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def remaining(self) -> float:
        """Return the seconds left, or raise TimeoutError if there are none."""
        seconds = self._end - time.monotonic()
        if seconds <= 0:
            raise TimeoutError("timed out")
        return seconds


class SocketFactory:
    """Opens every socket of one session, and shuts them down when `stop` is set. Thread-safe."""

    def __init__(self, options: FetchOptions, stop: StopSignal) -> None:
        self._options = options
        self._stop = stop
        self._sockets: weakref.WeakSet[socket.socket] = weakref.WeakSet()
        self._lock = threading.Lock()
        stop.add_callback(self._shut_down_all)

    def connect(
        self, host: str, port: int, timeout: float, check: Callable[[str], None]
    ) -> socket.socket:
        """Connect to the first address of `host` that passes `check` and answers.

        The name is resolved once, so DNS rebinding cannot change the address after the check.
        """
        deadline = SocketDeadline(timeout)
        addresses = self.resolve(host, timeout)
        failures: list[Exception] = []
        for tried, address in enumerate(addresses):
            # Each address gets a share of the time, so that a dead IPv6 route leaves some for IPv4.
            share = deadline.remaining() / (len(addresses) - tried)
            try:
                check(address)
                connected = self._connect_to_address(address, port, share)
            except (Refused, OSError) as failure:
                failures.append(failure)
            else:
                connected.settimeout(deadline.remaining())
                return connected
        raise failures[0]

    def resolve(self, host: str, timeout: float) -> list[str]:
        """Return the IP addresses of `host`."""
        if is_ip_address(host):
            return [host]
        rows = self._stop.call(
            lambda: socket.getaddrinfo(host, None, type=socket.SOCK_STREAM), timeout
        )
        return list(dict.fromkeys(str(address[0]) for *_, address in rows))

    def _connect_to_address(self, address: str, port: int, timeout: float) -> socket.socket:
        # socket.create_connection would return the socket too late to interrupt its connect.
        family, *_, destination = socket.getaddrinfo(address, port, type=socket.SOCK_STREAM)[0]
        sock = socket.socket(family)
        try:
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            sock.settimeout(timeout)
            self._track(sock)
            sock.connect(destination)
            self._stop.raise_if_set()
        except BaseException:
            sock.close()
            raise
        return sock

    @cached_property
    def tls_context(self) -> ssl.SSLContext:
        """The context that all connections share, since loading the root certificates is slow."""
        context = _TrackingContext(ssl.PROTOCOL_TLS_CLIENT)
        context.track = self._track
        if self._options.insecure:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
            return context
        bundle = next(filter(None, map(os.environ.get, _CA_BUNDLE_VARIABLES)), None)
        _load_certificates(context, bundle or certifi.where())
        if self._options.ca_cert:
            _load_certificates(context, str(self._options.ca_cert))
        return context

    def _track(self, sock: socket.socket) -> None:
        with self._lock:
            self._stop.raise_if_set()
            self._sockets.add(sock)

    def _shut_down_all(self) -> None:
        """Wake each thread that is blocked on a socket, which closing it would not do."""
        with self._lock:
            sockets = list(self._sockets)
        for sock in sockets:
            with suppress(OSError):
                # SSLSocket's own method also discards TLS state that another thread is using.
                socket.socket.shutdown(sock, socket.SHUT_RDWR)


class _TrackingContext(ssl.SSLContext):
    """Passes each TLS socket to `track` before its handshake, as it replaces the plain socket."""

    track: Callable[[socket.socket], None]

    def wrap_socket(self, sock: socket.socket, *args: Any, **kwargs: Any) -> ssl.SSLSocket:
        kwargs["do_handshake_on_connect"] = False
        wrapped = super().wrap_socket(sock, *args, **kwargs)
        try:
            self.track(wrapped)
            wrapped.do_handshake()
        except BaseException:
            wrapped.close()
            raise
        return wrapped


def _load_certificates(context: ssl.SSLContext, bundle: str) -> None:
    is_folder = os.path.isdir(bundle)  # noqa: PTH112
    try:
        context.load_verify_locations(**{"capath" if is_folder else "cafile": bundle})
    except OSError as error:
        raise BadInput(
            f"Cannot read certificates from {bundle}.",
            remedy=f"Name a PEM file in --ca-cert or {_CA_BUNDLE_VARIABLES[0]}.",
        ) from error
