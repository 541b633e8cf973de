"""The checks that every request passes before its route: host, origin, token, rate and size."""

import math
from contextlib import suppress

import anyio
import anyio.to_thread
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pulpie_cli.commands.rate_limit import RateLimiter
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.backend.owner import OWNER_HEADER
from pulpie_cli.server.address import ServerAddress
from pulpie_cli.server.errors import RequestRejected, error_response
from pulpie_cli.server.service import Service
from pulpie_cli.web.options import BYTES_PER_MB
from pulpie_cli.web.urls import Target, parse_url

STATUS_PATH = "/api/status"
STOP_PATH = "/api/stop"
# First segments of a path. Any other is a static file of the web page, or /openapi.json.
_API_SEGMENTS = ("api", "mcp")
_SHARE_SEGMENT = "s"
_OWNER_NAME = "(owner)"  # No token can have this name.
# A route that shows a page in a browser sets its own Content-Security-Policy.
_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_ALLOWED_FETCH_SITES = ("same-origin", "none")
# A body gets the grace period, extended by the time that its bytes so far take at the minimum rate.
_BODY_GRACE_SECONDS = 20
_MIN_BYTES_PER_SECOND = 20_000


class AdmissionMiddleware:
    """ASGI middleware that checks and queues each request, and adds security headers.

    For API paths it sets `request.state.is_trusted`: the caller has a valid token, or needs none.
    """

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _SECURITY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope, receive)
        try:
            with suppress(ClientDisconnect):
                await self._admit(request, send_with_headers)
        except PulpieError as error:
            await error_response(request, error)(scope, receive, send_with_headers)

    async def _admit(self, request: Request, send: Send) -> None:
        service, path = self._service, request.scope["path"]
        segment = _first_segment(path)
        _check_host(request, service.address)
        if segment in _API_SEGMENTS:
            _check_origin(request, service.address)
            await self._check_token_and_rate(request)
        elif segment == _SHARE_SEGMENT:
            _check_rate(service.rate_limiter, _client_address(request))
        if path in (STATUS_PATH, STOP_PATH) or segment not in (*_API_SEGMENTS, _SHARE_SEGMENT):
            # These cost little and read no body, and must be answered when the queue is full.
            await self._app(request.scope, request.receive, send)
        else:
            await self._run_queued(request, send)

    async def _check_token_and_rate(self, request: Request) -> None:
        service, path, token_name = self._service, request.scope["path"], None
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        if service.is_owner(request.headers.get(OWNER_HEADER, "")):
            token_name = _OWNER_NAME
        elif service.needs_token and scheme.lower() == "bearer":
            token_name = await anyio.to_thread.run_sync(service.tokens.authenticate, secret.strip())
        request.state.is_trusted = is_trusted = bool(token_name) or not service.needs_token
        if not (is_trusted and path in (STATUS_PATH, STOP_PATH)):
            caller = f"token {token_name}" if token_name else _client_address(request)
            _check_rate(service.rate_limiter, caller)
        if not is_trusted and is_protected(path):
            raise RequestRejected(
                401,
                "This server needs an access token." if not secret else "The token is not valid.",
                remedy="Send `Authorization: Bearer TOKEN`; `pulpie token add NAME` makes one.",
                headers={"WWW-Authenticate": service.challenge},
            )

    async def _run_queued(self, request: Request, send: Send) -> None:
        service = self._service
        _check_body_size(int(request.headers.get("content-length", 0)), service.max_body_bytes)
        # The body is read only once a slot is free, so that waiting requests take no memory.
        async with service.queue.slot():
            unread = [await _read_body(request, service.max_body_bytes)]
            request.state.has_body = bool(unread[0])
            if await request.is_disconnected():
                raise ClientDisconnect

            async def replay_body() -> Message:
                if unread:
                    return {"type": "http.request", "body": unread.pop(), "more_body": False}
                return await request.receive()

            await self._app(request.scope, replay_body, send)


def is_protected(path: str) -> bool:
    """Return whether `path` needs an access token, on a server that uses them."""
    return _first_segment(path) in _API_SEGMENTS and path != STATUS_PATH


def _first_segment(path: str) -> str:
    return path.lstrip("/").partition("/")[0]


def _client_address(request: Request) -> str:
    return request.client.host if request.client else ""


def _check_host(request: Request, address: ServerAddress) -> None:
    target = _parse_host_header(request)
    if not (target and address.accepts_host(target.host)):
        raise RequestRejected(
            403,
            "The Host header does not name this server.",
            remedy="To be called by that name, start the server with --public-url.",
        )


def _check_origin(request: Request, address: ServerAddress) -> None:
    """Reject a request that another site's page made through the user's browser.

    An image or a link sends no Origin header, but the browser still sends Sec-Fetch-Site.
    """
    origin = request.headers.get("origin")
    allowed = {target.origin for target in (_parse_host_header(request), address.public) if target}
    is_allowed = origin is None or origin in allowed
    if not is_allowed or request.headers.get("sec-fetch-site", "none") not in _ALLOWED_FETCH_SITES:
        raise RequestRejected(
            403,
            "The request came from another site's page.",
            remedy="Use this server's own page, or call it from a program.",
        )


def _parse_host_header(request: Request) -> Target | None:
    try:
        target = parse_url(f"http://{request.headers.get('host', '')}")
    except PulpieError:
        return None
    return target if target.path == "/" and not target.userinfo else None


def _check_rate(limiter: RateLimiter, caller: str) -> None:
    if seconds := limiter.spend(caller):
        raise RequestRejected(
            429,
            f"The rate limit of {limiter.per_minute:,} requests per minute is exceeded.",
            remedy="Slow down, or start the server with a higher --rate-limit.",
            headers={"Retry-After": str(math.ceil(seconds))},
        )


def _check_body_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise RequestRejected(
            413,
            f"The request is over {max_bytes / BYTES_PER_MB:.3g} MB.",
            remedy="Send a smaller file, or start the server with a higher --max-document-mb.",
        )


async def _read_body(request: Request, max_bytes: int) -> bytes:
    """Read the whole body, unless it is too large or so slow that it would block the queue."""
    chunks, size = [], 0
    with anyio.move_on_after(_BODY_GRACE_SECONDS) as timeout:
        async for chunk in request.stream():
            size += len(chunk)
            _check_body_size(size, max_bytes)
            chunks.append(chunk)
            timeout.deadline += len(chunk) / _MIN_BYTES_PER_SECOND
        return b"".join(chunks)
    raise RequestRejected(
        408, "The request body was too slow.", remedy="Try again.", headers={"Connection": "close"}
    )
