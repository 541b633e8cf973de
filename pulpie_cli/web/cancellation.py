"""Interrupt the threads that are waiting on a fetcher when it is closed."""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, InvalidStateError, wait
from contextlib import suppress
from typing import Any, TypeVar

from pulpie_cli.core.errors import FetchFailed

T = TypeVar("T")


class StopSignal:
    """A flag that is set once, with waits that raise FetchFailed as soon as it is set."""

    def __init__(self) -> None:
        self._stopped: Future[Any] = Future()

    @property
    def is_set(self) -> bool:
        return self._stopped.done()

    def set(self) -> None:
        """Set the flag and run the callbacks. Later calls do nothing."""
        with suppress(InvalidStateError):
            self._stopped.set_result(None)

    def add_callback(self, callback: Callable[[], None]) -> None:
        """Call `callback` when the flag is set, or now if it already is."""
        self._stopped.add_done_callback(lambda _: callback())

    def raise_if_set(self) -> None:
        if self.is_set:
            raise stopped_error()

    def sleep(self, seconds: float) -> None:
        wait([self._stopped], seconds)
        self.raise_if_set()

    def call(self, function: Callable[[], T], timeout: float | None = None) -> T:
        """Return the result of a blocking call that cannot itself be interrupted.

        The call runs on another thread, and is abandoned there if the flag is set or `timeout`
        seconds pass. The latter raises TimeoutError.
        """
        self.raise_if_set()
        result = run_in_daemon_thread(function)
        wait([result, self._stopped], timeout, FIRST_COMPLETED)
        self.raise_if_set()
        return result.result(timeout=0)


def run_in_daemon_thread(function: Callable[[], T]) -> Future[T]:
    """Start `function` on a thread that, unlike an executor's, never delays the program's exit."""
    result: Future[T] = Future()

    def run() -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(function())
            except Exception as error:  # noqa: BLE001 - raised again in the caller
                result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return result


def stopped_error() -> FetchFailed:
    return FetchFailed("Fetching was stopped.", remedy="Run the command again to continue.")
