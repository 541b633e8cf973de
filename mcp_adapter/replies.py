"""Format results as text for a model: limited in length, and saying how to get the rest."""

from collections.abc import Callable, Iterable, Sequence

from mcp_adapter.arguments import DEFAULT_CHARS, DEFAULT_TEXT_BYTES, MAX_URLS
from pulpie_cli.commands.add import Added, NotAdded
from pulpie_cli.commands.cat import Reading
from pulpie_cli.commands.get import Page
from pulpie_cli.commands.grep import Found
from pulpie_cli.commands.ls import Listed, SourceSummary, summarize_by_source
from pulpie_cli.commands.rm import Removed
from pulpie_cli.commands.save import Saved
from pulpie_cli.commands.share_store import ShareSummary
from pulpie_cli.commands.short_hits import ShortHit, shorten_hits
from pulpie_cli.library.mirror.results import CrawlResult, CrawlSummary
from pulpie_cli.library.scope import format_source
from pulpie_cli.pipeline.items import Failed, Unconverted
from pulpie_cli.text.layout import close_last_block
from pulpie_cli.text.strings import format_count, one_line

Reword = Callable[[str], str]
"""A function that adapts one of pulpie's messages to the tool that was called."""

# Limits are in bytes of UTF-8, which clients count, or estimate tokens from.
_MAX_LIST_BYTES = 12_000
_MAX_NOTES_BYTES = 2_000
# Below the sources, a list that was not narrowed needs only show what the pages are like.
_MAX_OVERVIEW_BYTES = 2_000
_MAX_LINE_BYTES = 1_000
_MAX_TITLE_BYTES = 300
# The pages of one reply share this much for each of: URL, source, warnings and omitted headings.
_SHARED_NOTE_BYTES = 1_200
_ELLIPSIS = "…"


class FailedReply(Exception):
    """A whole reply, which is to be sent as a tool error."""


def truncate(text: str, max_bytes: int = _MAX_LINE_BYTES) -> str:
    if _size(text) <= max_bytes:
        return text
    start = text.encode(errors="replace")[: max_bytes - _size(_ELLIPSIS)]
    return start.decode(errors="ignore") + _ELLIPSIS


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _take_fitting(items: Iterable[str], max_bytes: int) -> list[str]:
    """Return as many of the first items as fit with their separators, and at least one."""
    kept: list[str] = []
    for item in items:
        if kept and _size(item) > max_bytes:
            break
        kept.append(truncate(item, max_bytes))
        max_bytes -= _size(item) + len("; ")
    return kept


def _limit_lines(
    items: Sequence[str], max_bytes: int = _MAX_NOTES_BYTES, rest: str = ""
) -> list[str]:
    """Return the lines that fit, and then one that counts the others and ends with `rest`."""
    kept = _take_fitting(map(truncate, items), max_bytes)
    left = len(items) - len(kept)
    return [*kept, f"… and {left:,} more.{rest}"] if left else kept


def _warnings(result: Page | Saved, reword: Reword) -> list[str]:
    return [f"Warning: {reword(warning)}" for warning in result.warnings]


def format_page(
    result: Page | Reading,
    reword: Reword,
    how_to_continue: str = "Call again",
    note_bytes: int = _MAX_NOTES_BYTES,
) -> str:
    notes = [f"Source: {truncate(result.source, note_bytes)}"] if result.source else []
    if isinstance(result, Page):
        notes += _limit_lines(_warnings(result, reword), note_bytes)
    else:
        source = format_source(result.source_name, result.version)
        notes.append(f"File: {result.path}{f' [{truncate(source)}]' if result.version else ''}")
    if result.omitted:
        notes.append(f"Sections left out: {'; '.join(_limit_lines(result.omitted, note_bytes))}")
    if result.next_offset is not None:
        notes.append(
            f"Cut short; the whole has {result.total_chars:,} characters."
            f" {how_to_continue} with offset={result.next_offset} for more."
        )
    markdown = result.markdown or f"Nothing here; the whole has {result.total_chars:,} characters."
    return (
        "\n".join([close_last_block(markdown).rstrip("\n"), "", "---", *notes])
        if notes
        else markdown
    )


def format_pages(results: Sequence[Page | Unconverted], requested: int, reword: Reword) -> str:
    note_bytes = _SHARED_NOTE_BYTES // len(results)

    def format_result(result: Page | Unconverted) -> str:
        if isinstance(result, Page):
            return format_page(result, reword, "Call fetch_markdown", note_bytes)
        if isinstance(result, Failed):
            return f"Error: {truncate(reword(result.error))}"
        return f"Skipped: {truncate(reword(result.reason))}"

    parts = [
        f"=== {truncate(result.input, note_bytes)} ===\n{format_result(result)}"
        for result in results
    ]
    if requested > len(results):
        parts.append(f"Only the first {MAX_URLS} URLs were fetched. Call again with the others.")
    return "\n\n".join(parts)


def format_saved(result: Saved, reword: Reword) -> str:
    return "\n".join(
        [
            f"{result.status.capitalize()}: {result.path}",
            f"Title: {truncate(result.title)}",
            f"Source: {truncate(result.source)}",
            *_limit_lines(_warnings(result, reword)),
            *_limit_lines(result.outline, rest=" read_saved with outline=true lists them all."),
        ]
    )


def format_crawl(summary: CrawlSummary, problems: Sequence[CrawlResult], reword: Reword) -> str:
    """Return a crawl's report, or raise it as FailedReply if the crawl failed."""
    lines = [str(summary), f"Folder: {summary.directory}"]
    if summary.index:
        lines.append(f"Table of contents: {summary.index}")
    if summary.unfinished:
        lines.append("Time ran out before the crawl ended. Make the same call again to continue.")
    elif summary.limit_reached:
        lines.append("The site has more pages than max_pages. Raise it, or narrow path_prefix.")
    lines += _limit_lines([f"Error: {reword(error)}" for error in summary.errors])
    lines += _limit_lines([reword(note) for note in summary.notes])
    errors = set(summary.errors)
    others = (result for result in problems if result.explanation not in errors)
    # Failures first, since a long list is cut.
    ordered = sorted(others, key=lambda result: result.status != "failed")
    lines += _limit_lines([f"{result.status}: {reword(result.explanation)}" for result in ordered])
    if errors:
        raise FailedReply("\n".join(lines))
    return "\n".join(lines)


def format_added(results: Sequence[Added | NotAdded], reword: Reword) -> str:
    """Return a line for each source, or raise them as FailedReply if any failed."""
    lines, errors = [], []
    notes: list[str] = []
    for result in results:
        if isinstance(result, NotAdded):
            errors.append(f"Error: {result.name}: {reword(result.error)}")
            continue
        lines.append(f"{result} in {result.directory}")
        errors += [f"Error: {reword(error)}" for error in result.summary.errors]
        notes += map(reword, (*result.summary.notes, *result.summary.warnings))
    reply = "\n".join(
        [*_limit_lines(lines, _MAX_LIST_BYTES), *_limit_lines(errors), *_limit_lines(notes)]
    )
    if errors:
        raise FailedReply(reply)
    return reply


def format_listing(found: Sequence[Listed], offset: int, *, is_overview: bool) -> str:
    if not found:
        return "No saved page matches. Add pages with add_docs, save_markdown or crawl_docs."
    rows = (
        f"{page.path} | {truncate(page.title, _MAX_TITLE_BYTES)} | {truncate(page.source)}"
        for page in found[offset:]
    )
    shown = _take_fitting(
        rows, _MAX_OVERVIEW_BYTES if is_overview and not offset else _MAX_LIST_BYTES
    )
    sources = [_format_source_summary(source) for source in summarize_by_source(found)]
    lines = [f"{format_count(len(found), 'page')} in {format_count(len(sources), 'source')}."]
    lines += [] if offset else [*_limit_lines(sources, _MAX_LIST_BYTES), ""]
    lines += shown
    if (end := offset + len(shown)) < len(found):
        lines.append(f"Call again with offset={end} for more, or narrow it with query or source.")
    return "\n".join(lines)


def _format_source_summary(source: SourceSummary) -> str:
    name = format_source(source.source_name, source.version) or "no source"
    return " | ".join(filter(None, [name, source.match, format_count(source.pages, "page")]))


def format_hits(found: Found, max_chars: int) -> str:
    missing = truncate(str(found.missing), _MAX_NOTES_BYTES) if found.missing else ""
    has_advice = found.missing and found.missing.nearest
    near = (
        f" Did you mean: {truncate(found.suggestion)}"
        if found.suggestion and not has_advice
        else ""
    )
    if not found.hits:
        return (missing or f"No match in {truncate(found.searched, _MAX_NOTES_BYTES)}.") + near
    opening = [f"{missing} These passages have only parts of it:"] if missing else []
    opening += [truncate(found.caution)] if found.caution else []
    closing = f"read_saved gives a hit's whole section, by its path:line.{near}"
    left_out = " {} did not fit in max_chars."
    room = max_chars - len("\n\n".join([*opening, closing + left_out.format("25 more hits")]))

    def size_of(short: ShortHit) -> int:
        """Count characters, or as in `make_window` bytes, if those reach their limit sooner."""
        text = f"{_format_hit(short)}\n\n"
        as_bytes = _size(text) * max_chars // DEFAULT_TEXT_BYTES
        return max(len(text), as_bytes if max_chars <= DEFAULT_CHARS else 0)

    shown = shorten_hits(found, room, size_of)
    if left := len(found.distinct_hits) - len(shown):
        closing += left_out.format(format_count(left, "more hit"))
    return "\n\n".join([*opening, *map(_format_hit, shown), closing])


def _format_hit(short: ShortHit) -> str:
    hit = short.hit
    if not short.is_whole:
        return short.as_line()
    lines = [
        f"=== {short.label} ===",
        f"File: {hit.path}:{hit.line}",
        f"Source: {truncate(hit.source)}" if hit.source else "",
        short.other_places,
    ]
    return "\n".join([*filter(None, lines), "", short.text.rstrip("\n")])


def format_removed(
    results: Sequence[Removed], shares: Sequence[ShareSummary], dry_run: bool
) -> str:
    heading = f"{'Would remove' if dry_run else 'Removed'} {format_count(len(results), 'page')}."
    lines = [heading, *_limit_lines([str(page.path) for page in results])]
    if shares:
        lines.append("These stay shared. Tell the user, who can end a link with `pulpie share rm`:")
        lines += _limit_lines([f"/s/{link.id} {one_line(link.title)}" for link in shares])
    return "\n".join(lines)
