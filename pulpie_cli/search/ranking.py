"""Score how well a passage answers a query, as a weighted sum of a few signals."""

import math
from collections.abc import Mapping, Sequence
from operator import mul
from typing import NamedTuple

from pulpie_cli.search.features import PassageFeatures, extract_features
from pulpie_cli.search.passages import Passage
from pulpie_cli.search.query import Query, parse_query
from pulpie_cli.search.terms import SENTENCE_END

# BM25F: k1 sets how soon repeats of a term stop counting, and b how much length is discounted.
_BM25_K1 = 1.2
_BM25_B = 0.5
_AVERAGE_BODY_TERMS = 120
_NAME_BOOST = 3.0
_LEAD_CHARS = 160
_SYNONYM_WEIGHT = 0.7
_SENTENCE_SEPARATOR = f" {SENTENCE_END} "


class RankingSignals(NamedTuple):
    """The evidence that a passage answers a query.

    Each `in_` signal is the share of the query's terms, weighted by IDF, found in that place.
    """

    bm25: float
    in_passage: float
    in_context: float
    in_definitions: float
    in_inlink_text: float
    in_lead: float
    in_sentence: float
    bigrams: float
    """The share of the query's adjacent words that are adjacent here too."""
    name_match: float
    """1 when the heading is the query and no more."""
    definition_match: float
    """The same, for a name that the passage defines."""
    inlinks: float
    link_density: float
    code_density: float
    release_notes: float


# Rounded from a fit to 171 model-labelled queries on the Python and PostgreSQL manuals.
_WEIGHTS = RankingSignals(
    bm25=7,
    in_passage=2.5,
    in_context=1,
    in_definitions=0.3,
    in_inlink_text=1.2,
    in_lead=1,
    in_sentence=1.7,
    bigrams=1.3,
    name_match=2.3,
    definition_match=1,
    inlinks=0.15,
    link_density=-3,
    code_density=-0.4,
    release_notes=-2,
)


class Ranker:
    """Scores passages for one query. `counts` says how many of `total` passages hold each term.

    Terms are padded with spaces here, so that a substring test finds only whole terms.
    """

    def __init__(self, query: Query, counts: Mapping[str, int], total: int) -> None:
        self.query = query
        self.unknown_terms = frozenset(term for term in query.weights if not counts[term])
        self._alternatives = _weigh_terms(query, counts, total)
        self._bigrams = [f" {first} {second} " for first, second in query.bigrams]
        self._query_stems = {part for term in query.weights for part in term.split()}
        self._query_stems.update(*query.bigrams)

    def score(self, features: PassageFeatures) -> float:
        return float(sum(map(mul, _WEIGHTS, self._signals(features))))

    def matches(self, features: PassageFeatures) -> bool:
        """Return whether a passage has a term of the query, and each quoted phrase."""
        return bool(self._matching_terms(_all_terms(features))) and self.has_phrases(features)

    def has_phrases(self, features: PassageFeatures) -> bool:
        """Return whether a passage has each quoted phrase of the query."""
        if not self.query.phrases:
            return True
        fields = (features.name, features.context, features.body)
        texts = [field.replace(_SENTENCE_SEPARATOR, " ") for field in fields]
        return all(any(f" {phrase} " in text for text in texts) for phrase in self.query.phrases)

    def is_partial(self, features: PassageFeatures) -> bool:
        """Return whether some word of the query is in neither the passage nor its headings."""
        text = features.name + features.context + features.body
        required = (*self.query.words, *zip(self.query.symbols))
        return not all(any(f" {term} " in text for term in word) for word in required)

    def _signals(self, features: PassageFeatures) -> RankingSignals:
        all_terms = _all_terms(features)
        shares = self._matching_terms(all_terms)

        def share_in(text: str) -> float:
            return sum([share for term, share in shares.items() if term in text])

        def name_match(names: str) -> float:
            return self._name_coverage(names) * share_in(names)

        sentences = [features.context + features.name, *features.body.split(_SENTENCE_SEPARATOR)]
        return RankingSignals(
            bm25=_bm25(features, shares),
            in_passage=sum(shares.values()),
            in_context=share_in(features.context),
            in_definitions=share_in(features.definitions),
            in_inlink_text=share_in(features.inlink_text),
            in_lead=share_in(features.body[:_LEAD_CHARS]),
            in_sentence=max(share_in(f" {sentence} ") for sentence in sentences),
            bigrams=sum(pair in all_terms for pair in self._bigrams) / (len(self._bigrams) or 1),
            name_match=name_match(features.name),
            definition_match=name_match(features.definitions),
            inlinks=math.log1p(features.inlinks),
            link_density=features.link_density,
            code_density=features.code_density,
            release_notes=features.is_release_notes and not self.query.has_version_number,
        )

    def _matching_terms(self, text: str) -> dict[str, float]:
        """Return the best match in `text` for each term of the query, with its share."""
        shares: dict[str, float] = {}
        for alternatives in self._alternatives:
            for term, share in alternatives:
                if term in text and term not in shares:
                    shares[term] = share
                    break
        return shares

    def _name_coverage(self, names: str) -> float:
        """Return the share of a name's words that are in the query, for the best of `names`."""
        split = filter(None, (name.split() for name in names.split(_SENTENCE_SEPARATOR)[:-1]))
        stems = self._query_stems
        return max((sum(word in stems for word in name) / len(name) for name in split), default=0)


def _weigh_terms(
    query: Query, counts: Mapping[str, int], total: int
) -> list[list[tuple[str, float]]]:
    """Return each term with its synonyms, best first, and the share of the query each is worth.

    Terms that are in no passage are left out.
    """
    idf = {term: math.log(1 + total / (count + 0.5)) for term, count in counts.items()}
    groups = []
    for term, weight in query.weights.items():
        values = {term: weight * idf[term]}
        for synonym in query.synonyms.get(term, ()):
            values[synonym] = _SYNONYM_WEIGHT * min(idf[term], idf[synonym])
        if known := [(value, f" {option} ") for option, value in values.items() if counts[option]]:
            groups.append(sorted(known, reverse=True))
    full_value = sum(group[0][0] for group in groups)
    return [[(term, value / full_value) for value, term in group] for group in groups]


def _bm25(features: PassageFeatures, shares: Mapping[str, float]) -> float:
    length_norm = 1 - _BM25_B + _BM25_B * features.body.count(" ") / _AVERAGE_BODY_TERMS
    score = 0.0
    for term, share in shares.items():
        frequency = features.body.count(term) / length_norm + _NAME_BOOST * (term in features.name)
        frequency += (term in features.context) + (term in features.inlink_text)
        score += share * frequency / (frequency + _BM25_K1)
    return score


def _all_terms(features: PassageFeatures) -> str:
    return features.name + features.context + features.body + features.inlink_text


def rank_passages(passages: Sequence[Passage], text: str) -> list[tuple[float, Passage]]:
    """Score the passages of one page that match a query, without an index. The best is first."""
    query = parse_query(text)
    page_features = [extract_features(passage, title="") for passage in passages]
    texts = list(map(_all_terms, page_features))
    counts = {term: sum(f" {term} " in terms for terms in texts) for term in query.terms}
    ranker = Ranker(query, counts, len(passages))
    scored = [
        (ranker.score(features), passage)
        for passage, features in zip(passages, page_features, strict=True)
        if ranker.matches(features)
    ]
    return sorted(scored, key=lambda pair: -pair[0])
