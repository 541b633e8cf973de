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
    page_matches: float
    """The logarithm of how many of the passages are from its page."""
    length: float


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
        bm25=6.4,
        in_passage=1.3,
        in_context=-0.5,
        in_definitions=1.7,
        in_inlink_text=-2.1,
        in_lead=1.1,
        in_sentence=0.3,
        bigrams=4.5,
        name_match=1.9,
        definition_match=-3.0,
        inlinks=0.3,
        link_density=-2.4,
        code_density=0.5,
        release_notes=-3.1,
    ),
    *MeaningSignals(
        passage_cosine=5.8,
        lead_cosine=1.7,
        sentence_cosine=3.6,
        context_cosine=3.2,
        inlink_cosine=2.5,
        page_gap=-0.1,
        page_matches=0.0,
        length=0.6,
    ),
)
PHRASE_WEIGHTS = (
    *RankingSignals(
        bm25=7.9,
        in_passage=2.5,
        in_context=0.8,
        in_definitions=-0.5,
        in_inlink_text=0.5,
        in_lead=1.2,
        in_sentence=1.0,
        bigrams=0.8,
        name_match=1.2,
        definition_match=2.0,
        inlinks=-0.1,
        link_density=-3.6,
        code_density=-0.2,
        release_notes=-2.4,
    ),
    *MeaningSignals(
        passage_cosine=1.1,
        lead_cosine=1.3,
        sentence_cosine=2.2,
        context_cosine=0.0,
        inlink_cosine=1.6,
        page_gap=0.0,
        page_matches=0.1,
        length=0.7,
    ),
)
