"""Cookie jars: one for the cookies that sites set, and one for the user's cookie file."""

import http.cookiejar
import io
import re
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy, MozillaCookieJar
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.cookies import MockRequest, RequestsCookieJar, get_cookie_header

from pulpie_cli.core.errors import BadInput
from pulpie_cli.text.decoding import decode
from pulpie_cli.web.urls import Target

# Netscape's limit. Each request scans the whole jar, so it must not grow with the run.
_MAX_COOKIES = 300
_FILE_HEADER = "# Netscape HTTP Cookie File\n"
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\n-\x1f\x7f]")


def cookie_header(jar: CookieJar, url: str, host_header: str = "") -> str:
    """Return the Cookie header that `jar` gives a request for `url`, or an empty string."""
    if next(iter(jar), None) is None:
        return ""
    return get_cookie_header(jar, _request_for(url, host_header)) or ""  # type: ignore[no-untyped-call]


def _request_for(url: str, host_header: str = "") -> requests.PreparedRequest:
    request = requests.PreparedRequest()
    request.url = url
    request.prepare_headers({"Host": host_header} if host_header else None)
    return request


class _StrictCookiePolicy(DefaultCookiePolicy):
    """Returns a cookie that has no Domain attribute only to the host and port that set it."""

    def __init__(self) -> None:
        super().__init__(strict_domain=True, strict_ns_domain=self.DomainStrictNonDomain)

    def set_ok(self, cookie: Cookie, request: Any) -> bool:
        host = urlsplit(request.get_full_url()).hostname or ""
        if "." not in host and cookie.domain == f".{host}":
            # http.cookiejar would reject Domain=localhost. Its own name for that host is this.
            cookie.domain, cookie.domain_specified = f"{host}.local", False
        if not (cookie.domain_specified or cookie.port):
            # This is "80" for the default port of either scheme, so https gets http's cookies.
            cookie.port = http.cookiejar.request_port(request)  # type: ignore[attr-defined]
        return super().set_ok(cookie, request)

    def return_ok_domain(self, cookie: Cookie, request: Any) -> bool:
        # A cookie with no domain is one that a caller passed to requests as `cookies=`.
        return not cookie.domain or super().return_ok_domain(cookie, request)


class SiteCookieJar(RequestsCookieJar):
    """Holds the cookies that sites set during one run. When full, it drops the oldest host's."""

    def __init__(self) -> None:
        super().__init__(_StrictCookiePolicy())

    def extract_cookies(self, response: Any, request: Any) -> None:
        if "Set-Cookie" not in response.info():
            return
        with self._cookies_lock:  # type: ignore[attr-defined]
            super().extract_cookies(response, request)
            cookies = list(CookieJar.__iter__(self))
            for cookie in cookies[:-_MAX_COOKIES]:
                self.clear(cookie.domain, cookie.path, cookie.name)
            # clear() leaves an empty entry for the domain, which each request would still scan.
            for domain in {each.domain for each in cookies} - set(self.list_domains()):
                self.clear(domain)

    def cookies_of(self, target: Target) -> list[Cookie]:
        """Return the cookies that the origin of `target` is sent, on any of its paths."""
        request: Any = MockRequest(_request_for(target.url))
        policy: Any = self.get_policy()
        with self._cookies_lock:  # type: ignore[attr-defined]
            return [
                cookie
                for cookie in CookieJar.__iter__(self)
                if policy.return_ok_domain(cookie, request)
                and policy.return_ok_port(cookie, request)
                and not cookie.is_expired()
            ]


def read_cookie_file(path: Path) -> CookieJar:
    """Load a Netscape cookie file, as curl, browser extensions and text editors save it."""
    try:
        text = decode(path.read_bytes(), "text/plain")
    except OSError as error:
        raise BadInput(
            f"Cannot read {path}: {error.strerror}.", remedy="Check the path of --cookie-file."
        ) from error
    lines = [_FILE_HEADER]
    for number, line in enumerate(text.splitlines(), 1):
        try:
            lines.append(_normalize_line(line))
        except (ValueError, OverflowError):
            raise BadInput(
                f"{path}, line {number} is not a cookie in Netscape's format.",
                remedy="Export the cookies as cookies.txt: seven fields a line, between tabs.",
            ) from None
    jar = MozillaCookieJar(policy=_StrictCookiePolicy())
    # load() takes only a file name, and the normalized secrets should not be written to disk.
    jar._really_load(  # type: ignore[attr-defined]
        io.StringIO("".join(lines)), str(path), ignore_discard=True, ignore_expires=False
    )
    return jar


def _normalize_line(line: str) -> str:
    """Rewrite a line in the one spelling that MozillaCookieJar reads correctly."""
    line = line.removeprefix("#HttpOnly_")
    if not line.strip() or line.lstrip().startswith("#"):
        return ""
    if _CONTROL_CHARACTER.search(line):
        raise ValueError("a header cannot hold a control character")
    # Editors trim the tab before an empty value.
    fields = [field.strip(" ") for field in f"{line}\t".split("\t")]
    domain, subdomains, path, secure, expires, name, value, *_ = fields
    domain = domain.lstrip(".").lower()
    if "." not in domain:  # http.cookiejar calls localhost "localhost.local".
        domain = f"[{domain}].local" if ":" in domain else f"{domain}.local"
    # The jar requires a leading dot exactly when the flag is set; exporters do not.
    scope = f".{domain}\tTRUE" if subdomains.upper() == "TRUE" else f"{domain}\tFALSE"
    # Exporters write 0 for a session cookie, which the jar would take for 1970.
    seconds = int(float(expires or 0))
    return f"{scope}\t{path}\t{secure.upper()}\t{seconds if seconds > 0 else ''}\t{name}\t{value}\n"
