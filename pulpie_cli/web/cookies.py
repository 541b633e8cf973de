"""Netscape cookie files, as browsers' exporters and curl write them."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from pulpie_cli.core.errors import BadInput
from pulpie_cli.text.decoding import decode
from pulpie_cli.web.urls import Target


@dataclass(frozen=True, slots=True)
class Cookie:
    domain: str
    subdomains: bool
    path: str
    secure: bool
    expires: float
    """Seconds since 1970; 0 for a session's cookie."""
    name: str
    value: str = field(repr=False)

    def is_for(self, target: Target) -> bool:
        """The rules of RFC 6265, section 5.4."""
        path = target.path.partition("?")[0]
        is_below = self.subdomains and target.host.endswith(f".{self.domain}")
        return (
            (target.host == self.domain or is_below)
            and (path == self.path or path.startswith(self.path.removesuffix("/") + "/"))
            and (target.scheme == "https" or not self.secure)
            and not 0 < self.expires < time.time()
        )


def read_cookie_file(path: Path) -> list[Cookie]:
    """Python's MozillaCookieJar would reject a byte order mark and drop session cookies."""
    try:
        text = decode(path.read_bytes(), "text/plain")
    except OSError as error:
        raise BadInput(
            f"Cannot read {path}: {error.strerror}.", remedy="Check the path of --cookie-file."
        ) from error
    cookies = []
    for number, written in enumerate(text.splitlines(), 1):
        line = written.removeprefix("#HttpOnly_")
        if line.strip() and not line.lstrip().startswith("#"):
            try:
                cookies.append(_parse(line))
            except ValueError:
                raise BadInput(
                    f"{path}, line {number} is not a cookie in Netscape's format.",
                    remedy="Export the cookies as cookies.txt: seven fields a line, between tabs.",
                ) from None
    return cookies


def _parse(line: str) -> Cookie:
    # Editors trim the tab before an empty value.
    domain, subdomains, path, secure, expires, name, value, *_ = f"{line}\t".split("\t")
    return Cookie(
        domain=domain.strip().lstrip(".").lower(),
        subdomains=subdomains.upper() == "TRUE",
        path=path,
        secure=secure.upper() == "TRUE",
        expires=float(expires or 0),
        name=name,
        value=value,
    )
