"""As much of a page as the reader has room for."""

from dataclasses import dataclass

from pulpie_cli.options import Options, option
from pulpie_cli.sections.layout import Layout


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
    total = len(markdown)
    if window == Window():
        return Excerpt(markdown, None, total)
    start = min(window.offset, total)
    text, end = Layout(markdown).piece(start, total, window.max_chars or 2 * total)
    return Excerpt(text, end if end < total else None, total)
