"""The `pulpie ls` command."""

import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.output import short_path
from pulpie_cli.cli.parameters import Directory, JsonFlag, SiteFilter
from pulpie_cli.commands.ls import Listed, SiteSummary, by_site, ls
from pulpie_cli.library.pages import folders_to_search
from pulpie_cli.text.strings import counted

EXAMPLES = ("pulpie ls", "pulpie ls asyncio --site docs.python.org", "pulpie ls --summary")

_SECONDS_IN = {"year": 365 * 86400, "month": 30 * 86400, "day": 86400, "hour": 3600, "minute": 60}


def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TEXT]", help="Words of the title, URL or file name."),
    ] = None,
    *,
    directory: Directory = None,
    site: SiteFilter = None,
    summary: Annotated[
        bool, typer.Option("--summary", help="Show only each site's page count and age.")
    ] = False,
    json: JsonFlag = False,
) -> None:
    """List saved pages, with a summary by site."""
    text = " ".join(words or ())
    pages = ls(text, directory=directory, site=site)
    if not pages:
        folders = ", ".join(map(str, folders_to_search(directory)))
        output.info(f"No {'such ' if text or site else ''}pages in {folders}.")
    elif json:
        output.write_json(*(by_site(pages) if summary else pages))
    elif summary:
        output.write(_summary(by_site(pages)) + "\n")
    elif sys.stdout.isatty():
        _show(pages)
        output.info("\n" + _summary(by_site(pages)))
    else:
        output.write("".join(f"{page.path}\t{page.title}\t{page.source}\n" for page in pages))


def _show(pages: Sequence[Listed]) -> None:
    from rich.text import Text

    lines = (Text.assemble((short_path(page.path), "magenta"), "  ", page.title) for page in pages)
    output.console().print(Text("\n").join(lines), soft_wrap=True)


def _summary(sites: Sequence[SiteSummary]) -> str:
    rows = [
        (each.site or "(no source)", counted(each.pages, "page"), _ages(each)) for each in sites
    ]
    names, counts = (max(len(row[column]) for row in rows) for column in (0, 1))
    return "\n".join(
        f"{name:{names}}  {count:>{counts}}  {age}".rstrip() for name, count, age in rows
    )


def _ages(site: SiteSummary) -> str:
    ages = " to ".join(dict.fromkeys(filter(None, map(_age, (site.newest, site.oldest)))))
    return f"{ages} old" if ages else ""


def _age(fetched: str) -> str:
    try:
        then = datetime.fromisoformat(fetched)
    except ValueError:
        return ""
    seconds = (datetime.now(UTC) - then.replace(tzinfo=then.tzinfo or UTC)).total_seconds()
    for unit, length in _SECONDS_IN.items():
        if seconds >= length:
            return counted(int(seconds // length), unit)
    return "under a minute"
