"""Parse a search query. Any text is a valid query.

The stop words at the end of this module are English.
"""

import re
from dataclasses import dataclass, field
from itertools import chain, pairwise

from pulpie_cli.search.terms import (
    UNSPACED_CHAR,
    WORD,
    fold_accents,
    qualified_name_terms,
    stem_word,
    symbol_terms,
)

_QUOTED = re.compile(r'(?<!\S)["“]([^"“”]+)["”](?!\w)')
_VERSION_NUMBER = re.compile(r"\d\.\d")
_START_OF_NAME = re.compile(r"`?([^\W_][\w.]*(?<!_)_)\*?`?")
_VERSUS = r"(?:vs\.?|versus)"
_IDENTIFIER_PART_WEIGHT = 0.4
_MAX_KEYWORD_SHARE_OF_SENTENCE = 0.8
# Words past this many are ignored, which bounds the time that a pasted page takes.
MAX_QUERY_WORDS = 48


@dataclass(frozen=True, slots=True)
class Query:
    """A parsed query, in the terms of the index."""

    text: str
    """Its first words, with one space between them."""
    weights: dict[str, float]
    """The weight of each term. Two characters of CJK make one term."""
    words: tuple[tuple[str, ...], ...]
    """For each word that a full match needs, the terms of which any one will do."""
    symbols: tuple[str, ...]
    """The symbols that a full match needs too, since C is not `c++`."""
    bigrams: tuple[tuple[str, str], ...]
    """Each pair of adjacent terms, stop words included."""
    phrases: tuple[str, ...]
    """The runs of terms that were quoted, which every hit must contain."""
    name_start: str
    """The query, if it is one word that ends in `_`. Every hit must contain it."""
    forms: dict[str, dict[str, float]] = field(default_factory=dict)
    """Each term's other forms, such as completions, and what they are worth beside it."""
    synonyms: dict[str, dict[str, float]] = field(default_factory=dict)
    """The same for other words, which make no full match. `expand_query` fills in both."""
    languages: tuple[str, ...] = ()
    """Those of the pages, in which its words were inflected."""
    topic_terms: tuple[str, ...] = ()
    """The terms nearest in meaning to the whole query, which only bring in candidates."""
    is_english_text: bool = False
    """Whether it is several words of English, which are then compared by meaning too."""

    @property
    def terms(self) -> list[str]:
        """Every term to look up, with its forms and synonyms."""
        others = (*self.forms.values(), *self.synonyms.values())
        return list(dict.fromkeys(chain(self.weights, *others)))

    @property
    def is_sentence(self) -> bool:
        """Whether it has the stop words of a question or a message, and is not just keywords."""
        return len(self.words) < _MAX_KEYWORD_SHARE_OF_SENTENCE * len(self.text.split())

    @property
    def has_version_number(self) -> bool:
        return bool(_VERSION_NUMBER.search(self.text))


def parse_query(text: str) -> Query:
    """Parse keywords, identifiers, symbols and "quoted phrases"."""
    text = " ".join(text.split()[:MAX_QUERY_WORDS])
    folded = fold_accents(text)
    all_words = WORD.findall(folded)[:MAX_QUERY_WORDS]
    code_terms = (symbol_terms(_as_code(folded)) + qualified_name_terms(folded))[:MAX_QUERY_WORDS]
    weights = dict.fromkeys(code_terms, 1.0)
    words = []
    for word in _keywords(all_words, folded):
        parts, whole = stem_word(word) if " " not in word else (word, "")
        words.append((whole, parts) if whole else (parts,))
        weights[whole or parts] = 1.0
        for part in parts.split() if whole else ():
            weights.setdefault(part, _IDENTIFIER_PART_WEIGHT)
    quoted = _QUOTED.findall(folded)
    phrases = filter(None, map(stem_phrase, quoted))
    return Query(
        text=text,
        weights=weights,
        words=tuple(words) or tuple((term,) for term in code_terms),
        symbols=_required_symbols(folded),
        bigrams=tuple(dict.fromkeys(_stem_bigram(*pair) for pair in pairwise(all_words))),
        phrases=(*phrases, *_required_symbols(" ".join(quoted))),
        name_start=start[1] if (start := _START_OF_NAME.fullmatch(folded)) else "",
    )


def _keywords(all_words: list[str], text: str) -> list[str]:
    """Drop stop words, unless nothing else is left, and split CJK into overlapping pairs."""
    pairs = [f"{a} {b}" for a, b in pairwise(all_words) if _is_unspaced_pair(a, b, text)]
    paired = set(" ".join(pairs).split())
    words = [word for word in all_words if word not in paired]
    keywords = pairs + [word for word in words if not _is_stop_word(word, text)]
    return keywords or words


def _is_unspaced_pair(first: str, second: str, text: str) -> bool:
    are_unspaced = UNSPACED_CHAR.match(first) and UNSPACED_CHAR.match(second)
    return bool(are_unspaced) and first + second in text


def _is_stop_word(word: str, text: str) -> bool:
    """Return whether to drop a word. Code is kept: `DISTINCT ON`, `re.sub`, `for vs while`."""
    if word.lower() not in _STOP_WORDS or (len(word) > 1 and word.isupper()):
        return False
    as_code = rf"\b{word}[.(]\w|\w\.{word}\b|\b{word}\(|`{word}`"
    return not re.search(rf"{as_code}|^{word} {_VERSUS} | {_VERSUS} {word}\??$", text)


def _as_code(text: str) -> str:
    """Put each word in backticks, where a lone operator counts as a symbol."""
    return " ".join(f"`{chunk}`" for chunk in text.split())


def _required_symbols(text: str) -> tuple[str, ...]:
    """Return the symbols of `text`, except single characters, which may be only punctuation."""
    return tuple(symbol for symbol in symbol_terms(_as_code(text)) if len(symbol) > 1)


def _stem_bigram(first: str, second: str) -> tuple[str, str]:
    """Return the last term of one word and the first term of the next."""
    return stem_word(first)[0].rpartition(" ")[2], stem_word(second)[0].partition(" ")[0]


def stem_phrase(phrase: str) -> str:
    """Return the terms of a phrase's words, in their order."""
    return " ".join(stem_word(word)[0] for word in WORD.findall(phrase))


_STOP_WORD_LIST = """
    a about an and any anything are as at be been being but by can could d did didn do does doesn
    don everything for from had has have how i if in into is isn it its just ll m me my of on or our
    out re s should so some something t than that the their them then there these they this those
    though to too up us ve versus vs want was way we were what when where which who why will with
    won would you your
"""
_STOP_WORDS = frozenset(_STOP_WORD_LIST.split())
