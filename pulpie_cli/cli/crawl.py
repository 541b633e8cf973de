"""pulpie crawl"""

from contextlib import closing
from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.crawl_report import CrawlReport
from pulpie_cli.cli.parameters import Directory, JsonFlag
from pulpie_cli.cli.progress import progress
from pulpie_cli.commands.crawl import crawl
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.text.strings import counted
from pulpie_cli.web.options import FetchOptions

EXAMPLES = (
    "pulpie crawl https://docs.python.org/3/tutorial/",
    "pulpie crawl https://example.com/docs/ -d docs/example --exclude '*/changelog/*'",
    "pulpie crawl https://example.com/docs/ --dry-run",
)


def command(
    url: Annotated[str, typer.Argument(metavar="URL", help="The page to start from.")],
    *,
    directory: Directory = None,
    json: JsonFlag = False,
    options: CrawlOptions,
    extract: ExtractOptions,
    fetch: FetchOptions,
) -> None:
    """Save a site's pages as Markdown, with a table of contents."""
    report = CrawlReport(json=json, is_dry=options.dry_run, as_urls=options.dry_run)
    with progress("Crawling") as update:
        run = crawl(
            url, directory=directory, options=options, fetch=fetch, extract=extract, progress=update
        )
        with closing(run):
            report.take(run)
    report.finish([run.summary])
    if run.summary.limit_reached:
        output.warn(
            f"Stopped at {counted(options.max_pages, 'page')}, and the site has more. "
            "Raise --max-pages, or give 0 for all."
        )
    if run.summary.errors:
        raise typer.Exit(output.EXIT_ERROR)
