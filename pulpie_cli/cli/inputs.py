"""The sources that a command line names."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pulpie_cli.cli.wildcards import expanded
from pulpie_cli.core.document import Content
from pulpie_cli.core.errors import BadInput
from pulpie_cli.sources.inputs import Input
from pulpie_cli.sources.lists import InputList
from pulpie_cli.web.limits import most_bytes, read_at_most
from pulpie_cli.web.options import FetchOptions

Sources = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="SOURCE...", help="A URL, a file, a folder, a WARC file, or - for standard input."
    ),
]
Lists = Annotated[
    list[Path] | None,
    typer.Option(
        "--input-list",
        "-i",
        metavar="LIST",
        help="Take sources from this file, one a line. Repeatable.",
    ),
]
BaseUrl = Annotated[
    str | None,
    typer.Option(
        "--url",
        metavar="URL",
        help="The address that a file, a folder or standard input came from.",
    ),
]


def inputs(
    sources: list[str] | None, lists: list[Path] | None, fetch: FetchOptions
) -> list[Input | InputList]:
    """The sources, with standard input read in place of `-`, and then the lists."""
    sources, listed = expanded(sources or ()), [InputList(path) for path in lists or ()]
    if not (sources or listed):
        raise BadInput("No source is named.", remedy="Give a URL or a file, or a list with -i.")
    if sources.count("-") + sum(each.is_stdin for each in listed) > 1:
        raise BadInput("Standard input is named twice.", remedy="Give - only once.")
    named = [_standard_input(fetch) if each == "-" else each for each in sources]
    return [*named, *listed]


def _standard_input(fetch: FetchOptions) -> Content:
    return Content(read_at_most(sys.stdin.buffer.read, most_bytes(fetch)))
