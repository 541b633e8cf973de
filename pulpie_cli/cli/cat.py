"""pulpie cat"""

from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.parameters import Directory, JsonFlag
from pulpie_cli.commands.cat import cat
from pulpie_cli.sections.window import Window

EXAMPLES = (
    "pulpie cat https://docs.python.org/3/library/queue.html#queue.Queue.join",
    "pulpie cat docs/reference/queue.md --outline",
    'pulpie cat docs/reference/queue.md --section "Queue Objects"',
)


def command(
    page: Annotated[
        str, typer.Argument(metavar="PAGE", help="A saved page's path or URL, with any #anchor.")
    ],
    *,
    directory: Directory = None,
    section: Annotated[
        str | None,
        typer.Option(
            "--section", "-s", metavar="HEADING", help="One section, by heading or anchor."
        ),
    ] = None,
    outline: Annotated[
        bool, typer.Option("--outline", help="Only the headings, with their anchors.")
    ] = False,
    json: JsonFlag = False,
    window: Window,
) -> None:
    """Print a saved page, one of its sections or its outline."""
    reading = cat(page, directory=directory, section=section, outline=outline, window=window)
    if json:
        output.write_json(reading)
        return
    output.write(reading.markdown)
    output.note_the_rest(reading.omitted, reading.next_offset, reading.total_chars)
