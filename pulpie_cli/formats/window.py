"""The options that limit how much of a page is returned, and the cutting of text to fit them."""

import sys
from dataclasses import dataclass
from typing import ClassVar

from pulpie_cli.core.options import Options, option
from pulpie_cli.text.layout import Layout
from pulpie_cli.text.strings import BYTES_PER_TOKEN, estimate_tokens


@dataclass(frozen=True, slots=True, kw_only=True)
class Window(Options):
    """Which part of a page to output."""

    heading: ClassVar[str] = "Size"

    max_chars: int | None = option(
        None,
        "Truncate to at most N characters. The cut is made between blocks.",
        metavar="N",
        minimum=1,
    )
    offset: int = option(0, "Continue truncated output from this offset.", metavar="N", minimum=0)
    query: str | None = option(
        None, "Keep only the sections relevant to this query.", metavar="TEXT"
    )
    max_tokens: int | None = option(None, "Truncate to about N tokens.", metavar="N", minimum=1)


@dataclass(frozen=True, slots=True)
class Excerpt:
    """The part of a page that a Window selects."""

    markdown: str
    next_offset: int | None
    """The `offset` that gives the rest; None when there is no more."""
    total_chars: int
    omitted: tuple[str, ...] = ()
    """The headings that a query left out."""


def fits_window(text: str, window: Window) -> bool:
    """Return whether `text` is within the window's limits on characters and tokens."""
    if window.max_chars and len(text) > window.max_chars:
        return False
    return not window.max_tokens or estimate_tokens(text) <= window.max_tokens


def max_chars_of(window: Window) -> int:
    """Return the most characters that could fit in the window."""
    return min(
        window.max_chars or sys.maxsize, BYTES_PER_TOKEN * (window.max_tokens or sys.maxsize)
    )


def cut_to_window(layout: Layout, start: int, stop: int, window: Window) -> tuple[str, int]:
    """Return as much of the text from `start` to `stop` as fits, and the offset where it ends."""
    limit = max_chars_of(window)
    while True:
        text, end = layout.take_chunk(start, stop, limit)
        if not window.max_tokens or fits_window(text, window):
            return text, end
        limit = max(1, int(len(text) * window.max_tokens / estimate_tokens(text)))
