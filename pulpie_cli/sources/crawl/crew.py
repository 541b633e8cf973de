"""The threads of a crawl, and the ways to stop waiting for them."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self, TypeVar

T = TypeVar("T")
Item = TypeVar("Item")

_POLL_SECONDS = 0.05
# Enough that one slow page does not idle the threads, few enough that memory stays flat.
_AHEAD_PER_THREAD = 16


class Stopped(Exception):
    """The crawl was cancelled, or its time is up."""


class Crew:
    def __init__(self, threads: int, cancel: threading.Event | None, seconds: float | None) -> None:
        self._executor = ThreadPoolExecutor(threads, "crawl")
        self._ahead = threads * _AHEAD_PER_THREAD
        self._cancel = cancel or threading.Event()
        self._deadline = math.inf if seconds is None else time.monotonic() + seconds

    def check(self) -> None:
        if self._cancel.is_set() or time.monotonic() >= self._deadline:
            raise Stopped

    def call(self, work: Callable[[], T]) -> T:
        return self._wait(self._executor.submit(work))

    def in_order(
        self,
        work: Callable[[Item], T],
        items: Iterable[Item],
        room: Callable[[], float] | None = None,
    ) -> Iterator[T]:
        """Each item's result in the items' order, so that timing decides nothing.

        No more than `room()` are under way at once, and it ends when there is no room.
        """
        waiting = deque(items)
        running: deque[Future[T]] = deque()
        try:
            while True:
                while waiting and len(running) < min(self._ahead, room() if room else math.inf):
                    running.append(self._executor.submit(work, waiting.popleft()))
                if not running:
                    return
                yield self._wait(running.popleft())
        finally:
            for future in running:
                future.cancel()

    def _wait(self, future: Future[T]) -> T:
        while True:
            self.check()
            try:
                future.exception(_POLL_SECONDS)
            except TimeoutError:
                continue
            return future.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)
