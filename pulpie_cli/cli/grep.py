"""The `pulpie grep` command."""

import math
import sys
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Annotated

import typer

from pulpie_cli.cli import output
from pulpie_cli.cli.grep_lines import LineOptions, print_lines
from pulpie_cli.cli.parameters import JsonFlag
from pulpie_cli.cli.places import DirectoryList, SiteList, SourceList, split_off_paths
from pulpie_cli.commands.grep import DEFAULT_LIMIT, Found, Hit, grep
from pulpie_cli.commands.short_hits import DEFAULT_MAX_CHARS, ShortHit, shorten_hits
from pulpie_cli.core.errors import BadInput
from pulpie_cli.library.scope import PageScope
from pulpie_cli.search.identifiers import shorten_heading_path
from pulpie_cli.search.query import Query
from pulpie_cli.search.snippets import build_snippet, find_matches
from pulpie_cli.text.strings import format_count, strip_controls

if TYPE_CHECKING:
    from rich.text import Text

EXAMPLES = (
    'pulpie grep "queue join"',
    'pulpie grep --semantic "How do I wait until all the work is done?"',
    "pulpie grep -d docs/reference -- --no-cache",
    'pulpie grep -F "Queue.join(" -C 2',
)
COMMON_FLAGS = (
    "--directory",
    "--source",
    "--site",
    "--limit",
    "--max-chars",
    "--fixed-strings",
    "--regexp",
    "--json",
)

_SEPARATOR = "\n--\n"
_SNIPPET_INDENT = 4
# For the command's own line, the messages around the hits, and the next prompt.
_RESERVED_ROWS = 5


def command(
    context_of_call: typer.Context,
    query: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="QUERY [DIR]...",
            help='Words, a name, a question or an "exact phrase".',
        ),
    ] = None,
    *,
    directory: DirectoryList = None,
    source: SourceList = None,
    site: SiteList = None,
    limit: Annotated[
        int, typer.Option("--limit", "-n", metavar="N", help="Maximum results to show.")
    ] = DEFAULT_LIMIT,
    max_chars: Annotated[
        int | None,
        typer.Option(
            "--max-chars",
            metavar="N",
            min=1,
            help=f"Print at most N characters. A pipe gets {DEFAULT_MAX_CHARS} by default, "
            "and --json always has whole passages.",
        ),
    ] = None,
    semantic: Annotated[
        bool, typer.Option("--semantic", help="Also match by meaning (needs the semantic extra).")
    ] = False,
    json: JsonFlag = False,
    lines: LineOptions,
) -> None:
    """Search saved pages, and show the best matching passages.

    With -F or -e it prints every matching line as path:line:text instead. Exits with 1 if nothing
    matches, or if the query is a name of an API that no page has.
    """
    arguments = query or []
    if not (arguments or lines.regexp):
        raise BadInput("There is no query.", remedy="See pulpie grep --help.")
    if lines.wants_lines:
        if semantic:
            raise BadInput("--semantic finds passages, not lines.", remedy="Remove it.")
        # As for grep, all that follows the pattern is a path.
        patterns, paths = lines.regexp or arguments[:1], arguments[0 if lines.regexp else 1 :]
        scope = PageScope([*(directory or ()), *paths] or None, site=site, source=source)
        origin = context_of_call.get_parameter_source("limit")
        max_lines = None if origin and origin.name == "DEFAULT" else limit
        if not print_lines(patterns, scope, lines, limit=max_lines, max_chars=max_chars, json=json):
            output.info(f"No match in {scope}.")
            raise typer.Exit(output.EXIT_NO_MATCH)
        return
    text, directory = split_off_paths(arguments, directory, min_words=1)
    with output.progress("Indexing") as update:
        found = grep(
            text,
            directory=directory,
            site=site,
            source=source,
            limit=limit,
            semantic=semantic,
            progress=update,
        )
    notice = found.missing or found.caution or (not found.hits and f"No match in {found.searched}.")
    if notice:
        output.info(notice)
    if json:
        output.write_json(*found.hits)
    elif sys.stdout.isatty() and max_chars is None:
        print_styled_hits(found)
    else:
        _print_plain_hits(found, max_chars or DEFAULT_MAX_CHARS)
    if found.suggestion and not (found.missing and found.missing.nearest):
        output.info(f"Did you mean: {found.suggestion}")
    if found.missing or not found.hits:
        raise typer.Exit(output.EXIT_NO_MATCH)


def _print_plain_hits(found: Found, max_chars: int) -> None:
    """Print the best passages under their locations, so that a program need not open the files."""
    shown = shorten_hits(found, max_chars, lambda short: len(_format_hit(short)) + len(_SEPARATOR))
    output.write(_SEPARATOR.join(map(_format_hit, shown)))
    if left := len(found.distinct_hits) - len(shown):
        output.info(f"{format_count(left, 'more hit')} did not fit; raise --max-chars.")


def _format_hit(short: ShortHit) -> str:
    if not short.is_whole:
        return f"{short.as_line()}\n"
    location = f"{short.hit.path}:{short.hit.line}: {short.label}"
    header = filter(None, [location, short.hit.source, short.other_places])
    return "\n".join([*header, "", short.text, ""])


def print_styled_hits(found: Found) -> None:
    """Print the best lines of each passage, and highlight the matches.

    So that the first hit and the notice above it stay on the screen, the last hits get only a row
    each. If even those do not fit, all go to the pager. Hits for a missing name are only rows.
    """
    from pulpie_cli.cli.terminal.pager import print_rows

    console, query, hits = output.console(), found.query, found.distinct_hits
    blocks = [list(_render_hit(hit, query)) for hit in hits]
    rows = [_render_row(hit, query) for hit in hits]
    notice = str(found.missing or found.caution or "")
    room = console.height - _RESERVED_ROWS - len(notice) // console.width
    if found.missing:
        print_rows(rows[: max(room, 0)])
        return
    for count in range(len(hits), 0, -1):
        screen = [*chain.from_iterable(blocks[:count]), *rows[count:]]
        if sum(max(1, math.ceil(row.cell_len / console.width)) for row in screen) <= room:
            break
    else:
        screen = list(chain.from_iterable(blocks))
    if screen:
        print_rows(screen if screen[-1] else screen[:-1])


def _render_hit(hit: Hit, query: Query) -> Iterator["Text"]:
    from rich.text import Text

    console, short = output.console(), ShortHit(hit, "", is_whole=True)
    yield from _highlight(short.label, query, "bold").wrap(console, console.width)
    # Paths and URLs are not wrapped, so that they stay clickable.
    yield _render_location(hit)
    for note in filter(None, [hit.source, short.other_places]):
        yield Text(strip_controls(note), "dim")
    for line in build_snippet(hit.text, hit.heading, query):
        for row in _highlight(line, query).wrap(console, console.width - _SNIPPET_INDENT):
            yield Text(" " * _SNIPPET_INDENT) + row
    yield Text()


def _render_row(hit: Hit, query: Query) -> "Text":
    """Return a hit's location, and as much of the end of its headings as fits beside that."""
    location, label = _render_location(hit), ShortHit(hit, "").label
    room = max(output.console().width - location.cell_len - len(": …"), 0)
    label = label if len(label) <= room else shorten_heading_path(hit.heading or hit.title)
    label = label if len(label) <= room else f"…{label[len(label) - room :]}"
    return location.append(": ").append(_highlight(label, query))


def _render_location(hit: Hit) -> "Text":
    from rich.text import Text

    return Text.assemble((output.short_path(hit.path), "magenta"), ":", (str(hit.line), "green"))


def _highlight(line: str, query: Query, style: str = "") -> "Text":
    from rich.text import Text

    styled = Text(strip_controls(line), style)
    for start, end, _ in find_matches(styled.plain, query):
        styled.stylize("bold red", start, end)
    return styled
