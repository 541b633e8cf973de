"""pulpie save"""

from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.inputs import BaseUrl, Lists, Sources, inputs
from pulpie_cli.cli.parameters import Directory, JsonFlag
from pulpie_cli.cli.tally import tallied
from pulpie_cli.commands.save import Saved, save_many
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.pipeline.options import BulkOptions
from pulpie_cli.sources.items import may_be_many
from pulpie_cli.web.options import FetchOptions

EXAMPLES = (
    "pulpie save https://docs.python.org/3/library/queue.html",
    "pulpie save https://example.com/api -d docs/reference --filename example-api.md",
    "pulpie save -i urls.txt",
)

_OUTLINE_LINES = 20


def command(
    sources: Sources = None,
    *,
    lists: Lists = None,
    directory: Directory = None,
    filename: Annotated[
        str | None, typer.Option("--filename", metavar="NAME", help="Give the file this name.")
    ] = None,
    url: BaseUrl = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a file that was edited.")] = False,
    json: JsonFlag = False,
    bulk: BulkOptions,
    extract: ExtractOptions,
    fetch: FetchOptions,
) -> None:
    """Keep pages as Markdown files, in the library or in a folder."""
    given = inputs(sources, lists, fetch)
    results = save_many(
        given,
        directory=directory,
        filename=filename,
        url=url,
        force=force,
        bulk=bulk,
        fetch=fetch,
        extract=extract,
    )
    with_outline = not may_be_many(given)
    for result in tallied(results, given, "saved"):
        if json:
            output.report_json(result)
        if isinstance(result, Saved):
            if not json:
                output.report(_described(result, with_outline=with_outline))
            for warning in result.warnings:
                output.warn(warning)


def _described(saved: Saved, *, with_outline: bool) -> str:
    headings = list(saved.outline) if with_outline else []
    if len(headings) > _OUTLINE_LINES:
        headings[_OUTLINE_LINES:] = [f"and {len(headings) - _OUTLINE_LINES:,} more"]
    return f"{saved.status} {saved.path}\n" + "".join(f"  {line}\n" for line in headings)
