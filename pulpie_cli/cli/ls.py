"""The `pulpie ls` command."""

import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.parameters import JsonFlag
from pulpie_cli.cli.places import DirectoryList, SiteList, SourceList, split_off_paths
from pulpie_cli.commands.ls import Listed, SourceSummary, ls, summarize_by_source
from pulpie_cli.library.scope import PageScope
from pulpie_cli.text.strings import format_count

EXAMPLES = ("pulpie ls", "pulpie ls asyncio --site docs.python.org", "pulpie ls --summary")

_SECONDS_PER_UNIT = {
    "year": 365 * 86400,
    "month": 30 * 86400,
    "day": 86400,
    "hour": 3600,
    "minute": 60,
}


def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TEXT] [DIR]...", help="Words of a title, URL or file name; folders."
        ),
    ] = None,
    *,
    directory: DirectoryList = None,
    source: SourceList = None,
    site: SiteList = None,
    summary: Annotated[
        bool,
        typer.Option("--summary", help="Show only the sources, with versions and page counts."),
    ] = False,
    json: JsonFlag = False,
) -> None:
    """List saved pages, with a summary by source."""
    text, directory = split_off_paths(words or (), directory, min_words=0)
    pages = ls(text, directory=directory, site=site, source=source)
    if not pages:
        scope = PageScope(directory, site=site, source=source)
        output.info(f"No {'matching ' if text else ''}pages in {scope}.")
    elif json:
        output.write_json(*(summarize_by_source(pages) if summary else pages))
    elif summary:
        output.write(_format_summary(summarize_by_source(pages)) + "\n")
    elif sys.stdout.isatty():
        _print_styled(pages)
        output.info("\n" + _format_summary(summarize_by_source(pages)))
    else:
        output.write("".join(f"{page.path}\t{page.title}\t{page.source}\n" for page in pages))


def _print_styled(pages: Sequence[Listed]) -> None:
    from rich.text import Text

    lines = (
        Text.assemble((output.short_path(page.path), "magenta"), "  ", page.title) for page in pages
    )
    output.console().print(Text("\n").join(lines), soft_wrap=True)


def _format_summary(sources: Sequence[SourceSummary]) -> str:
    """Return a table of the sources, without the columns that none of them has a value for."""
    counts = [format_count(source.pages, "page") for source in sources]
    columns = [
        [source.source_name or "(no source)" for source in sources],
        [source.version for source in sources],
        [source.match for source in sources],
        [count.rjust(max(map(len, counts))) for count in counts],
        [_format_age_range(source) for source in sources],
    ]
    widths = [max(map(len, column)) for column in columns]
    return "\n".join(
        "  ".join(
            cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width
        ).rstrip()
        for row in zip(*columns, strict=True)
    )


def _format_age_range(source: SourceSummary) -> str:
    ages = " to ".join(
        dict.fromkeys(filter(None, map(_format_age, (source.newest, source.oldest))))
    )
    return f"{ages} old" if ages else ""


def _format_age(fetched: str) -> str:
    try:
        fetched_at = datetime.fromisoformat(fetched)
    except ValueError:
        return ""
    seconds = (
        datetime.now(UTC) - fetched_at.replace(tzinfo=fetched_at.tzinfo or UTC)
    ).total_seconds()
    for unit, length in _SECONDS_PER_UNIT.items():
        if seconds >= length:
            return format_count(int(seconds // length), unit)
    return "under a minute"
