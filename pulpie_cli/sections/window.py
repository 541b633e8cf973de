"""As much of a page as the reader has room for."""

import logging
import sys
from dataclasses import dataclass, replace

from pulpie_cli.options import Options, option
from pulpie_cli.sections.layout import Layout
from pulpie_cli.text import BYTES_A_TOKEN, tokens_in

_log = logging.getLogger(__name__)

# Under a query, a passage is at most this share of the room, to leave some for its headings.
_PASSAGE_SHARE = 0.6
_LEAST_PASSAGE_CHARS = 40


@dataclass(frozen=True, slots=True, kw_only=True)
class Window(Options):
    """Size"""

    max_chars: int | None = option(
        None, "Stop at a block boundary within this many characters.", metavar="N", minimum=1
    )
    offset: int = option(0, "Go on from where an earlier call stopped.", metavar="N", minimum=0)
    query: str | None = option(None, "Keep only the sections that answer this.", metavar="TEXT")
    max_tokens: int | None = option(
        None, "Stop within about this many tokens.", metavar="N", minimum=1
    )


@dataclass(frozen=True, slots=True)
class Excerpt:
    markdown: str
    next_offset: int | None
    """The `offset` that gives the rest; None when there is no more."""
    total_chars: int
    omitted: tuple[str, ...] = ()
    """The headings that a query left out."""


def cut(markdown: str, window: Window) -> Excerpt:
    """The part of `markdown` that `window` asks for."""
    if window.query and window.query.strip():
        return _answer(Layout(markdown), window.query, window)
    if not window.offset and _fits(markdown, window):
        return Excerpt(markdown, None, len(markdown))
    return _from(Layout(markdown), window.offset, window)


def _fits(text: str, window: Window) -> bool:
    if window.max_chars and len(text) > window.max_chars:
        return False
    return not window.max_tokens or tokens_in(text) <= window.max_tokens


def _most_chars(window: Window) -> int:
    return min(window.max_chars or sys.maxsize, BYTES_A_TOKEN * (window.max_tokens or sys.maxsize))


def _from(layout: Layout, start: int, window: Window) -> Excerpt:
    total = len(layout.markdown)
    text, end = fitting_piece(layout, min(start, total), total, window)
    return Excerpt(text, end if end < total else None, total)


def fitting_piece(layout: Layout, start: int, stop: int, window: Window) -> tuple[str, int]:
    """As much of `start` to `stop` as the window has room for, and where that ends."""
    limit = _most_chars(window)
    while True:
        text, end = layout.piece(start, stop, limit)
        if not window.max_tokens or _fits(text, window):
            return text, end
        limit = max(1, int(len(text) * window.max_tokens / tokens_in(text)))


def _answer(layout: Layout, query: str, window: Window) -> Excerpt:
    from pulpie_cli.sections import answers
    from pulpie_cli.sections.passages import MOST_CHARS, passages

    size = int(max(_LEAST_PASSAGE_CHARS, min(MOST_CHARS, _most_chars(window) * _PASSAGE_SHARE)))
    later = [each for each in passages(layout, size) if each.end > window.offset]
    ranked = answers.ranked(later, query)
    if not ranked:
        _log.warning("No section has the words of the query, so the page is given in order.")
        return _from(layout, window.offset, window)
    if not _fits(answers.joined(layout, ranked[:1]), window):
        bare = _from(layout, ranked[0].start, window)
        return replace(bare, omitted=answers.omitted(layout, ranked[:1]))
    chosen = answers.fitting(layout, ranked, lambda text: _fits(text, window))
    text, omitted = answers.joined(layout, chosen), answers.omitted(layout, chosen)
    return Excerpt(text, None, len(layout.markdown), omitted)
