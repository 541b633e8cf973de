"""The requests and responses that pass between the fetcher, the cache and the browser."""

from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import NamedTuple

from pulpie_cli.core.errors import HttpError
from pulpie_cli.web.urls import Target

REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})
# 520 to 524 are Cloudflare's, for an origin server that it could not reach.
RETRYABLE_STATUSES = frozenset({408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524})

_LOGIN_REMEDY = "If the page needs a login, give one with --header, --cookie or --cookie-file."
_CHECK_URL_REMEDY = "Check the address; the page may have moved."
_REMEDIES = {
    401: _LOGIN_REMEDY,
    403: f"The site may block automated clients. {_LOGIN_REMEDY}",
    404: _CHECK_URL_REMEDY,
    407: "Put USER:PASSWORD@ before the host in the proxy's URL.",
    410: "The page was removed; look for what replaced it.",
    429: "Try again later, or with fewer --connections.",
}


class HttpRequest(NamedTuple):
    """One request, with its headers as text."""

    target: Target
    headers: Mapping[str, str]
    method: str = "GET"
    body: bytes | None = None


class FullResponse(NamedTuple):
    """A response with all its headers, as the browser needs it. The body is decompressed."""

    status: int
    headers: tuple[tuple[str, str], ...] = ()
    body: bytes = b""

    def header(self, name: str) -> str:
        """Return the first header called `name` (in title case), or an empty string."""
        return next((value for key, value in self.headers if key.title() == name), "")

    @property
    def is_no_store(self) -> bool:
        return any(has_no_store(v) for key, v in self.headers if key.lower() == "cache-control")


@dataclass(frozen=True, slots=True)
class ParsedResponse:
    """The parts of a response that a fetch acts on. Only a success has a body."""

    status: int
    body: bytes = b""
    content_type: str = ""
    location: str = ""
    """Where a redirect leads, without any password."""
    etag: str = ""
    last_modified: str = ""
    may_store: bool = True
    is_no_store: bool = False
    retry_after: float | None = None
    varies_by_cookie: bool = False
    sets_cookie: bool = False


def has_no_store(cache_control: str) -> bool:
    """Return whether a Cache-Control header forbids storing the response."""
    return "no-store" in cache_control.lower()


def is_success(status: int) -> bool:
    return HTTPStatus.OK <= status < HTTPStatus.MULTIPLE_CHOICES


def is_lasting(status: int) -> bool:
    """Tell whether an error status is the site's own answer, which a later request gets too."""
    is_temporary = status in RETRYABLE_STATUSES or status >= HTTPStatus.INTERNAL_SERVER_ERROR
    return not is_temporary and status != HTTPStatus.PROXY_AUTHENTICATION_REQUIRED


def status_error(url: str, status: int) -> HttpError:
    """Return the error for an unsuccessful status, with a remedy that suits it."""
    phrase = next((f" {known.phrase}" for known in HTTPStatus if known == status), "")
    is_server_error = status >= HTTPStatus.INTERNAL_SERVER_ERROR
    default_remedy = (
        "The site has a problem; try again later." if is_server_error else _CHECK_URL_REMEDY
    )
    return HttpError(
        f"{url} answered {status}{phrase}.",
        remedy=_REMEDIES.get(status, default_remedy),
        status=status,
    )
