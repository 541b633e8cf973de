"""Split a page into passages: its sections, with the long ones cut between blocks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from pulpie_cli.text.anchors import ANCHOR_LINE, count_anchor_chars, remove_anchors
from pulpie_cli.text.layout import Layout, OutlineHeading

# Most sections are far shorter; five hits come to about 7,000 characters.
MAX_PASSAGE_CHARS = 2800
# The passages of a section aim at equal sizes. This factor lets each reach the end of its block.
_SIZE_TOLERANCE = 1.25
_MAX_HEADINGS_PER_SECTION = 32


@dataclass(frozen=True, slots=True)
class Passage:
    """A section or a part of one: the unit that a search finds."""

    parents: tuple[OutlineHeading, ...]
    """The headings above its section, outermost first."""
    headings: tuple[OutlineHeading, ...]
    """Its section's heading; several when they share one text, as overloads do."""
    start: int
    end: int
    line: int
    """The index of the line on which `text` starts."""
    text: str
    """Its Markdown, without anchors."""
    opens_section: bool
    is_first: bool
    """Whether it is the first of its page."""

    @property
    def heading_path(self) -> tuple[OutlineHeading, ...]:
        return self.parents + self.headings[:1]


class _PageSection(NamedTuple):
    parents: tuple[OutlineHeading, ...]
    headings: tuple[OutlineHeading, ...]
    start: int
    stop: int


def split_passages(layout: Layout, max_chars: int = MAX_PASSAGE_CHARS) -> Iterator[Passage]:
    """Yield the passages of a page, in order."""
    is_first = True
    for parents, headings, section_start, stop in _split_sections(layout):
        # The anchors in its text are removed, so they must not decide where it is cut.
        text_start = headings[-1].end if headings else section_start
        anchor_chars = partial(count_anchor_chars, layout.markdown)
        length = stop - section_start - anchor_chars(text_start, stop)
        count = math.ceil(length / max_chars) or 1
        target_chars = min(max_chars, math.ceil(_SIZE_TOLERANCE * length / count))
        start = section_start
        while start < stop:
            first = max(start, text_start)
            size, reach = (
                (target_chars, start + target_chars) if length > max_chars else (max_chars, stop)
            )
            text, end = layout.take_chunk(start, stop, size + anchor_chars(first, reach))
            length -= end - start - anchor_chars(first, end)
            line = layout.line_at(start)
            if anchors := ANCHOR_LINE.match(text):
                line += 1 + text.startswith("\n", anchors.end())
            if (text := remove_anchors(text)).strip():
                opens_section = start == section_start
                yield Passage(
                    parents, headings, start, end, line, text.rstrip(), opens_section, is_first
                )
                is_first = False
            start = end


def _split_sections(layout: Layout) -> Iterator[_PageSection]:
    """Yield each section. A heading with no text becomes a heading or parent of the next."""
    stops = [*(heading.start for heading in layout.section_headings), len(layout.markdown)]
    if stops[0]:
        yield _PageSection((), (), 0, stops[0])
    awaits_text = False
    parents: tuple[OutlineHeading, ...] = ()
    headings: tuple[OutlineHeading, ...] = ()
    for heading, stop in zip(layout.section_headings, stops[1:], strict=True):
        if awaits_text and headings[0].level == heading.level:
            headings += (heading,)
        else:
            parents = tuple(
                outer for outer in parents + headings[:1] if outer.level < heading.level
            )
            headings = (heading,)
        is_empty = not layout.markdown[heading.end : stop].strip()
        awaits_text = is_empty and stop < stops[-1] and len(headings) < _MAX_HEADINGS_PER_SECTION
        if not awaits_text:
            yield _PageSection(parents, headings, headings[0].start, stop)
