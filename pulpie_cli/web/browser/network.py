"""The two ways for a page to reach the network: relayed HTTP requests, and a WebSocket proxy."""

import asyncio
import socket
from collections import Counter, OrderedDict
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from http import HTTPStatus
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from pulpie_cli.core.errors import PulpieError
from pulpie_cli.web.cancellation import run_in_daemon_thread
from pulpie_cli.web.client import HttpClient
from pulpie_cli.web.credentials import Credentials, merge_cookies
from pulpie_cli.web.messages import FullResponse, HttpRequest
from pulpie_cli.web.options import BYTES_PER_MB, FetchOptions
from pulpie_cli.web.transport.cookies import SiteCookieJar
from pulpie_cli.web.urls import Target, parse_url

# The transport sets these itself.
_DROPPED_HEADERS = frozenset({"Host", "Connection", "Content-Length", "Accept-Encoding"})
_MAX_ASSET_CACHE_BYTES = 64 * BYTES_PER_MB
_CHUNK_BYTES = 64 * 1024
_TUNNEL_ERRORS = (OSError, EOFError, ValueError, asyncio.LimitOverrunError, PulpieError)

T = TypeVar("T")
_AssetKey = tuple[frozenset[str], str]


class BrowserNetwork:
    """Sends the requests of all tabs through the HTTP client. Runs on the browser's event loop."""

    def __init__(
        self,
        options: FetchOptions,
        client: HttpClient,
        credentials: Credentials,
        base_headers: dict[str, str],
    ) -> None:
        self._options = options
        self._client = client
        self._credentials = credentials
        self._base_headers = base_headers
        self._semaphores: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._assets: OrderedDict[_AssetKey, FullResponse] = OrderedDict()
        self._asset_bytes = 0

    def add_headers(self, request: HttpRequest, *, with_credentials: bool) -> HttpRequest:
        """Return `request` with our User-Agent and, if asked, the credentials for its origin."""
        headers = {name.title(): value for name, value in request.headers.items()}
        headers = {name: headers[name] for name in headers.keys() - _DROPPED_HEADERS}
        headers |= self._base_headers
        if with_credentials:
            credentials = self._credentials.headers_for(request.target, request.target)
            cookies = merge_cookies(credentials.get("Cookie", ""), headers.get("Cookie", ""))
            headers |= credentials | ({"Cookie": cookies} if cookies else {})
        return request._replace(headers=headers)

    def site_cookies(self, url: str) -> list[Any]:
        """Return the cookies that the site of `url` has set in this run, for a new context."""
        target, jar = parse_url(url), self._client.session.cookies
        assert isinstance(jar, SiteCookieJar)
        return [
            {
                "name": cookie.name,
                "value": cookie.value or "",
                "domain": cookie.domain if cookie.domain_specified else target.host,
                "path": cookie.path,
                "secure": cookie.secure,
                "httpOnly": any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly"))),
            }
            for cookie in jar.cookies_of(target)
        ]

    async def send(self, request: HttpRequest, *, is_page: bool = False) -> FullResponse:
        """Send `request`. A page is throttled; a subresource obeys only the connection limit."""
        host = request.target.host
        async with self._semaphores.setdefault(host, asyncio.Semaphore(self._options.connections)):
            return await call_in_thread(partial(self._client.relay, request, is_throttled=is_page))

    async def get_asset(self, request: HttpRequest, page_origins: frozenset[str]) -> FullResponse:
        """Return a script or style sheet, cached for all pages of the same `page_origins`."""
        key = page_origins, request.target.url
        if cached := self._assets.get(key):
            self._assets.move_to_end(key)
            return cached
        response = await self.send(request)
        is_reusable = not response.header("Set-Cookie") and response.status == HTTPStatus.OK
        if is_reusable and not response.is_no_store:
            self._cache_asset(key, response)
        return response

    def _cache_asset(self, key: _AssetKey, response: FullResponse) -> None:
        if self._assets.setdefault(key, response) is response:
            self._asset_bytes += len(response.body)
        while self._asset_bytes > _MAX_ASSET_CACHE_BYTES:
            self._asset_bytes -= len(self._assets.popitem(last=False)[1].body)

    def connect(self, target: Target) -> socket.socket:
        """Open a guarded connection for a WebSocket. This blocks."""
        return self._client.session.adapter.open_socket(target)


class WebSocketProxy:
    """Chromium's proxy, which refuses everything but the WebSockets that its pages open.

    `connect` opens a guarded connection. A tunnel is closed after `max_bytes` in either direction.
    """

    def __init__(self, connect: Callable[[Target], socket.socket], max_bytes: float) -> None:
        self._connect = connect
        self._max_bytes = max_bytes
        self._allowances: Counter[tuple[str, int]] = Counter()

    async def open(self) -> asyncio.Server:
        return await asyncio.start_server(self._serve, "127.0.0.1", 0)

    def allow_once(self, target: Target) -> None:
        """Allow one connection to `target`."""
        self._allowances[target.host, target.port] += 1

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # asyncio would log a cancelled connection as an error.
        with closing(writer), suppress(*_TUNNEL_ERRORS, asyncio.CancelledError):
            head = await reader.readuntil(b"\r\n\r\n")
            method, address, _ = head.decode("latin-1").split(" ", 2)
            target = parse_url(f"http://{address}") if method == "CONNECT" else None
            if not (target and self._use_allowance(target)):
                writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
                return
            connected = await call_in_thread(self._connect, target)
            upstream_reader, upstream_writer = await asyncio.open_connection(sock=connected)
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            await asyncio.gather(
                self._copy(reader, upstream_writer), self._copy(upstream_reader, writer)
            )

    def _use_allowance(self, target: Target) -> bool:
        address = target.host, target.port
        if not self._allowances[address]:
            return False
        self._allowances[address] -= 1
        return True

    async def _copy(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        copied = 0
        with closing(writer), suppress(OSError):
            while copied <= self._max_bytes and (chunk := await reader.read(_CHUNK_BYTES)):
                copied += len(chunk)
                writer.write(chunk)
                await writer.drain()


async def call_in_thread(function: Callable[..., T], *args: Any) -> T:
    """Await a blocking call. Unlike with asyncio.to_thread, an abandoned one never delays exit."""
    return await asyncio.wrap_future(run_in_daemon_thread(partial(function, *args)))
