"""The `pulpie get` command."""

import logging
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.batch import BaseUrl, InputLists, Sources, collect_inputs, track_results
from pulpie_cli.cli.parameters import JsonFlag
from pulpie_cli.commands.get import Page, get_into, get_many
from pulpie_cli.commands.result_writer import ResultWriter
from pulpie_cli.core.errors import BadInput
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.formats.base import NON_MARKDOWN_DETAILS, Formatter
from pulpie_cli.formats.options import FormatOptions
from pulpie_cli.formats.registry import create_formatter
from pulpie_cli.formats.window import Window
from pulpie_cli.pipeline.items import Failed, Unconverted
from pulpie_cli.pipeline.options import BulkOptions
from pulpie_cli.sources.inputs import may_be_many
from pulpie_cli.sources.lists import InputList
from pulpie_cli.text.strings import format_count
from pulpie_cli.web.options import FetchOptions

if TYPE_CHECKING:
    from pulpie_cli.commands.cluster.task import Shard

EXAMPLES = (
    "pulpie get https://docs.python.org/3/library/queue.html",
    "pulpie get report.pdf --frontmatter -o report.md",
    "pulpie get https://example.com/long --max-chars 20000",
    "pulpie get -i urls.txt --lang en --json -o corpus.jsonl",
)
COMMON_FLAGS = (
    "--output",
    "--input-list",
    "--format",
    "--select",
    "--max-chars",
    "--render",
    "--header",
    "--timeout",
    "--retries",
    "--jobs",
)

_CLUSTER_USAGE = "Run: pulpie get 'shards/*.warc.gz' --cluster ADDRESS -o FOLDER"


def command(
    sources: Sources = None,
    *,
    list_files: InputLists = None,
    url: BaseUrl = None,
    output_file: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write to a file instead of stdout."),
    ] = None,
    json: JsonFlag = False,
    explain: Annotated[
        bool,
        typer.Option("--explain", help="Show how the content was chosen and what was dropped."),
    ] = False,
    cluster: Annotated[
        str | None,
        typer.Option(
            "--cluster",
            metavar="ADDRESS",
            help="Convert WARC files on the Dask cluster at this address, into the -o folder.",
        ),
    ] = None,
    format_options: FormatOptions,
    window: Window,
    bulk: BulkOptions,
    extract: ExtractOptions,
    fetch: FetchOptions,
) -> None:
    """Convert web pages and documents to Markdown.

    The result goes to stdout, or to the file given with -o. With many inputs and -o, run an
    interrupted command again to resume it.
    """
    if json and format_options.format not in ("markdown", "json"):
        raise BadInput(
            f"--json cannot be used with --format {format_options.format}.", remedy="Give only one."
        )
    if json or (cluster and format_options.format == "markdown"):
        format_options = replace(format_options, format="json")
    inputs = collect_inputs(sources, list_files, fetch)
    output_file = None if output_file == "-" else output_file
    options: dict[str, Any] = {"bulk": bulk, "fetch": fetch, "extract": extract}
    if cluster:
        from pulpie_cli.commands.cluster.client import get_shards

        shards = [source for source in inputs if isinstance(source, str | InputList)]
        if not output_file or shards != inputs:
            raise BadInput("--cluster needs WARC files and -o FOLDER.", remedy=_CLUSTER_USAGE)
        shard_results = get_shards(
            shards, output_file, cluster=cluster, format=format_options, window=window, **options
        )
        _report_shards(shard_results, json=json)
        return
    options |= {"url": url, "explain": explain}
    results: Iterable[Page | Unconverted]
    if output_file:
        results = get_into(inputs, output_file, format=format_options, window=window, **options)
    else:
        format = create_formatter(
            format_options, window, many=may_be_many(inputs), detail=extract.detail
        )
        pages = get_many(
            inputs, metadata=format_options.needs_metadata, window=format.page_window, **options
        )
        results = _print_pages(pages, format)
    for result in track_results(results, inputs, "converted", prints_results=not output_file):
        if isinstance(result, Page) and format_options.format != "json":
            _print_diagnostics(result, window)


def _print_pages(
    results: Iterable[Page | Unconverted], format: Formatter
) -> Iterator[Page | Unconverted]:
    """Print each result and yield it. Markdown is styled if stdout is a terminal."""
    writer = ResultWriter(format, output.write)
    is_markdown = format.options.format == "markdown" and format.detail not in NON_MARKDOWN_DETAILS
    if is_markdown and sys.stdout.isatty():
        from pulpie_cli.cli.terminal.pager import print_markdown

        print_styled = partial(print_markdown, use_pager=not format.many)
        writer = ResultWriter(format, lambda text: text and print_styled(text.lstrip("\n")))
    for result in results:
        writer.write(result)
        yield result
    writer.close()


def _print_diagnostics(page: Page, window: Window) -> None:
    for line in page.explanation:
        output.info(line)
    for warning in page.warnings:
        output.warning(f"{page.input}: {warning}")
    output.explain_truncation(page, window)


def _report_shards(results: Iterable["Shard | Failed"], *, json: bool) -> None:
    """Print the results of a cluster run, and exit with an error if a whole shard failed.

    A page that fails is only a line in its shard's output.
    """
    # Dask logs a traceback for each lost connection, which is reported here as an error anyway.
    for logger_name in ("batched", "client", "core"):
        logging.getLogger(f"distributed.{logger_name}").addFilter(lambda _: False)
    shards = pages = errors = 0
    for result in results:
        if json:
            output.report_json(result)
        if isinstance(result, Failed):
            output.error(result.error)
            errors += 1
            continue
        shards, pages = shards + 1, pages + result.pages
        if not json:
            counts = (
                f"{result.pages:,} converted, {result.skipped:,} skipped, {result.failed:,} failed"
            )
            line = f"{result.status} {result.path}"
            output.report(f"{line}: {counts}\n" if result.status == "added" else f"{line}\n")
    output.info(f"{format_count(shards, 'shard')} done, with {format_count(pages, 'new page')}")
    if errors:
        raise typer.Exit(output.EXIT_ERROR)
