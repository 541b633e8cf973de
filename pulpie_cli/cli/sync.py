"""pulpie sync"""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.crawl_report import CrawlReport
from pulpie_cli.cli.parameters import JsonFlag
from pulpie_cli.cli.progress import progress
from pulpie_cli.commands.sync import SyncOptions, sync
from pulpie_cli.web.options import FetchOptions

EXAMPLES = ("pulpie sync", "pulpie sync --check", "pulpie sync internal --env DOCS_TOKEN")


def command(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Only these sources.")
    ] = None,
    *,
    file: Annotated[
        Path | None,
        typer.Option(
            "--file", "-f", metavar="FILE", help="Read this, not the nearest pulpie.yaml."
        ),
    ] = None,
    json: JsonFlag = False,
    options: SyncOptions,
    fetch: FetchOptions,
) -> None:
    """Bring the folders that pulpie.yaml lists up to date with their sites."""
    report = CrawlReport(json=json, is_dry=options.check)
    with progress("Syncing") as update:
        run = sync(names or (), file=file, options=options, fetch=fetch, progress=update)
        with closing(run):
            report.take(run)
    report.finish(run.summary)
    if any(summary.errors for summary in run.summary):
        raise typer.Exit(output.EXIT_ERROR)
    if options.check and any(summary.changed for summary in run.summary):
        output.note("The saved pages are out of date. Run pulpie sync.")
        raise typer.Exit(output.EXIT_DRIFT)
    if options.check and any(summary.edited for summary in run.summary):
        output.note(
            "Edited pages differ from their site. To restore them, run pulpie sync --force."
        )
        raise typer.Exit(output.EXIT_DRIFT)
