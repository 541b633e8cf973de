"""How to fetch."""

from dataclasses import dataclass

from pulpie_cli.options import Options, option, setting


@dataclass(frozen=True, slots=True, kw_only=True)
class FetchOptions(Options):
    """Network"""

    allow_private: bool = setting(False, "Allow loopback and private addresses.")
    allow_host: tuple[str, ...] = setting((), "Allow this host even if private.", metavar="HOST")
    header: tuple[str, ...] = option((), "Send this header.", metavar="'NAME: VALUE'", short="-H")
    timeout: float = setting(30.0, "Time for a whole response.", metavar="SECONDS", minimum=0.001)
    retries: int = setting(2, "Further attempts after a passing failure.", metavar="N", minimum=0)
    max_html_mb: float = setting(20.0, "Largest page to accept.", metavar="MB", minimum=0)
