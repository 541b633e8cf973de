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
        bm25=6.44,
        in_passage=1.27,
        in_context=-0.58,
        in_definitions=1.68,
        in_inlink_text=-2.11,
        in_lead=1.1,
        in_sentence=0.29,
        bigrams=4.5,
        name_match=1.85,
        definition_match=-2.97,
        inlinks=0.25,
        link_density=-2.39,
        code_density=0.54,
        release_notes=-3.05,
    ),
    *MeaningSignals(
        passage_cosine=5.86,
        lead_cosine=1.66,
        sentence_cosine=3.59,
        context_cosine=3.21,
        inlink_cosine=2.45,
        page_gap=-0.09,
        length=0.56,
    ),
)
PHRASE_WEIGHTS = (
    *RankingSignals(
        bm25=7.9,
        in_passage=2.51,
        in_context=0.85,
        in_definitions=-0.54,
        in_inlink_text=0.56,
        in_lead=1.16,
        in_sentence=0.98,
        bigrams=0.84,
        name_match=1.22,
        definition_match=2.05,
        inlinks=-0.14,
        link_density=-3.65,
        code_density=-0.26,
        release_notes=-2.45,
    ),
    *MeaningSignals(
        passage_cosine=1.09,
        lead_cosine=1.34,
        sentence_cosine=2.2,
        context_cosine=0.12,
        inlink_cosine=1.6,
        page_gap=-0.03,
        length=0.74,
    ),
)
