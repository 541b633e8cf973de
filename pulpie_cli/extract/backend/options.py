"""Where the shared backend is."""

import ipaddress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from pulpie_cli.core import settings
from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.options import Options, setting
from pulpie_cli.web.urls import DEFAULT_PORTS

_DEFAULT_URL = "http://127.0.0.1:8787"


@dataclass(frozen=True, slots=True, kw_only=True)
class BackendOptions(Options):
    """Shared backend"""

    url: str = setting(_DEFAULT_URL, "Where the shared backend listens.", metavar="URL")
    start_timeout: float = setting(
        600.0, "Longest wait for the backend to start and load.", metavar="SECONDS", minimum=0
    )

    def __post_init__(self) -> None:
        Options.__post_init__(self)
        if not _is_plain_http(self.url):
            # The URL is not repeated: it may hold a password.
            raise BadInput(
                "PULPIE_URL is not an http or https URL with no user, query or fragment.",
                remedy=f"Write it as {_DEFAULT_URL}; a token goes in PULPIE_TOKEN.",
            )
        object.__setattr__(self, "url", self.url.rstrip("/"))

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def port(self) -> int:
        parts = urlsplit(self.url)
        return parts.port or DEFAULT_PORTS[parts.scheme]

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    @property
    def is_local(self) -> bool:
        """Whether a `pulpie serve` that is started here would answer at this URL."""
        parts = urlsplit(self.url)
        return parts.scheme == "http" and not parts.path and self.is_loopback


def log_file() -> Path:
    """Where a backend that started by itself writes."""
    return settings.data_dir() / "backend.log"


def _is_plain_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_address = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    has_more = "@" in parts.netloc or any(char in url for char in "?# ") or not url.isprintable()
    return parts.scheme in DEFAULT_PORTS and has_address and not has_more
