"""The `pulpie cat` command."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.parameters import JsonFlag
from pulpie_cli.cli.places import DirectoryList, SourceList
from pulpie_cli.commands.cat import Reading, cat, cat_all
from pulpie_cli.core.errors import BadInput, PulpieError
from pulpie_cli.formats.window import Window
from pulpie_cli.text.fences import code_span
from pulpie_cli.text.layout import close_last_block

EXAMPLES = (
    "pulpie cat https://docs.python.org/3/library/queue.html#queue.Queue.join",
    "pulpie cat docs/reference/queue.md --outline",
    'pulpie cat docs/reference/queue.md --section "Queue Objects"',
    "pulpie cat --all -d docs/reference > llms-full.txt",
)
COMMON_FLAGS = (
    "--directory",
    "--source",
    "--section",
    "--outline",
    "--all",
    "--query",
    "--max-chars",
    "--json",
)


def command(
    pages: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PAGE]...", help="A path, path:line or URL, perhaps with #anchor."),
    ] = None,
    *,
    directory: DirectoryList = None,
    source: SourceList = None,
    section: Annotated[
        str | None,
        typer.Option(
            "--section",
            "-s",
            metavar="HEADING",
            help="Print one section, by heading, name or anchor. "
            "For one parameter, give 'NAME > PARAMETER'.",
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
    """Print saved pages, a section, an outline or a whole folder."""
    if all_pages:
        if section or outline or window != Window() or (pages and directory):
            raise BadInput(
                "--all prints whole folders.",
                remedy="Name them once, and remove --section, --outline and the size options.",
            )
        for number, saved in enumerate(cat_all(directory=pages or directory, source=source)):
            if json:
                output.write_json(saved)
            else:
                output.write(f"\n{saved.markdown}" if number else saved.markdown)
        return
    names, readings = pages or [""], []
    for name in names:
        try:
            readings.append(
                cat(
                    name,
                    directory=directory,
                    source=source,
                    section=section,
                    outline=outline,
                    window=window,
                )
            )
        except PulpieError as error:
            output.error(f"{name}: {error}" if len(names) > 1 else error)
    if json:
        output.write_json(*readings)
    else:
        _print_readings(readings, has_names=len(names) > 1, is_outline=outline)
        for reading in readings:
            output.explain_truncation(reading, window)
    if len(readings) < len(names):
        raise typer.Exit(output.EXIT_ERROR)


def _print_readings(readings: Sequence[Reading], *, has_names: bool, is_outline: bool) -> None:
    """Print pages, styled on a terminal. With `has_names`, each is under its path, as in `head`."""
    is_styled = sys.stdout.isatty() and not is_outline
    texts = [reading.markdown for reading in readings]
    if has_names:
        paths = (str(reading.path) for reading in readings)
        labels = (f"==> {code_span(path) if is_styled else path} <==" for path in paths)
        texts = [
            f"{label}\n\n{close_last_block(text)}"
            for label, text in zip(labels, texts, strict=True)
        ]
    if is_styled and any(texts):
        from pulpie_cli.cli.terminal.pager import print_markdown

        print_markdown("\n".join(texts))
    else:
        output.write("\n".join(texts))
