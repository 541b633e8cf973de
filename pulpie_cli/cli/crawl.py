"""pulpie crawl"""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.parameters import Directory, JsonFlag
from pulpie_cli.cli.progress import progress
from pulpie_cli.commands.crawl import crawl
from pulpie_cli.crawler.options import CrawlOptions
from pulpie_cli.crawler.results import Result, Summary
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.text import counted
from pulpie_cli.web.options import FetchOptions

EXAMPLES = (
    "pulpie crawl https://docs.python.org/3/tutorial/",
    "pulpie crawl https://example.com/docs/ -d docs/example --exclude '*/changelog/*'",
    "pulpie crawl https://example.com/docs/ --dry-run",
)

# The rest are counted, and --json has them all.
_SHOWN_FOR_A_REASON = 3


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
    with progress("Crawling") as update:
        run = crawl(
            url, directory=directory, options=options, fetch=fetch, extract=extract, progress=update
        )
        with closing(run):
            misses = show_results(run, json=json, as_urls=options.dry_run)
    summary = run.summary
    show_misses(misses, [summary])
    if summary.limit_reached:
        output.warn(
            f"Stopped at {counted(options.max_pages, 'page')}, and the site has more. "
            "Raise --max-pages, or give 0 for all."
        )
    show_summary(summary, is_dry=options.dry_run)
    if summary.errors:
        raise typer.Exit(output.EXIT_ERROR)


def show_results(results: Iterable[Result], *, json: bool, as_urls: bool = False) -> list[Result]:
    """Print each change, or each URL. Returns the results that have a reason to show."""
    misses = []
    for result in results:
        if result.error:
            misses.append(result)
        if json:
            output.write_json(result)
        elif as_urls and result.status in ("added", "updated", "unchanged"):
            output.write(f"{result.source}\n")
        elif result.status in ("added", "updated", "removed"):
            output.write(f"{result.status} {result.path}\n")
    return misses


def show_misses(misses: list[Result], summaries: Iterable[Summary]) -> None:
    errors = {error for summary in summaries for error in summary.errors}
    reasons: Counter[str] = Counter()
    for miss in misses:
        reason = miss.error or ""
        if reason in errors:
            continue
        kind = reason.replace(miss.source, "it")
        reasons[kind] += 1
        if miss.status == "failed" or miss.path or reasons[kind] <= _SHOWN_FOR_A_REASON:
            subject = "" if miss.source in reason else f"{miss.source}: "
            output.note(f"{miss.status}: {subject}{reason}")
            reasons[kind] -= miss.status == "failed" or bool(miss.path)
    for reason, count in reasons.items():
        if count > _SHOWN_FOR_A_REASON:
            output.note(f"skipped {count - _SHOWN_FOR_A_REASON:,} more: {reason}")


def show_summary(summary: Summary, *, is_dry: bool) -> None:
    for note in summary.notes:
        output.note(note)
    for error in summary.errors:
        output.complain(error)
    ending = "; nothing was written to" if is_dry else " in"
    output.note(f"{summary.name}{summary.name and ': '}{summary}{ending} {summary.directory}")
