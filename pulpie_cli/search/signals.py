"""The evidence that a passage answers a query, and the weight of each piece."""

from typing import NamedTuple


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


class MeaningSignals(NamedTuple):
    """The evidence by meaning that a passage answers a query. Each cosine is to the query."""

    passage_cosine: float
    lead_cosine: float
    """That of its heading and the start of its text."""
    sentence_cosine: float
    """That of the nearest sentence, with the heading."""
    context_cosine: float
    inlink_cosine: float
    page_gap: float
    """How far the best passage of its page is behind the best of all."""
    length: float
    """The logarithm of its length. A short text comes near to a query more easily."""


# Rounded from a fit to 171 model-labelled queries on the Python and PostgreSQL manuals.
KEYWORD_WEIGHTS = RankingSignals(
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
# For a query of English text. training/search/ranking.py prints these.
SENTENCE_WEIGHTS = (
    *RankingSignals(
        bm25=6.24,
        in_passage=1.13,
        in_context=-0.75,
        in_definitions=1.6,
        in_inlink_text=-2.09,
        in_lead=1.09,
        in_sentence=0.37,
        bigrams=4.38,
        name_match=1.86,
        definition_match=-2.85,
        inlinks=0.25,
        link_density=-2.18,
        code_density=0.44,
        release_notes=-2.97,
    ),
    *MeaningSignals(
        passage_cosine=5.73,
        lead_cosine=1.6,
        sentence_cosine=3.91,
        context_cosine=3.36,
        inlink_cosine=2.41,
        page_gap=-0.09,
        length=0.57,
    ),
)
PHRASE_WEIGHTS = (
    *RankingSignals(
        bm25=7.96,
        in_passage=2.59,
        in_context=0.84,
        in_definitions=0.27,
        in_inlink_text=0.69,
        in_lead=1.39,
        in_sentence=1.05,
        bigrams=0.73,
        name_match=1.33,
        definition_match=1.49,
        inlinks=-0.16,
        link_density=-4.17,
        code_density=-0.15,
        release_notes=-2.43,
    ),
    *MeaningSignals(
        passage_cosine=0.64,
        lead_cosine=1.23,
        sentence_cosine=2.35,
        context_cosine=0.32,
        inlink_cosine=1.6,
        page_gap=-0.03,
        length=0.69,
    ),
)
