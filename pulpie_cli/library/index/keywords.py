"""Keyword search: SQLite offers candidates, and sections.ranking orders them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from pulpie_cli.library.index.reader import MOST_SCORED, Candidate, Index
from pulpie_cli.sections.query import Query
from pulpie_cli.sections.ranking import Ranker

_CANDIDATES = 100


def search(indexes: Sequence[Index], query: Query, limit: int) -> tuple[Ranker, list[Candidate]]:
    """A ranker that knows all the indexes' counts, and the passages that are worth its time."""
    counts = [{term: index.count(term) for term in query.weights} for index in indexes]
    totals = {term: sum(each[term] for each in counts) for term in query.weights}
    ranker = Ranker(query, totals, sum(index.size for index in indexes))
    found: list[Candidate] = []
    for index, held in zip(indexes, counts, strict=True):
        expressions = _expressions(query, held)
        wanted = max(limit, _CANDIDATES // (len(expressions) or 1))
        found += index.load({each for one in expressions for each in index.best(one, wanted)})
    return ranker, [each for each in found if ranker.has_phrases(each.fields)]


def _expressions(query: Query, counts: Mapping[str, int]) -> list[str]:
    """Any term will do. In a large index common terms match too much to score, so there it is
    any of the rare terms, all of the words, or all of the words in the headings."""
    held = sorted((term for term in counts if counts[term]), key=counts.__getitem__)
    running = accumulate(counts[term] for term in held)
    rare = [term for term, rows in zip(held, running, strict=True) if rows <= MOST_SCORED]
    expressions = [_joined("OR", rare)] if rare else []
    if rare != held:
        whole = _joined("AND", [term for term in held if query.weights[term] == 1] or held)
        expressions += [whole, f"{{name context}}: {whole}"]
    return [
        f"{each} AND {_joined('AND', query.phrases)}" if query.phrases else each
        for each in expressions
    ]


def _joined(operator: str, terms: Iterable[str]) -> str:
    return "(" + f" {operator} ".join(f'"{term}"' for term in terms) + ")"
