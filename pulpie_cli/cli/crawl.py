"""The `pulpie crawl` command."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.parameters import Directory, JsonFlag
from pulpie_cli.commands.crawl import crawl
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.formats.json import to_json_line
from pulpie_cli.library.mirror.results import CrawlResult, CrawlSummary
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.text.strings import format_count
from pulpie_cli.web.options import FetchOptions

EXAMPLES = (
    "pulpie crawl https://docs.python.org/3/tutorial/",
    "pulpie crawl https://example.com/docs/ -d docs/example --exclude '*/blog/*'",
    "pulpie crawl https://example.com/docs/ --dry-run",
)
COMMON_FLAGS = (
    "--directory",
    "--max-pages",
    "--max-depth",
    "--include",
    "--exclude",
    "--prune",
    "--dry-run",
    "--jobs",
    "--delay",
    "--render",
    "--header",
    "--retries",
)

# Beyond these limits the remaining lines are only counted. --json lists them all.
_MAX_CHANGES_ON_TERMINAL = 20
_MAX_LINES_PER_REASON = 3
_MAX_WARNINGS = 10
_URL = re.compile(r"https?://\S*[^\s.,:]")
_LEADING_URL = re.compile(r"\Ahttps?://\S+: ")

QuietFlag = Annotated[bool, typer.Option("--quiet", "-q", help="Print only warnings and errors.")]


def command(
    url: Annotated[str, typer.Argument(metavar="URL", help="The page to start from.")],
    *,
    directory: Directory = None,
    json: JsonFlag = False,
    quiet: QuietFlag = False,
    options: CrawlOptions,
    extract: ExtractOptions,
    fetch: FetchOptions,
) -> None:
    """Save a whole site as Markdown, with a table of contents.

    Pages are found through links, the site's sitemap and its llms.txt. Run the command again to
    update the folder, or to resume an interrupted crawl.
    """
    report = CrawlPrinter(
        json=json, quiet=quiet, dry_run=options.dry_run, list_urls=options.dry_run
    )
    with output.progress("Crawling") as update:
        run = crawl(
            url, directory=directory, options=options, fetch=fetch, extract=extract, progress=update
        )
        with closing(run):
            report.add_results(run)
    report.finish([run.summary])
    if run.summary.limit_reached:
        output.warning(
            f"Stopped at {format_count(options.max_pages, 'page')}, and the site has more. "
            "Raise --max-pages, or set it to 0 for no limit."
        )
    if run.summary.errors:
        raise typer.Exit(output.EXIT_ERROR)


class CrawlPrinter:
    """Prints the results of `crawl` and `sync`.

    On a terminal, lines are buffered until `finish`, so that they do not garble the progress bar.
    """

    def __init__(self, *, json: bool, quiet: bool, dry_run: bool, list_urls: bool = False) -> None:
        self._json, self._dry_run, self._list_urls = json, dry_run, list_urls
        self._quiet = quiet
        self._buffer: list[str] = []
        self._problems: list[CrawlResult] = []

    def add_results(self, results: Iterable[CrawlResult]) -> None:
        """Print or buffer a line for each page that changed."""
        write = self._buffer.append if sys.stdout.isatty() else output.report
        for result in results:
            if result.error:
                self._problems.append(result)
            if self._json:
                write(to_json_line(result))
            elif self._quiet:
                continue
            elif self._list_urls and result.status in ("added", "updated", "unchanged"):
                write(f"{result.source}\n")
            elif result.status in ("added", "updated", "removed"):
                write(f"{result.status} {result.path}\n")

    def finish(self, summaries: Sequence[CrawlSummary]) -> None:
        """Print the buffered lines, the pages that failed or were skipped, and the summaries."""
        lines = self._buffer
        hidden = len(lines) - _MAX_CHANGES_ON_TERMINAL
        if hidden > 0 and not (self._json or self._dry_run):
            lines[_MAX_CHANGES_ON_TERMINAL:] = [f"and {hidden:,} more\n"]
        output.report("".join(lines))
        # A problem that a summary repeats as an error is printed only there.
        errors = {error for summary in summaries for error in summary.errors}
        others = (
            page for page in self._problems if errors.isdisjoint([page.error, page.explanation])
        )
        if not self._quiet:
            for status, messages in _group_by_status(others).items():
                _print_grouped(status, messages)
        for summary in summaries:
            print_messages(summary, quiet=self._quiet)
            if not self._quiet:
                name = f"{summary.name}: " if summary.name else ""
                where = "; nothing was written to" if self._dry_run else " in"
                output.info(f"{name}{summary}{where} {summary.directory}")


def print_messages(summary: CrawlSummary, *, quiet: bool) -> None:
    """Print a summary's errors and first warnings, and its notes unless `quiet`."""
    _print_grouped("error", summary.errors)
    for warning in summary.warnings[:_MAX_WARNINGS]:
        output.warning(warning)
    if (hidden := len(summary.warnings) - _MAX_WARNINGS) > 0:
        output.warning(f"and {hidden:,} more in {summary.name}")
    for note in () if quiet else summary.notes:
        output.info(note)


def _group_by_status(results: Iterable[CrawlResult]) -> dict[str, list[str]]:
    explanations: dict[str, list[str]] = defaultdict(list)
    for result in results:
        explanations[result.status].append(result.explanation)
    return explanations


def _print_grouped(label: str, messages: Iterable[str]) -> None:
    """Print the first few of the messages that differ only in their URLs, and count the others."""
    groups = defaultdict(list)
    for message in messages:
        groups[_URL.sub("it", _LEADING_URL.sub("", message))].append(message)
    for reason, group in groups.items():
        for message in group[:_MAX_LINES_PER_REASON]:
            output.info(f"{label}: {message}")
        if len(group) > _MAX_LINES_PER_REASON:
            output.info(f"{label}: and {len(group) - _MAX_LINES_PER_REASON:,} more: {reason}")
