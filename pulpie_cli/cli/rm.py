"""The `pulpie rm` command."""

from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.parameters import GlobalFlag, JsonFlag, expand_wildcards
from pulpie_cli.cli.places import DirectoryList, SiteList
from pulpie_cli.commands.rm import list_remaining_shares, rm
from pulpie_cli.formats.json import to_json_line

EXAMPLES = (
    "pulpie rm https://docs.python.org/3/library/queue.html",
    "pulpie rm --site docs.python.org --dry-run",
    "pulpie rm --source flask",
)


def command(
    pages: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PAGE]...", help="A saved page's path or URL, or a folder."),
    ] = None,
    *,
    directory: DirectoryList = None,
    site: SiteList = None,
    source: Annotated[
        list[str] | None,
        typer.Option(
            "--source", metavar="NAME", help="Remove this source's pages and its entry. Repeatable."
        ),
    ] = None,
    is_global: GlobalFlag = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the pages without removing them.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Also remove pages that have local edits.")
    ] = False,
    json: JsonFlag = False,
) -> None:
    """Remove saved pages, a site, or a source that was added.

    Files that pulpie did not write are never removed.
    """
    targets = expand_wildcards(pages or ())
    removed = rm(
        targets,
        directory=directory,
        site=site,
        source=source or (),
        is_global=is_global,
        dry_run=dry_run,
        force=force,
    )
    verb = "would remove" if dry_run else "removed"
    for page in removed:
        output.write(to_json_line(page) if json else f"{verb} {page.path}\n")
    for link in list_remaining_shares(removed):
        output.info(f"{link.title} stays shared. To end that, run: pulpie share rm /s/{link.id}")
