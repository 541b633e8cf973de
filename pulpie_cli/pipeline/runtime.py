"""The connections, threads, processes and cache that one command converts with."""

import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from pulpie_cli.core.document import Include, Resource, SiteLayout
from pulpie_cli.extract.engines import active_engine_name
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.pipeline.cache import ConversionCache
from pulpie_cli.pipeline.executor import OrderedExecutor
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.detection.signatures import MHTML
from pulpie_cli.web.fetcher import Fetcher
from pulpie_cli.web.options import FetchOptions

if TYPE_CHECKING:
    from pulpie_cli.core.pool import LazyPool
    from pulpie_cli.pipeline.isolation import Isolation

T = TypeVar("T")
LayoutFinder = Callable[[str], tuple[SiteLayout, ...]]

# Text of this size takes about a second to read.
_MAX_IN_PROCESS_BYTES = 500_000


def no_layouts(url: str) -> tuple[SiteLayout, ...]:
    return ()


@dataclass(frozen=True, slots=True)
class RunLimits:
    """How a caller stops and limits a command."""

    cancel: threading.Event | None = None
    isolation: "Isolation | None" = None
    seconds: float | None = None
    """The time after which it is cancelled."""


class Runtime(ExitStack):
    """Everything that `convert` uses. Leaving its `with` block stops all work in progress.

    Items are loaded on `threads` threads, and read in up to `processes` worker processes.
    """

    def __init__(
        self,
        fetch: FetchOptions,
        extract: ExtractOptions,
        include: Include = Include.NOTHING,
        *,
        control: RunLimits | None = None,
        threads: int = 1,
        processes: int = 1,
    ) -> None:
        super().__init__()
        control = control or RunLimits()
        self.fetch, self.extract, self.include = fetch, extract, include
        self.find_layouts: LayoutFinder = no_layouts
        """Gives the layouts to read the page at a URL with."""
        self._isolation = isolation = control.isolation
        self._stop = threading.Event()
        # These close in reverse order: first what threads may be waiting on, and then the threads.
        self.cache = ConversionCache(fetch, extract, include)
        self.callback(self.cache.close)
        self.executor = OrderedExecutor(threads, control.cancel, control.seconds)
        # Under isolation all long work can be interrupted, so a cancelled call waits for its end.
        self.callback(self.executor.shutdown, wait_if_cancelled=isolation is not None)
        self._pool: LazyPool | None = None
        # The Pulpie model is loaded once, and uses every core or the GPU by itself.
        if processes > 1 and active_engine_name(extract) == "builtin":
            from pulpie_cli.core import pool

            self._pool = self.enter_context(pool.LazyPool(processes))
        if isolation:
            self.callback(isolation.abort, self._stop)
        browser_slot = isolation.browser_slots if isolation else nullcontext()
        self.fetcher = self.enter_context(closing(Fetcher(fetch, browser_slot=browser_slot)))

    def expect(self, pages: int) -> None:
        """Announce how many pages are coming, so that workers can start with the first."""
        if self._pool:
            self._pool.expect(pages)

    def run_reader(self, read: Callable[[], T], resource: Resource, name: str) -> T:
        """Call `read`, which must pickle, in the process that suits `resource`."""
        is_remote = self.is_read_by_endpoint(resource)
        if self._isolation and self._needs_worker(resource):
            return self._isolation.run(read, name, self._stop, has_own_timeout=is_remote)
        if self._pool and not is_remote:  # Waiting for an endpoint would only idle a worker.
            return self._pool.run(read, size=len(resource.body), name=name)
        return read()

    def _needs_worker(self, resource: Resource) -> bool:
        """Tell whether reading this could crash a server, or go on for long after a cancel."""
        kind = media_type(resource)
        if not kind.startswith(("text/", MHTML)):
            return True
        # Only this process has the Pulpie model.
        needs_model = kind in ("text/html", MHTML) and active_engine_name(self.extract) != "builtin"
        return len(resource.body) > _MAX_IN_PROCESS_BYTES and not needs_model

    def is_read_by_endpoint(self, resource: Resource) -> bool:
        """Tell whether a remote model does the reading."""
        has_endpoint = self.extract.caption_url or self.extract.transcript_url
        return bool(has_endpoint) and media_type(resource).startswith(("image", "audio", "video"))
