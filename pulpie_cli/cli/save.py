"""pulpie save"""

from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.inputs import BaseUrl, Jobs, Sources, inputs
from pulpie_cli.cli.parameters import Directory, JsonFlag
from pulpie_cli.commands.batch import DEFAULT_JOBS, Failed
from pulpie_cli.commands.save import Saved, save_many
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.web.options import FetchOptions

EXAMPLES = (
    "pulpie save https://docs.python.org/3/library/queue.html",
    "pulpie save https://example.com/api -d docs/reference --filename example-api.md",
)

_OUTLINE_LINES = 20


def command(
    sources: Sources,
    *,
    directory: Directory = None,
    filename: Annotated[
        str | None, typer.Option("--filename", metavar="NAME", help="Give the file this name.")
    ] = None,
    url: BaseUrl = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a file that was edited.")] = False,
    jobs: Jobs = DEFAULT_JOBS,
    json: JsonFlag = False,
    extract: ExtractOptions,
    fetch: FetchOptions,
) -> None:
    """Keep pages as Markdown files, in the library or in a folder."""
    results = save_many(
        inputs(sources, fetch),
        directory=directory,
        filename=filename,
        url=url,
        force=force,
        jobs=jobs,
        fetch=fetch,
        extract=extract,
    )
    has_failed = False
    for result in results:
        if json:
            output.write_json(result)
        if isinstance(result, Failed):
            output.complain(result.error)
            has_failed = True
            continue
        if not json:
            output.write(_described(result, with_outline=len(sources) == 1))
        for warning in result.warnings:
            output.warn(warning)
    if has_failed:
        raise typer.Exit(output.EXIT_ERROR)


def _described(saved: Saved, *, with_outline: bool) -> str:
    headings = list(saved.outline) if with_outline else []
    if len(headings) > _OUTLINE_LINES:
        headings[_OUTLINE_LINES:] = [f"and {len(headings) - _OUTLINE_LINES:,} more"]
    return f"{saved.status} {saved.path}\n" + "".join(f"  {line}\n" for line in headings)
