"""Parse the user's headers, cookies and passwords, and send them only to trusted origins."""

import base64
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from urllib.parse import unquote_to_bytes

from pulpie_cli.core.errors import BadInput, PulpieError
from pulpie_cli.web.guard import HostPattern
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.urls import DEFAULT_PORTS, Target, parse_url

_HEADER = re.compile(r"\s*([-!#$%&'*+.^_`|~0-9A-Za-z]+)[ \t]*:\s*([^\x00-\x08\n-\x1f]*?)\s*")
_AUTH_SCHEMES = ("basic", "bearer", "token")
# These say what the client is and wants, and any site may see them.
_PUBLIC_HEADER = re.compile(r"\s*(accept[\w-]*|user-agent|cache-control|pragma|dnt)\s*:", re.I)


class Credentials:
    """Holds the credentials of one run. No error message quotes a value, as it may be a secret."""

    def __init__(self, options: FetchOptions, trusted_urls: Iterable[str]) -> None:
        self._auth_hosts = _parse_auth_hosts(options)
        self._public_headers = parse_headers(filter(_PUBLIC_HEADER.match, options.header))
        self._headers = parse_headers(options.header)
        self._cookies = _parse_cookies([self._headers.pop("Cookie", ""), *options.cookie])
        self._file_cookies: Callable[[str], str] | None = None
        if options.cookie_file:
            from pulpie_cli.web.transport.cookies import cookie_header, read_cookie_file

            self._file_cookies = partial(cookie_header, read_cookie_file(options.cookie_file))
        self._userinfo_by_origin: dict[str, str] = {}
        self._cookie_file_origins: set[str] = set()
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
            if self._file_cookies:
                # Its cookies name their own domains, and a site often redirects to or from `www.`.
                for host in (target, _toggle_www(target)):
                    self._cookie_file_origins.update(_trusted_origins(host))

    def extend_cookie_file(self, url: str, alias: str) -> None:
        """Let the cookie file serve `alias`, another name of the site, if it serves `url`."""
        if parse_url(url).origin in self._cookie_file_origins:
            self._cookie_file_origins.add(parse_url(alias).origin)

    def headers_for(self, target: Target, start: Target) -> dict[str, str]:
        """Return the credential headers for `target`, in a chain of redirects from `start`."""
        headers = {}
        userinfo = start.userinfo if target.origin in _trusted_origins(start) else ""
        if userinfo := userinfo or self._userinfo_by_origin.get(target.origin, ""):
            headers["Authorization"] = basic_authorization(userinfo)
        is_named = target.origin in self._userinfo_by_origin
        gets_secrets = is_named and _is_auth_host(target, self._auth_hosts)
        if is_named:
            headers |= self._headers if gets_secrets else self._public_headers
        from_file = ""
        if self._file_cookies and target.origin in self._cookie_file_origins:
            from_file = self._file_cookies(target.url)
        if cookies := merge_cookies(from_file, self._cookies if gets_secrets else ""):
            headers["Cookie"] = cookies
        return headers


def needs_destination(options: FetchOptions) -> bool:
    """Tell whether `options` have a secret header or a cookie, and no hosts to limit them to."""
    has_secrets = options.cookie or not all(map(_PUBLIC_HEADER.match, options.header))
    return bool(has_secrets) and not (options.auth_host or options.only_host)


def check_destination(options: FetchOptions, urls: Iterable[str]) -> None:
    """Raise BadInput if secrets would go to several sites, and the user has not chosen them."""
    if not needs_destination(options):
        return
    first: Target | None = None
    for url in urls:
        try:
            target = parse_url(url)
        except PulpieError:  # Fetching a bad URL will report it.
            continue
        first = first or target
        if not {*_trusted_origins(first)} & {*_trusted_origins(target)}:
            raise BadInput(
                f"--header and --cookie would go to both {first.origin} and {target.origin}.",
                remedy="Name each host that they are meant for with --auth-host, as in"
                f" --auth-host {first.origin.partition('//')[2]}.",
            )


def options_for_url(options: FetchOptions, url: str) -> FetchOptions:
    """Apply --auth-host for a run that starts at `url`, so that more headers can be added."""
    if _is_auth_host(parse_url(url), _parse_auth_hosts(options)):
        return replace(options, auth_host=())
    return without_secrets(options)


def without_secrets(options: FetchOptions) -> FetchOptions:
    """Leave out the cookies, and the headers that may be secrets."""
    public_headers = tuple(filter(_PUBLIC_HEADER.match, options.header))
    return replace(options, auth_host=(), header=public_headers, cookie=())


def _parse_auth_hosts(options: FetchOptions) -> list[HostPattern]:
    return [HostPattern.parse(host, "--auth-host") for host in options.auth_host]


def _is_auth_host(target: Target, patterns: list[HostPattern]) -> bool:
    return not patterns or any(pattern.matches(target.host, target.port) for pattern in patterns)


def _toggle_www(target: Target) -> Target:
    """Return `target` without its `www.`, or with one if it has none."""
    host = target.host
    other = host.removeprefix("www.") if host.startswith("www.") else f"www.{host}"
    return replace(target, host=other)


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
