"""The `pulpie rm` command."""

from contextlib import suppress
from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.parameters import Directory, GlobalFlag, JsonFlag, SiteFilter, expand_wildcards
from pulpie_cli.commands.rm import Removed, rm
from pulpie_cli.core import settings
from pulpie_cli.core.errors import LibraryError
from pulpie_cli.formats.json import to_json_line
from pulpie_cli.server.database import database_file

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
    directory: Directory = None,
    site: SiteFilter = None,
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
    if database_file().exists():
        with suppress(LibraryError):  # The pages are removed, whatever state that file is in.
            _report_share_links(removed)


def _report_share_links(removed: list[Removed]) -> None:
    from pulpie_cli.server.shares import ShareStore  # Slow to import.

    library = settings.library_dir().resolve()
    inside = [page.path for page in removed if page.path.is_relative_to(library)]
    paths = {path.relative_to(library).as_posix() for path in inside}
    for link in ShareStore(database_file()).list_showing(paths, [page.source for page in removed]):
        output.info(f"{link.title} stays shared. To end that, run: pulpie share rm /s/{link.id}")
