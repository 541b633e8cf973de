"""The `pulpie save` command."""

from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.batch import BaseUrl, InputLists, Sources, collect_inputs, track_results
from pulpie_cli.cli.parameters import Directory, JsonFlag
from pulpie_cli.commands.save import Saved, save_many
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.pipeline.options import BulkOptions
from pulpie_cli.sources.inputs import may_be_many
from pulpie_cli.web.options import FetchOptions

EXAMPLES = (
    "pulpie save https://docs.python.org/3/library/queue.html",
    "pulpie save https://example.com/api -d docs/reference --filename api.md",
    "pulpie save -i urls.txt",
)
COMMON_FLAGS = (
    "--directory",
    "--filename",
    "--input-list",
    "--force",
    "--json",
    "--select",
    "--render",
    "--header",
    "--timeout",
    "--retries",
    "--jobs",
    "--restart",
)

_MAX_OUTLINE_LINES = 20


def command(
    sources: Sources = None,
    *,
    list_files: InputLists = None,
    directory: Directory = None,
    filename: Annotated[
        str | None, typer.Option("--filename", metavar="NAME", help="Save under this file name.")
    ] = None,
    url: BaseUrl = None,
    force: Annotated[
        bool,
        typer.Option("--force", help="Overwrite edits, and accept an apparent outage."),
    ] = False,
    json: JsonFlag = False,
    bulk: BulkOptions,
    extract: ExtractOptions,
    fetch: FetchOptions,
) -> None:
    """Save pages as Markdown files, in the library or a folder.

    With many inputs, run an interrupted command again to resume it.
    """
    inputs = collect_inputs(sources, list_files, fetch)
    results = save_many(
        inputs,
        directory=directory,
        filename=filename,
        url=url,
        force=force,
        bulk=bulk,
        fetch=fetch,
        extract=extract,
    )
    with_outline = not may_be_many(inputs)
    for result in track_results(results, inputs, "saved"):
        if json:
            output.report_json(result)
        if isinstance(result, Saved):
            if not json:
                output.report(_format_result(result, with_outline=with_outline))
            for warning in result.warnings:
                output.warning(warning)


def _format_result(saved: Saved, *, with_outline: bool) -> str:
    headings = list(saved.outline) if with_outline else []
    if len(headings) > _MAX_OUTLINE_LINES:
        headings[_MAX_OUTLINE_LINES:] = [f"and {len(headings) - _MAX_OUTLINE_LINES:,} more"]
    return f"{saved.status} {saved.path}\n" + "".join(f"  {line}\n" for line in headings)
