"""One tab's requests. Chromium sends none of them: each is paused, and answered from here."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from playwright.async_api import CDPSession

from pulpie_cli.core.document import Redirect, Resource
from pulpie_cli.core.errors import BadInput, PulpieError, TooLarge, TooManyRedirects
from pulpie_cli.web.ads import is_ad
from pulpie_cli.web.browser.documents import as_document
from pulpie_cli.web.browser.network import Network, in_background
from pulpie_cli.web.browser.paused import Paused
from pulpie_cli.web.limits import is_html
from pulpie_cli.web.options import BYTES_PER_MB, FetchOptions
from pulpie_cli.web.reply import (
    PASSING_STATUSES,
    REDIRECT_STATUSES,
    Relayed,
    Request,
    is_success,
    status_error,
)
from pulpie_cli.web.urls import parse_url

NOWHERE = "https://file.invalid"
"""Where a page with no address is shown."""

_MOST_REQUESTS = 2000
_MOST_AT_ONCE = 12
_ASSETS = frozenset({"Script", "Stylesheet"})
_DATA = frozenset({"XHR", "Fetch", "Preflight", "Other"})
# A picture that failed to load is often swapped for a placeholder, so each gets one dot.
_DOT = Relayed(
    HTTPStatus.OK,
    (("Content-Type", "image/svg+xml"), ("Access-Control-Allow-Origin", "*")),
    b'<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>',
)
# What a browser takes for "stay on the page that you have".
_STAY = Relayed(HTTPStatus.NO_CONTENT)


@dataclass(frozen=True, slots=True)
class Errand:
    """A page to render."""

    url: str
    """With any fragment, which its scripts may read."""
    name: str
    """For messages."""
    allow: Callable[[Redirect, str], None] | None = None
    """Called before the page leads to another. It may raise."""
    html: str | None = None
    """The page itself, if it is not to be fetched."""


class Traffic:
    def __init__(
        self, errand: Errand, network: Network, options: FetchOptions, session: CDPSession
    ) -> None:
        self.hops: list[Redirect] = []
        self.page = parse_url(errand.url)
        self.failures: list[PulpieError] = []
        """Of the requests for scripts and data."""
        self.ended: asyncio.Future[Resource] = asyncio.get_running_loop().create_future()
        """The page failed, or led to a file that has no scripts to run."""
        self.last_active = time.monotonic()
        self.is_no_store = False
        self._errand, self._network, self._options = errand, network, options
        self._session = session
        self._tasks: set[asyncio.Task[None]] = set()
        self._turns = asyncio.Semaphore(_MOST_AT_ONCE)
        self._main_frame = ""
        self._origins_shown: set[str] = set()
        self._status = 0
        self._navigations = self._requests = self._bytes = 0

    @property
    def is_waiting(self) -> bool:
        return bool(self._tasks)

    async def start(self) -> None:
        frames = await self._session.send("Page.getFrameTree")
        self._main_frame = frames["frameTree"]["frame"]["id"]
        self._session.on("Fetch.requestPaused", self._take)
        await self._session.send("Fetch.enable")

    def stop(self) -> None:
        self._session.remove_listener("Fetch.requestPaused", self._take)
        for task in self._tasks:
            task.cancel()

    def fail(self, error: Exception) -> None:
        if not self.ended.done():
            self.ended.set_exception(error)

    def _take(self, event: dict[str, Any]) -> None:
        task = asyncio.create_task(self._answer(Paused(self._session, event)))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _answer(self, paused: Paused) -> None:
        is_page = paused.kind == "Document" and paused.frame == self._main_frame
        response = None
        try:
            response = await (self._navigate(paused.request()) if is_page else self._load(paused))
        except PulpieError as error:
            if is_page:
                self.fail(error)
            else:
                self.failures.append(error)
        await paused.answer(response)

    async def _navigate(self, request: Request) -> Relayed:
        is_first = not self._navigations
        self._navigations += 1
        if is_first and self._errand.html is not None:
            self._origins_shown.add(self.page.origin)
            headers = (("Content-Type", "text/html; charset=utf-8"),)
            return Relayed(HTTPStatus.OK, headers, self._errand.html.encode(errors="replace"))
        if self._errand.html is not None:
            return _STAY
        if self._navigations > self._options.max_redirects + 1:
            raise TooManyRedirects(
                f"{self._errand.name} redirects more than {self._options.max_redirects} times.",
                remedy="If it is no loop, raise --max-redirects, or try --no-render.",
            )
        if request.target != self.page:
            await self.move_to(request.target.url)
            self.page = request.target
        is_trusted = request.method == "GET" or self._is_trusted(request)
        signed = self._network.signed(request, with_credentials=is_trusted)
        response = await self._network.send(signed, is_page=True)
        self._status, self.last_active = response.status, time.monotonic()
        if response.status in REDIRECT_STATUSES and response.header("Location"):
            return response
        if not is_success(response.status):
            raise status_error(self.page.url, response.status)
        self.is_no_store = response.is_no_store
        if is_html(kind := response.header("Content-Type") or "text/html"):
            self._origins_shown.add(request.target.origin)
            return as_document(response)
        if not self.ended.done():
            self.ended.set_result(
                Resource(
                    self.page.url,
                    response.body,
                    kind,
                    tuple(self.hops),
                    is_no_store=self.is_no_store,
                )
            )
        return _STAY

    def _is_trusted(self, request: Request) -> bool:
        """Whether only its own origin can have made it. A page runs on while the next one loads."""
        return self._origins_shown == {request.target.origin}

    async def move_to(self, url: str) -> None:
        """A script's redirect counts as temporary: apps go to their home page on any error."""
        status = self._status if self._status in REDIRECT_STATUSES else HTTPStatus.FOUND.value
        self.hops.append(Redirect(self.page.url, status))
        if self._errand.allow:
            await in_background(self._errand.allow, self.hops[-1], url)

    async def _load(self, paused: Paused) -> Relayed | None:
        """None for what adds no text: fonts, video, beacons, ads, and other sites' frames."""
        kind = paused.kind
        if kind == "Image":
            return _DOT
        if kind not in _ASSETS | _DATA | {"Document"}:
            return None
        request = paused.request()
        is_own = request.target.origin == self.page.origin
        if not is_own and (kind == "Document" or is_ad(request.target.url)):
            return None
        if request.target.origin == NOWHERE:
            raise BadInput(
                f"{request.target.path} is relative to a file, and no other file is read.",
                remedy="Give the page's address with --url, or serve its folder.",
            )
        async with self._turns:
            self._check_budget()
            response = await self._send(request, kind)
        self._bytes += len(response.body)
        if response.status in PASSING_STATUSES:
            self.failures.append(status_error(request.target.url, response.status))
        return as_document(response) if kind == "Document" else response

    async def _send(self, request: Request, kind: str) -> Relayed:
        is_trusted = self._is_trusted(request)
        request = self._network.signed(request, with_credentials=is_trusted)
        try:
            if kind in _ASSETS:
                return await self._network.asset(request, frozenset(self._origins_shown))
            return await self._network.send(request)
        finally:
            self.last_active = time.monotonic()

    def _check_budget(self) -> None:
        self._requests += 1
        megabytes = self._options.max_document_mb
        if self._requests > _MOST_REQUESTS or self._bytes > megabytes * BYTES_PER_MB:
            raise TooLarge(
                f"It loads more than {megabytes:g} MB or {_MOST_REQUESTS:,} files.",
                remedy="Allow more bytes with --max-document-mb.",
            )
