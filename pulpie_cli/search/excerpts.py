"""Cut a page down to a Window: a range of it, or the passages that best answer a query."""

import logging
from dataclasses import replace

from pulpie_cli.formats.window import Excerpt, Window, cut_to_window, fits_window, max_chars_of
from pulpie_cli.search.outline import GAP_MARKER, format_heading
from pulpie_cli.search.passages import MAX_PASSAGE_CHARS, Passage, split_passages
from pulpie_cli.text.layout import Layout

_log = logging.getLogger(__name__)

# A passage takes at most this share of the window, to leave room for its headings.
_MAX_PASSAGE_SHARE = 0.6
_MIN_PASSAGE_CHARS = 40
# A passage that scores less than this share of the best is left out, even if there is room.
_MIN_SCORE_SHARE = 0.5
_MAX_PASSAGES = 200
_MAX_OMITTED_HEADINGS = 60


def select_excerpt(markdown: str, window: Window) -> Excerpt:
    """Return the part of `markdown` that `window` asks for."""
    if window.query and window.query.strip():
        return _excerpt_for_query(Layout(markdown), window.query, window)
    if not window.offset and fits_window(markdown, window):
        return Excerpt(markdown, None, len(markdown))
    return _excerpt_from(Layout(markdown), window.offset, window)


def _excerpt_from(layout: Layout, start: int, window: Window) -> Excerpt:
    total = len(layout.markdown)
    text, end = cut_to_window(layout, min(start, total), total, window)
    return Excerpt(text, end if end < total else None, total)


def _excerpt_for_query(layout: Layout, query: str, window: Window) -> Excerpt:
    ranked = _best_passages(layout, query, window)
    if not ranked:
        _log.warning("No section has the words of the query, so the page is given in order.")
        return _excerpt_from(layout, window.offset, window)
    if not fits_window(_join_passages(layout, ranked[:1]), window):
        truncated = _excerpt_from(layout, ranked[0].start, window)
        return replace(truncated, omitted=_omitted_headings(layout, ranked[:1]))
    chosen = _fill_window(layout, ranked, window)
    omitted = _omitted_headings(layout, chosen)
    return Excerpt(_join_passages(layout, chosen), None, len(layout.markdown), omitted)


def _best_passages(layout: Layout, query: str, window: Window) -> list[Passage]:
    """Return the passages after the window's offset that answer the query, best first."""
    from pulpie_cli.search.ranking import rank_passages  # Slow to import.

    room = max_chars_of(window) * _MAX_PASSAGE_SHARE
    size = int(max(_MIN_PASSAGE_CHARS, min(MAX_PASSAGE_CHARS, room)))
    passages = [passage for passage in split_passages(layout, size) if passage.end > window.offset]
    scored = rank_passages(passages, query)[:_MAX_PASSAGES]
    best = scored[0][0] if scored else 0
    threshold = min(best, best * _MIN_SCORE_SHARE)  # The best score may be negative.
    return [passage for score, passage in scored if score >= threshold]


def _fill_window(layout: Layout, ranked: list[Passage], window: Window) -> list[Passage]:
    """Take each passage that still fits, best first, and return them in page order."""
    chosen: list[Passage] = []
    for passage in ranked:
        extended = sorted([*chosen, passage], key=lambda member: member.start)
        if fits_window(_join_passages(layout, extended), window):
            chosen = extended
    return chosen


def _join_passages(layout: Layout, passages: list[Passage]) -> str:
    """Join passages under their headings, with a marker where part of a section is missing."""
    parts: list[str] = []
    shown_headings: set[int] = set()
    previous_end = 0
    for passage in passages:
        for heading in passage.parents + passage.headings:
            if heading.start < passage.start and heading.start not in shown_headings:
                parts.append(layout.markdown[heading.start : heading.end].rstrip() + "\n\n")
            shown_headings.add(heading.start)
        if not passage.opens_section and passage.start != previous_end:
            parts.append(GAP_MARKER)
        parts.append(passage.text + "\n\n")
        previous_end = passage.end
    return "".join(parts).removesuffix("\n")


def _omitted_headings(layout: Layout, passages: list[Passage]) -> tuple[str, ...]:
    """Return the headings left out. Of very many, list the outermost and count the rest."""
    shown = {heading for passage in passages for heading in passage.parents + passage.headings}
    omitted = [heading for heading in layout.section_headings if heading not in shown]
    listed = set(sorted(omitted, key=lambda heading: heading.level)[:_MAX_OMITTED_HEADINGS])
    lines = [format_heading(heading) for heading in omitted if heading in listed]
    if unlisted := len(omitted) - len(listed):
        lines.append(f"and {unlisted:,} more")
    return tuple(lines)
