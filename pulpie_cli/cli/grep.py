"""The `pulpie grep` command."""

import sys
from typing import Annotated

import typer

from pulpie_cli.cli import hits, output
from pulpie_cli.cli.parameters import Directory, JsonFlag, SiteFilter
from pulpie_cli.commands.grep import DEFAULT_LIMIT, grep

EXAMPLES = (
    'pulpie grep "queue join"',
    'pulpie grep --semantic "How do I wait until all the work is done?"',
    "pulpie grep -d docs/reference -- --no-cache",
)


def command(
    query: Annotated[
        list[str],
        typer.Argument(
            metavar="QUERY",
            help='Words, a name or a question. Words in "quotes" must match as a phrase.',
        ),
    ],
    *,
    directory: Directory = None,
    site: SiteFilter = None,
    limit: Annotated[
        int, typer.Option("--limit", "-n", metavar="N", help="Most hits to show.")
    ] = DEFAULT_LIMIT,
    semantic: Annotated[
        bool, typer.Option("--semantic", help="Also match by meaning (the semantic extra).")
    ] = False,
    json: JsonFlag = False,
) -> None:
    """Search saved pages, and show the best passages."""
    text = " ".join(query)
    with output.progress("Indexing") as update:
        found = grep(
            text, directory=directory, site=site, limit=limit, semantic=semantic, progress=update
        )
    if json:
        output.write_json(*found.hits)
    elif sys.stdout.isatty():
        hits.show(found.hits, text)
    else:
        hits.write_plain(found.hits)
    if not found.hits:
        output.info(
            f"No match{f' on {site}' if site else ''} in {', '.join(map(str, found.folders))}."
        )
    if found.suggestion:
        output.info(f"Did you mean: {found.suggestion}")
    if not found.hits:
        raise typer.Exit(output.EXIT_NO_MATCH)
