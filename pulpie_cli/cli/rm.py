"""pulpie rm"""

from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.parameters import Directory, JsonFlag, Site
from pulpie_cli.cli.wildcards import expanded
from pulpie_cli.commands.rm import rm
from pulpie_cli.formats.json import as_json

EXAMPLES = (
    "pulpie rm https://docs.python.org/3/library/queue.html",
    "pulpie rm --site docs.python.org --dry-run",
    "pulpie rm docs/reference/example",
)


def command(
    pages: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PAGE]...", help="A saved page's path or URL, or a folder."),
    ] = None,
    *,
    directory: Directory = None,
    site: Site = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the pages, and remove nothing.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Remove edited pages too.")] = False,
    json: JsonFlag = False,
) -> None:
    """Remove saved pages, or all those of a site. Other files are never touched."""
    named = expanded(pages or ())
    removed = rm(named, directory=directory, site=site, dry_run=dry_run, force=force)
    verb = "would remove" if dry_run else "removed"
    for page in removed:
        output.write(as_json(page) if json else f"{verb} {page.path}\n")
