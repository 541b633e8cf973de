"""The `pulpie ls` command."""

import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.parameters import Directory, JsonFlag, SiteFilter
from pulpie_cli.commands.ls import Listed, SiteSummary, ls, summarize_by_site
from pulpie_cli.library.pages import folders_to_search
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
        typer.Argument(metavar="[TEXT]", help="Filter by words in the title, URL or file name."),
    ] = None,
    *,
    directory: Directory = None,
    site: SiteFilter = None,
    summary: Annotated[
        bool, typer.Option("--summary", help="Show only the page count and age for each site.")
    ] = False,
    json: JsonFlag = False,
) -> None:
    """List saved pages, with a summary by site."""
    text = " ".join(words or ())
    pages = ls(text, directory=directory, site=site)
    if not pages:
        folders = ", ".join(map(str, folders_to_search(directory)))
        output.info(f"No {'matching ' if text or site else ''}pages in {folders}.")
    elif json:
        output.write_json(*(summarize_by_site(pages) if summary else pages))
    elif summary:
        output.write(_format_summary(summarize_by_site(pages)) + "\n")
    elif sys.stdout.isatty():
        _print_styled(pages)
        output.info("\n" + _format_summary(summarize_by_site(pages)))
    else:
        output.write("".join(f"{page.path}\t{page.title}\t{page.source}\n" for page in pages))


def _print_styled(pages: Sequence[Listed]) -> None:
    from rich.text import Text

    lines = (
        Text.assemble((output.short_path(page.path), "magenta"), "  ", page.title) for page in pages
    )
    output.console().print(Text("\n").join(lines), soft_wrap=True)


def _format_summary(sites: Sequence[SiteSummary]) -> str:
    rows = [
        (site.site or "(no source)", format_count(site.pages, "page"), _format_age_range(site))
        for site in sites
    ]
    name_width, count_width = (max(len(row[column]) for row in rows) for column in (0, 1))
    return "\n".join(
        f"{name:{name_width}}  {count:>{count_width}}  {age}".rstrip() for name, count, age in rows
    )


def _format_age_range(site: SiteSummary) -> str:
    ages = " to ".join(dict.fromkeys(filter(None, map(_format_age, (site.newest, site.oldest)))))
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
