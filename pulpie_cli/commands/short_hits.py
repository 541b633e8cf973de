"""Fit the hits of a search into a short reply: the best ones whole, and the rest as a line each."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from pulpie_cli.commands.grep import Found, Hit
from pulpie_cli.library.pages import site_name
from pulpie_cli.library.scope import format_source
from pulpie_cli.search.identifiers import shorten_heading_path
from pulpie_cli.search.snippets import strip_link_targets, summarize_passage
from pulpie_cli.text.layout import Layout

DEFAULT_MAX_CHARS = 6000

# The shares are of the best hit's score. With a larger budget than the default, any hit may come
# whole. By bench/search_replies.py, these keep 99% of the answers that whole passages would give,
# at a median of under 5,000 characters.
_MIN_WHOLE_SHARE = 0.92
_MIN_LONG_LINE_SHARE = 0.7
_LONG_LINE_CHARS = 360
_SHORT_LINE_CHARS = 160
_MAX_HEADING_CHARS = 200
_MAX_NAMED_PLACES = 3
_CUT_MARKER = "\n\n[…]"
# Less than this of a passage says no more than its line does.
_MIN_CUT_PASSAGE_CHARS = 200


@dataclass(frozen=True, slots=True)
class ShortHit:
    """A hit, and what to show of it."""

    hit: Hit
    text: str
    """Its passage without link targets if `is_whole`, and else a line from it, or nothing."""
    is_whole: bool = False

    @property
    def label(self) -> str:
        """Its headings, its source unless its URL tells that, and whether it is a partial match."""
        hit = self.hit
        heading = shorten_heading_path(hit.heading or hit.title)
        if len(heading) > _MAX_HEADING_CHARS:
            heading = f"…{heading[-_MAX_HEADING_CHARS:]}"
        is_site = hit.source_name == site_name(hit.source)
        is_named = hit.version or (hit.source_name and not is_site)
        source = f" [{format_source(hit.source_name, hit.version)}]" if is_named else ""
        return f"{heading}{source}{' (partial match)' * hit.partial}"

    @property
    def other_places(self) -> str:
        """A line that says where else the passage is; empty if it is nowhere else."""
        places = [
            f"{place.path}:{place.line}"
            + (f" [{format_source(place.source_name, place.version)}]" if place.version else "")
            for place in self.hit.also_in[: _MAX_NAMED_PLACES if self.is_whole else 1]
        ]
        if rest := len(self.hit.also_in) - len(places):
            places.append(f"{rest:,} more")
        return f"Also in: {', '.join(places)}" if places else ""

    def as_line(self) -> str:
        """Return it on one line that starts with `path:line:`."""
        location = f"{self.hit.path}:{self.hit.line}: {self.label}"
        return " | ".join(filter(None, [location, self.text, self.other_places]))


def shorten_hits(
    found: Found, max_chars: int, size_of: Callable[[ShortHit], int]
) -> list[ShortHit]:
    """Return what to show of each hit, within `max_chars` as `size_of` counts them.

    The best hit comes first, cut if need be. What is left goes to a line for each other hit, and
    then to the passages of those that score nearly as well. The last hits may get no room at all.
    When the query is a name that no page has, no hit is an answer, and each gets only a line.
    """
    hits = found.distinct_hits
    best = hits[0].score if hits else 0

    def share(hit: Hit) -> float:
        return hit.score / best if best > 0 and not found.missing else 0

    def as_line(hit: Hit) -> ShortHit:
        room = _LONG_LINE_CHARS if share(hit) >= _MIN_LONG_LINE_SHARE else _SHORT_LINE_CHARS
        return ShortHit(hit, summarize_passage(hit.text, found.query, room))

    shown: list[ShortHit] = []
    room = max_chars

    def show(position: int, short: ShortHit | None) -> None:
        nonlocal room
        growth = size_of(short) - sum(map(size_of, shown[position : position + 1])) if short else 0
        if short and position <= len(shown) and growth <= room:
            shown[position : position + 1] = [short]
            room -= growth

    if hits and not found.missing:
        show(0, _as_passage(hits[0], room, size_of))
    first_line = len(shown)
    for position, hit in enumerate(hits[first_line:], first_line):
        show(position, ShortHit(hit, ""))
    for position in range(first_line, len(shown)):
        show(position, as_line(hits[position]))
    min_share = 0 if max_chars > DEFAULT_MAX_CHARS else _MIN_WHOLE_SHARE
    for position in range(first_line, 0 if found.missing else len(shown)):
        if share(hit := hits[position]) >= min_share:
            show(position, ShortHit(hit, strip_link_targets(hit.text), is_whole=True))
    return shown or [ShortHit(hit, "") for hit in hits[:1]]


def _as_passage(hit: Hit, room: int, size_of: Callable[[ShortHit], int]) -> ShortHit | None:
    """Return a hit whole, or its start if that does not fit; None if there is too little room."""
    short = ShortHit(hit, strip_link_targets(hit.text), is_whole=True)
    if (excess := size_of(short) - room) <= 0:
        return short
    limit = len(short.text) - excess - len(_CUT_MARKER)
    if limit < _MIN_CUT_PASSAGE_CHARS:
        return None
    start, _ = Layout(short.text).take_chunk(0, len(short.text), limit)
    return replace(short, text=start.rstrip() + _CUT_MARKER)
