"""A page as passages: its sections, the long ones split at block boundaries."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from pulpie_cli.text.layout import ANCHOR_LINE, Layout, OutlineHeading

# Most sections are far shorter; five hits come to about 7,000 characters.
MOST_CHARS = 2800
# Pieces aim at equal sizes; this much slack lets each run on to the end of its block.
_SLACK = 1.25
_MOST_SHARING = 32


@dataclass(frozen=True, slots=True)
class Passage:
    parents: tuple[OutlineHeading, ...]
    """The headings that it is under, outermost first."""
    own: tuple[OutlineHeading, ...]
    """Its section's heading; several when they share one text, as overloads do."""
    start: int
    end: int
    line: int
    """Index of the line on which `text` starts."""
    text: str
    opens_section: bool

    @property
    def path(self) -> tuple[OutlineHeading, ...]:
        return self.parents + self.own[:1]


def passages(layout: Layout, most_chars: int = MOST_CHARS) -> Iterator[Passage]:
    """In page order."""
    for parents, own, start, stop in _sections(layout):
        count = math.ceil((stop - start) / most_chars)
        size = min(most_chars, math.ceil(_SLACK * (stop - start) / count))
        at = start
        while at < stop:
            text, end = layout.take_chunk(at, stop, most_chars if stop - at <= most_chars else size)
            line = layout.line_at(at)
            if anchors := ANCHOR_LINE.match(text):
                text, line = text[anchors.end() :], line + 1
            if text.strip():
                yield Passage(parents, own, at, end, line, text.rstrip(), at == start)
            at = end


def _sections(
    layout: Layout,
) -> Iterator[tuple[tuple[OutlineHeading, ...], tuple[OutlineHeading, ...], int, int]]:
    """A heading with no text of its own makes no section, but is named by the next."""
    headings = layout.section_headings
    stops = [*(heading.start for heading in headings), len(layout.markdown)]
    if stops[0]:
        yield (), (), 0, stops[0]
    is_waiting = False
    parents: tuple[OutlineHeading, ...] = ()
    own: tuple[OutlineHeading, ...] = ()
    for heading, stop in zip(headings, stops[1:], strict=True):
        if is_waiting and own[0].level == heading.level:
            own += (heading,)
        else:
            parents = tuple(each for each in parents + own[:1] if each.level < heading.level)
            own = (heading,)
        is_bare = not layout.markdown[heading.end : stop].strip()
        is_waiting = is_bare and stop < stops[-1] and len(own) < _MOST_SHARING
        if not is_waiting:
            yield parents, own, own[0].start, stop
