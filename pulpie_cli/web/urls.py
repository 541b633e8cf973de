"""URLs, read as a browser reads them and kept apart from their passwords."""

import ipaddress
import re
import socket
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import quote, unquote, urljoin, urlsplit

from pulpie_cli.core.errors import BadInput, Refused

DEFAULT_PORTS = {"http": 80, "https": 443}

_USERINFO = re.compile(r"^(\s*(?:[a-z][a-z0-9+.-]*:)?[/\\]{2,})[^/\\?#]*@", re.IGNORECASE)
# A password with a bare / ? or # in it: what follows the colon is then no port.
_BROKEN_USERINFO = re.compile(r"^([^/]*//)[^/\\?#:\[]*:(?!\d*(?:[/\\?#]|$)).*@", re.DOTALL)
_HOST_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")
_LAST_LABEL_IS_NUMBER = re.compile(r"(?:^|\.)(?:\d+|0x[0-9a-f]*)\.?$")
_BARE_PERCENT = re.compile(r"%(?![0-9a-fA-F]{2})")
_DOT_SEGMENT = re.compile(r"/(?:\.|%2e){1,2}(?=/|$)", re.IGNORECASE)
# Each layer that handles a request parses its URL.
_MAX_CACHED_URLS = 256
_KEPT_IN_URL = "%/?:@!$&'()*+,;=[]|^"


@dataclass(frozen=True, slots=True)
class Target:
    """An http or https URL in one spelling, so that every check sees the host that is asked."""

    scheme: str
    host: str
    """Lower-case ASCII. An address is in its usual form, with no brackets."""
    port: int
    path: str
    """With the query."""
    userinfo: str = field(default="", repr=False, compare=False)

    @property
    def origin(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = "" if self.port == DEFAULT_PORTS[self.scheme] else f":{self.port}"
        return f"{self.scheme}://{host}{port}"

    @property
    def url(self) -> str:
        """With neither userinfo nor fragment."""
        return self.origin + self.path


def without_userinfo(url: str) -> str:
    """`url` less its `user:password@`, fit for a message or a file. It need not be valid."""
    return _BROKEN_USERINFO.sub(r"\1", _USERINFO.sub(r"\1", url))


@lru_cache(_MAX_CACHED_URLS)
def parse_url(url: str, base: str = "") -> Target:
    """The target of `url`, which may be relative to `base`."""
    before_query, mark, query = url.strip().partition("?")
    try:
        parts = urlsplit(urljoin(base, before_query.replace("\\", "/") + mark + query))
        if parts.scheme not in DEFAULT_PORTS:
            raise Refused(
                f"{without_userinfo(url) or 'An empty string'} is not an http or https URL.",
                remedy="Give an address that starts with https:// or http://.",
            )
        host = normal_host(unquote(parts.hostname or ""))
        port = DEFAULT_PORTS[parts.scheme] if parts.port is None else parts.port
        path = _escape(_without_dots(parts.path or "/") + (parts.query and f"?{parts.query}"))
    except ValueError:
        # Not chained: the library's message may quote the password.
        raise BadInput(
            f"{without_userinfo(url)} is not a valid URL.",
            remedy="Check its host and port, and percent-encode any password in it.",
        ) from None
    return Target(parts.scheme, host, port, path, parts.netloc.rpartition("@")[0])


def route_of(url: str) -> str:
    """The fragment of `url` if it is an app's path, `#/guide` or `#!/guide`; else nothing.

    `#/` is the app's top page, which needs no route.
    """
    fragment = url.partition("#")[2].strip()
    is_route = fragment.startswith(("/", "!/")) and fragment.strip("!/")
    return f"#{_escape(fragment)}" if is_route else ""


def normal_host(host: str) -> str:
    """`0x7f.1` is 127.0.0.1 and `Bücher.example` is xn--bcher-kva.example. Raises ValueError."""
    # A zone (`fe80::1%eth0`) may hold any text, so it falls through and is refused.
    if ":" in host and "%" not in host:
        return str(ipaddress.IPv6Address(host))
    if not host.isascii():
        import idna

        host = idna.encode(host, uts46=True).decode()
    host = host.lower()
    if not _HOST_NAME.fullmatch(host):
        raise ValueError("not a host name")
    if not _LAST_LABEL_IS_NUMBER.search(host):
        return host
    try:
        return socket.inet_ntoa(socket.inet_aton(host.rstrip(".")))
    except OSError as error:
        raise ValueError("not an IPv4 address") from error


def _without_dots(path: str) -> str:
    """urljoin leaves an absolute URL's `..`, which would lead past a scope or robots.txt."""
    if not _DOT_SEGMENT.search(path):
        return path
    kept: list[str] = []
    for segment in path.split("/")[1:]:
        dots = segment.lower().replace("%2e", ".")
        if dots == "..":
            del kept[-1:]
        elif dots != ".":
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if dots in (".", "..") else kept)


def _escape(path: str) -> str:
    return quote(_BARE_PERCENT.sub("%25", path), safe=_KEPT_IN_URL, errors="surrogateescape")
