"""Keyword search: SQLite's FTS5 selects candidates, and the Ranker orders them.

It also suggests a spelling for the words of a query that are in no page.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from itertools import accumulate
from typing import NamedTuple

from pulpie_cli.search.index.reader import MAX_SCORED_ROWS, IndexedPassage, IndexReader
from pulpie_cli.search.query import Query
from pulpie_cli.search.ranking import Ranker
from pulpie_cli.search.terms import WORD, fold_accents, word_term

_CANDIDATES_PER_INDEX = 100
_MAX_PAIRED_TERMS = 2

_MIN_CORRECTED_WORD_CHARS = 4
_MAX_CORRECTED_WORDS = 3
# Stems are compared loosely, since a misspelt ending is not stripped; then words, strictly.
_MIN_STEM_SIMILARITY = 0.65
_MIN_WORD_SIMILARITY = 0.78
_MAX_SIMILAR_STEMS = 4
_SAMPLES_PER_STEM = 8


class ScoredPassage(NamedTuple):
    score: float
    passage: IndexedPassage


def search_keywords(
    indexes: Sequence[IndexReader], query: Query, limit: int
) -> tuple[list[ScoredPassage], Ranker]:
    """Return the best passages, at least `limit` if so many match, and their ranker."""
    index_counts = [{term: index.count_passages(term) for term in query.terms} for index in indexes]
    totals = {term: sum(counts[term] for counts in index_counts) for term in query.terms}
    ranker = Ranker(query, totals, sum(index.size for index in indexes))
    candidates: list[IndexedPassage] = []
    for index, counts in zip(indexes, index_counts, strict=True):
        expressions = _fts_expressions(query, counts)
        wanted = max(min(limit, index.size), _CANDIDATES_PER_INDEX // (len(expressions) or 1))
        candidates += index.load_passages(
            {id for expression in expressions for id in index.top_matches(expression, wanted)}
        )
    scored = (
        ScoredPassage(ranker.score(passage.features), passage)
        for passage in candidates
        if ranker.has_phrases(passage.features)
    )
    return sort_by_score(scored), ranker


def sort_by_score(passages: Iterable[ScoredPassage]) -> list[ScoredPassage]:
    """Sort best first. Ties go by location, so the order does not depend on how the index grew."""
    return sorted(passages, key=lambda scored: (-scored.score, scored.passage.location))


def _fts_expressions(query: Query, counts: Mapping[str, int]) -> list[str]:
    """Return the FTS5 expressions that select candidates.

    Any one rare term is enough. Common terms match too many rows to score, so they count only
    together: all of them in the headings, or the rarest with one of the next few.
    """
    known = [term for term in query.terms if counts[term]]
    known.sort(key=lambda term: (term not in query.weights, counts[term]))
    running_rows = accumulate(counts[term] for term in known)
    rare = [term for term, rows in zip(known, running_rows, strict=True) if rows <= MAX_SCORED_ROWS]
    common = [term for term in known[len(rare) :] if term in query.weights]
    expressions = [_join_terms("OR", rare)] if rare else []
    if common:
        main_terms = [term for term in known if query.weights.get(term) == 1] or common
        expressions.append(f"{{name context}}: {_join_terms('AND', main_terms)}")
        if paired := common[1 : 1 + _MAX_PAIRED_TERMS]:
            expressions.append(f'"{common[0]}" AND {_join_terms("OR", paired)}')
        else:
            expressions.append(_join_terms("AND", main_terms))
    if query.phrases:
        required = _join_terms("AND", query.phrases)
        return [required, *(f"{expression} AND {required}" for expression in expressions)]
    return expressions


def _join_terms(operator: str, terms: Iterable[str]) -> str:
    return "(" + f" {operator} ".join(f'"{term}"' for term in terms) + ")"


def suggest_spelling(
    indexes: Sequence[IndexReader], query: str, unknown_terms: frozenset[str]
) -> str | None:
    """Return `query` with its unknown words corrected, if the pages have similar words."""
    text = fold_accents(query)
    unknown_words = [
        word
        for word in dict.fromkeys(WORD.findall(text))
        if len(word) >= _MIN_CORRECTED_WORD_CHARS and word_term(word) in unknown_terms
    ]
    corrections = {
        word: _correct_word(indexes, word) for word in unknown_words[:_MAX_CORRECTED_WORDS]
    }
    corrected = WORD.sub(lambda word: corrections.get(word[0]) or word[0], text)
    return corrected if corrected != text else None


def _correct_word(indexes: Sequence[IndexReader], word: str) -> str | None:
    """Return the most similar word in the pages.

    The index holds only stems, so the words themselves are taken from passages that use them.
    """
    term = word_term(word)
    uses: Counter[str] = Counter()
    for index in indexes:
        # People seldom get a word's first letter wrong.
        vocabulary = index.terms_starting_with(term[0])
        for stem in get_close_matches(term, vocabulary, _MAX_SIMILAR_STEMS, _MIN_STEM_SIMILARITY):
            for text in index.sample_texts(stem, _SAMPLES_PER_STEM):
                words = WORD.findall(fold_accents(text))
                uses.update(used for used in words if word_term(used) == stem)
    # Of spellings that differ only in case, the most common comes last and so is kept.
    spellings = {used.lower(): used for used, _ in reversed(uses.most_common())}
    closest = get_close_matches(word.lower(), spellings, 1, _MIN_WORD_SIMILARITY)
    if not closest:
        return None
    return closest[0] if word.islower() else spellings[closest[0]]
