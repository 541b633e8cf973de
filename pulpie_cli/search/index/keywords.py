"""Keyword search: SQLite offers candidates, and sections.ranking orders them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from pulpie_cli.search.index.reader import MOST_SCORED, Candidate, Index
from pulpie_cli.search.query import Query
from pulpie_cli.search.ranking import Ranker

_CANDIDATES = 100
_PARTNERS = 2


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
    """FTS5 expressions for the candidates. A passage with any of the rare terms is one.

    Common terms match too many rows to score, so they count together: all of them in the
    headings, or the rarest with one of the next few.
    """
    held = [term for term in query.terms if counts[term]]
    held.sort(key=lambda term: (term not in query.weights, counts[term]))
    running = accumulate(counts[term] for term in held)
    rare = [term for term, rows in zip(held, running, strict=True) if rows <= MOST_SCORED]
    common = [term for term in held[len(rare) :] if term in query.weights]
    expressions = [_joined("OR", rare)] if rare else []
    if common:
        asked = [term for term in held if query.weights.get(term) == 1] or common
        expressions.append(f"{{name context}}: {_joined('AND', asked)}")
        if partners := common[1 : 1 + _PARTNERS]:
            expressions.append(f'"{common[0]}" AND {_joined("OR", partners)}')
        else:
            expressions.append(_joined("AND", asked))
    if query.phrases:
        required = _joined("AND", query.phrases)
        return [required, *(f"{each} AND {required}" for each in expressions)]
    return expressions


def _joined(operator: str, terms: Iterable[str]) -> str:
    return "(" + f" {operator} ".join(f'"{term}"' for term in terms) + ")"
