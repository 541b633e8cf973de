"""One request and its reply, within the limits of time and size."""

import http.client
import re
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from email.utils import mktime_tz, parsedate_tz
from functools import lru_cache
from http import HTTPStatus
from typing import TypeVar

import urllib3
import urllib3.exceptions
from urllib3.util.request import ACCEPT_ENCODING

from pulpie_cli.core.errors import FetchFailed
from pulpie_cli.web import codings
from pulpie_cli.web.connections import Connections
from pulpie_cli.web.failures import explain
from pulpie_cli.web.guard import Guard
from pulpie_cli.web.limits import check_size
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.proxies import choose_proxy
from pulpie_cli.web.reply import (
    REDIRECT_STATUSES,
    Relayed,
    Reply,
    Request,
    has_no_store,
    is_success,
)
from pulpie_cli.web.response import TimedResponse
from pulpie_cli.web.urls import Target, parse_url, without_userinfo

T = TypeVar("T")

_CHUNK_BYTES = 256 * 1024
# An unwanted body this small is cheaper to read than a new connection is to open.
_DRAINED_BYTES = 64 * 1024
# These describe a body as it was sent, not as it is passed on.
_FRAMING = frozenset({"content-encoding", "content-length", "transfer-encoding"})
_ORIGINS_REMEMBERED = 1000
_END_OF_PAGE = b"</html>"
_RANGE_FROM_START = re.compile(r"bytes 0-(\d{1,15})/(\d{1,15})")


class Transport:
    """Safe to share between threads."""

    def __init__(self, options: FetchOptions, guard: Guard) -> None:
        self._options = options
        self._connections = Connections(options, guard)
        self._proxy_for = lru_cache(_ORIGINS_REMEMBERED)(
            lambda origin: choose_proxy(parse_url(origin), options.proxy, guard)
        )

    def send(self, request: Request) -> Reply:
        return self._exchange(request, self._read)

    def relay(self, request: Request) -> Relayed:
        return self._exchange(request, self._read_all)

    def _exchange(self, request: Request, read: Callable[[urllib3.HTTPResponse, Target], T]) -> T:
        target = request.target
        proxy = self._proxy_for(target.origin)
        seconds = min(self._options.timeout, threading.TIMEOUT_MAX)
        try:
            with self._connections.send(_on_the_wire(request), proxy, seconds) as response:
                return read(response, target)
        except (OSError, urllib3.exceptions.HTTPError, http.client.HTTPException) as error:
            raise explain(error, target, proxy, seconds) from error

    def _read(self, response: urllib3.HTTPResponse, target: Target) -> Reply:
        headers = response.headers
        if response.status == HTTPStatus.PARTIAL_CONTENT and not _is_whole_range(headers):
            raise FetchFailed(
                f"{target.url} sent only a part of itself.", remedy="Send it no Range header."
            )
        if is_success(response.status) or response.status == HTTPStatus.NOT_MODIFIED:
            return Reply(
                response.status,
                self._read_body(response, target.url),
                headers.get("Content-Type", ""),
                etag=_from_wire(headers.get("ETag", "")),
                last_modified=_settled_last_modified(headers),
                may_store=_may_store(headers),
                is_no_store=has_no_store(headers.get("Cache-Control", "")),
            )
        if response.length_remaining is not None and response.length_remaining <= _DRAINED_BYTES:
            response.drain_conn()
        if response.status not in REDIRECT_STATUSES:
            return Reply(response.status, retry_after=_retry_after(headers))
        pairs = (_from_wire(line).partition(";")[0] for line in headers.getlist("Set-Cookie"))
        cookies = dict(pair.strip().split("=", 1) for pair in pairs if "=" in pair)
        location = without_userinfo(_from_wire(next(iter(headers.getlist("Location")), "")))
        may_store = _may_store(headers) and not cookies
        return Reply(response.status, location=location, cookies=cookies, may_store=may_store)

    def _read_all(self, response: urllib3.HTTPResponse, target: Target) -> Relayed:
        headers = tuple(
            (name, _from_wire(value))
            for name, value in response.headers.items()
            if name.lower() not in _FRAMING
        )
        return Relayed(response.status, headers, self._read_body(response, target.url))

    def _read_body(self, response: urllib3.HTTPResponse, url: str) -> bytes:
        content_type = response.headers.get("Content-Type", "")

        def joined(pieces: Iterable[bytes]) -> bytes:
            whole = bytearray()
            for piece in pieces:
                whole += piece
                check_size(len(whole), url, content_type, self._options)
            return bytes(whole)

        layers = codings.layers(response.headers.get("Content-Encoding", ""), url)
        check_size(response.length_remaining or 0, url, content_type, self._options)
        body = joined(response.stream(_CHUNK_BYTES, decode_content=False))
        source = response._original_response
        if body and isinstance(source, TimedResponse) and source.surplus.strip():
            body += source.surplus
            # A compressed stream shows by itself whether it is whole.
            if not layers and _END_OF_PAGE not in body.lower():
                raise FetchFailed(
                    f"{url} sent more than its Content-Length says, so its end is in doubt.",
                    remedy="The fault is the site's; save the page from a browser instead.",
                )
        for coding in layers:
            body = joined(codings.unpacked(body, coding))
        return body

    def close(self) -> None:
        self._connections.close()


def _on_the_wire(request: Request) -> Request:
    headers = urllib3.HTTPHeaderDict({"Accept-Encoding": ACCEPT_ENCODING})
    headers.update({name: _to_wire(value) for name, value in request.headers.items()})
    headers.discard("Content-Length")  # urllib3 states the true one.
    return request._replace(headers=headers)


def _to_wire(text: str) -> str:
    """Python holds a header's bytes as Latin-1; sites mean them as UTF-8."""
    return text.encode("utf-8", "surrogateescape").decode("latin-1")


def _from_wire(value: str) -> str:
    return value.encode("latin-1").decode("utf-8", "surrogateescape")


def _may_store(headers: Mapping[str, str]) -> bool:
    is_forbidden = has_no_store(headers.get("Cache-Control", ""))
    return not is_forbidden and "*" not in headers.get("Vary", "")


def _is_whole_range(headers: Mapping[str, str]) -> bool:
    found = _RANGE_FROM_START.match(headers.get("Content-Range", ""))
    return found is not None and int(found[1]) + 1 == int(found[2])


def _settled_last_modified(headers: Mapping[str, str]) -> str:
    """A page sent in the second that it changed can change again under the same date."""
    modified = headers.get("Last-Modified", "")
    return "" if modified == headers.get("Date") else modified


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds. A date is measured on the site's clock, which may differ from ours."""
    written = headers.get("Retry-After", "").strip()
    if written.replace(".", "", 1).isdecimal():
        return float(written)
    if (then := _timestamp(written)) is None:
        return None
    return max(0.0, then - (_timestamp(headers.get("Date", "")) or time.time()))


def _timestamp(date: str) -> float | None:
    parts = parsedate_tz(date)
    try:
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None
