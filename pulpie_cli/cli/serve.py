"""The `pulpie serve` command."""

from pulpie_cli.cli import process
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.server.options import ServeOptions
from pulpie_cli.web.options import FetchOptions

EXAMPLES = (
    "pulpie serve",
    "curl 'http://127.0.0.1:8787/api?url=https://example.com'",
    "pulpie serve --host 0.0.0.0 --port 8080",
)
COMMON_FLAGS = (
    "--host",
    "--port",
    "--public-url",
    "--require-token",
    "--idle-timeout",
    "--max-concurrent",
    "--rate-limit",
    "--allow-host",
    "--engine",
)


def command(*, options: ServeOptions, extract: ExtractOptions, fetch: FetchOptions) -> None:
    """Run the HTTP server: web UI, API, MCP and shared model."""
    from pulpie_cli.commands.installation import require

    require("serve", "The server")

    from pulpie_cli.server.run import Server

    Server(options, fetch, extract).serve_until_stopped()
    process.schedule_forced_exit(0)
