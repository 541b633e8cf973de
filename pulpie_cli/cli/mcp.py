"""pulpie mcp, and the same as `pulpie-mcp`"""

import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.main import main
from pulpie_cli.errors import BadInput, require_extra
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.web.options import FetchOptions

EXAMPLES = (
    "claude mcp add pulpie -- pulpie mcp",
    "pulpie mcp --root ~/Downloads --allow-host localhost:8000",
)


def command(
    *,
    roots: Annotated[
        list[Path] | None,
        typer.Option("--root", metavar="DIR", help="Let agents convert files here. Repeatable."),
    ] = None,
    extract: ExtractOptions,
    fetch: FetchOptions,
) -> None:
    """Serve these commands to an agent, as MCP tools over stdio."""
    require_extra("mcp", "mcp", "The MCP server")
    # MCP clients start the server without a shell, so nothing has expanded a ~.
    folders = [root.expanduser() for root in roots or ()]
    for folder in folders:
        if not folder.is_dir():
            raise BadInput(f"--root {folder} is not a folder.", remedy="Check the path.")

    from mcp_adapter.server import build_server

    server = build_server(fetch, extract, folders)
    if sys.stdin.isatty():
        output.note("Waiting for an MCP client on standard input. Ctrl-C stops.")
    # The SDK would hold a KeyboardInterrupt until its read of stdin ends. Writes are atomic.
    signal.signal(signal.SIGINT, lambda *_: os._exit(output.EXIT_INTERRUPTED))
    server.run()


def script() -> None:
    """`pulpie-mcp`, for clients that are configured with that name."""
    sys.argv.insert(1, "mcp")
    main()
