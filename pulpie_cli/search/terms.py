"""Tokenize text into the terms that are indexed and searched for.

A term holds no ASCII punctuation, so SQLite takes it whole and no query needs escaping.
"""

import re
import string
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

import Stemmer

SENTENCE_END = "."
"""The term that stands between those of two sentences."""
SENTENCE_SEPARATOR = f" {SENTENCE_END} "
WILDCARD = "*"
"""Makes a term of a query stand for all terms that start with it."""

# Scripts that are written without spaces: each character is a term.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_UNSPACED += "\U00020000-\U0003ffff"
_LETTER = rf"[^\W{_UNSPACED}]"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # their vowel signs are not \w
WORD = re.compile(rf"(?a:\w++)(?![^\x00-\x7f])|(?:{_LETTER}|[{_INDIC}])+|[{_UNSPACED}]")
UNSPACED_CHAR = re.compile(f"[{_UNSPACED}]")

_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u00ad\u200b]")
_WORD_OR_SENTENCE_END = re.compile(rf"{WORD.pattern}|[.?!](?=\s)|。")
_BLOCK_END = re.compile(r"\n(?=\s*[\n|*-])")
_IDENTIFIER_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+\d*(?![a-z])|[A-Z]?[^\WA-Z_]+")
_MAX_WORD_CHARS = 64
# About 30 MB, and two thirds of the different chunks of a large manual.
_MAX_CACHED_CHUNKS = 1 << 17
# One word in brackets, quotes or backticks, as most chunks are. Group 2 ends a sentence.
_PLAIN_CHUNK = re.compile(r"""[(\["'`]*+([^\W_]\w*+)[)\]"'`]*+(?:([.?!])|[,;:]?)""", re.ASCII)

_OPERATOR = r"[-+*/<>=!@#%^&|~?:.$]"
_SYMBOL = re.compile(
    rf"""(?<![^\s`(\[,"'=])(?:
        (?:--?|\*\*?|[@$%:.\\\#])[a-z]\w*(?:-\w+)*+(?![*\#]|\+\+)  # --flag, **kwargs, @property
        | {_OPERATOR}{{2,4}}(?=[\s`)])                     # ->>
        | (?<=`){_OPERATOR}(?=`)
    )
    | (?<=\*)--[a-z][\w-]*+                                # a flag in bold type
    | (?<![\w&])(?:__\w+__ | [a-z]++(?:\+\+|\#)(?!\w))      # __init__, c++, c#
    | (?<![^\s`])[a-z]++\*(?=[\s`])                        # except*""",
    re.VERBOSE | re.ASCII,
)
# Rules out most chunks, such as `os.path.join(a,`, faster than the patterns of symbols do.
_MAY_HAVE_SYMBOL = re.compile(r"[-+*/<>=!@#%^&|~?:$\\]|__|(?<![a-zA-Z])\.|\.\.")
_INFIX_OPERATOR = re.compile(r"""(?<=[\w)\]'"])(?:[-+<>=!|&?:@#~^%]{2,3}|\?\.)(?=[\w('"\[])""")
_QUALIFIED_NAME = re.compile(r"(?<!\w)(\w++)(?:\.|::)(?=(\w+))", re.ASCII)
# SQLite's tokenizer splits at ASCII punctuation, but not at the full-width form of it.
_TO_FULL_WIDTH = {ord(mark): ord(mark) + 0xFEE0 for mark in string.punctuation}


def tokenize(text: str) -> str:
    """Return the terms of `text` as one string, with a space before and after each.

    The words come first and in order, and then whole identifiers, symbols and qualified names.
    """
    # No space follows the last chunk, so its full stop does not double the one that is added.
    chunks = (_BLOCK_END.sub(SENTENCE_SEPARATOR, fold_accents(text)) + "\0").split()
    terms = list(chain.from_iterable(map(_CHUNK_TERMS.__getitem__, chunks)))
    return f" {''.join(terms[::2])}{SENTENCE_END} {''.join(terms[1::2])}"


class _ChunkTerms(dict[str, tuple[str, str]]):
    """The terms of the runs of text without spaces that were seen lately. Most runs repeat.

    A lookup takes about half as long as one in `lru_cache`, and indexing makes one for each word.
    """

    def __missing__(self, chunk: str) -> tuple[str, str]:
        if len(self) >= _MAX_CACHED_CHUNKS:
            self.clear()
        terms = _tokenize_chunk(chunk)
        if len(chunk) <= _MAX_WORD_CHARS:
            self[chunk] = terms
        return terms


_CHUNK_TERMS = _ChunkTerms()


def _tokenize_chunk(chunk: str) -> tuple[str, str]:
    """Return the terms of a chunk's words, and its other terms. Each has a space after it."""
    if plain := _PLAIN_CHUNK.fullmatch(chunk):
        parts, whole = stem_word(plain[1])
        return f"{parts} {SENTENCE_END} " if plain[2] else f"{parts} ", whole and f"{whole} "
    spaced = f"{chunk} "
    stems = list(map(stem_word, _WORD_OR_SENTENCE_END.findall(spaced)))
    others = [whole for _, whole in stems if whole]
    if _MAY_HAVE_SYMBOL.search(chunk):
        others += symbol_terms(spaced)
        others += map(infix_term, _INFIX_OPERATOR.findall(chunk))
    if "." in chunk or "::" in chunk:
        others += qualified_name_terms(chunk)
    return " ".join([*(parts for parts, _ in stems), ""]), " ".join([*others, ""])


def fold_accents(text: str) -> str:
    """Remove accents, and replace ligatures and full-width forms with plain characters."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))


@lru_cache(maxsize=1 << 16)
def stem_word(word: str) -> tuple[str, str]:
    """Return the stems of a word's parts, and the stem of the whole if it has several parts.

    Both `read_only` and `readOnly` give `("read onli", "readon")`.
    """
    if not WORD.match(word):
        return SENTENCE_END, ""
    word = word[:_MAX_WORD_CHARS]
    parts = (
        _IDENTIFIER_PART.findall(word) if word.isascii() else list(filter(None, word.split("_")))
    )
    parts = parts or [word.translate(_TO_FULL_WIDTH)]
    return " ".join(map(_stem, parts)), _stem("".join(parts)) if len(parts) > 1 else ""


@lru_cache(maxsize=1 << 14)
def _stem(word: str) -> str:
    # A stemmer is cheap to make, and one that is shared is not thread-safe.
    stem: str = Stemmer.Stemmer("english", 0).stemWord(word.casefold())
    return stem


def word_term(word: str) -> str:
    """Return the one term that stands for the whole of a word."""
    parts, whole = stem_word(word)
    return whole or parts


def symbol_terms(text: str) -> list[str]:
    """Return a term for each name that depends on punctuation: flags, operators, `c++`."""
    return _escape_punctuation(_SYMBOL.findall(text.lower()))


def infix_term(operator: str) -> str:
    """Return the term for an operator that is used, as in `a::b`, and not just named."""
    return f"_{operator}_".translate(_TO_FULL_WIDTH)


def term_pattern(term: str) -> str:
    """Return what to look for in a string of terms, to find only this term or this prefix."""
    return f" {term[:-1]}" if term.endswith(WILDCARD) else f" {term} "


def qualified_name_terms(text: str) -> list[str]:
    """Return a term for each adjacent pair in a qualified name: `a.b` and `b.c` for `a.b.c`."""
    return _escape_punctuation(map(".".join, _QUALIFIED_NAME.findall(text.lower())))


def _escape_punctuation(names: Iterable[str]) -> list[str]:
    return [name.translate(_TO_FULL_WIDTH) for name in names if len(name) <= _MAX_WORD_CHARS]
