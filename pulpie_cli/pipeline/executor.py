"""Run work on many threads, return the results in order, and stop when cancelled."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from typing import TYPE_CHECKING, TypeVar

from pulpie_cli.core.errors import Cancelled

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

T = TypeVar("T")
Result = TypeVar("Result")

# Enough that one slow item does not idle the threads, few enough that memory stays flat.
_MAX_PENDING_PER_THREAD = 16
_MAX_PENDING_BYTES = 100_000_000
_POLL_SECONDS = 0.05


class OrderedExecutor:
    """A thread pool whose results come in input order, so that output is deterministic.

    Waiting for a result raises Cancelled once `cancel` is set or `seconds` have passed. With one
    thread and neither of those, the work runs on the caller's thread.
    """

    def __init__(
        self, threads: int, cancel: threading.Event | None = None, seconds: float | None = None
    ) -> None:
        self._max_pending = threads * _MAX_PENDING_PER_THREAD
        self._cancel = cancel or threading.Event()
        self._deadline = math.inf if seconds is None else time.monotonic() + seconds
        self._pool: ThreadPoolExecutor | None = None
        if threads > 1 or cancel is not None or seconds is not None:
            from concurrent import futures

            self._pool = futures.ThreadPoolExecutor(threads, "pulpie")

    def raise_if_cancelled(self) -> None:
        if self._cancel.is_set() or time.monotonic() >= self._deadline:
            raise Cancelled

    def call(self, work: Callable[[], Result]) -> Result:
        """Run one piece of work, and return its result."""
        self.raise_if_cancelled()
        return self._wait(self._pool.submit(work)) if self._pool else work()

    def map(
        self,
        work: Callable[[T], Result],
        items: Iterable[T],
        *,
        remaining: Callable[[], float] = lambda: math.inf,
        size_of: Callable[[T], int] = lambda _: 0,
    ) -> Iterator[Result]:
        """Yield `work(item)` for each item, in order. Closing the iterator drops what is queued.

        `remaining` says how many more results the caller wants: no more are started, and the
        iterator ends at none. `size_of` gives the bytes that an item holds while it is queued.
        """
        if self._pool is None:
            yield from map(work, takewhile(lambda _: remaining() > 0, items))
            return
        waiting = iter(items)
        pending: deque[tuple[Future[Result], int]] = deque()
        pending_bytes = 0
        try:
            while True:
                limit = min(self._max_pending, remaining())
                has_room = len(pending) < limit and pending_bytes <= _MAX_PENDING_BYTES
                for item in waiting if has_room else ():
                    self.raise_if_cancelled()
                    size = size_of(item)
                    pending.append((self._pool.submit(work, item), size))
                    pending_bytes += size
                    # A finished result is not held back, since the next item may be slow to come.
                    is_full = len(pending) >= limit or pending_bytes > _MAX_PENDING_BYTES
                    if is_full or pending[0][0].done():
                        break
                if not pending:
                    return
                future, size = pending.popleft()
                pending_bytes -= size
                yield self._wait(future)
        finally:
            for future, _ in pending:
                future.cancel()

    def shutdown(self, *, wait_if_cancelled: bool = False) -> None:
        """Drop the work that has not started."""
        if self._pool:
            wait = wait_if_cancelled and self._cancel.is_set()
            self._pool.shutdown(wait=wait, cancel_futures=True)

    def _wait(self, future: "Future[Result]") -> Result:
        # It polls, also because Windows delivers Ctrl-C only between waits.
        while not future.done():
            self.raise_if_cancelled()
            with suppress(TimeoutError):
                future.exception(_POLL_SECONDS)
        self.raise_if_cancelled()
        return future.result()
