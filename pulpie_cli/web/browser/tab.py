"""Render one page in a tab: navigate, wait until it is idle, and take a snapshot."""

import asyncio
import re
import time
from contextlib import suppress
from importlib.resources import files

from playwright.async_api import BrowserContext, CDPSession, Error, Page, WebSocketRoute
from playwright.async_api import TimeoutError as PlaywrightTimeout

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import BadInput, FetchTimeout, PulpieError
from pulpie_cli.text.strings import format_count
from pulpie_cli.web.browser.interception import RenderJob, RequestInterceptor
from pulpie_cli.web.browser.network import BrowserNetwork, WebSocketProxy
from pulpie_cli.web.browser.snapshot import snapshot_to_html
from pulpie_cli.web.limits import check_size
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.urls import app_route, parse_url

_HTML_TYPE = "text/html; charset=utf-8"
# The extra time allowed for the snapshot after the timeout.
_SNAPSHOT_SECONDS = 3.0
# Scrolling ends early when this many scrolls in a row have added nothing.
_MAX_IDLE_SCROLLS = 2

_POLL_SECONDS = 0.05
# A page is idle when no request or timer is pending, and nothing has changed for this long.
_IDLE_SECONDS = 0.25
# A page that is still blank gets longer, as it may be waiting for something we cannot observe.
_IDLE_IF_BLANK_SECONDS = 4.0
# A page that polls, or has an endless request, is finished once its text is stable for this long.
_UNCHANGED_SECONDS = 5.0
# A page that keeps changing, such as a ticker, is captured after this long.
_MAX_WAIT_SECONDS = 10.0

# A page with more text than this is not blank, though a part of it may be loading.
_MAX_BLANK_CHARS = 300
_BLANK_TEXT = re.compile(
    r"^\W*$|(loading|please wait)[\w ]{0,20}(\.\.\.|…)|^loading\W*$", re.IGNORECASE
)


async def render(
    context: BrowserContext,
    job: RenderJob,
    network: BrowserNetwork,
    proxy: WebSocketProxy,
    options: FetchOptions,
) -> Resource:
    """Render `job` in `context`, which must be new so that pages share no cookies or storage."""

    def allow_websocket(socket: WebSocketRoute) -> None:
        with suppress(PulpieError):
            proxy.allow_once(parse_url(socket.url.replace("ws", "http", 1)))
        socket.connect_to_server()

    await context.add_init_script(files(__package__).joinpath("watch.js").read_text("utf-8"))
    await context.route_web_socket(lambda url: True, allow_websocket)
    page = await context.new_page()
    session = await context.new_cdp_session(page)
    interceptor = RequestInterceptor(job, network, options, session)
    page.on("crash", lambda page: interceptor.fail(Error("The tab crashed")))
    await interceptor.start()
    return await _Tab(page, session, interceptor, job, options).run()


class _Tab:
    def __init__(
        self,
        page: Page,
        session: CDPSession,
        interceptor: RequestInterceptor,
        job: RenderJob,
        options: FetchOptions,
    ) -> None:
        self._page, self._session, self._interceptor = page, session, interceptor
        self._job, self._options = job, options
        wait = (options.wait or "").strip()
        self._selector = "" if wait.isdecimal() else wait
        self._delay = float(wait) / 1000 if wait.isdecimal() else 0.0
        self._deadline = time.monotonic() + options.timeout + self._delay

    async def run(self) -> Resource:
        """Return the rendered page, unless the interceptor's result or the timeout comes first."""
        loading, early_result = asyncio.create_task(self._load()), self._interceptor.early_result
        seconds = self._deadline + _SNAPSHOT_SECONDS - time.monotonic()
        try:
            await asyncio.wait(
                [loading, early_result], timeout=seconds, return_when="FIRST_COMPLETED"
            )
            for outcome in (early_result, loading):
                if outcome.done():
                    return outcome.result()
            raise FetchTimeout(
                f"{self._job.name} did not finish in the browser within"
                f" {self._options.timeout:g} s.",
                remedy="Allow longer with --timeout, or try --no-render.",
            )
        finally:
            self._interceptor.stop()
            early_result.cancel()
            loading.cancel()
            await asyncio.gather(loading, early_result, return_exceptions=True)

    async def _load(self) -> Resource:
        await self._session.send("Page.navigate", {"url": self._job.url})
        if self._selector:
            await self._wait_for_selector()
        await asyncio.sleep(self._delay)
        size = await _wait_for_idle(self._page, self._interceptor, self._deadline)
        size = await self._scroll(size)
        timed_out = time.monotonic() >= self._deadline
        check_size(size, self._job.name, _HTML_TYPE, self._options)
        snapshot = await self._session.send("DOMSnapshot.captureSnapshot", {"computedStyles": []})
        body = snapshot_to_html(snapshot).encode(errors="replace")
        check_size(len(body), self._job.name, _HTML_TYPE, self._options)
        url = await self._final_url()
        warnings = self._warnings(timed_out)
        redirects = tuple(self._interceptor.redirects)
        return Resource(
            url,
            body,
            _HTML_TYPE,
            redirects,
            warnings=warnings,
            is_rendered=True,
            is_no_store=self._interceptor.is_no_store,
        )

    async def _wait_for_selector(self) -> None:
        milliseconds = max(self._deadline - time.monotonic(), 0.001) * 1000
        try:
            found = self._page.locator(f"css={self._selector}").first
            await found.wait_for(state="attached", timeout=milliseconds)
        except PlaywrightTimeout:
            raise FetchTimeout(
                f"Nothing in {self._job.name} matched --wait {self._selector!r} within"
                f" {self._options.timeout:g} s.",
                remedy="Check the selector, or allow longer with --timeout.",
            ) from None
        except Error as error:
            if "selector" not in error.message.partition("\n")[0]:
                raise
            raise BadInput(
                f"--wait {self._selector!r} is not a CSS selector.",
                remedy="Give a selector, or a whole number of milliseconds.",
            ) from None

    async def _scroll(self, size: int) -> int:
        """Scroll as often as --scroll asks, and return the page's new size."""
        idle = 0
        for _ in range(self._options.scroll):
            if idle == _MAX_IDLE_SCROLLS or time.monotonic() >= self._deadline:
                break
            await _scroll_to_bottom(self._page)
            before, size = size, await _wait_for_idle(self._page, self._interceptor, self._deadline)
            idle = idle + 1 if size == before else 0
        return size

    async def _final_url(self) -> str:
        """Return the URL that the app shows. A change of only the query is not a redirect."""
        loaded = self._interceptor.target
        shown = parse_url(self._page.url) if self._page.url.startswith("http") else loaded
        has_moved = shown.url.partition("?")[0] != loaded.url.partition("?")[0]
        route, requested_route = app_route(self._page.url), app_route(self._job.url)
        url = (shown if has_moved else loaded).url + route
        if has_moved or route.rstrip("/") != requested_route.rstrip("/"):
            await self._interceptor.record_redirect(url)
        return url

    def _warnings(self, timed_out: bool) -> tuple[str, ...]:
        warnings = []
        if failures := self._interceptor.failures:
            warnings.append(
                f"The page could not load {format_count(len(failures), 'file')}: {failures[0]}"
            )
        if timed_out:
            warnings.append("The page was still loading. Allow longer with --timeout.")
        return tuple(warnings)


async def _wait_for_idle(page: Page, interceptor: RequestInterceptor, deadline: float) -> int:
    """Wait until the page stops changing or `deadline` passes. Return its size in characters.

    No event says that a page's scripts have finished, and on some pages they never do.
    """
    started_at = changed_at = pending_at = time.monotonic()
    size = -1
    while (now := time.monotonic()) < deadline:
        new_size, sample, is_pending = await _poll_progress(page)
        if new_size != size:
            size, changed_at = new_size, now
        if is_pending:
            pending_at = now
        is_blank = len(sample) < _MAX_BLANK_CHARS and _BLANK_TEXT.search(sample) is not None
        idle_seconds = now - max(changed_at, pending_at, interceptor.last_active)
        is_idle = idle_seconds >= (_IDLE_IF_BLANK_SECONDS if is_blank else _IDLE_SECONDS)
        if is_idle and not interceptor.has_pending_requests:
            break
        is_stable = now - changed_at > _UNCHANGED_SECONDS
        if not is_blank and (is_stable or now - started_at > _MAX_WAIT_SECONDS):
            break
        await asyncio.sleep(_POLL_SECONDS)
    return size


async def _scroll_to_bottom(page: Page) -> None:
    with suppress(Error):
        await page.evaluate("__pulpie.scroll()")


async def _poll_progress(page: Page) -> tuple[int, str, bool]:
    """Return the page's size, the start of its text, and whether a load or timer is pending."""
    try:
        size, sample, is_pending = await page.evaluate(f"__pulpie.progress({_MAX_BLANK_CHARS})")
        return int(size), str(sample), bool(is_pending)
    except (Error, TypeError, ValueError):
        if page.is_closed():
            raise
        return 0, "", True  # The page is navigating.
