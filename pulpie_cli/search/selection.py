"""Choose the hits among the ranked passages, so that the first few are varied and the project's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pulpie_cli.library.scope import PageScope, SourceLabel
from pulpie_cli.search.features import LINK
from pulpie_cli.search.index.reader import IndexedPassage
from pulpie_cli.search.keywords import ScoredPassage

# Beside a project's sources, the global library wins only with a far better match: a heading
# against a mention.
_GLOBAL_FACTOR = 0.7
# The global library's copy of a source that the project has too, perhaps at another version.
_SHADOWED_FACTOR = 0.3
# While other pages match, one page gets this share of the hits, or this many if that is more.
# A smaller share loses answers, since one page often documents a whole module.
_MAX_PAGE_SHARE = 0.75
_MIN_HITS_PER_PAGE = 4


@dataclass(slots=True)
class SelectedPassage:
    """A passage to show, and the others that have the same text."""

    score: float
    passage: IndexedPassage
    copies: list[IndexedPassage] = field(default_factory=list)
    is_copy: bool = False
    """Whether it is among the `copies` of a better one."""


def select_passages(
    results: Sequence[ScoredPassage],
    definitions: Sequence[ScoredPassage],
    scope: PageScope,
    limit: int,
) -> list[SelectedPassage]:
    """Return the best `limit` results. `definitions` are those that define the query, in order."""
    best = max((result.score for result in (*definitions, *results)), default=0)
    scores = {passage.location: (best, passage) for _, passage in definitions}
    protected = len(scores)
    for score, passage in results:
        scores.setdefault(passage.location, (score, passage))
    ranked = [SelectedPassage(*scored) for scored in scores.values()]
    _prefer_project(ranked, scope, protected)
    ranked.sort(key=lambda selected: -selected.score)
    _mark_copies(ranked)
    return _take_varied(ranked, limit)


def label_passage(passage: IndexedPassage, scope: PageScope) -> SourceLabel:
    """Return the source that a passage is from."""
    return scope.label(passage.folder, passage.file, passage.source)


def _prefer_project(ranked: list[SelectedPassage], scope: PageScope, protected: int) -> None:
    """Demote what is from the global library. The first `protected` yield only to one another."""
    if not (library := scope.global_library):
        return
    is_in_project = any(each.passage.folder != library for each in ranked)
    is_defined_in_project = any(each.passage.folder != library for each in ranked[:protected])
    for position, selected in enumerate(ranked):
        if selected.passage.folder != library:
            continue
        if scope.find_project_copy(library, label_passage(selected.passage, scope)):
            _demote(selected, _SHADOWED_FACTOR)
        elif is_in_project and (position >= protected or is_defined_in_project):
            _demote(selected, _GLOBAL_FACTOR)


def _mark_copies(ranked: list[SelectedPassage]) -> None:
    """Attach passages to the first that reads the same, whatever their links lead to."""
    by_text: dict[str, SelectedPassage] = {}
    for selected in ranked:
        first = by_text.setdefault(LINK.sub(r"\1", selected.passage.text), selected)
        if first is not selected:
            first.copies.append(selected.passage)
            selected.is_copy = True


def _take_varied(ranked: list[SelectedPassage], limit: int) -> list[SelectedPassage]:
    """Take `limit` passages. Copies, and the surplus of one page, get only the places left over."""
    allowed = max(_MIN_HITS_PER_PAGE, round(_MAX_PAGE_SHARE * limit))
    counts: Counter[tuple[Path, str]] = Counter()
    drawbacks = []
    for selected in ranked:
        page = selected.passage.folder, selected.passage.file
        counts[page] += not selected.is_copy
        drawbacks.append((selected.is_copy, counts[page] > allowed))
    kept = sorted(range(len(ranked)), key=drawbacks.__getitem__)[:limit]
    return [ranked[position] for position in sorted(kept)]


def _demote(selected: SelectedPassage, factor: float) -> None:
    selected.score -= abs(selected.score) * (1 - factor)  # A score may be negative.
