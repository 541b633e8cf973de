"""Options of `pulpie serve`."""

from dataclasses import dataclass
from typing import ClassVar

from pulpie_cli.core.options import Options, option, setting

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8787
# Requests per minute. Without tokens every client is local, so only a runaway script is limited.
RATE_WITH_TOKENS = 600
RATE_WITHOUT_TOKENS = 30_000


@dataclass(frozen=True, slots=True, kw_only=True)
class ServeOptions(Options):
    """The server's address, authentication and limits."""

    heading: ClassVar[str] = "Server"

    host: str | None = option(
        None,
        f"Address to listen on. Default: the host of PULPIE_URL, or {DEFAULT_HOST}.",
        metavar="ADDRESS",
    )
    port: int | None = option(
        None,
        f"Port to listen on; 0 for any. Default: the port of PULPIE_URL, or {DEFAULT_PORT}.",
        metavar="N",
        minimum=0,
    )
    public_url: str | None = setting(
        None, "The URL that clients use, behind a reverse proxy.", metavar="URL"
    )
    require_token: bool = setting(False, "Require an access token on localhost too.")
    owner_only: bool = option(
        False, "Serve only your own pulpie commands, and callers with an access token."
    )
    idle_timeout: float | None = setting(
        None, "Exit after this long without a request. 0 means never.", metavar="SECONDS", minimum=0
    )
    max_concurrent: int = setting(
        16, "Maximum requests to handle in parallel.", metavar="N", minimum=1
    )
    max_queue: int = setting(
        200, "Maximum requests that wait in the queue.", metavar="N", minimum=0
    )
    rate_limit: int | None = setting(
        None,
        "Maximum requests per minute from one client."
        f" Default: {RATE_WITH_TOKENS} with tokens, otherwise {RATE_WITHOUT_TOKENS}.",
        metavar="N",
        minimum=1,
    )
    share_days: float = setting(90.0, "Days until a share link expires.", metavar="DAYS", minimum=0)
