"""One page in the browser, from its address to its HTML."""

import asyncio
import time
from contextlib import suppress
from importlib.resources import files

from playwright.async_api import BrowserContext, CDPSession, Error, Page, WebSocketRoute
from playwright.async_api import TimeoutError as NotInTime

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import BadInput, FetchTimeout, PulpieError
from pulpie_cli.text.strings import counted
from pulpie_cli.web.browser import patience
from pulpie_cli.web.browser.gate import Gate
from pulpie_cli.web.browser.network import Network
from pulpie_cli.web.browser.snapshot import html_of
from pulpie_cli.web.browser.traffic import Errand, Traffic
from pulpie_cli.web.limits import check_size
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.urls import parse_url, route_of

_HTML = "text/html; charset=utf-8"
# After its time, a page has this long to give up what it shows.
_SNAPSHOT_SECONDS = 3.0
# Scrolling ends early when this many in a row have added nothing.
_MOST_IDLE_SCROLLS = 2


async def render(
    context: BrowserContext, errand: Errand, network: Network, gate: Gate, options: FetchOptions
) -> Resource:
    """`context` is new, so that no cookie or storage passes from one page to another."""

    def announce(socket: WebSocketRoute) -> None:
        with suppress(PulpieError):
            gate.announce(parse_url(socket.url.replace("ws", "http", 1)))
        socket.connect_to_server()

    await context.add_init_script(files(__package__).joinpath("watch.js").read_text("utf-8"))
    await context.route_web_socket(lambda url: True, announce)
    page = await context.new_page()
    session = await context.new_cdp_session(page)
    traffic = Traffic(errand, network, options, session)
    page.on("crash", lambda page: traffic.fail(Error("The tab crashed")))
    await traffic.start()
    return await _Tab(page, session, traffic, errand, options).run()


class _Tab:
    def __init__(
        self,
        page: Page,
        session: CDPSession,
        traffic: Traffic,
        errand: Errand,
        options: FetchOptions,
    ) -> None:
        self._page, self._session, self._traffic = page, session, traffic
        self._errand, self._options = errand, options
        wait = (options.wait or "").strip()
        self._selector = "" if wait.isdecimal() else wait
        self._pause = float(wait) / 1000 if wait.isdecimal() else 0.0
        self._deadline = time.monotonic() + options.timeout + self._pause

    async def run(self) -> Resource:
        viewing, ended = asyncio.create_task(self._view()), self._traffic.ended
        seconds = self._deadline + _SNAPSHOT_SECONDS - time.monotonic()
        try:
            await asyncio.wait([viewing, ended], timeout=seconds, return_when="FIRST_COMPLETED")
            for outcome in (ended, viewing):
                if outcome.done():
                    return outcome.result()
            raise FetchTimeout(
                f"{self._errand.name} did not finish in the browser within"
                f" {self._options.timeout:g} s.",
                remedy="Allow longer with --timeout, or try --no-render.",
            )
        finally:
            self._traffic.stop()
            ended.cancel()
            viewing.cancel()
            await asyncio.gather(viewing, ended, return_exceptions=True)

    async def _view(self) -> Resource:
        await self._session.send("Page.navigate", {"url": self._errand.url})
        if self._selector:
            await self._wait_for_selector()
        await asyncio.sleep(self._pause)
        size = await patience.settle(self._page, self._traffic, self._deadline)
        size = await self._scroll(size)
        is_cut_short = time.monotonic() >= self._deadline
        check_size(size, self._errand.name, _HTML, self._options)
        snapshot = await self._session.send("DOMSnapshot.captureSnapshot", {"computedStyles": []})
        body = html_of(snapshot).encode(errors="replace")
        check_size(len(body), self._errand.name, _HTML, self._options)
        url = await self._address()
        warnings = self._warnings(is_cut_short)
        hops = tuple(self._traffic.hops)
        return Resource(
            url,
            body,
            _HTML,
            hops,
            warnings=warnings,
            is_rendered=True,
            is_no_store=self._traffic.is_no_store,
        )

    async def _wait_for_selector(self) -> None:
        milliseconds = max(self._deadline - time.monotonic(), 0.001) * 1000
        try:
            found = self._page.locator(f"css={self._selector}").first
            await found.wait_for(state="attached", timeout=milliseconds)
        except NotInTime:
            raise FetchTimeout(
                f"Nothing in {self._errand.name} matched --wait {self._selector!r} within"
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
        idle = 0
        for _ in range(self._options.scroll):
            if idle == _MOST_IDLE_SCROLLS or time.monotonic() >= self._deadline:
                break
            await patience.scroll(self._page)
            before, size = size, await patience.settle(self._page, self._traffic, self._deadline)
            idle = idle + 1 if size == before else 0
        return size

    async def _address(self) -> str:
        """Where the app says that it is. One that only adds a query has not moved."""
        loaded = self._traffic.page
        shown = parse_url(self._page.url) if self._page.url.startswith("http") else loaded
        has_moved = shown.url.partition("?")[0] != loaded.url.partition("?")[0]
        route, asked = route_of(self._page.url), route_of(self._errand.url)
        url = (shown if has_moved else loaded).url + route
        if has_moved or route.rstrip("/") != asked.rstrip("/"):
            await self._traffic.move_to(url)
        return url

    def _warnings(self, is_cut_short: bool) -> tuple[str, ...]:
        warnings = []
        if failures := self._traffic.failures:
            warnings.append(
                f"The page went without {counted(len(failures), 'file')}: {failures[0]}"
            )
        if is_cut_short:
            warnings.append("The page was still loading. Allow longer with --timeout.")
        return tuple(warnings)
