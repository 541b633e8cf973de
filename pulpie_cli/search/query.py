"""Parse a search query. Any text is a valid query.

The stop words and synonyms at the end of this module are English.
"""

import re
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise

from pulpie_cli.search.terms import (
    UNSPACED_CHAR,
    WORD,
    fold_accents,
    qualified_name_terms,
    stem_word,
    symbol_terms,
    word_term,
)

_QUOTED = re.compile(r'(?<!\S)["“]([^"“”]+)["”](?!\w)')
_VERSION_NUMBER = re.compile(r"\d\.\d")
_IDENTIFIER_PART_WEIGHT = 0.4
# Words past this many are ignored, which bounds the time that a pasted page takes.
_MAX_WORDS = 48


@dataclass(frozen=True, slots=True)
class Query:
    """A parsed query, in the terms of the index."""

    text: str
    weights: dict[str, float]
    """The weight of each term. Two characters of CJK make one term."""
    synonyms: dict[str, list[str]]
    """The terms that may match in place of a term, for a lower score."""
    words: tuple[tuple[str, ...], ...]
    """For each word that a full match needs, the terms of which any one will do."""
    symbols: tuple[str, ...]
    """The symbols that a full match needs too, since C is not `c++`."""
    bigrams: tuple[tuple[str, str], ...]
    """Each pair of adjacent terms, stop words included."""
    phrases: tuple[str, ...]
    """The runs of terms that were quoted, which every hit must contain."""

    @property
    def terms(self) -> list[str]:
        """Every term to look up, synonyms included."""
        return list(dict.fromkeys(chain(self.weights, *self.synonyms.values())))

    @property
    def has_version_number(self) -> bool:
        return bool(_VERSION_NUMBER.search(self.text))


def parse_query(text: str) -> Query:
    """Parse keywords, identifiers, symbols and "quoted phrases"."""
    folded = fold_accents(" ".join(text.split()[:_MAX_WORDS]))
    all_words = WORD.findall(folded)[:_MAX_WORDS]
    code_terms = (symbol_terms(_as_code(folded)) + qualified_name_terms(folded))[:_MAX_WORDS]
    weights = dict.fromkeys(code_terms, 1.0)
    words = []
    for word in _keywords(all_words, folded):
        parts, whole = stem_word(word) if " " not in word else (word, "")
        words.append((whole, parts) if whole else (parts,))
        weights[whole or parts] = 1.0
        for part in parts.split() if whole else ():
            weights.setdefault(part, _IDENTIFIER_PART_WEIGHT)
    quoted = _QUOTED.findall(folded)
    phrases = filter(None, map(_stem_phrase, quoted))
    return Query(
        text=text,
        weights=weights,
        synonyms={
            term: _synonyms(term) for term in weights if weights[term] == 1 and len(words) > 1
        },
        words=tuple(words) or tuple((term,) for term in code_terms),
        symbols=_required_symbols(folded),
        bigrams=tuple(dict.fromkeys(_stem_bigram(*pair) for pair in pairwise(all_words))),
        phrases=(*phrases, *_required_symbols(" ".join(quoted))),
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
    """Return whether to drop a word. One written as code is kept: `DISTINCT ON`, `re.sub`."""
    if word.lower() not in _STOP_WORDS or (len(word) > 1 and word.isupper()):
        return False
    return not re.search(rf"\b{word}[.(]\w|\w\.{word}\b|\b{word}\(|`{word}`", text)


def _as_code(text: str) -> str:
    """Put each word in backticks, where a lone operator counts as a symbol."""
    return " ".join(f"`{chunk}`" for chunk in text.split())


def _required_symbols(text: str) -> tuple[str, ...]:
    """Return the symbols of `text`, except single characters, which may be only punctuation."""
    return tuple(symbol for symbol in symbol_terms(_as_code(text)) if len(symbol) > 1)


def _stem_bigram(first: str, second: str) -> tuple[str, str]:
    """Return the last term of one word and the first term of the next."""
    return stem_word(first)[0].rpartition(" ")[2], stem_word(second)[0].partition(" ")[0]


def _stem_phrase(phrase: str) -> str:
    return " ".join(stem_word(word)[0] for word in WORD.findall(phrase))


def _synonyms(term: str) -> list[str]:
    groups = (group for group in _synonym_groups() if term in group)
    return list(dict.fromkeys(other for group in groups for other in group if other != term))


@cache
def _synonym_groups() -> list[list[str]]:
    return [list(map(word_term, line.split())) for line in _SYNONYMS.splitlines()]


_STOP_WORD_LIST = """
    a about an and any are as at be been being but by can could d did didn do does doesn don for
    from had has have how i if in into is isn it its just ll m me my of on or our out re s should
    so some t than that the their them then there these they this those though to too up us ve
    want was way we were what when where which who why will with won would you your
"""
_STOP_WORDS = frozenset(_STOP_WORD_LIST.split())

# Everyday words and the words that manuals use for the same thing, one group on each line.
_SYNONYMS = """
    folder directory dir
    subfolder subdirectory recursive
    delete remove drop erase
    kill terminate cancel abort stop
    pause sleep suspend wait
    start launch spawn begin
    run execute invoke
    exit quit terminate
    create make generate
    change modify alter update
    add append insert
    merge combine join concatenate
    convert turn cast transform
    copy clone duplicate
    save store persist
    load read import
    print display show output
    find search locate
    check test verify determine
    allow permit enable
    prevent avoid disallow
    disable suppress silence ignore
    undo rollback revert
    replace substitute
    strip trim remove
    sort order
    raise increase
    reduce decrease shrink smaller
    limit maximum max restrict
    minimum min
    fast faster quick speed performance
    slow performance
    big large huge
    error exception failure
    argument parameter
    setting option parameter
    config configuration
    permission privilege access
    login authentication auth
    machine host computer
    dict dictionary mapping
    string str text
    integer int
    boolean bool
    regex regexp
    database db
    environment env
    id identifier
    temp temporary
    async asynchronous
    concurrent parallel simultaneous
    image picture photo
    url link address
    fallback default
    difference compare versus
"""
