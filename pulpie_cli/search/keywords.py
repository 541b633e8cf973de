"""Keyword search: SQLite's FTS5 selects candidates, and the Ranker orders them.

It also suggests a spelling for the words of a query that are in no page.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import chain
from typing import NamedTuple

from pulpie_cli.search.expansion import TermCount, expand_query
from pulpie_cli.search.index.reader import MAX_SCORED_ROWS, IndexedPassage, IndexReader, quote_term
from pulpie_cli.search.inflection import split_words
from pulpie_cli.search.query import Query, stem_phrase
from pulpie_cli.search.ranking import Ranker
from pulpie_cli.search.terms import WILDCARD, WORD, fold_accents, word_term

_CANDIDATES_PER_INDEX = 100
_CANDIDATES_PER_ALTERNATIVE = 50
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
    candidates, ranker = find_candidates(indexes, query, limit)
    return sort_by_score(score_passages(candidates, ranker)), ranker


def find_candidates(
    indexes: Sequence[IndexReader], query: Query, limit: int
) -> tuple[list[IndexedPassage], Ranker]:
    """Return the passages that are worth scoring, and a ranker for the expanded query."""

    def count(term: str) -> int:
        return sum(index.count_passages(term) for index in indexes)

    languages = sorted({language for index in indexes for language in index.languages})
    query = expand_query(query, count, languages)
    total = sum(index.size for index in indexes)
    ranker = Ranker(query, {term: count(term) for term in query.terms}, total)
    candidates: list[IndexedPassage] = []
    for index in indexes:
        at_least = min(limit, index.size)
        candidates += index.load_passages(
            {
                id
                for expression, wanted in _fts_expressions(query, index.count_passages).items()
                for id in index.top_matches(expression, max(at_least, wanted))
            }
        )
    return [passage for passage in candidates if ranker.matches(passage.features)], ranker


def score_passages(passages: Iterable[IndexedPassage], ranker: Ranker) -> list[ScoredPassage]:
    """Score those of the passages that have what the query requires."""
    allowed = [passage for passage in passages if ranker.is_allowed(passage.features, passage.text)]
    allowed.sort(key=lambda passage: passage.location)  # so that it decides any tie
    pages = [(passage.folder, passage.file) for passage in allowed]
    scores = ranker.score([passage.features for passage in allowed], pages)
    return list(map(ScoredPassage, scores, allowed))


def sort_by_score(passages: Iterable[ScoredPassage]) -> list[ScoredPassage]:
    """Sort best first. Ties go by location, so the order does not depend on how the index grew."""
    return sorted(passages, key=lambda scored: (-scored.score, scored.passage.location))


def _fts_expressions(query: Query, count: TermCount) -> dict[str, int]:
    """Return the FTS5 expressions that select candidates, and how many to take of each.

    Any one rare term is enough. Common terms match too many rows to score, so they count only
    together: all of them in the headings, or the rarest with one of the next few. Other forms and
    related words have expressions of their own, since they would crowd out what was asked for.
    """
    if query.name_start:
        starts = [stem_phrase(query.name_start), *chain(*query.forms.values())]
        return {_join_terms("OR", starts): _CANDIDATES_PER_INDEX}
    known = sorted(filter(count, query.weights), key=count)
    rare = _take_rare(known, count)
    expressions = [_join_terms("OR", rare)] if rare else []
    if common := known[len(rare) :]:
        main_terms = [term for term in known if query.weights[term] == 1] or common
        expressions.append(f"{{name context}}: {_join_terms('AND', main_terms)}")
        if paired := common[1 : 1 + _MAX_PAIRED_TERMS]:
            expressions.append(f"{quote_term(common[0])} AND {_join_terms('OR', paired)}")
        else:
            expressions.append(_join_terms("AND", main_terms))
    wanted = dict.fromkeys(
        _alternative_expressions(query, count, rare), _CANDIDATES_PER_ALTERNATIVE
    )
    if len(query.words) == 1 and rare:  # BM25 alone would pass over a long section of that name.
        wanted[f"name: {_join_terms('AND', rare)}"] = _CANDIDATES_PER_INDEX
    wanted |= {expression: _CANDIDATES_PER_INDEX // len(expressions) for expression in expressions}
    if query.phrases:
        required = _join_terms("AND", query.phrases)
        narrowed = (f"({expression}) AND {required}" for expression in wanted)
        return dict.fromkeys([required, *narrowed], _CANDIDATES_PER_INDEX // (len(wanted) + 1))
    return wanted


def _alternative_expressions(query: Query, count: TermCount, rare: list[str]) -> Iterator[str]:
    """Yield the expressions for passages that have other forms of the words, or related ones."""
    forms = {
        term: [form for form in forms if count(form) > count(term) or not form.endswith(WILDCARD)]
        for term, forms in query.forms.items()
    }
    known_forms = list(filter(count, chain(*forms.values())))
    groups = [list(filter(count, (word[0], *forms.get(word[0], ())))) for word in query.words]
    if known_forms and any(groups):  # A form may be an operator's, and not a word's.
        yield " AND ".join(_join_terms("OR", group) for group in groups if group)
    synonyms = sorted(filter(count, chain(*query.synonyms.values())), key=count)
    topic_terms = _take_rare(filter(count, query.topic_terms), count)
    others = [*sorted(known_forms, key=count), *topic_terms, *synonyms]
    if len(terms := _take_rare(dict.fromkeys([*rare, *others]), count)) > len(rare):
        yield _join_terms("OR", terms)
    if topic_terms:
        yield f"{{name inlink_text}}: {_join_terms('OR', topic_terms)}"


def _take_rare(terms: Iterable[str], count: TermCount) -> list[str]:
    """Return each term in turn whose rows still fit among those that SQLite may score."""
    taken, room = [], MAX_SCORED_ROWS
    for term in terms:
        if count(term) <= room:
            taken.append(term)
            room -= count(term)
    return taken


def _join_terms(operator: str, terms: Iterable[str]) -> str:
    return "(" + f" {operator} ".join(map(quote_term, terms)) + ")"


def find_unknown_words(query: str, unknown_terms: frozenset[str]) -> list[str]:
    """Return the words of `query`, as they were typed, whose terms are in no page."""
    words = dict.fromkeys(WORD.findall(unicodedata.normalize("NFC", query)))
    return [word for word in words if word_term(fold_accents(word)) in unknown_terms]


def suggest_spelling(
    indexes: Sequence[IndexReader], query: str, unknown_terms: frozenset[str]
) -> str | None:
    """Return `query` with its unknown words corrected, if the pages have similar words."""
    text = unicodedata.normalize("NFC", query)
    unknown_words = [
        word
        for word in find_unknown_words(text, unknown_terms)
        if len(word) >= _MIN_CORRECTED_WORD_CHARS
    ]
    corrections = {
        word: _correct_word(indexes, fold_accents(word))
        for word in unknown_words[:_MAX_CORRECTED_WORDS]
    }
    corrected = WORD.sub(lambda word: corrections.get(word[0]) or word[0], text)
    return corrected if corrected != text else None


def _correct_word(indexes: Sequence[IndexReader], word: str) -> str | None:
    """Return the most similar word in the pages, spelled as they spell it.

    The index holds only stems, so the words themselves are taken from passages that use them.
    """
    term = word_term(word)
    uses: Counter[str] = Counter()
    for index in indexes:
        # People seldom get a word's first letter wrong.
        vocabulary = index.terms_starting_with(term[0])
        for stem in get_close_matches(term, vocabulary, _MAX_SIMILAR_STEMS, _MIN_STEM_SIMILARITY):
            for text in index.sample_texts(stem, _SAMPLES_PER_STEM):
                words = split_words(text)
                uses.update(used for used in words if word_term(fold_accents(used)) == stem)
    # Of spellings that differ only in case or accents, the most common comes last and so is kept.
    spellings = {fold_accents(used).lower(): used for used, _ in reversed(uses.most_common())}
    closest = get_close_matches(word.lower(), spellings, 1, _MIN_WORD_SIMILARITY)
    if not closest:
        return None
    return spellings[closest[0]].lower() if word.islower() else spellings[closest[0]]
