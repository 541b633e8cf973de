"""What keeps one request from harming a server: documents are read in other processes, which may
crash, and only a few browsers run at once.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import Unreadable
from pulpie_cli.core.pool import LimitExceeded, ProcessPool
from pulpie_cli.core.worker import ResourceLimits
from pulpie_cli.pipeline.convert import ISOLATION
from pulpie_cli.readers.detection.media_type import media_type

T = TypeVar("T")

# Enough for the OCR of a few hundred pages.
_MOST_SECONDS = 600.0
# Each takes a few hundred megabytes, and serves one request, so that no cookie reaches another.
_MOST_BROWSERS = 4


class Isolation:
    def __init__(self, most_seconds: float = _MOST_SECONDS) -> None:
        self._most_seconds = most_seconds
        self._workers = ProcessPool()
        self.browser_turns = threading.Semaphore(_MOST_BROWSERS)

    @contextmanager
    def applied(self) -> Iterator[None]:
        """To each `get` and `save` that is called within."""
        token = ISOLATION.set(self)
        try:
            yield
        finally:
            ISOLATION.reset(token)

    def takes(self, resource: Resource) -> bool:
        """Not a web page, which needs the one copy of the model, nor plain text or media."""
        return media_type(resource).startswith("application/")

    def run(self, work: Callable[[], T], name: str) -> T:
        try:
            return self._workers.run(work, name, ResourceLimits(seconds=self._most_seconds))
        except LimitExceeded as error:
            raise Unreadable(
                f"{name} was not read within {self._most_seconds:g} s.",
                remedy="Convert it with `pulpie get`, which has no such limit.",
            ) from error

    def close(self) -> None:
        self._workers.close()
