"""Measure how near passages are in meaning to a query of English text, by the word vectors."""

import math
from collections.abc import Hashable, Sequence
from functools import partial

from pulpie_cli.search.features import PassageFeatures
from pulpie_cli.search.signals import MeaningSignals
from pulpie_cli.search.terms import tokenize

# Keeps the logarithm of a relative length from falling steeply for the shortest passages.
_MIN_LENGTH = 0.2
# What a unit of cosine is worth in keyword score, when the best page is chosen.
_COSINE_WEIGHT = 10


def meaning_signals(
    query: str,
    passages: Sequence[PassageFeatures],
    pages: Sequence[Hashable],
    keyword_scores: Sequence[float],
) -> list[MeaningSignals]:
    """Return the signals of each passage. `pages` tells which are from the same page."""
    from pulpie_cli.search.word_vectors import bundled_vectors  # Slow to import.

    vectors, terms = bundled_vectors(), tokenize(query)
    cosines = partial(vectors.cosines, terms)
    nearest = vectors.nearest_texts(terms, [each.sentences for each in passages])
    wholes = cosines([each.name + each.context + each.body for each in passages])
    leads = cosines([each.name + each.lead for each in passages])
    sentences = cosines([each.name + text for each, text in zip(passages, nearest, strict=True)])
    contexts = cosines([each.context for each in passages])
    inlinks = cosines([each.inlink_text for each in passages])
    page_scores: dict[Hashable, float] = {}
    for page, score, whole, lead in zip(pages, keyword_scores, wholes, leads, strict=True):
        combined = score + _COSINE_WEIGHT * (whole + lead)
        page_scores[page] = max(combined, page_scores.get(page, combined))
    best = max(page_scores.values(), default=0)
    return [
        MeaningSignals(
            passage_cosine=wholes[index],
            lead_cosine=leads[index],
            sentence_cosine=sentences[index],
            context_cosine=contexts[index],
            inlink_cosine=inlinks[index],
            page_gap=best - page_scores[page],
            length=math.log(passage.relative_length + _MIN_LENGTH),
        )
        for index, (passage, page) in enumerate(zip(passages, pages, strict=True))
    ]
