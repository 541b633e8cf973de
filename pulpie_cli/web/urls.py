"""Parse and normalize URLs as a browser does, and keep their passwords out of messages."""

import ipaddress
import re
import socket
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import quote, unquote, urljoin, urlsplit

from pulpie_cli.core.errors import BadInput, Refused

DEFAULT_PORTS = {"http": 80, "https": 443}

_USERINFO = re.compile(r"^(\s*(?:[a-z][a-z0-9+.-]*:)?[/\\]{2,})[^/\\?#]*@", re.IGNORECASE)
# A password with an unescaped / ? or #, recognized by a colon that no port number follows.
_BROKEN_USERINFO = re.compile(r"^([^/]*//)[^/\\?#:\[]*:(?!\d*(?:[/\\?#]|$)).*@", re.DOTALL)
_HOST_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")
_LAST_LABEL_IS_NUMBER = re.compile(r"(?:^|\.)(?:\d+|0x[0-9a-f]*)\.?$")
_BARE_PERCENT = re.compile(r"%(?![0-9a-fA-F]{2})")
_DOT_SEGMENT = re.compile(r"/(?:\.|%2e){1,2}(?=/|$)", re.IGNORECASE)
# Several layers parse the URL of each request.
_MAX_CACHED_URLS = 256
_SAFE_CHARACTERS = "%/?:@!$&'()*+,;=[]|^"


@dataclass(frozen=True, slots=True)
class Target:
    """A normalized http or https URL, so that each check sees the host that is really requested."""

    scheme: str
    host: str
    """Lower-case ASCII. An IP address is in canonical form, without brackets."""
    port: int
    path: str
    """Includes the query."""
    userinfo: str = field(default="", repr=False, compare=False)

    @property
    def origin(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = "" if self.port == DEFAULT_PORTS[self.scheme] else f":{self.port}"
        return f"{self.scheme}://{host}{port}"

    @property
    def url(self) -> str:
        """The URL without its userinfo and fragment."""
        return self.origin + self.path


def without_userinfo(url: str) -> str:
    """Remove `user:password@` from `url`, which need not be valid, before it is shown or saved."""
    return _BROKEN_USERINFO.sub(r"\1", _USERINFO.sub(r"\1", url))


@lru_cache(_MAX_CACHED_URLS)
def parse_url(url: str, base: str = "") -> Target:
    """Parse `url`, which may be relative to `base`. Raises BadInput, or Refused if not http(s)."""
    before_query, mark, query = url.strip().partition("?")
    try:
        parts = urlsplit(urljoin(base, before_query.replace("\\", "/") + mark + query))
        if parts.scheme not in DEFAULT_PORTS:
            raise Refused(
                f"{without_userinfo(url) or 'An empty string'} is not an http or https URL.",
                remedy="Give an address that starts with https:// or http://.",
            )
        host = normalize_host(unquote(parts.hostname or ""))
        port = DEFAULT_PORTS[parts.scheme] if parts.port is None else parts.port
        path = _escape(
            _remove_dot_segments(parts.path or "/") + (parts.query and f"?{parts.query}")
        )
    except ValueError:
        # Not chained: the library's message may quote the password.
        raise BadInput(
            f"{without_userinfo(url)} is not a valid URL.",
            remedy="Check its host and port, and percent-encode any password in it.",
        ) from None
    return Target(parts.scheme, host, port, path, parts.netloc.rpartition("@")[0])


def app_route(url: str) -> str:
    """Return the fragment of `url` if it is a single-page app's route: `#/guide` or `#!/guide`.

    Otherwise return an empty string, as also for `#/`, which is the app's top page.
    """
    fragment = url.partition("#")[2].strip()
    is_route = fragment.startswith(("/", "!/")) and fragment.strip("!/")
    return f"#{_escape(fragment)}" if is_route else ""


def normalize_host(host: str) -> str:
    """Return the canonical form of `host`, or raise ValueError.

    `0x7f.1` becomes 127.0.0.1, and `Bücher.example` becomes xn--bcher-kva.example.
    """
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


def _remove_dot_segments(path: str) -> str:
    """Resolve `.` and `..` in `path`.

    urljoin keeps them in an absolute URL, where they could escape a scope or a robots.txt rule.
    """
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
    return quote(_BARE_PERCENT.sub("%25", path), safe=_SAFE_CHARACTERS, errors="surrogateescape")
