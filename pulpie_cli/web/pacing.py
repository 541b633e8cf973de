"""How hard one host is pressed."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pulpie_cli.core.errors import HttpError, PulpieError

# After a host says "slow down", its requests are spaced out. The gap doubles with each further
# complaint and shrinks with each good reply, so it settles near what the host can bear.
_FIRST_GAP_SECONDS = 0.1
_WIDEST_GAP_SECONDS = 5.0
_GAP_KEPT_AFTER_SUCCESS = 0.9


class Host:
    """Shared by all threads that fetch from one host."""

    def __init__(self, name: str, *, connections: int, max_retry_after: float) -> None:
        self._name = name
        self._max_retry_after = max_retry_after
        self._changed = threading.Condition()
        self._connections = self._free_connections = connections
        self._least_gap = 0.0
        self._earned_gap = 0.0
        self._last_start = float("-inf")
        self._resume_at = float("-inf")
        self._complaint = 0
        self._closed: PulpieError | None = None

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait until a request may start, and hold one connection while it runs."""
        with self._changed:
            while (seconds := self._seconds_to_wait()) > 0 or not self._free_connections:
                self._changed.wait(min(seconds, threading.TIMEOUT_MAX) if seconds > 0 else None)
            self._free_connections -= 1
            self._last_start = time.monotonic()
        try:
            yield
        finally:
            with self._changed:
                self._free_connections += 1
                self._changed.notify_all()

    def _seconds_to_wait(self) -> float:
        if self._closed:
            raise self._closed
        now = time.monotonic()
        if (pause := self._resume_at - now) > self._max_retry_after:
            raise HttpError(
                f"{self._name} answered {self._complaint} and asked for a pause of {pause:.0f} s.",
                remedy="Try again after that, or sit it out with a longer --max-retry-after.",
                status=self._complaint,
            )
        return max(pause, self._last_start + max(self._least_gap, self._earned_gap) - now)

    @property
    def is_idle(self) -> bool:
        """Whether nothing is under way or owed, so that forgetting the host does it no harm."""
        with self._changed:
            quiet_until = max(self._resume_at, self._last_start + self._earned_gap)
            is_unused = self._free_connections == self._connections and not self._least_gap
            return is_unused and quiet_until <= time.monotonic()

    def pace(self, seconds: float) -> None:
        with self._changed:
            self._least_gap = seconds
            self._changed.notify_all()

    def slow_down(self, seconds: float, status: int) -> None:
        """Start no request for `seconds`, and then space them out."""
        with self._changed:
            now = time.monotonic()
            # Requests that were in flight together bring one complaint several times.
            if now >= self._resume_at:
                widened = max(2 * self._earned_gap, _FIRST_GAP_SECONDS)
                self._earned_gap = min(widened, _WIDEST_GAP_SECONDS)
            self._resume_at = max(self._resume_at, now + seconds)
            self._complaint = status

    def speed_up(self) -> None:
        with self._changed:
            self._earned_gap *= _GAP_KEPT_AFTER_SUCCESS

    def close(self, reason: PulpieError) -> None:
        """Raise `reason` in every thread that waits for a turn, now or later."""
        with self._changed:
            self._closed = reason
            self._changed.notify_all()
