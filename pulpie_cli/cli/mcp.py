"""The `pulpie mcp` command, and the `pulpie-mcp` script."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.main import main
from pulpie_cli.core import settings
from pulpie_cli.core.errors import BadInput, PulpieError, require_extra
from pulpie_cli.core.settings import expand_home
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.web.options import FetchOptions

EXAMPLES = (
    "claude mcp add pulpie -- pulpie mcp",
    "pulpie mcp --root ~/Downloads --allow-host localhost:8000",
)
COMMON_FLAGS = (
    "--root",
    "--allow-host",
    "--only-host",
    "--engine",
    "--shared",
    "--no-render",
    "--timeout",
)

_BACKEND_COMMANDS = {"serve", "status", "stop"}


def command(
    *,
    roots: Annotated[
        list[Path] | None,
        typer.Option(
            "--root", metavar="DIR", help="Let agents read files in this folder. Repeatable."
        ),
    ] = None,
    extract: ExtractOptions,
    fetch: FetchOptions,
) -> None:
    """Run an MCP server over stdio, for coding agents.

    `pulpie-mcp` is the same with --shared, and also accepts serve, status and stop.
    """
    require_extra("mcp", "mcp", "The MCP server")
    # MCP clients start the server without a shell, so nothing has expanded a ~.
    folders = [expand_home(root) for root in roots or ()]
    for folder in folders:
        if not folder.is_dir():
            raise BadInput(f"--root {folder} is not a folder.", remedy="Check the path.")

    from mcp_adapter.server import build_server

    server = build_server(fetch, extract, folders)
    if sys.stdin.isatty():
        output.info("Waiting for an MCP client on standard input. Press Ctrl-C to stop.")
    # The SDK would delay a KeyboardInterrupt until stdin closes. Writes are atomic.
    signal.signal(signal.SIGINT, lambda *_: os._exit(output.EXIT_INTERRUPTED))
    server.run()


def script() -> None:
    """Run `pulpie-mcp [serve | status | stop]`, for MCP clients configured with that name."""
    if not _BACKEND_COMMANDS.intersection(sys.argv[1:2]):
        sys.argv.insert(1, "mcp")
    # Each agent starts a server of its own, and they should all share one loaded model.
    with suppress(PulpieError):  # The command itself reports an invalid config.yaml.
        if settings.lookup("shared") is None:
            os.environ["PULPIE_SHARED"] = "1"
    main()
