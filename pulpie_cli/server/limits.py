"""How much the server takes on: each caller's rate, the queue, and the size of a body."""

import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from starlette.requests import Request

from pulpie_cli.commands.rate import Rate
from pulpie_cli.server.failures import Denied
from pulpie_cli.web.options import BYTES_PER_MB

# A body has this long, and a second more for each so many bytes that do arrive.
_BODY_GRACE_SECONDS = 20
_SLOWEST_BYTES_A_SECOND = 20_000


def check_rate(rate: Rate, caller: str) -> None:
    if seconds := rate.spend(caller):
        raise Denied(
            429,
            f"More than {rate.per_minute:,} requests came in a minute.",
            remedy="Slow down, or start the server with a higher --rate-limit.",
            headers={"Retry-After": str(math.ceil(seconds))},
        )


class Queue:
    """First come, first served."""

    def __init__(self, at_once: int, waiting: int) -> None:
        self._turns = anyio.Semaphore(at_once)
        self._room = at_once + waiting
        self._held = 0
        self.touch()

    def touch(self) -> None:
        self._last_busy = time.monotonic()

    @property
    def idle_seconds(self) -> float:
        return 0 if self._held else time.monotonic() - self._last_busy

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        if self._held >= self._room:
            raise Denied(
                429,
                "The server's queue is full.",
                remedy="Try again soon, or start the server with a higher --max-queue.",
                headers={"Retry-After": "1"},
            )
        self._held += 1
        try:
            async with self._turns:
                yield
        finally:
            self._held -= 1
            self.touch()


def check_length(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise Denied(
            413,
            f"The request is over {most_bytes / BYTES_PER_MB:.3g} MB.",
            remedy="Send less, or start the server with a higher --max-document-mb.",
        )


async def read_body(request: Request, most_bytes: int) -> bytes:
    """The whole body, unless it is too long or so slow that it would only hold up the queue."""
    chunks, size = [], 0
    with anyio.move_on_after(_BODY_GRACE_SECONDS) as patience:
        async for chunk in request.stream():
            size += len(chunk)
            check_length(size, most_bytes)
            chunks.append(chunk)
            patience.deadline += len(chunk) / _SLOWEST_BYTES_A_SECOND
        return b"".join(chunks)
    raise Denied(
        408, "The request came too slowly.", remedy="Try again.", headers={"Connection": "close"}
    )
