"""The fetcher's network, as the pages in the browser may use it."""

import asyncio
import socket
from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from pulpie_cli.web.cancellation import run_in_daemon_thread
from pulpie_cli.web.client import Client
from pulpie_cli.web.credentials import Credentials, merge_cookies
from pulpie_cli.web.options import BYTES_PER_MB, FetchOptions
from pulpie_cli.web.reply import Relayed, Request
from pulpie_cli.web.urls import Target

# The transport writes its own.
_DROPPED_HEADERS = frozenset({"Host", "Connection", "Content-Length", "Accept-Encoding"})
_KEPT_BYTES = 64 * BYTES_PER_MB

T = TypeVar("T")
_Key = tuple[frozenset[str], str]


class Network:
    """Shared by all tabs, on the browser's event loop."""

    def __init__(
        self,
        options: FetchOptions,
        client: Client,
        credentials: Credentials,
        identity: dict[str, str],
    ) -> None:
        self._options = options
        self._client = client
        self._credentials = credentials
        self._identity = identity
        self._turns: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._assets: OrderedDict[_Key, Relayed] = OrderedDict()
        self._asset_bytes = 0

    def signed(self, request: Request, *, with_credentials: bool) -> Request:
        """With our name, and perhaps the credentials that the user gave for its origin."""
        headers = {name.title(): value for name, value in request.headers.items()}
        headers = {name: headers[name] for name in headers.keys() - _DROPPED_HEADERS}
        headers |= self._identity
        if with_credentials:
            credentials = self._credentials.headers_for(request.target, request.target)
            cookies = merge_cookies(credentials.get("Cookie", ""), headers.get("Cookie", ""))
            headers |= credentials | ({"Cookie": cookies} if cookies else {})
        return request._replace(headers=headers)

    async def send(self, request: Request, *, is_page: bool = False) -> Relayed:
        """A page keeps to the host's pace. What it loads keeps only to its connections."""
        target = request.target
        turns = self._turns.setdefault(target.host, asyncio.Semaphore(self._options.connections))
        async with turns:
            return await in_background(partial(self._client.relay, request, is_paced=is_page))

    async def asset(self, request: Request, askers: frozenset[str]) -> Relayed:
        """A script or a style sheet. It is fetched once for all pages of the origins `askers`."""
        key = askers, request.target.url
        if known := self._assets.get(key):
            self._assets.move_to_end(key)
            return known
        response = await self.send(request)
        is_reusable = not response.header("Set-Cookie") and response.status == HTTPStatus.OK
        if is_reusable and not response.is_no_store:
            self._keep(key, response)
        return response

    def _keep(self, key: _Key, response: Relayed) -> None:
        if self._assets.setdefault(key, response) is response:
            self._asset_bytes += len(response.body)
        while self._asset_bytes > _KEPT_BYTES:
            self._asset_bytes -= len(self._assets.popitem(last=False)[1].body)

    def connect(self, target: Target) -> socket.socket:
        """A connection for a WebSocket. It blocks."""
        return self._client.session.adapter.open_socket(target)


async def in_background(function: Callable[..., T], *args: Any) -> T:
    """Await a blocking call. Unlike with asyncio.to_thread, an abandoned one never delays exit."""
    return await asyncio.wrap_future(run_in_daemon_thread(partial(function, *args)))
