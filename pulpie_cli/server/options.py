"""Where the server listens, whom it lets in, and how much it takes on."""

from dataclasses import dataclass

from pulpie_cli.core.options import Options, option, setting

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8787
# Requests a minute. The user's own scripts are held back only when they run away.
RATE_WITH_TOKENS = 600
RATE_WITHOUT_TOKENS = 30_000


@dataclass(frozen=True, slots=True, kw_only=True)
class ServeOptions(Options):
    """Server"""

    host: str | None = option(
        None, f"Listen here. Default: PULPIE_URL's, else {DEFAULT_HOST}.", metavar="ADDRESS"
    )
    port: int | None = option(
        None,
        f"Listen on this port; 0 for any. Default: PULPIE_URL's, else {DEFAULT_PORT}.",
        metavar="N",
        minimum=0,
    )
    public_url: str | None = setting(
        None, "The address that callers use, as through a proxy.", metavar="URL"
    )
    require_token: bool = setting(False, "Ask for an access token on loopback too.")
    idle_timeout: float | None = setting(
        None, "Exit after this long with no request; 0 for never.", metavar="SECONDS", minimum=0
    )
    max_concurrent: int = setting(16, "Most requests to work on at once.", metavar="N", minimum=1)
    max_queue: int = setting(200, "Most requests to keep waiting.", metavar="N", minimum=0)
    rate_limit: int | None = setting(
        None,
        "Most requests a minute from one caller."
        f" Default: {RATE_WITH_TOKENS} with tokens, else {RATE_WITHOUT_TOKENS}.",
        metavar="N",
        minimum=1,
    )
    share_days: float = setting(90.0, "How long a share link lasts.", metavar="DAYS", minimum=0)
