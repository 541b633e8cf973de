"""The `pulpie grep` command."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.parameters import Directory, JsonFlag, SiteFilter
from pulpie_cli.commands.grep import DEFAULT_LIMIT, Hit, grep
from pulpie_cli.search.query import parse_query
from pulpie_cli.search.snippets import build_snippet, find_matches
from pulpie_cli.text.strings import strip_controls

EXAMPLES = (
    'pulpie grep "queue join"',
    'pulpie grep --semantic "How do I wait until all the work is done?"',
    "pulpie grep -d docs/reference -- --no-cache",
)

_PARTIAL_LABEL = " (partial match)"
_SNIPPET_INDENT = 4


def command(
    query: Annotated[
        list[str],
        typer.Argument(
            metavar="QUERY",
            help='Words, an identifier, a question or an "exact phrase".',
        ),
    ],
    *,
    directory: Directory = None,
    site: SiteFilter = None,
    limit: Annotated[
        int, typer.Option("--limit", "-n", metavar="N", help="Maximum results to show.")
    ] = DEFAULT_LIMIT,
    semantic: Annotated[
        bool, typer.Option("--semantic", help="Also match by meaning (needs the semantic extra).")
    ] = False,
    json: JsonFlag = False,
) -> None:
    """Search saved pages, and show the best matching passages."""
    text = " ".join(query)
    with output.progress("Indexing") as update:
        result = grep(
            text, directory=directory, site=site, limit=limit, semantic=semantic, progress=update
        )
    if json:
        output.write_json(*result.hits)
    elif sys.stdout.isatty():
        print_styled_hits(result.hits, text)
    else:
        _print_plain_hits(result.hits)
    if not result.hits:
        output.info(
            f"No match{f' on {site}' if site else ''} in {', '.join(map(str, result.folders))}."
        )
    if result.suggestion:
        output.info(f"Did you mean: {result.suggestion}")
    if not result.hits:
        raise typer.Exit(output.EXIT_NO_MATCH)


def _print_plain_hits(hits: Sequence[Hit]) -> None:
    """Print each whole passage under its location, so that a program need not open the file."""
    blocks = []
    for hit in hits:
        label = f"{hit.heading or hit.title}{_PARTIAL_LABEL * hit.partial}"
        location = f"{hit.path}:{hit.line}: {label}"
        blocks.append("\n".join([*filter(None, [location, hit.source]), "", hit.text, ""]))
    output.write("\n--\n".join(blocks))


def print_styled_hits(hits: Sequence[Hit], text: str) -> None:
    """Print only the best lines of each passage, to fit a screen, and highlight the matches."""
    from rich.padding import Padding
    from rich.text import Text

    console, query = output.console(), parse_query(text)

    def highlight(line: str, style: str = "") -> Text:
        styled = Text(strip_controls(line), style)
        for start, end, _ in find_matches(styled.plain, query):
            styled.stylize("bold red", start, end)
        return styled

    for number, hit in enumerate(hits):
        heading = highlight(hit.heading or hit.title, "bold").append(
            _PARTIAL_LABEL * hit.partial, "yellow"
        )
        location = Text.assemble(
            (output.short_path(hit.path), "magenta"), ":", (str(hit.line), "green")
        )
        if number:
            console.print()
        console.print(heading)
        # Paths and URLs are not wrapped, so that they stay clickable.
        console.print(location, soft_wrap=True)
        if hit.source:
            console.print(Text(strip_controls(hit.source), "dim"), soft_wrap=True)
        for line in build_snippet(hit.text, hit.heading, query):
            console.print(Padding(highlight(line), (0, 0, 0, _SNIPPET_INDENT), expand=False))
