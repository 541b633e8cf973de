"""The `pulpie cat` command."""

from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.parameters import Directory, JsonFlag
from pulpie_cli.commands.cat import cat, cat_all
from pulpie_cli.core.errors import BadInput
from pulpie_cli.formats.window import Window

EXAMPLES = (
    "pulpie cat https://docs.python.org/3/library/queue.html#queue.Queue.join",
    "pulpie cat docs/reference/queue.md --outline",
    'pulpie cat docs/reference/queue.md --section "Queue Objects"',
    "pulpie cat --all -d docs/reference > llms-full.txt",
)


def command(
    page: Annotated[
        str | None,
        typer.Argument(
            metavar="[PAGE]", help="A saved page's path or URL, optionally with #anchor."
        ),
    ] = None,
    *,
    directory: Directory = None,
    section: Annotated[
        str | None,
        typer.Option(
            "--section",
            "-s",
            metavar="HEADING",
            help="Print one section, by its heading or anchor.",
        ),
    ] = None,
    outline: Annotated[
        bool, typer.Option("--outline", help="Print only the headings, with their anchors.")
    ] = False,
    all_pages: Annotated[
        bool, typer.Option("--all", help="Print every page in the folder, as llms-full.txt.")
    ] = False,
    json: JsonFlag = False,
    window: Window,
) -> None:
    """Print a saved page, a section, an outline or a whole folder."""
    if all_pages:
        if section or outline or window != Window() or (page and directory):
            raise BadInput(
                "--all prints one whole folder.",
                remedy="Name one folder, and remove --section, --outline and the size options.",
            )
        for number, saved in enumerate(cat_all(directory=page or directory)):
            if json:
                output.write_json(saved)
            else:
                output.write(f"\n{saved.markdown}" if number else saved.markdown)
        return
    reading = cat(page or "", directory=directory, section=section, outline=outline, window=window)
    if json:
        output.write_json(reading)
        return
    output.write(reading.markdown)
    output.explain_truncation(reading, window)
