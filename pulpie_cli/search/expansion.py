"""Add the terms that may match in place of a query's: other forms of its words, and synonyms."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from pulpie_cli.search.inflection import split_words, word_forms
from pulpie_cli.search.query import MAX_QUERY_WORDS, Query
from pulpie_cli.search.terms import (
    WILDCARD,
    WORD,
    fold_accents,
    infix_term,
    symbol_terms,
    tokenize,
    word_term,
)

TermCount = Callable[[str], int]
"""Returns how many passages hold a term."""

_INFLECTION_WEIGHT = 0.9
_COMPLETION_WEIGHT = 0.6
_INFIX_WEIGHT = 0.6
_SYNONYM_WEIGHT = 0.9
_MIN_COMPLETED_CHARS = 3
# In a longer query, a word that the pages have is taken to be whole.
_MAX_WORDS_TO_COMPLETE = 2
# The index has no stem that starts with `configura`, since the stemmer cuts these off.
_STEMMED_ENDINGS = ("ation", "ication", "ization", "ing", "ion", "ment", "able", "ility")
_MIN_ENGLISH_SHARE = 0.5


def expand_query(query: Query, count: TermCount, languages: Collection[str]) -> Query:
    """Return the query with its forms and synonyms, for pages in English and in `languages`."""
    forms: defaultdict[str, dict[str, float]] = defaultdict(dict)
    chunks = query.text.split()
    for word in dict.fromkeys(split_words(query.text)[:MAX_QUERY_WORDS]):
        term = word_term(fold_accents(word))
        if term not in query.weights:
            continue
        inflections = (form for language in ("", *languages) for form in word_forms(word, language))
        forms[term] |= dict.fromkeys(inflections, _INFLECTION_WEIGHT)
        is_plain = word in chunks and word.isalpha() and len(chunks) <= _MAX_WORDS_TO_COMPLETE
        is_open = word.endswith("_") or f"{word}{WILDCARD}" in chunks
        if is_plain or is_open or (word in chunks and not count(term)):
            forms[term] |= dict.fromkeys(_completions(word, count), _COMPLETION_WEIGHT)
    for chunk in chunks:
        for symbol in () if WORD.search(chunk) else symbol_terms(f"`{chunk}`"):
            forms[symbol][infix_term(chunk.strip("`"))] = _INFIX_WEIGHT
    # `except*` is a symbol where some page has it, and `kube*` is the start of a word.
    starred = symbol_terms(" ".join(f"{chunk} " for chunk in chunks if chunk.endswith(WILDCARD)))
    symbols = tuple(symbol for symbol in query.symbols if symbol not in starred or count(symbol))
    query = replace(query, forms=dict(forms), symbols=symbols, languages=tuple(languages))
    is_several_words = len(query.words) > 1 and len(chunks) > 1
    return _add_related_terms(query) if is_several_words else query


def _completions(word: str, count: TermCount) -> Iterator[str]:
    """Yield the terms of the words that start with `word`."""
    start = fold_accents(word).replace("_", "").casefold()
    if len(start) < _MIN_COMPLETED_CHARS:
        return
    yield f"{start}{WILDCARD}"
    if not count(word_term(start)):
        for ending in _STEMMED_ENDINGS:
            typed = (size for size in range(1, len(ending)) if start.endswith(ending[:size]))
            yield from (word_term(start + ending[size:]) for size in typed)


def _add_related_terms(query: Query) -> Query:
    if not any(term.isascii() for term in query.weights):
        return query

    from pulpie_cli.search.word_vectors import bundled_vectors  # Slow to import.

    vectors = bundled_vectors()
    english = [term for term in query.weights if term in vectors]
    if len(english) < _MIN_ENGLISH_SHARE * len(set(query.words)):
        return query
    whole_words = [term for term in english if query.weights[term] == 1]
    synonyms = {
        term: {
            other: _SYNONYM_WEIGHT * cosine
            for other, cosine in related.items()
            if other not in query.weights
        }
        for term, related in zip(whole_words, vectors.related(whole_words), strict=True)
    }
    topic_terms = tuple(vectors.topic_stems(tokenize(query.text)))
    return replace(query, synonyms=synonyms, topic_terms=topic_terms, is_english_text=True)
