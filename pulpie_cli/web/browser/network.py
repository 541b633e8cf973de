"""The fetcher's network, as the pages in the browser may use it."""

import asyncio
import socket
import threading
from collections import OrderedDict
from functools import partial
from http import HTTPStatus
from weakref import WeakValueDictionary

from pulpie_cli.web import sockets
from pulpie_cli.web.browser.threads import in_background
from pulpie_cli.web.client import Client
from pulpie_cli.web.credentials import Credentials
from pulpie_cli.web.guard import Guard
from pulpie_cli.web.options import BYTES_PER_MB, FetchOptions
from pulpie_cli.web.proxies import choose_proxy
from pulpie_cli.web.reply import Relayed, Request
from pulpie_cli.web.urls import Target

# The transport writes its own.
_DROPPED_HEADERS = frozenset({"Host", "Connection", "Content-Length", "Accept-Encoding"})
_KEPT_BYTES = 64 * BYTES_PER_MB

_Key = tuple[frozenset[str], str]


class Network:
    """Shared by all tabs, on the browser's event loop."""

    def __init__(
        self,
        options: FetchOptions,
        guard: Guard,
        client: Client,
        credentials: Credentials,
        identity: dict[str, str],
    ) -> None:
        self._options = options
        self._guard = guard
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
            pairs = (pair.strip().partition("=") for pair in headers.get("Cookie", "").split(";"))
            earned = {name: value for name, _, value in pairs if name}
            headers |= self._credentials.headers_for(request.target, request.target, earned)
        return request._replace(headers=headers)

    async def send(self, request: Request, *, is_page: bool = False) -> Relayed:
        """A page keeps to the host's pace. What it loads keeps only to its connections."""
        target = request.target
        self._guard.check_host(target.host, target.port)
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
        host, port = target.host, target.port
        self._guard.check_host(host, port)
        if choose_proxy(target, self._options.proxy, self._guard):
            raise ConnectionRefusedError("WebSockets do not go through a proxy")
        check = partial(self._guard.check_address, host, port)
        return sockets.connect(host, port, min(self._options.timeout, threading.TIMEOUT_MAX), check)
