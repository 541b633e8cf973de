"""A page as passages: its sections, the long ones split at block boundaries."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from pulpie_cli.sections.layout import ANCHOR_LINE, Heading, Layout

# Five hits then come to about 2,000 tokens.
MOST_CHARS = 2000
# Pieces aim at equal sizes; this much slack lets each run on to the end of its block.
_SLACK = 1.25


@dataclass(frozen=True, slots=True)
class Passage:
    parents: tuple[Heading, ...]
    """The headings that it is under, outermost first."""
    own: tuple[Heading, ...]
    """Its section's heading; several when they share one text, as overloads do."""
    start: int
    end: int
    line: int
    """Index of the line on which `text` starts."""
    text: str
    opens_section: bool

    @property
    def path(self) -> tuple[Heading, ...]:
        return self.parents + self.own[:1]


def passages(layout: Layout, most_chars: int = MOST_CHARS) -> Iterator[Passage]:
    """They cover the page, in order."""
    for parents, own, start, stop in _sections(layout):
        count = math.ceil((stop - start) / most_chars)
        size = min(most_chars, math.ceil(_SLACK * (stop - start) / count))
        at = start
        while at < stop:
            text, end = layout.piece(at, stop, most_chars if stop - at <= most_chars else size)
            line = layout.line_at(at)
            if anchors := ANCHOR_LINE.match(text):
                text, line = text[anchors.end() :], line + 1
            if text.strip():
                yield Passage(parents, own, at, end, line, text.rstrip(), at == start)
            at = end


def _sections(
    layout: Layout,
) -> Iterator[tuple[tuple[Heading, ...], tuple[Heading, ...], int, int]]:
    """A heading with no text of its own joins the next section."""
    stops = [*(heading.start for heading in layout.headings), len(layout.markdown)]
    start = stops[0]
    if start:
        yield (), (), 0, start
    parents: tuple[Heading, ...] = ()
    own: tuple[Heading, ...] = ()
    for heading, stop in zip(layout.headings, stops[1:], strict=True):
        if own and start < heading.start and own[0].level == heading.level:
            own += (heading,)
        else:
            parents = tuple(each for each in parents + own[:1] if each.level < heading.level)
            own = (heading,)
        if stop == stops[-1] or layout.markdown[heading.end : stop].strip():
            yield parents, own, start, stop
            start = stop
