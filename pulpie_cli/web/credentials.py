"""Parse the user's headers, cookies and passwords, and send them only to trusted origins."""

import base64
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from urllib.parse import unquote_to_bytes

from pulpie_cli.core.errors import BadInput, PulpieError
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.urls import DEFAULT_PORTS, Target, parse_url

_HEADER = re.compile(r"\s*([-!#$%&'*+.^_`|~0-9A-Za-z]+)[ \t]*:\s*([^\x00-\x08\n-\x1f]*?)\s*")
_AUTH_SCHEMES = ("basic", "bearer", "token")


class Credentials:
    """Holds the credentials of one run. No error message quotes a value, as it may be a secret."""

    def __init__(self, options: FetchOptions, trusted_urls: Iterable[str]) -> None:
        self._headers = parse_headers(options.header)
        self._cookies = _parse_cookies([self._headers.pop("Cookie", ""), *options.cookie])
        self._file_cookies: Callable[[str], str] | None = None
        if options.cookie_file:
            from pulpie_cli.web.transport.cookies import cookie_header, read_cookie_file

            self._file_cookies = partial(cookie_header, read_cookie_file(options.cookie_file))
        self._userinfo_by_origin: dict[str, str] = {}
        for url in trusted_urls:
            self.trust(url)

    def trust(self, url: str) -> None:
        """Allow credentials to be sent to the origin of `url`, and remember its password."""
        with suppress(PulpieError):  # Fetching a bad URL will report it.
            target = parse_url(url)
            if target.userinfo or self._headers or self._cookies or self._file_cookies:
                for origin in _trusted_origins(target):
                    if not self._userinfo_by_origin.setdefault(origin, target.userinfo):
                        self._userinfo_by_origin[origin] = target.userinfo

    def headers_for(self, target: Target, start: Target) -> dict[str, str]:
        """Return the credential headers for `target`, in a chain of redirects from `start`."""
        headers = {}
        userinfo = start.userinfo if target.origin in _trusted_origins(start) else ""
        if userinfo := userinfo or self._userinfo_by_origin.get(target.origin, ""):
            headers["Authorization"] = basic_authorization(userinfo)
        if target.origin in self._userinfo_by_origin:
            headers |= self._headers
            from_file = self._file_cookies(target.url) if self._file_cookies else ""
            if cookies := merge_cookies(from_file, self._cookies):
                headers["Cookie"] = cookies
        return headers


def basic_authorization(userinfo: str) -> str:
    """Return the Authorization header for a URL's `user:password`."""
    pair = unquote_to_bytes(userinfo if ":" in userinfo else f"{userinfo}:")
    return f"Basic {base64.b64encode(pair).decode()}"


def _trusted_origins(target: Target) -> tuple[str, ...]:
    """Return the origin of `target` and, for http://host/, the https one it often redirects to."""
    if target.scheme == "http" and target.port == DEFAULT_PORTS["http"]:
        return target.origin, replace(target, scheme="https", port=DEFAULT_PORTS["https"]).origin
    return (target.origin,)


def parse_headers(lines: Iterable[str]) -> dict[str, str]:
    """Parse `NAME: VALUE` lines. Names are put in title case, and repeated headers are joined."""
    headers: dict[str, str] = {}
    for line in lines:
        if not (match := _HEADER.fullmatch(line)):
            raise BadInput(
                "A header is not a name, a colon and a value on one line.",
                remedy="Write it as --header 'Authorization: Bearer TOKEN'.",
            )
        name, value = match[1].title(), match[2]
        # If quotes were forgotten, the secret is now a source argument, to be printed or resolved.
        if not value or (name.endswith("Authorization") and value.lower() in _AUTH_SCHEMES):
            raise BadInput(
                "A header's value is missing.",
                remedy="Put the whole header in quotes, and check that its variables are set.",
            )
        separator = "; " if name == "Cookie" else ", "
        headers[name] = headers[name] + separator + value if name in headers else value
    return headers


def _parse_cookies(lines: Iterable[str]) -> str:
    """Validate `NAME=VALUE` pairs, and join them into one Cookie header."""
    cookies = {}
    for pair in filter(str.strip, ";".join(lines).split(";")):
        name, equals, value = pair.strip().partition("=")
        if not (name and equals and pair.strip().isprintable()):
            raise BadInput(
                "A cookie is not NAME=VALUE on one line.",
                remedy="Write it as --cookie session=abc, or name a file with --cookie-file.",
            )
        cookies[name] = value
    return "; ".join(f"{name}={value}" for name, value in cookies.items())


def merge_cookies(header: str, overrides: str) -> str:
    """Join two Cookie headers. Where both have a name, the value in `overrides` is kept."""
    names = {pair.strip().partition("=")[0] for pair in overrides.split(";")}
    pairs = (pair.strip() for pair in header.split(";"))
    kept = (pair for pair in pairs if pair.partition("=")[0] not in names)
    return "; ".join(filter(None, [*kept, overrides]))
