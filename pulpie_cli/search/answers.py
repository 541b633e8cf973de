"""The passages of one page that answer a query."""

from collections.abc import Callable, Iterable

from pulpie_cli.search.fields import fields_of
from pulpie_cli.search.outline import label
from pulpie_cli.search.passages import Passage
from pulpie_cli.search.query import parse
from pulpie_cli.search.ranking import Ranker, count_terms
from pulpie_cli.text.layout import Layout

_GAP = "[…]\n\n"
# A passage that scores less than this share of the best is no answer, even if there is room.
_LEAST_SHARE = 0.5
_MOST_ANSWERS = 200
_MOST_OMITTED = 60


def ranked(passages: list[Passage], text: str) -> list[Passage]:
    """Those that answer the query, best first."""
    query = parse(text)
    fields = [fields_of(each, title="") for each in passages]
    ranker = Ranker(query, count_terms(query, fields), len(fields))
    scores = {at: ranker.score(each) for at, each in enumerate(fields) if ranker.admits(each)}
    best = max(scores.values(), default=0)
    order = sorted(scores, key=lambda at: -scores[at])[:_MOST_ANSWERS]
    return [passages[at] for at in order if scores[at] >= min(best, best * _LEAST_SHARE)]


def fitting(
    layout: Layout, answers: Iterable[Passage], fits: Callable[[str], bool]
) -> list[Passage]:
    """As many of the answers as fit when joined, taken best first, in page order."""
    chosen: list[Passage] = []
    for answer in answers:
        tried = sorted([*chosen, answer], key=lambda each: each.start)
        if fits(joined(layout, tried)):
            chosen = tried
    return chosen


def joined(layout: Layout, chosen: list[Passage]) -> str:
    """Passages under their headings, with a mark where part of a section is missing."""
    parts: list[str] = []
    shown: set[int] = set()
    reached = 0
    for passage in chosen:
        for heading in passage.parents + passage.own:
            if heading.start < passage.start and heading.start not in shown:
                parts.append(layout.markdown[heading.start : heading.end].rstrip() + "\n\n")
            shown.add(heading.start)
        if not passage.opens_section and passage.start != reached:
            parts.append(_GAP)
        parts.append(passage.text + "\n\n")
        reached = passage.end
    return "".join(parts).removesuffix("\n")


def omitted(layout: Layout, chosen: list[Passage]) -> tuple[str, ...]:
    """The headings left out. Of very many, the outermost are named and the rest counted."""
    shown = {heading for passage in chosen for heading in passage.parents + passage.own}
    left = [heading for heading in layout.section_headings if heading not in shown]
    named = set(sorted(left, key=lambda heading: heading.level)[:_MOST_OMITTED])
    rest = [f"and {len(left) - len(named):,} more"] if len(left) > len(named) else []
    return (*(label(heading) for heading in left if heading in named), *rest)
