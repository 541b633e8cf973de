"""Cut a page down to the part that a Window asks for."""

import logging
from dataclasses import replace

from pulpie_cli.formats.window import Excerpt, Window, cut_to_window, fits_window, max_chars_of
from pulpie_cli.text.layout import Layout

_log = logging.getLogger(__name__)


# Under a query, a passage is at most this share of the room, to leave some for its headings.
_PASSAGE_SHARE = 0.6


_MIN_PASSAGE_CHARS = 40


def excerpt_of(markdown: str, window: Window) -> Excerpt:
    """The part of `markdown` that `window` asks for."""
    if window.query and window.query.strip():
        return _answer(Layout(markdown), window.query, window)
    if not window.offset and fits_window(markdown, window):
        return Excerpt(markdown, None, len(markdown))
    return _excerpt_from(Layout(markdown), window.offset, window)


def _excerpt_from(layout: Layout, start: int, window: Window) -> Excerpt:
    total = len(layout.markdown)
    text, end = cut_to_window(layout, min(start, total), total, window)
    return Excerpt(text, end if end < total else None, total)


def _answer(layout: Layout, query: str, window: Window) -> Excerpt:
    from pulpie_cli.search import answers
    from pulpie_cli.search.passages import MOST_CHARS, passages

    size = int(max(_MIN_PASSAGE_CHARS, min(MOST_CHARS, max_chars_of(window) * _PASSAGE_SHARE)))
    later = [each for each in passages(layout, size) if each.end > window.offset]
    ranked = answers.ranked(later, query)
    if not ranked:
        _log.warning("No section has the words of the query, so the page is given in order.")
        return _excerpt_from(layout, window.offset, window)
    if not fits_window(answers.joined(layout, ranked[:1]), window):
        bare = _excerpt_from(layout, ranked[0].start, window)
        return replace(bare, omitted=answers.omitted(layout, ranked[:1]))
    chosen = answers.fitting(layout, ranked, lambda text: fits_window(text, window))
    text, omitted = answers.joined(layout, chosen), answers.omitted(layout, chosen)
    return Excerpt(text, None, len(layout.markdown), omitted)
