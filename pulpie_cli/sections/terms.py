"""From text to the terms that are indexed and searched for.

A term holds no ASCII punctuation, so SQLite takes it whole and no query needs quoting.
"""

import re
import string
import unicodedata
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
_WORD_OR_END = re.compile(rf"{WORD.pattern}|[.?!](?=\s)|。|\n(?=\s*[\n|*-])")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+\d*(?![a-z])|[A-Z]?[^\WA-Z_]+")
_LONGEST_WORD = 64

_OPERATOR = r"[-+*/<>=!@#%^&|~?:.$]"
_SYMBOL = re.compile(
    rf"""(?<![^\s`(\[,"'=])(?:
        (?:--?|\*\*?|[@$%:.\\\#])[a-z]\w*(?:-\w+)*+(?!\*)  # --flag, **kwargs, @property
        | [a-z]+(?:\+\+|\#)(?!\w)                          # c++, c#
        | {_OPERATOR}{{2,4}}(?=[\s`)])                     # ->>
        | (?<=`){_OPERATOR}(?=`)
    )|(?<!\w)__\w+__""",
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
    """Terms for what punctuation makes distinct: flags, operators and each link of `a.b.c`."""
    text = text.lower()
    found = _SYMBOL.findall(text) + [".".join(pair) for pair in _QUALIFIED.findall(text)]
    return [symbol.translate(_FULL_WIDTH) for symbol in found if len(symbol) <= _LONGEST_WORD]


def terms(text: str) -> str:
    """The terms of `text`, each between spaces: words in order, then whole names and symbols."""
    text = fold(text)
    words = list(map(forms, _WORD_OR_END.findall(text)))
    names = [whole for _, whole in words if whole] + symbols(text)
    return " ".join(["", *[parts for parts, _ in words], SENTENCE_END, *names, ""])
