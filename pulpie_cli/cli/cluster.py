"""Showing what `get --cluster` does."""

import logging
from collections.abc import Iterable

import typer

from pulpie_cli.cli import output
from pulpie_cli.commands.cluster.task import Shard
from pulpie_cli.pipeline.outcomes import Failed
from pulpie_cli.text.strings import counted


def show_shards(results: Iterable[Shard | Failed], *, json: bool) -> None:
    """A page that fails is a line of its shard's output; only a shard that fails is an error."""
    # Dask logs a traceback for each lost connection, which an error here already reports.
    for part in ("batched", "client", "core"):
        logging.getLogger(f"distributed.{part}").addFilter(lambda _: False)
    shards = pages = errors = 0
    for result in results:
        if json:
            output.report_json(result)
        if isinstance(result, Failed):
            output.complain(result.error)
            errors += 1
            continue
        shards, pages = shards + 1, pages + result.pages
        if not json:
            counts = (
                f"{result.pages:,} converted, {result.skipped:,} skipped, {result.failed:,} failed"
            )
            place = f"{result.status} {result.path}"
            output.report(f"{place}: {counts}\n" if result.status == "added" else f"{place}\n")
    output.note(f"{counted(shards, 'shard')} done, with {counted(pages, 'new page')}")
    if errors:
        raise typer.Exit(output.EXIT_ERROR)
