"""Keyword search: SQLite offers candidates, and sections.ranking orders them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from pulpie_cli.library.index.reader import MOST_SCORED, Candidate, Index
from pulpie_cli.sections.query import Query
from pulpie_cli.sections.ranking import Ranker

_CANDIDATES = 100


class Scored(NamedTuple):
    score: float
    passage: Candidate


def search(indexes: Sequence[Index], query: Query, limit: int) -> tuple[list[Scored], Ranker]:
    """The best passages, at least `limit` if so many match, and the ranker that scored them."""
    counts = [{term: index.count(term) for term in query.terms} for index in indexes]
    totals = {term: sum(each[term] for each in counts) for term in query.terms}
    ranker = Ranker(query, totals, sum(index.size for index in indexes))
    found: list[Candidate] = []
    for index, held in zip(indexes, counts, strict=True):
        expressions = _expressions(query, held)
        wanted = max(min(limit, index.size), _CANDIDATES // (len(expressions) or 1))
        found += index.load({each for one in expressions for each in index.best(one, wanted)})
    admitted = (each for each in found if ranker.has_phrases(each.fields))
    return best_first(Scored(ranker.score(each.fields), each) for each in admitted), ranker


def best_first(scored: Iterable[Scored]) -> list[Scored]:
    """Ties go by place, so that the order does not depend on how the index grew."""
    return sorted(scored, key=lambda each: (-each.score, each.passage.place))


def _expressions(query: Query, counts: Mapping[str, int]) -> list[str]:
    """Any term will do. In a large index common terms match too much to score, so there it is
    any of the rare terms, all of the words, or all of the words in the headings."""
    held = sorted((term for term in query.weights if counts[term]), key=counts.__getitem__)
    others = sorted(
        (term for term in query.terms if counts[term] and term not in held), key=counts.__getitem__
    )
    running = accumulate(counts[term] for term in held + others)
    rare = [term for term, rows in zip(held + others, running, strict=True) if rows <= MOST_SCORED]
    expressions = [_joined("OR", rare)] if rare else []
    if len(rare) < len(held):
        whole = _joined("AND", [term for term in held if query.weights[term] == 1] or held)
        expressions += [whole, f"{{name context}}: {whole}"]
    return [
        f"{each} AND {_joined('AND', query.phrases)}" if query.phrases else each
        for each in expressions
    ]


def _joined(operator: str, terms: Iterable[str]) -> str:
    return "(" + f" {operator} ".join(f'"{term}"' for term in terms) + ")"
