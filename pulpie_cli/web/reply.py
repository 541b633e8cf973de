"""One request, the answer from a site, and what its status means."""

from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import NamedTuple

from pulpie_cli.core.errors import HttpError
from pulpie_cli.web.urls import Target

REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})
# Those from 520 are Cloudflare's, for an origin that did not answer it.
PASSING_STATUSES = frozenset({408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524})

_SIGN_IN = "If the page needs a login, give one with --header, --cookie or --cookie-file."
_CHECK_ADDRESS = "Check the address; the page may have moved."
_REMEDIES = {
    401: _SIGN_IN,
    403: f"The site may turn programs away. {_SIGN_IN}",
    404: _CHECK_ADDRESS,
    407: "Put USER:PASSWORD@ before the host in the proxy's URL.",
    410: "The page was removed; look for what replaced it.",
    429: "Try again later, or with fewer --connections.",
}


class Request(NamedTuple):
    target: Target
    headers: Mapping[str, str]
    method: str = "GET"
    body: bytes | None = None


class Relayed(NamedTuple):
    """All that a site said, as a browser needs it. The body is decompressed."""

    status: int
    headers: tuple[tuple[str, str], ...] = ()
    body: bytes = b""

    def header(self, name: str) -> str:
        return next((value for key, value in self.headers if key.title() == name), "")

    @property
    def is_no_store(self) -> bool:
        return any(has_no_store(v) for key, v in self.headers if key.lower() == "cache-control")


@dataclass(frozen=True, slots=True)
class Reply:
    """The parts of a response that we act on. Only a success has a body."""

    status: int
    body: bytes = b""
    content_type: str = ""
    location: str = ""
    """Of a redirect, with no userinfo."""
    etag: str = ""
    last_modified: str = ""
    may_store: bool = True
    is_no_store: bool = False
    retry_after: float | None = None
    varies_by_cookie: bool = False


def has_no_store(cache_control: str) -> bool:
    """Return whether a Cache-Control header forbids storing the response."""
    return "no-store" in cache_control.lower()


def is_success(status: int) -> bool:
    return HTTPStatus.OK <= status < HTTPStatus.MULTIPLE_CHOICES


def status_error(url: str, status: int) -> HttpError:
    phrase = next((f" {known.phrase}" for known in HTTPStatus if known == status), "")
    is_sites_fault = status >= HTTPStatus.INTERNAL_SERVER_ERROR
    otherwise = "The fault is the site's; try again later." if is_sites_fault else _CHECK_ADDRESS
    return HttpError(
        f"{url} answered {status}{phrase}.", remedy=_REMEDIES.get(status, otherwise), status=status
    )
