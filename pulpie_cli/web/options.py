"""How to fetch."""

from dataclasses import dataclass
from pathlib import Path

from pulpie_cli.core.options import Options, option, setting

BYTES_PER_MB = 1_000_000
TIMEOUT = 30.0
RETRIES = 2

_JAVASCRIPT = "JavaScript"


@dataclass(frozen=True, slots=True, kw_only=True)
class FetchOptions(Options):
    """Network"""

    allow_private: bool = setting(False, "Allow loopback and private addresses.")
    allow_host: tuple[str, ...] = setting((), "Allow this host even if private.", metavar="HOST")
    only_host: tuple[str, ...] = setting((), "Fetch from no host but this.", metavar="HOST")
    block_network: tuple[str, ...] = setting((), "Never connect to this network.", metavar="CIDR")
    header: tuple[str, ...] = option((), "Send this header.", metavar="'NAME: VALUE'", short="-H")
    cookie: tuple[str, ...] = option((), "Send this cookie.", metavar="NAME=VALUE")
    cookie_file: Path | None = option(None, "Send cookies from a cookies.txt.", metavar="FILE")
    user_agent: str | None = setting(None, "Send this User-Agent, not pulpie's.", metavar="TEXT")
    prefer_html: bool = setting(False, "Do not ask sites for their own Markdown.")
    proxy: str | None = setting(None, "Use this proxy, not the environment's.", metavar="URL")
    ca_cert: Path | None = setting(None, "Trust these PEM certificates too.", metavar="FILE")
    insecure: bool = setting(False, "Do not check certificates.")
    timeout: float = setting(
        TIMEOUT, "Time for a whole response.", metavar="SECONDS", minimum=0.001
    )
    retries: int | None = setting(
        None,
        f"Further attempts after a passing failure. Default: {RETRIES}, and none after a timeout.",
        metavar="N",
        minimum=0,
    )
    connections: int = setting(4, "Most requests at once to one host.", metavar="N", minimum=1)
    max_retry_after: float = setting(
        60.0, "Longest Retry-After to sit out.", metavar="SECONDS", minimum=0
    )
    max_redirects: int = setting(10, "Most redirects to follow.", metavar="N", minimum=0)
    max_html_mb: float = setting(20.0, "Largest page to accept.", metavar="MB", minimum=0)
    max_document_mb: float = setting(50.0, "Largest other file to accept.", metavar="MB", minimum=0)
    no_cache: bool = setting(False, "Neither read nor write the cache.")
    cache_ttl: float = setting(
        0.0, "Reuse a reply this young without asking the site.", metavar="SECONDS", minimum=0
    )
    max_cache_mb: float = setting(1000.0, "Room for cached replies.", metavar="MB", minimum=0)

    render: bool = option(False, "Run every page's scripts in Chromium.", panel=_JAVASCRIPT)
    no_render: bool = setting(False, "Never start Chromium, even for a shell.", panel=_JAVASCRIPT)
    scroll: int = option(
        0, "Scroll to the end this many times.", metavar="N", minimum=0, panel=_JAVASCRIPT
    )
    wait: str | None = option(
        None, "Wait these milliseconds, or for this selector.", metavar="MS|CSS", panel=_JAVASCRIPT
    )
    browser: Path | None = setting(
        None, "The Chromium to run, if not on the PATH.", metavar="FILE", panel=_JAVASCRIPT
    )
