"""Sockets that connect only where the guard allows, and keep to one deadline."""

import io
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from pulpie_cli.core.errors import Refused
from pulpie_cli.web.guard import is_address


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def remaining(self) -> float:
        """The seconds left. Raises TimeoutError when there are none."""
        seconds = self._end - time.monotonic()
        if seconds <= 0:
            raise TimeoutError("timed out")
        return seconds


def look_up(host: str, seconds: float) -> list[str]:
    """The addresses of `host`. The resolver has no time limit, so it runs on a thread apart."""
    if is_address(host):
        return [host]
    found: Future[list[Any]] = Future()

    def resolve() -> None:
        try:
            found.set_result(socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
        except OSError as error:
            found.set_exception(error)

    threading.Thread(target=resolve, daemon=True).start()
    return list(dict.fromkeys(address[0] for *_, address in found.result(seconds)))


def connect(host: str, port: int, seconds: float, check: Callable[[str], None]) -> socket.socket:
    """Connect to the first address of `host` that passes `check` and answers.

    The name is looked up once, so what is checked is what is connected to.
    """
    deadline = Deadline(seconds)
    addresses = look_up(host, seconds)
    failures: list[Exception] = []
    for tried, address in enumerate(addresses):
        # A share each, so that a dead IPv6 route leaves time for IPv4.
        share = deadline.remaining() / (len(addresses) - tried)
        try:
            check(address)
            connected = socket.create_connection((address, port), share)
        except (Refused, OSError) as failure:
            failures.append(failure)
        else:
            connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            connected.settimeout(deadline.remaining())
            return connected
    raise failures[0]


class TimedReader(io.RawIOBase):
    """Makes a socket's timeout hold for all reads together, so that dripping cannot outlast it."""

    def __init__(self, source: socket.socket) -> None:
        self._socket = source
        self._stream = source.makefile("rb", buffering=0)
        self._deadline = Deadline(source.gettimeout() or 0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        self._socket.settimeout(self._deadline.remaining())
        return self._stream.readinto(buffer)

    def close(self) -> None:
        self._stream.close()
        super().close()
