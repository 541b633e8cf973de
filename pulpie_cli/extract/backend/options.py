"""Options for reaching the shared backend."""

import ipaddress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar
from urllib.parse import urlsplit

from pulpie_cli.core import settings
from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.options import Options, setting
from pulpie_cli.web.urls import DEFAULT_PORTS

_DEFAULT_URL = "http://127.0.0.1:8787"


@dataclass(frozen=True, slots=True, kw_only=True)
class BackendOptions(Options):
    """The address of the shared backend, and how long to wait for it."""

    heading: ClassVar[str] = "Shared backend"

    url: str = setting(_DEFAULT_URL, "URL of the shared backend.", metavar="URL")
    start_timeout: float = setting(
        600.0, "Timeout for the backend to start and load its model.", metavar="SECONDS", minimum=0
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
        """Whether a `pulpie serve` started on this machine would answer at this URL."""
        parts = urlsplit(self.url)
        return parts.scheme == "http" and not parts.path and self.is_loopback


def log_file() -> Path:
    """Return the log file of a backend that was started automatically."""
    return settings.data_dir() / "backend.log"


def _is_plain_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_address = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    has_extras = "@" in parts.netloc or any(char in url for char in "?# ") or not url.isprintable()
    return parts.scheme in DEFAULT_PORTS and has_address and not has_extras
