"""Options for fetching and rendering pages."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from pulpie_cli.core.options import Options, option, setting

BYTES_PER_MB = 1_000_000
TIMEOUT = 30.0
RETRIES = 2
MAX_DOCUMENT_MB = 50.0

_JAVASCRIPT = "JavaScript"


@dataclass(frozen=True, slots=True, kw_only=True)
class FetchOptions(Options):
    """How to fetch: allowed hosts, credentials, limits, the cache and the browser."""

    heading: ClassVar[str] = "Network"

    allow_private: bool = setting(False, "Allow localhost and private IP addresses.")
    allow_host: tuple[str, ...] = setting(
        (), "Allow this host even if its address is private.", metavar="HOST"
    )
    only_host: tuple[str, ...] = setting((), "Fetch only from this host.", metavar="HOST")
    block_network: tuple[str, ...] = setting((), "Never connect to this IP range.", metavar="CIDR")
    header: tuple[str, ...] = option(
        (), "Send this HTTP header, such as Authorization.", metavar="'NAME: VALUE'", short="-H"
    )
    cookie: tuple[str, ...] = option((), "Send this cookie.", metavar="NAME=VALUE")
    auth_host: tuple[str, ...] = option(
        (), "Send --header and --cookie only to this host.", metavar="HOST"
    )
    cookie_file: Path | None = option(
        None, "Send cookies from a Netscape cookies.txt file.", metavar="FILE"
    )
    user_agent: str | None = setting(None, "Send this User-Agent header.", metavar="TEXT")
    contact: str | None = setting(
        None, "Add this email address or URL to the User-Agent header.", metavar="TEXT"
    )
    prefer_html: bool = setting(
        False,
        "Request HTML, and the site's Markdown only for an empty page. This is the default.",
        opposite="prefer_markdown",
    )
    prefer_markdown: bool = setting(
        False, "Request the site's own Markdown, if it has any.", opposite="prefer_html"
    )
    proxy: str | None = setting(
        None, "Use this proxy instead of HTTP_PROXY or HTTPS_PROXY.", metavar="URL"
    )
    ca_cert: Path | None = setting(
        None, "Also trust the CA certificates in this PEM file.", metavar="FILE"
    )
    insecure: bool = setting(False, "Do not verify TLS (SSL) certificates.")
    timeout: float = setting(
        TIMEOUT, "Timeout for each whole response.", metavar="SECONDS", minimum=0.001
    )
    retries: int | None = setting(
        None,
        "Times to retry a network error, 429 or 5xx."
        f" Default: {RETRIES}, but a timeout is retried only if you set this.",
        metavar="N",
        minimum=0,
    )
    connections: int = setting(4, "Maximum parallel requests to one host.", metavar="N", minimum=1)
    max_rate: float = setting(
        8.0, "Maximum requests a second to one public host; 0 for no limit.", metavar="N", minimum=0
    )
    max_retry_after: float = setting(
        60.0, "Longest Retry-After delay to wait for.", metavar="SECONDS", minimum=0
    )
    max_redirects: int = setting(10, "Maximum redirects to follow.", metavar="N", minimum=0)
    max_html_mb: float = setting(20.0, "Maximum size of an HTML page.", metavar="MB", minimum=0)
    max_document_mb: float = setting(
        MAX_DOCUMENT_MB, "Maximum size of any other file.", metavar="MB", minimum=0
    )
    no_cache: bool = setting(False, "Do not read or write the cache.")
    cache_ttl: float = setting(
        0.0,
        "Use a cached response up to this old without revalidating it.",
        metavar="SECONDS",
        minimum=0,
    )
    max_cache_mb: float = setting(
        1000.0,
        "Maximum size of the HTTP cache, and of the conversion cache.",
        metavar="MB",
        minimum=0,
    )

    render: bool = option(
        False,
        "Run JavaScript on every page, in Chromium. The default is only on pages that need it.",
        heading=_JAVASCRIPT,
    )
    no_render: bool = setting(
        False, "Never run JavaScript, even for a page that needs it.", heading=_JAVASCRIPT
    )
    scroll: int = option(
        0,
        "Scroll to the bottom up to N times, for infinite scroll. Implies --render.",
        metavar="N",
        minimum=0,
        heading=_JAVASCRIPT,
    )
    wait: str | None = option(
        None,
        "Wait this many milliseconds, or until this CSS selector matches. Implies --render.",
        metavar="MS|CSS",
        heading=_JAVASCRIPT,
    )
    browser: Path | None = setting(
        None,
        "Path of Chromium, Chrome or Edge, if it is not found automatically.",
        metavar="FILE",
        heading=_JAVASCRIPT,
    )
