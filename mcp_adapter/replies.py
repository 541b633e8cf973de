"""Results as text for a model: bounded, and saying how to get the rest."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from mcp_adapter.arguments import DEFAULT_CHARS, MOST_URLS
from pulpie_cli.commands.cat import Reading
from pulpie_cli.commands.get import Page
from pulpie_cli.commands.grep import Found, Hit
from pulpie_cli.commands.ls import Listed, by_site
from pulpie_cli.commands.rm import Removed
from pulpie_cli.commands.save import Saved
from pulpie_cli.pipeline.outcomes import Failed, Miss
from pulpie_cli.sources.crawl.results import CrawlResult, CrawlSummary
from pulpie_cli.text.strings import counted

_LIST_CHARS = 12_000
_ASIDE_CHARS = 2_000
_LINE_CHARS = 1_000


def clipped(text: str, most_chars: int = _LINE_CHARS) -> str:
    return text if len(text) <= most_chars else text[: most_chars - 1] + "…"


def _leading(items: Iterable[str], room: int) -> list[str]:
    """As many of the first items as fit in `room` characters, and at least one."""
    kept: list[str] = []
    for item in items:
        if kept and len(item) > room:
            break
        kept.append(clipped(item, room))
        room -= len(item) + 1
    return kept


def _lines(items: Sequence[str], room: int = _ASIDE_CHARS, rest: str = "") -> list[str]:
    kept = _leading(map(clipped, items), room)
    left = len(items) - len(kept)
    return [*kept, f"… and {left:,} more.{rest}"] if left else kept


def _warnings(result: Page | Saved) -> list[str]:
    return _lines([f"Warning: {warning}" for warning in result.warnings])


def page(result: Page | Reading, go_on: str = "Call again") -> str:
    notes = [f"Source: {clipped(result.source)}"] if result.source else []
    if isinstance(result, Page):
        notes += _warnings(result)
    else:
        notes.append(f"File: {result.path}")
    if result.omitted:
        notes.append(f"Sections left out: {'; '.join(_lines(result.omitted))}")
    if result.next_offset is not None:
        notes.append(
            f"Cut short; the whole has {result.total_chars:,} characters."
            f" {go_on} with offset={result.next_offset} for more."
        )
    markdown = result.markdown or f"Nothing here; the whole has {result.total_chars:,} characters."
    return "\n".join([markdown.rstrip("\n"), "", "---", *notes]) if notes else markdown


def _one_of_many(result: Page | Miss) -> str:
    if isinstance(result, Page):
        return page(result, "Call fetch_markdown")
    if isinstance(result, Failed):
        return f"Error: {clipped(result.error)}"
    return f"Skipped: {clipped(result.reason)}"


def pages(results: Sequence[Page | Miss], asked: int) -> str:
    parts = [f"=== {clipped(result.input)} ===\n{_one_of_many(result)}" for result in results]
    if asked > len(results):
        parts.append(f"Only the first {MOST_URLS} URLs were fetched. Call again with the others.")
    return "\n\n".join(parts)


def saved(result: Saved) -> str:
    return "\n".join(
        [
            f"{result.status.capitalize()}: {result.path}",
            f"Title: {clipped(result.title)}",
            f"Source: {clipped(result.source)}",
            *_warnings(result),
            *_lines(result.outline, rest=" read_saved with outline=true lists them all."),
        ]
    )


def crawled(summary: CrawlSummary, problems: Sequence[CrawlResult]) -> str:
    lines = [str(summary), f"Folder: {summary.directory}"]
    if summary.index:
        lines.append(f"Table of contents: {summary.index}")
    if summary.unfinished:
        lines.append("Time ran out before the crawl ended. Make the same call again to continue.")
    elif summary.limit_reached:
        lines.append("The site has more pages than max_pages. Raise it, or narrow path_prefix.")
    lines += _lines(summary.notes)
    # Failures first, since a long list is cut.
    told = sorted(problems, key=lambda each: each.status != "failed")
    return "\n".join([*lines, *_lines([f"{each.status}: {each.explanation}" for each in told])])


def listing(found: Sequence[Listed], offset: int) -> str:
    if not found:
        return "No saved page matches. Add pages with save_markdown or crawl_docs."
    rows = (clipped(f"{each.path} | {each.title} | {each.source}") for each in found[offset:])
    shown = _leading(rows, _LIST_CHARS)
    sites = [f"{each.site or 'no source'} ({each.pages:,})" for each in by_site(found)]
    lines = [f"{counted(len(found), 'page')}: {', '.join(_lines(sites))}", *shown]
    if (end := offset + len(shown)) < len(found):
        lines.append(f"Call again with offset={end} for more, or narrow it with query or site.")
    return "\n".join(lines)


def hits(found: Found) -> str:
    near = f" Did you mean: {clipped(found.suggestion)}" if found.suggestion else ""
    if not found.hits:
        return f"No match in {_folders(found.folders)}.{near}"
    shown = _leading(map(_hit, found.hits), DEFAULT_CHARS)
    left = len(found.hits) - len(shown)
    more = f" {counted(left, 'more hit')} did not fit; narrow the query." if left else ""
    return "\n\n".join([*shown, f"read_saved gives a hit's whole section or page.{more}{near}"])


def _folders(folders: Sequence[Path]) -> str:
    return ", ".join(_lines([str(folder) for folder in folders]))


def _hit(hit: Hit) -> str:
    partial = " (partial match)" if hit.partial else ""
    lines = [
        f"=== {clipped(hit.heading or hit.title)}{partial} ===",
        f"File: {hit.path}:{hit.line}",
        *([f"Source: {clipped(hit.source)}"] if hit.source else []),
    ]
    return "\n".join([*lines, "", hit.text.rstrip("\n")])


def removed(results: Sequence[Removed], dry_run: bool) -> str:
    heading = f"{'Would remove' if dry_run else 'Removed'} {counted(len(results), 'page')}."
    return "\n".join([heading, *_lines([str(each.path) for each in results])])
