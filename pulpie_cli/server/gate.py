"""What every request passes before it reaches its route."""

from contextlib import suppress

import anyio.to_thread
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pulpie_cli.core.errors import PulpieError
from pulpie_cli.server.failures import Denied, failure
from pulpie_cli.server.limits import check_length, check_rate, read_body
from pulpie_cli.server.origins import check_host, check_origin
from pulpie_cli.server.service import Service

STATUS = "/api/status"
STOP = "/api/stop"
# By the first part of the path. All else is the web page's own files and the description.
_PRIVATE = ("api", "mcp")
_SHARES = "s"
# A route that has something to show in a browser sets a policy of its own.
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Gate:
    """ASGI middleware. `request.state.is_trusted` then says whether the caller was let in."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope, receive)
        try:
            with suppress(ClientDisconnect):
                await self._admit(request, send_guarded)
        except PulpieError as error:
            await failure(request, error)(scope, receive, send_guarded)

    async def _admit(self, request: Request, send: Send) -> None:
        service, path = self._service, request.scope["path"]
        check_host(request, service.address)
        if _area(path) in _PRIVATE:
            check_origin(request, service.address)
            await self._check_caller(request)
        elif _area(path) == _SHARES:
            check_rate(service.rate, _peer(request))
        if path in (STATUS, STOP) or _area(path) not in (*_PRIVATE, _SHARES):
            # These cost little and read no body, and must be answered when the queue is full.
            await self._app(request.scope, request.receive, send)
        else:
            await self._in_turn(request, send)

    async def _in_turn(self, request: Request, send: Send) -> None:
        service = self._service
        check_length(int(request.headers.get("content-length", 0)), service.most_bytes)
        # The body is read only in its turn, so that those who wait take no memory.
        async with service.queue.turn():
            unread = [await read_body(request, service.most_bytes)]
            request.state.has_body = bool(unread[0])
            if await request.is_disconnected():
                raise ClientDisconnect

            async def replay() -> Message:
                if unread:
                    return {"type": "http.request", "body": unread.pop(), "more_body": False}
                return await request.receive()

            await self._app(request.scope, replay, send)

    async def _check_caller(self, request: Request) -> None:
        service, path, name = self._service, request.scope["path"], None
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        if service.needs_token and scheme.lower() == "bearer":
            name = await anyio.to_thread.run_sync(service.tokens.name_of, secret.strip())
        request.state.is_trusted = is_trusted = bool(name) or not service.needs_token
        if not (is_trusted and path in (STATUS, STOP)):
            check_rate(service.rate, f"token {name}" if name else _peer(request))
        if not is_trusted and needs_token(path):
            raise Denied(
                401,
                "This server needs an access token." if not secret else "The token is not valid.",
                remedy="Send `Authorization: Bearer TOKEN`; `pulpie token add NAME` makes one.",
                headers={"WWW-Authenticate": 'Bearer realm="pulpie"'},
            )


def needs_token(path: str) -> bool:
    """On a server that asks for tokens."""
    return _area(path) in _PRIVATE and path != STATUS


def _area(path: str) -> str:
    return path.lstrip("/").partition("/")[0]


def _peer(request: Request) -> str:
    return request.client.host if request.client else ""
