"""A near spelling for the words of a query that are in no page."""

from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches

from pulpie_cli.search.index.reader import Index
from pulpie_cli.search.terms import WORD, fold, whole_term

_SHORTEST_WORD = 4
_MOST_CORRECTED = 3
# Stems are compared loosely, since a misspelt ending is not stripped; then words, strictly.
_STEM_LIKENESS, _WORD_LIKENESS = 0.65, 0.78
_STEMS_TRIED = 4
_PASSAGES_READ = 8


def suggest(indexes: Sequence[Index], query: str, unknown: frozenset[str]) -> str | None:
    """`query` with its `unknown` terms respelt, if the pages have anything like them."""
    text = fold(query)
    words = (word for word in dict.fromkeys(WORD.findall(text)) if len(word) >= _SHORTEST_WORD)
    doubtful = [word for word in words if whole_term(word) in unknown][:_MOST_CORRECTED]
    nearest = {word: _nearest(indexes, word) for word in doubtful}
    respelt = WORD.sub(lambda word: nearest.get(word[0]) or word[0], text)
    return respelt if respelt != text else None


def _nearest(indexes: Sequence[Index], word: str) -> str | None:
    """The index holds stems, so the words themselves are taken from passages that use them."""
    term = whole_term(word)
    written: Counter[str] = Counter()
    for index in indexes:
        # People seldom get a word's first letter wrong.
        stems = get_close_matches(term, index.terms(term[0]), _STEMS_TRIED, _STEM_LIKENESS)
        for stem in stems:
            for text in index.texts(stem, _PASSAGES_READ):
                written.update(w for w in WORD.findall(fold(text)) if whole_term(w) == stem)
    spellings = {each.lower(): each for each, _ in reversed(written.most_common())}
    close = get_close_matches(word.lower(), spellings, 1, _WORD_LIKENESS)
    if not close:
        return None
    return close[0] if word.islower() else spellings[close[0]]
