"""From text to the terms that are indexed and searched for.

A term holds no ASCII punctuation, so SQLite takes it whole and no query needs quoting.
"""

import re
import string
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import Stemmer

SENTENCE_END = "."
"""Stands between the terms of two sentences."""

# Scripts that are written without spaces: each character is a term.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_UNSPACED += "\U00020000-\U0003ffff"
_LETTER = rf"[^\W{_UNSPACED}]"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # their vowel signs are not \w
WORD = re.compile(rf"(?a:\w++)(?![^\x00-\x7f])|(?:{_LETTER}|[{_INDIC}])+|[{_UNSPACED}]")
UNSPACED = re.compile(f"[{_UNSPACED}]")

_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u00ad\u200b]")
_WORD_OR_END = re.compile(rf"{WORD.pattern}|[.?!](?=\s)|。")
_BLOCK_END = re.compile(r"\n(?=\s*[\n|*-])")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+\d*(?![a-z])|[A-Z]?[^\WA-Z_]+")
_LONGEST_WORD = 64

_OPERATOR = r"[-+*/<>=!@#%^&|~?:.$]"
_SYMBOL = re.compile(
    rf"""(?<![^\s`(\[,"'=])(?:
        (?:--?|\*\*?|[@$%:.\\\#])[a-z]\w*(?:-\w+)*+(?![*\#]|\+\+)  # --flag, **kwargs, @property
        | {_OPERATOR}{{2,4}}(?=[\s`)])                     # ->>
        | (?<=`){_OPERATOR}(?=`)
    )
    | (?<=\*)--[a-z][\w-]*+                                # a flag in bold type
    | (?<![\w&])(?:__\w+__ | [a-z]++(?:\+\+|\#)(?!\w))      # __init__, c++, c#""",
    re.VERBOSE | re.ASCII,
)
_QUALIFIED = re.compile(r"(?<!\w)(\w++)(?:\.|::)(?=(\w+))", re.ASCII)
_FULL_WIDTH = {ord(mark): ord(mark) + 0xFEE0 for mark in string.punctuation}


def fold(text: str) -> str:
    """Remove accents, and make ligatures and full-width forms plain."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))


def _stem(word: str) -> str:
    # A stemmer is cheap to make, and one that is shared is not thread-safe.
    stem: str = Stemmer.Stemmer("english", 0).stemWord(word.casefold())
    return stem


@lru_cache(maxsize=1 << 16)
def forms(word: str) -> tuple[str, str]:
    """The stems of a word's parts, and of the whole if it has several: `read_only`, `readOnly`."""
    if not WORD.match(word):
        return SENTENCE_END, ""
    word = word[:_LONGEST_WORD]
    parts = _PART.findall(word) if word.isascii() else list(filter(None, word.split("_")))
    parts = parts or [word.translate(_FULL_WIDTH)]
    return " ".join(map(_stem, parts)), _stem("".join(parts)) if len(parts) > 1 else ""


def whole_term(word: str) -> str:
    parts, whole = forms(word)
    return whole or parts


def symbols(text: str) -> list[str]:
    """Terms for what punctuation makes distinct: flags, operators, `c++`."""
    return _as_terms(_SYMBOL.findall(text.lower()))


def qualified(text: str) -> list[str]:
    """A term for each link of `a.b.c`."""
    return _as_terms(map(".".join, _QUALIFIED.findall(text.lower())))


def _as_terms(found: Iterable[str]) -> list[str]:
    return [symbol.translate(_FULL_WIDTH) for symbol in found if len(symbol) <= _LONGEST_WORD]


def terms(text: str) -> str:
    """The terms of `text`, each between spaces: words in order, then whole names and symbols."""
    # No space follows the last chunk, so its full stop does not double the one that is added.
    chunks = (_BLOCK_END.sub(f" {SENTENCE_END} ", fold(text)) + "\0").split()
    words, *rest = map("".join, zip(*map(_of_chunk, chunks), strict=True))
    return f" {words}{SENTENCE_END} {''.join(rest)}"


@lru_cache(maxsize=1 << 16)
def _of_chunk(chunk: str) -> tuple[str, ...]:
    """The words, whole names, symbols and links of text between spaces, which mostly repeats."""
    spaced = f"{chunk} "
    words = list(map(forms, _WORD_OR_END.findall(spaced)))
    kinds = (
        [parts for parts, _ in words],
        [whole for _, whole in words if whole],
        [] if chunk.isalnum() else symbols(spaced),
        qualified(chunk) if "." in chunk or "::" in chunk else [],
    )
    return tuple([" ".join(kind) + " " if kind else "" for kind in kinds])
