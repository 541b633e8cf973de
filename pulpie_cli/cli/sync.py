"""The `pulpie sync` command."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.crawl import CrawlPrinter, QuietFlag
from pulpie_cli.cli.parameters import GlobalFlag, JsonFlag
from pulpie_cli.commands.sync import SyncOptions, sync
from pulpie_cli.web.options import FetchOptions

EXAMPLES = ("pulpie sync", "pulpie sync --check", "pulpie sync internal --env DOCS_TOKEN")
COMMON_FLAGS = (
    "--file",
    "--check",
    "--global",
    "--agents",
    "--force",
    "--strict",
    "--env",
    "--jobs",
    "--json",
    "--quiet",
)


def command(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="Sync only the sources with these names."),
    ] = None,
    *,
    file: Annotated[
        Path | None,
        typer.Option(
            "--file", "-f", metavar="FILE", help="Use this file instead of the nearest pulpie.yaml."
        ),
    ] = None,
    is_global: GlobalFlag = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List what would change, and write nothing.")
    ] = False,
    json: JsonFlag = False,
    quiet: QuietFlag = False,
    options: SyncOptions,
    fetch: FetchOptions,
) -> None:
    """Update the folders listed in pulpie.yaml from their sources.

    Run an interrupted sync again to resume it. Exits with 0 on success, 1 if --check finds a
    difference, and 2 on an error.
    """
    is_check, options = options.check, replace(options, check=options.check or dry_run)
    report = CrawlPrinter(json=json, quiet=quiet, dry_run=options.check)
    with output.progress("Syncing") as update:
        run = sync(
            names or (),
            file=file,
            is_global=is_global,
            options=options,
            fetch=fetch,
            progress=update,
        )
        with closing(run):
            report.add_results(run)
    report.finish(run.summary)
    if any(summary.errors for summary in run.summary):
        raise typer.Exit(output.EXIT_ERROR)
    if is_check and any(summary.changed for summary in run.summary):
        output.info("The saved pages are out of date. Run pulpie sync.")
        raise typer.Exit(output.EXIT_OUT_OF_DATE)
    if is_check and any(summary.edited for summary in run.summary):
        output.info(
            "Edited pages differ from their source. To restore them, run pulpie sync --force."
        )
        raise typer.Exit(output.EXIT_OUT_OF_DATE)
