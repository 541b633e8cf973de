"""Share one Chromium between threads, by driving it from an event loop on a thread of its own."""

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
from pulpie_cli.web.browser.chromium import launch
from pulpie_cli.web.browser.interception import PLACEHOLDER_ORIGIN, RenderJob
from pulpie_cli.web.browser.network import BrowserNetwork, WebSocketProxy
from pulpie_cli.web.cancellation import stopped_error
from pulpie_cli.web.options import BYTES_PER_MB, FetchOptions

# Each tab is a process of a hundred megabytes or more.
_MAX_TABS = 4
_CLOSE_SECONDS = 10.0


class Browser:
    """Renders pages in Chromium, which starts when the first one is requested. Thread-safe."""

    def __init__(self, program: str, network: BrowserNetwork, options: FetchOptions) -> None:
        self._options = options
        self._network = network
        self._program = program
        self._proxy = WebSocketProxy(network.connect, options.max_document_mb * BYTES_PER_MB)
        self._tabs = asyncio.Semaphore(min(_MAX_TABS, options.connections))
        self._cleanup = AsyncExitStack()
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

    def render(
        self, url: str, on_redirect: Callable[[Redirect, str], None] | None = None
    ) -> Resource:
        """Return the HTML of `url` after its scripts run. `on_redirect` is as in Fetcher.fetch."""
        return self._run_job(RenderJob(url, url, on_redirect))

    def render_content(self, page: Resource, name: str) -> Resource:
        """Render HTML that we already have, as if it came from its URL. It cannot navigate."""
        url = page.url if page.url.startswith("http") else f"{PLACEHOLDER_ORIGIN}/"
        rendered = self._run_job(RenderJob(url, name, html=page.text()))
        return replace(
            rendered, url=page.url, name=page.name, redirects=(), is_no_store=page.is_no_store
        )

    def _run_job(self, job: RenderJob) -> Resource:
        with self._lock:
            if self._is_closed:
                raise stopped_error()
            future = asyncio.run_coroutine_threadsafe(self._render(job), self._loop)
        try:
            return future.result()
        except CancelledError:
            raise stopped_error() from None

    def close(self) -> None:
        """Stop Chromium and wait for it to exit. Renders on other threads fail at once."""
        with self._lock:
            if not self._is_closed:
                self._is_closed = True
                self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join(2 * _CLOSE_SECONDS)
        atexit.unregister(self.close)

    def _run(self) -> None:
        # Playwright leaves errors unretrieved when a page closes under it, which asyncio would log.
        self._loop.set_exception_handler(lambda loop, context: None)
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve_until_closed())

    async def _serve_until_closed(self) -> None:
        await self._closing.wait()
        for render in self._renders:
            render.cancel()
        # Playwright's driver ends the browsers that it started when it stops, or when we die.
        # If Ctrl-C has ended it first, any of this can fail with a bare Exception.
        with suppress(Exception):
            async with self._cleanup, asyncio.timeout(_CLOSE_SECONDS):
                if self._launch:
                    await (await self._launch).close()

    async def _render(self, job: RenderJob) -> Resource:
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
                    for cookie in self._network.site_cookies(job.url):
                        with suppress(Error):  # Chromium rejects some that the jar takes.
                            await context.add_cookies([cookie])
                    return await tab.render(context, job, self._network, self._proxy, self._options)
        except Error as error:
            raise FetchFailed(
                f"The browser failed on {job.name}.",
                remedy="Check for free memory and try again, or try --no-render.",
            ) from error

    async def _chromium(self) -> Chromium:
        """Return Chromium, launching it at first and after a crash. A failed launch is final."""
        last = self._launch
        if last is None or (last.done() and not last.result().is_connected()):
            last = self._launch = asyncio.create_task(self._start())
        return await asyncio.shield(last)

    async def _start(self) -> Chromium:
        if self._driver is None:
            server = await self._proxy.open()
            self._cleanup.callback(server.close)
            # Registered first, so that the driver is stopped even if it fails to start.
            driver = self._cleanup.push_async_exit(async_playwright())
            try:
                self._driver = await driver.start(), server.sockets[0].getsockname()[1]
            except Exception as error:  # Playwright raises a bare Exception.
                raise PulpieError(
                    "Playwright's driver, which runs the browser, did not start.",
                    remedy="Remove any `ulimit -v`, or install the render extra again.",
                ) from error
        playwright, proxy_port = self._driver
        return await launch(playwright, self._program, proxy_port)
