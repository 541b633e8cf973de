"""Run a server's readers in worker processes that can be killed, and limit its browsers."""

import threading
from collections.abc import Callable
from typing import TypeVar

from pulpie_cli.core.errors import Unreadable
from pulpie_cli.core.pool import LimitExceeded, ProcessPool
from pulpie_cli.core.worker import UNLIMITED, ResourceLimits

T = TypeVar("T")

# Enough for the OCR of a few hundred pages.
_MAX_SECONDS = 600.0
# Each takes a few hundred megabytes, and serves one request, so that no cookie reaches another.
_MAX_BROWSERS = 4


class Isolation:
    """Limits that all the calls of a server share.

    Documents are read in worker processes, which may crash or be killed after `max_seconds`, and
    only a few browsers run at once.
    """

    def __init__(self, max_seconds: float = _MAX_SECONDS) -> None:
        self._max_seconds = max_seconds
        self._workers = ProcessPool()
        self.browser_slots = threading.Semaphore(_MAX_BROWSERS)

    def run(
        self,
        task: Callable[[], T],
        name: str,
        stop: threading.Event | None = None,
        *,
        has_own_timeout: bool = False,
    ) -> T:
        """Run `task` in a worker. `name` is what it reads, and `abort(stop)` ends it."""
        limits = UNLIMITED if has_own_timeout else ResourceLimits(seconds=self._max_seconds)
        try:
            return self._workers.run(task, name, limits, stop)
        except LimitExceeded as error:
            raise Unreadable(
                f"{name} was not read within {self._max_seconds:g} s.",
                remedy="Convert it with `pulpie get`, which has no such limit.",
            ) from error

    def abort(self, stop: threading.Event) -> None:
        """End the tasks of one call, and leave those of others running."""
        self._workers.abort(stop)

    def close(self) -> None:
        """End every worker."""
        self._workers.close()
