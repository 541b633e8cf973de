"""The sources that a command line names."""

import sys
from typing import Annotated

import typer

from pulpie_cli.commands.sources import Input, most_bytes
from pulpie_cli.document import Content
from pulpie_cli.errors import BadInput
from pulpie_cli.web.options import FetchOptions

Sources = Annotated[
    list[str], typer.Argument(metavar="SOURCE...", help="A URL, a file, or - for standard input.")
]
BaseUrl = Annotated[
    str | None,
    typer.Option(
        "--url", metavar="URL", help="The address that a file or standard input came from."
    ),
]
Jobs = Annotated[
    int,
    typer.Option("--jobs", "-j", metavar="N", min=1, help="How many sources to work on at once."),
]


def inputs(sources: list[str], fetch: FetchOptions) -> list[Input]:
    """The sources, with standard input read in place of `-`."""
    if sources.count("-") > 1:
        raise BadInput("Standard input is named twice.", remedy="Give - only once.")
    limit = most_bytes(fetch)
    return [Content(sys.stdin.buffer.read(limit)) if each == "-" else each for each in sources]
