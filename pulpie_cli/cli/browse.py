"""The `pulpie browse` command."""

import sys
from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.parameters import Directory
from pulpie_cli.core.errors import BadInput
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.web.options import FetchOptions

EXAMPLES = (
    "pulpie browse https://docs.python.org/3/tutorial/",
    "pulpie browse https://example.com --detail full -d docs/reference",
)
COMMON_FLAGS = (
    "--directory",
    "--detail",
    "--render",
    "--header",
    "--cookie-file",
    "--allow-private",
)


def command(
    source: Annotated[str, typer.Argument(metavar="URL", help="The page to open first.")],
    *,
    directory: Directory = None,
    extract: ExtractOptions,
    fetch: FetchOptions,
) -> None:
    """Read web pages in the terminal, follow links and save pages.

    Type a link's number and press Enter to follow it. Press ? for all the keys.
    """
    from pulpie_cli.cli.terminal.browser import TextBrowser
    from pulpie_cli.cli.terminal.screen import run_full_screen, terminal_size
    from pulpie_cli.commands.browse import BrowseSession

    console = output.console()
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or console.is_dumb_terminal:
        raise BadInput("browse needs a terminal.", remedy="In a script or a pipe, use pulpie get.")
    with BrowseSession(fetch, extract, directory) as session:
        fragment = source.partition("#")[2] if "://" in source else ""
        browser = TextBrowser(session, session.start(source), fragment, terminal_size())
        run_full_screen(browser, console)
