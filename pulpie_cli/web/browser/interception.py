"""Intercept a tab's requests. Chromium sends none itself: each is paused, and answered here."""

import asyncio
import base64
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from playwright.async_api import CDPSession, Error

from pulpie_cli.core.document import Redirect, Resource
from pulpie_cli.core.errors import BadInput, PulpieError, TooLarge, TooManyRedirects
from pulpie_cli.text.decoding import decode
from pulpie_cli.web.ads import is_ad
from pulpie_cli.web.browser.network import BrowserNetwork, call_in_thread
from pulpie_cli.web.limits import is_html
from pulpie_cli.web.messages import (
    REDIRECT_STATUSES,
    RETRYABLE_STATUSES,
    FullResponse,
    HttpRequest,
    is_success,
    status_error,
)
from pulpie_cli.web.options import BYTES_PER_MB, FetchOptions
from pulpie_cli.web.urls import parse_url

PLACEHOLDER_ORIGIN = "https://file.invalid"
"""The origin given to a page that has no URL, such as a local file."""

_MAX_REQUESTS = 2000
_MAX_PARALLEL_REQUESTS = 12
_ASSET_TYPES = frozenset({"Script", "Stylesheet"})
_DATA_TYPES = frozenset({"XHR", "Fetch", "Preflight", "Other"})
# Scripts often replace an image that fails to load, so each image is answered with one pixel.
_BLANK_IMAGE = FullResponse(
    HTTPStatus.OK,
    (("Content-Type", "image/svg+xml"), ("Access-Control-Allow-Origin", "*")),
    b'<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>',
)
# A browser stays on its current page when a navigation is answered with 204.
_CANCEL_NAVIGATION = FullResponse(HTTPStatus.NO_CONTENT)


@dataclass(frozen=True, slots=True)
class RenderJob:
    """A page to render."""

    url: str
    """Includes any fragment, which the page's scripts may read."""
    name: str
    """What messages call the page."""
    on_redirect: Callable[[Redirect, str], None] | None = None
    """Called before the page navigates to another. It raises to refuse that."""
    html: str | None = None
    """The HTML of the page, if it is not to be fetched."""


class RequestInterceptor:
    """Answers the requests of one tab, and records its redirects and failures."""

    def __init__(
        self, job: RenderJob, network: BrowserNetwork, options: FetchOptions, session: CDPSession
    ) -> None:
        self.redirects: list[Redirect] = []
        self.target = parse_url(job.url)
        """The URL that the main frame last requested."""
        self.failures: list[PulpieError] = []
        """The errors of requests for scripts and data."""
        self.early_result: asyncio.Future[Resource] = asyncio.get_running_loop().create_future()
        """Set if the page fails, or leads to a file that is not HTML and needs no rendering."""
        self.last_active = time.monotonic()
        self.is_no_store = False
        self._job, self._network, self._options = job, network, options
        self._session = session
        self._tasks: set[asyncio.Task[None]] = set()
        self._semaphore = asyncio.Semaphore(_MAX_PARALLEL_REQUESTS)
        self._main_frame_id = ""
        self._loaded_origins: set[str] = set()
        self._last_status = 0
        self._navigation_count = self._request_count = self._byte_count = 0

    @property
    def has_pending_requests(self) -> bool:
        return bool(self._tasks)

    async def start(self) -> None:
        frames = await self._session.send("Page.getFrameTree")
        self._main_frame_id = frames["frameTree"]["frame"]["id"]
        self._session.on("Fetch.requestPaused", self._on_request_paused)
        await self._session.send("Fetch.enable")

    def stop(self) -> None:
        self._session.remove_listener("Fetch.requestPaused", self._on_request_paused)
        for task in self._tasks:
            task.cancel()

    def fail(self, error: Exception) -> None:
        if not self.early_result.done():
            self.early_result.set_exception(error)

    def _on_request_paused(self, event: dict[str, Any]) -> None:
        task = asyncio.create_task(self._handle(_PausedRequest(self._session, event)))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _handle(self, paused: "_PausedRequest") -> None:
        is_page = paused.resource_type == "Document" and paused.frame_id == self._main_frame_id
        response = None
        try:
            response = await (
                self._navigate(paused.request()) if is_page else self._load_subresource(paused)
            )
        except PulpieError as error:
            if is_page:
                self.fail(error)
            else:
                self.failures.append(error)
        await paused.respond(response)

    async def _navigate(self, request: HttpRequest) -> FullResponse:
        """Answer a navigation of the main frame."""
        is_first = not self._navigation_count
        self._navigation_count += 1
        if is_first and self._job.html is not None:
            self._loaded_origins.add(self.target.origin)
            headers = (("Content-Type", "text/html; charset=utf-8"),)
            return FullResponse(HTTPStatus.OK, headers, self._job.html.encode(errors="replace"))
        if self._job.html is not None:
            return _CANCEL_NAVIGATION
        if self._navigation_count > self._options.max_redirects + 1:
            raise TooManyRedirects(
                f"{self._job.name} redirects more than {self._options.max_redirects} times.",
                remedy="Unless it is a loop, raise --max-redirects, or try --no-render.",
            )
        if request.target != self.target:
            await self.record_redirect(request.target.url)
            self.target = request.target
        is_trusted = request.method == "GET" or self._is_trusted(request)
        request = self._network.add_headers(request, with_credentials=is_trusted)
        response = await self._network.send(request, is_page=True)
        self._last_status, self.last_active = response.status, time.monotonic()
        if response.status in REDIRECT_STATUSES and response.header("Location"):
            return response
        if not is_success(response.status):
            raise status_error(self.target.url, response.status)
        self.is_no_store = response.is_no_store
        if is_html(content_type := response.header("Content-Type") or "text/html"):
            self._loaded_origins.add(request.target.origin)
            return prepare_document(response)
        if not self.early_result.done():
            self.early_result.set_result(
                Resource(
                    self.target.url,
                    response.body,
                    content_type,
                    tuple(self.redirects),
                    is_no_store=self.is_no_store,
                )
            )
        return _CANCEL_NAVIGATION

    def _is_trusted(self, request: HttpRequest) -> bool:
        """Return whether only a page of the same origin can have made `request`.

        All origins loaded so far count, because a page keeps running while the next one loads.
        """
        return self._loaded_origins == {request.target.origin}

    async def record_redirect(self, url: str) -> None:
        """Record that the page moves to `url`, and call the job's `on_redirect` hook.

        A script's redirect counts as temporary, because apps go to their home page on any error.
        """
        status = (
            self._last_status if self._last_status in REDIRECT_STATUSES else HTTPStatus.FOUND.value
        )
        self.redirects.append(Redirect(self.target.url, status))
        if self._job.on_redirect:
            await call_in_thread(self._job.on_redirect, self.redirects[-1], url)

    async def _load_subresource(self, paused: "_PausedRequest") -> FullResponse | None:
        """Load a subresource, or return None for fonts, video, beacons, ads and foreign frames."""
        resource_type = paused.resource_type
        if resource_type == "Image":
            return _BLANK_IMAGE
        if resource_type not in _ASSET_TYPES | _DATA_TYPES | {"Document"}:
            return None
        request = paused.request()
        is_same_origin = request.target.origin == self.target.origin
        if not is_same_origin and (resource_type == "Document" or is_ad(request.target.url)):
            return None
        if request.target.origin == PLACEHOLDER_ORIGIN:
            raise BadInput(
                f"{request.target.path} is relative to a file, and no other file is read.",
                remedy="Give the page's address with --url, or serve its folder.",
            )
        async with self._semaphore:
            self._count_request()
            response = await self._send(request, resource_type)
        self._byte_count += len(response.body)
        if response.status in RETRYABLE_STATUSES:
            self.failures.append(status_error(request.target.url, response.status))
        return prepare_document(response) if resource_type == "Document" else response

    async def _send(self, request: HttpRequest, resource_type: str) -> FullResponse:
        is_trusted = self._is_trusted(request)
        request = self._network.add_headers(request, with_credentials=is_trusted)
        try:
            if resource_type in _ASSET_TYPES:
                return await self._network.get_asset(request, frozenset(self._loaded_origins))
            return await self._network.send(request)
        finally:
            self.last_active = time.monotonic()

    def _count_request(self) -> None:
        """Count one more request, and raise TooLarge if the page has loaded too much."""
        self._request_count += 1
        megabytes = self._options.max_document_mb
        if self._request_count > _MAX_REQUESTS or self._byte_count > megabytes * BYTES_PER_MB:
            raise TooLarge(
                f"It loads more than {megabytes:g} MB or {_MAX_REQUESTS:,} files.",
                remedy="Allow more bytes with --max-document-mb.",
            )


class _PausedRequest:
    """A request that Chromium has paused, handled through the DevTools protocol.

    Playwright's own routes cannot be used, because they never see a redirect.
    """

    def __init__(self, session: CDPSession, event: dict[str, Any]) -> None:
        self.resource_type: str = event["resourceType"]
        self.frame_id: str = event["frameId"]
        self._session = session
        self._id = event["requestId"]
        self._request = event["request"]

    def request(self) -> HttpRequest:
        request = self._request
        parts = [part.get("bytes", "") for part in request.get("postDataEntries", ())]
        body = b"".join(map(base64.b64decode, parts)) if parts else None
        return HttpRequest(parse_url(request["url"]), request["headers"], request["method"], body)

    async def respond(self, response: FullResponse | None) -> None:
        """Fulfill the request, or abort it if `response` is None or Chromium rejects it."""
        if response is not None:
            with suppress(Error):
                await self._session.send("Fetch.fulfillRequest", self._fulfill_parameters(response))
                return
        with suppress(Error):  # The page has cancelled the request.
            failure = {"requestId": self._id, "errorReason": "Aborted"}
            await self._session.send("Fetch.failRequest", failure)

    def _fulfill_parameters(self, response: FullResponse) -> dict[str, Any]:
        lines = "\0".join(f"{name}: {value}" for name, value in response.headers)
        return {
            "requestId": self._id,
            "responseCode": int(response.status),
            "responsePhrase": "-",  # Without one, Chromium refuses a status that it does not know.
            "binaryResponseHeaders": _base64(lines.encode(errors="surrogateescape")),
            "body": _base64(response.body),
        }


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def prepare_document(response: FullResponse) -> FullResponse:
    """Rewrite an HTML response's headers so that Chromium shows it, and decodes it as we would.

    Chromium follows the same rules as `decode`, except that it never assumes UTF-8. The body is
    not converted, because a page's scripts are read in the page's encoding.
    """
    content_type = response.header("Content-Type") or "text/html"
    if not is_html(content_type):
        return response
    # The appended character shows whether UTF-8 was chosen, even if the page is all ASCII.
    if decode(response.body + " é".encode(), content_type).endswith(" é"):
        content_type = f"{content_type.partition(';')[0]}; charset=utf-8"
    replaced = ("content-type", "content-disposition")
    others = (pair for pair in response.headers if pair[0].lower() not in replaced)
    return response._replace(headers=(("Content-Type", content_type), *others))
