"""Score how well a passage answers a query, as a weighted sum of a few signals."""

import heapq
import math
import re
from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from itertools import chain
from operator import mul

from pulpie_cli.search.expansion import expand_query
from pulpie_cli.search.features import PageTraits, PassageFeatures, extract_features
from pulpie_cli.search.inflection import page_language
from pulpie_cli.search.meaning import meaning_signals
from pulpie_cli.search.passages import Passage
from pulpie_cli.search.query import Query, parse_query
from pulpie_cli.search.signals import (
    KEYWORD_WEIGHTS,
    PHRASE_WEIGHTS,
    SENTENCE_WEIGHTS,
    RankingSignals,
)
from pulpie_cli.search.terms import SENTENCE_SEPARATOR, WILDCARD, WORD, fold_accents, term_pattern

# BM25F: k1 sets how soon repeats of a term stop counting, and b how much length is discounted.
_BM25_K1 = 1.2
_BM25_B = 0.5
_NAME_BOOST = 3.0
# Every example uses operators, so for a query of nothing else, code counts this much more against.
_OPERATOR_CODE_FACTOR = 10
# Comparing a passage by meaning takes about 0.1 ms, and an answer is seldom further down.
_MAX_RESCORED = 100
# A shorter query is often a heading or a name, for which the weights of keywords are better.
_MIN_WORDS_OF_PHRASE = 3
# The stem of a keyword that comes before the name in a heading, as in `class str`.
_DECLARATION = re.compile(" ?(?:class|classmethod|const|function|interfac|properti|static) ")


class Ranker:
    """Scores passages for one query. `counts` says how many of `total` passages hold each term.

    Terms are padded with spaces here, so that a substring test finds only whole terms.
    """

    def __init__(self, query: Query, counts: Mapping[str, int], total: int) -> None:
        self.query = query
        self.unknown_terms = frozenset(
            term
            for term in query.weights
            if not any(counts[form] for form in (term, *query.forms.get(term, ())))
        )
        self._alternatives = _weigh_terms(query, counts, total)
        self._code_factor = 1 if WORD.search(query.text) else _OPERATOR_CODE_FACTOR
        self._bigrams = [f" {first} {second} " for first, second in query.bigrams]
        own_terms = [*query.weights, *chain(*query.forms.values())]
        self._own_patterns = list(map(term_pattern, own_terms))
        self._query_stems = {part for term in own_terms for part in term.split()}
        self._query_stems.update(*query.bigrams)
        self._prefixes = tuple(term[:-1] for term in own_terms if term.endswith(WILDCARD))

    def score(self, passages: Sequence[PassageFeatures], pages: Sequence[Hashable]) -> list[float]:
        """Return the score of each passage. `pages` tells which are from the same page."""
        scores, best = self.gather_signals(passages, pages)
        if not best:
            return scores
        weights = _choose_weights(self.query)
        rescored = {index: _weigh(signals, weights) for index, signals in best.items()}
        # The rest follow in their first order.
        shift = min(rescored.values()) - min(scores[index] for index in rescored)
        return [rescored.get(index, score + shift) for index, score in enumerate(scores)]

    def gather_signals(
        self, passages: Sequence[PassageFeatures], pages: Sequence[Hashable]
    ) -> tuple[list[float], dict[int, tuple[float, ...]]]:
        """Return the scores by keywords, and for English text all signals of the best, by index."""
        signals = list(map(self._signals, passages))
        scores = [_weigh(each, KEYWORD_WEIGHTS) for each in signals]
        if not self.query.is_english_text:
            return scores, {}
        best = heapq.nlargest(_MAX_RESCORED, range(len(scores)), key=scores.__getitem__)
        meanings = meaning_signals(
            self.query.text,
            [passages[index] for index in best],
            [pages[index] for index in best],
            [scores[index] for index in best],
        )
        return scores, {
            index: (*signals[index], *meaning)
            for index, meaning in zip(best, meanings, strict=True)
        }

    def matches(self, features: PassageFeatures) -> bool:
        """Return whether a passage has a word of the query, or else a synonym of every word."""
        terms = _all_terms(features)
        return any(pattern in terms for pattern in self._own_patterns) or (
            0 < len(self.query.words) <= len(self._matching_terms(terms))
        )

    def is_allowed(self, features: PassageFeatures, text: str) -> bool:
        """Return whether a passage has each quoted phrase, and the start of a name."""
        if start := self.query.name_start:
            return start.lower() in fold_accents(text).replace("\\_", "_").lower()
        return self._has_phrases(features)

    def _has_phrases(self, features: PassageFeatures) -> bool:
        if not self.query.phrases:
            return True
        fields = (features.name, features.context, features.body)
        texts = [field.replace(SENTENCE_SEPARATOR, " ") for field in fields]
        return all(any(f" {phrase} " in text for text in texts) for phrase in self.query.phrases)

    def is_partial(self, features: PassageFeatures) -> bool:
        """Return whether some word of the query is in neither the passage nor its headings."""
        text = features.name + features.context + features.body
        required = (*self.query.words, *zip(self.query.symbols))
        forms = ((*word, *self.query.forms.get(word[0], ())) for word in required)
        return not all(any(term_pattern(term) in text for term in terms) for terms in forms)

    def _signals(self, features: PassageFeatures) -> RankingSignals:
        all_terms = _all_terms(features)
        shares = self._matching_terms(all_terms)

        def share_in(text: str) -> float:
            return sum([share for term, share in shares.items() if term in text])

        def name_match(names: str) -> float:
            return self._name_coverage(names) * share_in(names)

        sentences = [features.context + features.name, *features.sentences]
        return RankingSignals(
            bm25=_bm25(features, shares),
            in_passage=sum(shares.values()),
            in_context=share_in(features.context),
            in_definitions=share_in(features.definitions),
            in_inlink_text=share_in(features.inlink_text),
            in_lead=share_in(features.lead),
            in_sentence=max(share_in(f" {sentence} ") for sentence in sentences),
            bigrams=sum(pair in all_terms for pair in self._bigrams) / (len(self._bigrams) or 1),
            name_match=name_match(features.name),
            definition_match=name_match(features.definitions),
            inlinks=math.log1p(features.inlinks),
            link_density=features.link_density,
            code_density=features.code_density * self._code_factor,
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
        each = names.split(SENTENCE_SEPARATOR)[:-1]
        each += [name[keyword.end() :] for name in each if (keyword := _DECLARATION.match(name))]
        split = filter(None, map(str.split, each))
        return max((self._count_query_words(name) / len(name) for name in split), default=0)

    def _count_query_words(self, name: list[str]) -> int:
        """Count completions only for want of the word, or `str.strip` would be all `str`."""
        whole = sum([stem in self._query_stems for stem in name])
        if whole >= len(self.query.words) or not self._prefixes:
            return whole
        return sum([stem in self._query_stems or stem.startswith(self._prefixes) for stem in name])


def _choose_weights(query: Query) -> Sequence[float]:
    if query.is_sentence:
        return SENTENCE_WEIGHTS
    if len(query.words) >= _MIN_WORDS_OF_PHRASE:
        return PHRASE_WEIGHTS
    return (*KEYWORD_WEIGHTS, *PHRASE_WEIGHTS[len(KEYWORD_WEIGHTS) :])


def _weigh(signals: Sequence[float], weights: Sequence[float]) -> float:
    return float(sum(map(mul, signals, weights)))


def _weigh_terms(
    query: Query, counts: Mapping[str, int], total: int
) -> list[list[tuple[str, float]]]:
    """Return each term with its alternatives, best first, and the share of the query each is worth.

    Terms that are in no passage are left out.
    """
    idf = {term: math.log(1 + total / (count + 0.5)) for term, count in counts.items()}
    groups = []
    for term, weight in query.weights.items():
        forms = query.forms.get(term, {}) | {term: 1.0}
        # A word is as rare as it is written, or if no page writes it so, as its commonest form.
        rarity = idf[term] if counts[term] else min(idf[form] for form in forms)
        values = {
            synonym: worth * min(rarity, idf[synonym])
            for synonym, worth in query.synonyms.get(term, {}).items()
        }
        values |= {form: weight * worth * rarity for form, worth in forms.items()}
        if known := [(value, term_pattern(each)) for each, value in values.items() if counts[each]]:
            groups.append(sorted(known, reverse=True))
    full_value = sum(group[0][0] for group in groups)
    return [[(term, value / full_value) for value, term in group] for group in groups]


def _bm25(features: PassageFeatures, shares: Mapping[str, float]) -> float:
    length_norm = 1 - _BM25_B + _BM25_B * features.relative_length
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
    page = PageTraits(language=page_language("\n".join(passage.text for passage in passages)))
    page_features = [extract_features(passage, page) for passage in passages]
    texts = list(map(_all_terms, page_features))

    @cache
    def count(term: str) -> int:
        return sum(term_pattern(term) in terms for terms in texts)

    query = expand_query(parse_query(text), count, [page.language])
    ranker = Ranker(query, {term: count(term) for term in query.terms}, len(passages))
    matching = {
        passage: features
        for passage, features in zip(passages, page_features, strict=True)
        if ranker.matches(features) and ranker.is_allowed(features, passage.text)
    }
    scores = ranker.score(list(matching.values()), [page] * len(matching))
    return sorted(zip(scores, matching, strict=True), key=lambda pair: -pair[0])
