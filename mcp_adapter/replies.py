"""Format results as text for a model: limited in length, and saying how to get the rest."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from mcp_adapter.arguments import DEFAULT_CHARS, MAX_URLS
from pulpie_cli.commands.cat import Reading
from pulpie_cli.commands.get import Page
from pulpie_cli.commands.grep import Found, Hit
from pulpie_cli.commands.ls import Listed, summarize_by_site
from pulpie_cli.commands.rm import Removed
from pulpie_cli.commands.save import Saved
from pulpie_cli.library.mirror.results import CrawlResult, CrawlSummary
from pulpie_cli.pipeline.items import Failed, Unconverted
from pulpie_cli.text.strings import format_count

_MAX_LIST_CHARS = 12_000
_MAX_NOTES_CHARS = 2_000
_MAX_LINE_CHARS = 1_000


def truncate(text: str, max_chars: int = _MAX_LINE_CHARS) -> str:
    return text if len(text) <= max_chars else text[: max_chars - 1] + "…"


def _take_fitting(items: Iterable[str], max_chars: int) -> list[str]:
    """Return as many of the first items as fit in `max_chars` characters, and at least one."""
    kept: list[str] = []
    for item in items:
        if kept and len(item) > max_chars:
            break
        kept.append(truncate(item, max_chars))
        max_chars -= len(item) + 1
    return kept


def _limit_lines(
    items: Sequence[str], max_chars: int = _MAX_NOTES_CHARS, rest: str = ""
) -> list[str]:
    """Return the lines that fit, and then one that counts the others and ends with `rest`."""
    kept = _take_fitting(map(truncate, items), max_chars)
    left = len(items) - len(kept)
    return [*kept, f"… and {left:,} more.{rest}"] if left else kept


def _warnings(result: Page | Saved) -> list[str]:
    return _limit_lines([f"Warning: {warning}" for warning in result.warnings])


def format_page(result: Page | Reading, how_to_continue: str = "Call again") -> str:
    notes = [f"Source: {truncate(result.source)}"] if result.source else []
    if isinstance(result, Page):
        notes += _warnings(result)
    else:
        notes.append(f"File: {result.path}")
    if result.omitted:
        notes.append(f"Sections left out: {'; '.join(_limit_lines(result.omitted))}")
    if result.next_offset is not None:
        notes.append(
            f"Cut short; the whole has {result.total_chars:,} characters."
            f" {how_to_continue} with offset={result.next_offset} for more."
        )
    markdown = result.markdown or f"Nothing here; the whole has {result.total_chars:,} characters."
    return "\n".join([markdown.rstrip("\n"), "", "---", *notes]) if notes else markdown


def _format_one_of_many(result: Page | Unconverted) -> str:
    if isinstance(result, Page):
        return format_page(result, "Call fetch_markdown")
    if isinstance(result, Failed):
        return f"Error: {truncate(result.error)}"
    return f"Skipped: {truncate(result.reason)}"


def format_pages(results: Sequence[Page | Unconverted], requested: int) -> str:
    parts = [
        f"=== {truncate(result.input)} ===\n{_format_one_of_many(result)}" for result in results
    ]
    if requested > len(results):
        parts.append(f"Only the first {MAX_URLS} URLs were fetched. Call again with the others.")
    return "\n\n".join(parts)


def format_saved(result: Saved) -> str:
    return "\n".join(
        [
            f"{result.status.capitalize()}: {result.path}",
            f"Title: {truncate(result.title)}",
            f"Source: {truncate(result.source)}",
            *_warnings(result),
            *_limit_lines(result.outline, rest=" read_saved with outline=true lists them all."),
        ]
    )


def format_crawl(summary: CrawlSummary, problems: Sequence[CrawlResult]) -> str:
    lines = [str(summary), f"Folder: {summary.directory}"]
    if summary.index:
        lines.append(f"Table of contents: {summary.index}")
    if summary.unfinished:
        lines.append("Time ran out before the crawl ended. Make the same call again to continue.")
    elif summary.limit_reached:
        lines.append("The site has more pages than max_pages. Raise it, or narrow path_prefix.")
    lines += _limit_lines(summary.notes)
    # Failures first, since a long list is cut.
    ordered = sorted(problems, key=lambda result: result.status != "failed")
    return "\n".join(
        [*lines, *_limit_lines([f"{result.status}: {result.explanation}" for result in ordered])]
    )


def format_listing(found: Sequence[Listed], offset: int) -> str:
    if not found:
        return "No saved page matches. Add pages with save_markdown or crawl_docs."
    rows = (truncate(f"{page.path} | {page.title} | {page.source}") for page in found[offset:])
    shown = _take_fitting(rows, _MAX_LIST_CHARS)
    sites = [f"{site.site or 'no source'} ({site.pages:,})" for site in summarize_by_site(found)]
    lines = [f"{format_count(len(found), 'page')}: {', '.join(_limit_lines(sites))}", *shown]
    if (end := offset + len(shown)) < len(found):
        lines.append(f"Call again with offset={end} for more, or narrow it with query or site.")
    return "\n".join(lines)


def format_hits(found: Found) -> str:
    near = f" Did you mean: {truncate(found.suggestion)}" if found.suggestion else ""
    if not found.hits:
        return f"No match in {_folders(found.folders)}.{near}"
    shown = _take_fitting(map(_format_hit, found.hits), DEFAULT_CHARS)
    left = len(found.hits) - len(shown)
    more = f" {format_count(left, 'more hit')} did not fit; narrow the query." if left else ""
    return "\n\n".join([*shown, f"read_saved gives a hit's whole section or page.{more}{near}"])


def _folders(folders: Sequence[Path]) -> str:
    return ", ".join(_limit_lines([str(folder) for folder in folders]))


def _format_hit(hit: Hit) -> str:
    partial = " (partial match)" if hit.partial else ""
    lines = [
        f"=== {truncate(hit.heading or hit.title)}{partial} ===",
        f"File: {hit.path}:{hit.line}",
        *([f"Source: {truncate(hit.source)}"] if hit.source else []),
    ]
    return "\n".join([*lines, "", hit.text.rstrip("\n")])


def format_removed(results: Sequence[Removed], dry_run: bool) -> str:
    heading = f"{'Would remove' if dry_run else 'Removed'} {format_count(len(results), 'page')}."
    return "\n".join([heading, *_limit_lines([str(page.path) for page in results])])
