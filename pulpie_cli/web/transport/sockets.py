"""Open sockets to checked addresses, within a deadline, and shut them all down on demand."""

import os
import selectors
import socket
import ssl
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, Self

import urllib3
import urllib3.exceptions

from pulpie_cli.core.errors import Refused
from pulpie_cli.web.cancellation import StopSignal
from pulpie_cli.web.guard import is_ip_address
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.transport import certificates

_NEXT_ADDRESS_SECONDS = 0.25  # What RFC 8305 recommends.
# Not every system wakes a selector when a connecting socket is shut down.
_MAX_WAIT_SECONDS = 1.0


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

        The name is resolved once, so DNS rebinding cannot change the address after the check. The
        attempts overlap (Happy Eyeballs), so a dead address costs little.
        """
        deadline = SocketDeadline(timeout)
        failures: list[Exception] = []
        with _ConnectionRace() as race:
            for address in _alternate_families(self.resolve(host, timeout)):
                try:
                    check(address)
                    race.add(self._start_connecting(address, port))
                    if winner := self._await_winner(race, deadline, _NEXT_ADDRESS_SECONDS):
                        return winner
                except (Refused, OSError) as failure:
                    failures.append(failure)
            while race.is_running:
                try:
                    if winner := self._await_winner(race, deadline, _MAX_WAIT_SECONDS):
                        return winner
                except OSError as failure:
                    deadline.remaining()  # It raises if that was the timeout.
                    failures.append(failure)
        raise failures[0]

    def _await_winner(
        self, race: "_ConnectionRace", deadline: SocketDeadline, seconds: float
    ) -> socket.socket | None:
        """Return a connected socket, or None after `seconds`. Raise if an attempt fails first."""
        self._stop.raise_if_set()
        if winner := race.wait(min(seconds, deadline.remaining())):
            try:
                winner.settimeout(deadline.remaining())
            except TimeoutError:
                winner.close()
                raise
        return winner

    def resolve(self, host: str, timeout: float) -> list[str]:
        """Return the IP addresses of `host`."""
        if is_ip_address(host):
            return [host]
        rows = self._stop.call(
            lambda: socket.getaddrinfo(host, None, type=socket.SOCK_STREAM), timeout
        )
        return list(dict.fromkeys(str(address[0]) for *_, address in rows))

    def _start_connecting(self, address: str, port: int) -> socket.socket:
        family, *_, destination = socket.getaddrinfo(address, port, type=socket.SOCK_STREAM)[0]
        sock = socket.socket(family)
        try:
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            sock.setblocking(False)
            self._track(sock)
            with suppress(BlockingIOError):
                sock.connect(destination)
        except BaseException:
            sock.close()
            raise
        return sock

    @cached_property
    def tls_context(self) -> ssl.SSLContext:
        """The context that all connections share, since loading the root certificates is slow."""
        uses_keychain = certificates.uses_keychain() and not self._options.insecure
        context = (_KeychainContext if uses_keychain else _TrackingContext)(ssl.PROTOCOL_TLS_CLIENT)
        context.track, context.ca_cert = self._track, self._options.ca_cert
        if self._options.insecure:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
            return context
        certificates.load_default_authorities(context)
        if self._options.ca_cert:
            certificates.load_authorities(context, self._options.ca_cert)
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


def _alternate_families(addresses: list[str]) -> list[str]:
    """Alternate IPv6 and IPv4, in the resolver's order, since one of them is often unreachable."""
    families: dict[bool, list[str]] = {}
    for address in addresses:
        families.setdefault(":" in address, []).append(address)
    return list(filter(None, chain.from_iterable(zip_longest(*families.values()))))


class _ConnectionRace:
    """Sockets that are connecting. On exit, it closes all that `wait` has not returned."""

    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()

    @property
    def is_running(self) -> bool:
        return bool(self._selector.get_map())

    def add(self, sock: socket.socket) -> None:
        self._selector.register(sock, selectors.EVENT_WRITE, sock)

    def wait(self, seconds: float) -> socket.socket | None:
        """Return the next socket to connect within `seconds`, or raise the next one's error."""
        if not (ready := self._selector.select(seconds)):
            return None
        sock: socket.socket = ready[0][0].data
        self._selector.unregister(sock)
        if code := sock.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
            sock.close()
            raise OSError(code, os.strerror(code))
        return sock

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for key in self._selector.get_map().values():
            key.data.close()
        self._selector.close()


class _TrackingContext(ssl.SSLContext):
    """Passes each TLS socket to `track` before its handshake, as it replaces the plain socket."""

    track: Callable[[socket.socket], None]
    ca_cert: Path | None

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


class _KeychainContext(_TrackingContext):
    """Leaves each handshake to truststore, which has the system verify the certificate."""

    def wrap_socket(self, sock: socket.socket, *args: Any, **kwargs: Any) -> ssl.SSLSocket:
        import truststore

        # It turns its context's checks off during a handshake, so threads must not share one.
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if self.ca_cert:
            certificates.load_authorities(context, self.ca_cert)
        with sock.dup() as handle:  # Through this, the handshake can be interrupted.
            self.track(handle)
            wrapped = context.wrap_socket(sock, *args, **kwargs)
        try:
            self.track(wrapped)
        except BaseException:
            wrapped.close()
            raise
        return wrapped
