"""Read a response's body within the size limits, and parse the headers that we act on."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus
from typing import Any

import requests
import urllib3

from pulpie_cli.core.errors import FetchFailed
from pulpie_cli.web import compression
from pulpie_cli.web.limits import check_size
from pulpie_cli.web.messages import FullResponse, ParsedResponse, has_no_store, is_success
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.transport.connections import DeadlineResponse
from pulpie_cli.web.urls import without_userinfo

_CHUNK_BYTES = 256 * 1024
# An unwanted body this small is cheaper to read than a new connection is to open.
_MAX_DRAINED_BYTES = 64 * 1024
# These describe a body as it was sent, and are wrong once it is decompressed.
_FRAMING_HEADERS = frozenset({"content-encoding", "content-length", "transfer-encoding"})
_END_OF_PAGE = b"</html>"
_RANGE_FROM_START = re.compile(r"bytes 0-(\d{1,15})/(\d{1,15})")


class LimitedResponse(requests.Response):
    """A response whose body is read on first use by `read`, since requests has no size limit."""

    def __init__(
        self, response: requests.Response, read: Callable[[urllib3.HTTPResponse], bytes]
    ) -> None:
        vars(self).update(vars(response))
        self._read = read

    @property
    def content(self) -> bytes:
        if not self._content_consumed:
            try:
                self._set_content(self._read(self.raw))
            finally:
                self.close()
        return self._content or b""

    def iter_content(self, *args: Any, **kwargs: Any) -> Iterator[Any]:
        self._set_content(self.content)
        return super().iter_content(*args, **kwargs)

    def discard_body(self) -> None:
        """Skip the body, and keep the connection alive if that is cheap."""
        remaining = self.raw.length_remaining
        if remaining is not None and remaining <= _MAX_DRAINED_BYTES:
            self.raw.drain_conn()
        self.close()
        self._set_content(b"")

    def _set_content(self, body: bytes) -> None:
        self._content, self._content_consumed = body, True


def read_body(raw: urllib3.HTTPResponse, url: str, options: FetchOptions) -> bytes:
    """Return the decompressed body. Raise TooLarge as soon as it passes the limit for its type."""
    content_type = raw.headers.get("Content-Type", "")

    def join_within_limit(chunks: Iterable[bytes]) -> bytes:
        kept, size = [], 0
        for chunk in chunks:
            size += len(chunk)
            check_size(size, url, content_type, options)
            kept.append(chunk)
        return b"".join(kept)

    encodings = compression.parse_content_encoding(raw.headers.get("Content-Encoding", ""), url)
    check_size(raw.length_remaining or 0, url, content_type, options)
    body = join_within_limit(raw.stream(_CHUNK_BYTES, decode_content=False))
    original = raw._original_response
    if body and isinstance(original, DeadlineResponse) and original.trailing_bytes.strip():
        body += original.trailing_bytes
        # A compressed stream shows by itself whether it is complete.
        if not encodings and _END_OF_PAGE not in body.lower():
            raise FetchFailed(
                f"{url} sent more than its Content-Length says, so it may be incomplete.",
                remedy="The site is at fault; save the page from a browser instead.",
            )
    for encoding in encodings:
        body = join_within_limit(compression.decompress(body, encoding))
    return body


def parse_response(response: LimitedResponse) -> ParsedResponse:
    """Return the parts of `response` that a fetch acts on. Only a success has its body read."""
    status, headers = response.status_code, response.headers
    is_no_store = has_no_store(headers.get("Cache-Control", ""))
    vary = headers.get("Vary", "").lower()
    may_store = not is_no_store and "*" not in vary
    if status == HTTPStatus.PARTIAL_CONTENT and not _is_whole_range(headers):
        raise FetchFailed(
            f"{response.url} sent only part of its content.", remedy="Leave out any Range header."
        )
    if is_success(status) or status == HTTPStatus.NOT_MODIFIED:
        return ParsedResponse(
            status,
            response.content,
            headers.get("Content-Type", ""),
            etag=decode_header_value(headers.get("ETag", "")),
            last_modified=_reliable_last_modified(headers),
            may_store=may_store,
            is_no_store=is_no_store,
            varies_by_cookie="cookie" in vary,
            sets_cookie="Set-Cookie" in headers,
        )
    if response.is_redirect:
        # Replayed from the cache, a redirect would not set its cookie.
        may_store = may_store and "Set-Cookie" not in headers
        return ParsedResponse(status, location=redirect_location(response), may_store=may_store)
    response.discard_body()
    return ParsedResponse(status, retry_after=_parse_retry_after(headers))


def read_full_response(response: LimitedResponse) -> FullResponse:
    """Return the headers and body of `response`, whatever its status."""
    headers = tuple(
        (name, decode_header_value(value))
        for name, value in response.raw.headers.items()
        if name.lower() not in _FRAMING_HEADERS
    )
    return FullResponse(response.status_code, headers, response.content)


def redirect_location(response: requests.Response) -> str:
    """Return the first Location header of a redirect, without any password."""
    return without_userinfo(decode_header_value(response.raw.headers.getlist("Location")[0]))


def encode_header_value(text: str) -> str:
    """Return `text` as http.client must be given it, in order to send it as UTF-8."""
    return text.encode("utf-8", "surrogateescape").decode("latin-1")


def decode_header_value(value: str) -> str:
    """Undo `encode_header_value`. Bytes that are not UTF-8 survive the round trip."""
    return value.encode("latin-1").decode("utf-8", "surrogateescape")


def _is_whole_range(headers: Mapping[str, str]) -> bool:
    match = _RANGE_FROM_START.match(headers.get("Content-Range", ""))
    return match is not None and int(match[1]) + 1 == int(match[2])


def _reliable_last_modified(headers: Mapping[str, str]) -> str:
    """Return Last-Modified, unless the page could change again within that same second."""
    modified = headers.get("Last-Modified", "")
    return "" if modified == headers.get("Date") else modified


def _parse_retry_after(headers: Mapping[str, str]) -> float | None:
    """Return Retry-After in seconds. A date is measured on the site's clock, not on ours."""
    value = headers.get("Retry-After", "").strip()
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    if (then := _parse_date(value)) is None:
        return None
    return max(0.0, then - (_parse_date(headers.get("Date", "")) or time.time()))


def _parse_date(date: str) -> float | None:
    parts = parsedate_tz(date)
    try:
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None
