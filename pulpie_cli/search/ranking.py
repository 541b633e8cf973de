"""How well a passage answers a query: a weighted sum of a few signals."""

import math
from collections.abc import Iterable, Mapping
from operator import mul
from typing import NamedTuple

from pulpie_cli.search.fields import Fields
from pulpie_cli.search.query import Query
from pulpie_cli.search.terms import SENTENCE_END

# BM25F: how soon repeats of a term stop counting, and how much a long text is discounted.
_SATURATION = 1.2
_LENGTH_DISCOUNT = 0.5
_USUAL_TERMS = 120
_NAME_BOOST = 3.0
_LEAD_CHARS = 160
_STAND_IN = 0.7  # what a near-synonym is worth, beside the word itself
_END = f" {SENTENCE_END} "


class Signals(NamedTuple):
    """Each `in_` is the share of the query, weighted by rarity, that stands in that place."""

    bm25: float
    in_passage: float
    in_context: float
    in_defined: float
    in_cited: float
    in_lead: float
    in_sentence: float
    pairs: float
    """The share of the query's neighbouring words that are neighbours here too."""
    is_named: float
    """1 when the heading is the query and no more."""
    is_defined: float
    citations: float
    links: float
    code: float
    history: float


# Rounded from a fit to 171 model-labelled queries on the Python and PostgreSQL manuals.
WEIGHTS = Signals(
    bm25=7,
    in_passage=2.5,
    in_context=1,
    in_defined=0.3,
    in_cited=1.2,
    in_lead=1,
    in_sentence=1.7,
    pairs=1.3,
    is_named=2.3,
    is_defined=1,
    citations=0.15,
    links=-3,
    code=-0.4,
    history=-2,
)


class Ranker:
    """Scores passages for one query. `counts` says how many of `total` passages hold each term."""

    def __init__(self, query: Query, counts: Mapping[str, int], total: int) -> None:
        self.query = query
        rarity = {term: math.log(1 + total / (count + 0.5)) for term, count in counts.items()}
        choices = []
        for term, weight in query.weights.items():
            values = {term: weight * rarity[term]}
            for other in query.stand_ins.get(term, ()):
                values[other] = _STAND_IN * min(rarity[term], rarity[other])
            held = [(value, f" {each} ") for each, value in values.items() if counts[each]]
            choices += [sorted(held, reverse=True)] if held else []
        whole = sum(choice[0][0] for choice in choices)
        # For each term, it and its stand-ins, with the share of the query that each is worth.
        self._choices = [[(term, value / whole) for value, term in choice] for choice in choices]
        self._pairs = [f" {first} {second} " for first, second in query.pairs]
        self._asked = {part for term in query.weights for part in term.split()}
        self._asked.update(*query.pairs)
        self.unknown = frozenset(term for term in query.weights if not counts[term])

    def score(self, fields: Fields) -> float:
        return float(sum(map(mul, WEIGHTS, self.signals(fields))))

    def signals(self, fields: Fields) -> Signals:
        everything = _everything(fields)
        present = self._present(everything)

        def share_in(text: str) -> float:
            return sum([share for term, share in present.items() if term in text])

        size = fields.body.count(" ")
        discount = 1 - _LENGTH_DISCOUNT + _LENGTH_DISCOUNT * size / _USUAL_TERMS
        bm25 = 0.0
        for term, share in present.items():
            count = fields.body.count(term) / discount + _NAME_BOOST * (term in fields.name)
            count += (term in fields.context) + (term in fields.cited)
            bm25 += share * count / (count + _SATURATION)
        sentences = [fields.context + fields.name, *fields.body.split(_END)]
        return Signals(
            bm25=bm25,
            in_passage=sum(present.values()),
            in_context=share_in(fields.context),
            in_defined=share_in(fields.defined),
            in_cited=share_in(fields.cited),
            in_lead=share_in(fields.body[:_LEAD_CHARS]),
            in_sentence=max(share_in(f" {each} ") for each in sentences),
            pairs=sum(pair in everything for pair in self._pairs) / (len(self._pairs) or 1),
            is_named=self._likeness(fields.name) * share_in(fields.name),
            is_defined=self._likeness(fields.defined) * share_in(fields.defined),
            citations=math.log1p(fields.citations),
            links=fields.links,
            code=fields.code,
            history=fields.is_history and not self.query.names_version,
        )

    def _present(self, text: str) -> dict[str, float]:
        present: dict[str, float] = {}
        for choice in self._choices:
            for term, share in choice:
                if term in text and term not in present:
                    present[term] = share
                    break
        return present

    def _likeness(self, names: str) -> float:
        """The share of a name's words that were asked for, for the likeliest of `names`."""
        split = filter(None, (name.split() for name in names.split(_END)[:-1]))
        return max((sum(w in self._asked for w in name) / len(name) for name in split), default=0)

    def admits(self, fields: Fields) -> bool:
        """Whether a passage has a term of the query, and each quoted phrase."""
        return bool(self._present(_everything(fields))) and self.has_phrases(fields)

    def has_phrases(self, fields: Fields) -> bool:
        if not self.query.phrases:
            return True
        runs = [text.replace(_END, " ") for text in (fields.name, fields.context, fields.body)]
        return all(any(f" {phrase} " in run for run in runs) for phrase in self.query.phrases)

    def is_partial(self, fields: Fields) -> bool:
        """Whether some word of the query is in neither the passage nor its headings."""
        text = fields.name + fields.context + fields.body
        needed = (*self.query.words, *zip(self.query.spellings))
        return not all(any(f" {term} " in text for term in word) for word in needed)


def count_terms(query: Query, passages: Iterable[Fields]) -> dict[str, int]:
    """How many of the passages hold each term of the query."""
    texts = list(map(_everything, passages))
    return {term: sum(f" {term} " in text for text in texts) for term in query.terms}


def _everything(fields: Fields) -> str:
    return fields.name + fields.context + fields.body + fields.cited
