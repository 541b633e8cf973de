"""One Chromium for any number of threads. A thread of its own drives it, on an event loop."""

import asyncio
import atexit
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import AsyncExitStack, suppress
from dataclasses import replace

from playwright.async_api import Browser as Chromium
from playwright.async_api import Error, Playwright, async_playwright

from pulpie_cli.core.document import Redirect, Resource
from pulpie_cli.core.errors import FetchFailed, PulpieError
from pulpie_cli.web.browser import tab
from pulpie_cli.web.browser.gate import Gate
from pulpie_cli.web.browser.network import Network
from pulpie_cli.web.browser.program import launch
from pulpie_cli.web.browser.traffic import NOWHERE, Errand
from pulpie_cli.web.cancellation import stopped_error
from pulpie_cli.web.options import BYTES_PER_MB, FetchOptions

# Each is a process of a hundred megabytes or more.
_MOST_TABS = 4
_CLOSE_SECONDS = 10.0


class Browser:
    def __init__(self, program: str, network: Network, options: FetchOptions) -> None:
        self._options = options
        self._network = network
        self._program = program
        self._gate = Gate(network.connect, options.max_document_mb * BYTES_PER_MB)
        self._tabs = asyncio.Semaphore(min(_MOST_TABS, options.connections))
        self._started = AsyncExitStack()
        self._driver: tuple[Playwright, int] | None = None
        self._launch: asyncio.Task[Chromium] | None = None
        self._renders: set[asyncio.Task[Resource]] = set()
        self._lock = threading.Lock()
        self._is_closed = False
        self._closing = asyncio.Event()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, name="browser", daemon=True)
        self._thread.start()
        atexit.register(self.close)

    def render(self, url: str, allow: Callable[[Redirect, str], None] | None = None) -> Resource:
        """What the page shows once its scripts are done. `allow` is as for Fetcher.fetch."""
        return self._wait_for(Errand(url, url, allow))

    def render_content(self, page: Resource, name: str) -> Resource:
        """The same for HTML that is already here. It stays at its address, if it has one."""
        url = page.url if page.url.startswith("http") else f"{NOWHERE}/"
        shown = self._wait_for(Errand(url, name, html=page.text()))
        return replace(
            shown, url=page.url, name=page.name, redirects=(), is_no_store=page.is_no_store
        )

    def _wait_for(self, errand: Errand) -> Resource:
        with self._lock:
            if self._is_closed:
                raise stopped_error()
            outcome = asyncio.run_coroutine_threadsafe(self._render(errand), self._loop)
        try:
            return outcome.result()
        except CancelledError:
            raise stopped_error() from None

    def close(self) -> None:
        """End Chromium, and wait for that. Renders on other threads fail at once."""
        with self._lock:
            if not self._is_closed:
                self._is_closed = True
                self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join(2 * _CLOSE_SECONDS)
        atexit.unregister(self.close)

    def _run(self) -> None:
        # Playwright leaves errors unclaimed when a page closes under it, which asyncio would log.
        self._loop.set_exception_handler(lambda loop, context: None)
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._live())

    async def _live(self) -> None:
        await self._closing.wait()
        for render in self._renders:
            render.cancel()
        # Playwright's driver ends the browsers that it started when it stops, or when we die.
        # If Ctrl-C has ended it first, any of this can fail with a bare Exception.
        with suppress(Exception):
            async with self._started, asyncio.timeout(_CLOSE_SECONDS):
                if self._launch:
                    await (await self._launch).close()

    async def _render(self, errand: Errand) -> Resource:
        if task := asyncio.current_task():
            self._renders.add(task)
            task.add_done_callback(self._renders.discard)
        try:
            async with self._tabs:
                context = await (await self._chromium()).new_context(
                    accept_downloads=False,
                    service_workers="block",
                    ignore_https_errors=self._options.insecure,
                )
                async with context:
                    return await tab.render(
                        context, errand, self._network, self._gate, self._options
                    )
        except Error as error:
            raise FetchFailed(
                f"The browser broke down on {errand.name}.",
                remedy="Check for free memory and try again, or try --no-render.",
            ) from error

    async def _chromium(self) -> Chromium:
        """Started for the first page, and again if it has died. If it cannot, it is tried once."""
        last = self._launch
        if last is None or (last.done() and not last.result().is_connected()):
            last = self._launch = asyncio.create_task(self._start())
        return await asyncio.shield(last)

    async def _start(self) -> Chromium:
        if self._driver is None:
            server = await self._gate.open()
            self._started.callback(server.close)
            # Stopped even if it does not get as far as starting.
            driver = self._started.push_async_exit(async_playwright())
            try:
                self._driver = await driver.start(), server.sockets[0].getsockname()[1]
            except Exception as error:  # Playwright raises a bare one.
                raise PulpieError(
                    "Playwright's driver, which runs the browser, did not start.",
                    remedy="Lift any `ulimit -v`, or install the render extra again.",
                ) from error
        playwright, gate_port = self._driver
        return await launch(playwright, self._program, gate_port)
