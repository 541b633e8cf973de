"""pulpie get"""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.inputs import BaseUrl, Lists, Sources, inputs
from pulpie_cli.cli.parameters import JsonFlag
from pulpie_cli.cli.tally import tallied
from pulpie_cli.commands.get import Page, get_into, get_many
from pulpie_cli.commands.output import Writer
from pulpie_cli.core.errors import BadInput
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.formats.base import NOT_MARKDOWN, Format
from pulpie_cli.formats.options import FormatOptions
from pulpie_cli.formats.table import format_for
from pulpie_cli.formats.window import Window
from pulpie_cli.pipeline.options import BulkOptions
from pulpie_cli.pipeline.outcomes import Miss
from pulpie_cli.sources.items import may_be_many
from pulpie_cli.sources.lists import InputList
from pulpie_cli.web.options import FetchOptions

EXAMPLES = (
    "pulpie get https://docs.python.org/3/library/queue.html",
    "pulpie get report.pdf --frontmatter -o report.md",
    "pulpie get https://example.com/long --max-chars 20000",
    "pulpie get -i urls.txt --lang en --json -o corpus.jsonl",
)

_CLUSTER_USAGE = "Write: pulpie get 'shards/*.warc.gz' --cluster ADDRESS -o FOLDER"


def command(
    sources: Sources = None,
    *,
    lists: Lists = None,
    url: BaseUrl = None,
    file: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write to this file, not to stdout."),
    ] = None,
    json: JsonFlag = False,
    explain: Annotated[
        bool,
        typer.Option("--explain", help="Say how the content was chosen, and what was dropped."),
    ] = False,
    cluster: Annotated[
        str | None,
        typer.Option(
            "--cluster",
            metavar="ADDRESS",
            help="Convert WARC files on this Dask scheduler, into the folder that -o names.",
        ),
    ] = None,
    form: FormatOptions,
    window: Window,
    bulk: BulkOptions,
    extract: ExtractOptions,
    fetch: FetchOptions,
) -> None:
    """Print pages and documents as Markdown."""
    if json and form.format not in ("markdown", "json"):
        raise BadInput(f"--json and --format {form.format} disagree.", remedy="Give only one.")
    form = replace(form, format="json") if json or (cluster and form.format == "markdown") else form
    given, file = inputs(sources, lists, fetch), None if file == "-" else file
    shared: dict[str, Any] = {"bulk": bulk, "fetch": fetch, "extract": extract}
    if cluster:
        from pulpie_cli.cli.cluster import show_shards
        from pulpie_cli.commands.cluster.client import get_shards

        shards = [each for each in given if isinstance(each, str | InputList)]
        if not file or shards != given:
            raise BadInput("--cluster works from WARC files to a folder.", remedy=_CLUSTER_USAGE)
        done = get_shards(shards, file, cluster=cluster, format=form, window=window, **shared)
        show_shards(done, json=json)
        return
    shared |= {"url": url, "explain": explain}
    results: Iterable[Page | Miss]
    if file:
        results = get_into(given, file, format=form, window=window, **shared)
    else:
        written = format_for(form, window, many=may_be_many(given), detail=extract.detail)
        pages = get_many(given, metadata=form.needs_metadata, window=written.page_window, **shared)
        results = _printed(pages, written)
    for result in tallied(results, given, "converted", prints_results=not file):
        if isinstance(result, Page) and form.format != "json":
            _remark(result, window)


def _printed(results: Iterable[Page | Miss], form: Format) -> Iterator[Page | Miss]:
    writer = Writer(form, output.write)
    is_markdown = form.options.format == "markdown" and form.detail not in NOT_MARKDOWN
    if is_markdown and sys.stdout.isatty():
        from pulpie_cli.cli.terminal.show import show

        styled = partial(show, paged=not form.many)
        writer = Writer(form, lambda text: text and styled(text.lstrip("\n")))
    for result in results:
        writer.put(result)
        yield result
    writer.close()


def _remark(page: Page, window: Window) -> None:
    for line in page.explanation:
        output.note(line)
    for warning in page.warnings:
        output.warn(f"{page.input}: {warning}")
    output.note_the_rest(page, window)
