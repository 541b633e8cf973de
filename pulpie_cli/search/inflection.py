"""Stem the words of languages other than English.

Every word is indexed with its English stem, which serves for names and phrases. These terms come
on top of that. A word's script decides its stemmer, or for the Latin script the page's language.
"""

import re
import unicodedata
from functools import lru_cache

import Stemmer

from pulpie_cli.search.terms import WORD, fold_accents

# It starts each of these terms, and no word can have it.
_MARK = "¦"

_LANGUAGE_BY_SCRIPT = {
    "ARABIC": "ar",
    "ARMENIAN": "hy",
    "CYRILLIC": "ru",
    "DEVANAGARI": "hi",
    "GREEK": "el",
    "HEBREW": "he",
    "TAMIL": "ta",
}
_INFLECTED_SCRIPT = re.compile("[\u0370-\u06ff\u0900-\u097f\u0b80-\u0bff]")
_STEMMER_ALIASES = {"nb": "no", "nn": "no", "hr": "sr", "bs": "sr", "gl": "pt", "ms": "id"}
# Hebrew and Arabic vowel points, and Arabic's stretching of a word.
_POINTS = re.compile("[\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f]")
# The conjunctions, prepositions and articles that are written as one word with the next.
_PREFIXES = {
    "he": re.compile("ו?(?:כש|מש|ש)?[בכלמ]?ה?"),
    "ar": re.compile("[وف]?(?:لل|[بكل]?(?:ال)?)"),
}
_MAX_PREFIX_CHARS = 4
# Words of two letters exist, but so many longer ones only look like one of them behind a prefix.
_MIN_CHARS_AFTER_PREFIX = 3

_SAMPLE_CHARS = 3000
# English has far more of these than that, and saying so spares loading the detector.
_ENGLISH_WORDS = (" the ", " and ", " with ", " that ", " this ")
_MIN_ENGLISH_SHARE = 0.02


def page_language(markdown: str, declared: str = "") -> str:
    """Return the language to stem a page's Latin words in; nothing for English, or if in doubt."""
    sample = markdown[:_SAMPLE_CHARS]
    english_words = sum(map(sample.count, _ENGLISH_WORDS))
    if not declared and english_words > _MIN_ENGLISH_SHARE * sample.count(" "):
        return ""

    from pulpie_cli.extract.metadata.text import detect_language, parse_language_tag

    code = parse_language_tag(declared) or detect_language(sample)
    code = _STEMMER_ALIASES.get(code, code)
    is_latin = code not in _LANGUAGE_BY_SCRIPT.values()
    return code if code != "en" and is_latin and _find_stemmer(code) else ""


def split_words(text: str) -> list[str]:
    """Return the words of a text with their accents, which a stemmer needs."""
    return WORD.findall(_POINTS.sub("", unicodedata.normalize("NFC", text)))


def inflection_terms(text: str, language: str) -> str:
    """Return the terms to add to those of `tokenize`, each with a space after it."""
    if not language and (text.isascii() or not _INFLECTED_SCRIPT.search(text)):
        return ""
    return "".join(f"{term} " for word in split_words(text) for term in word_forms(word, language))


@lru_cache(maxsize=1 << 16)
def word_forms(word: str, language: str) -> tuple[str, ...]:
    """Return the terms for a word's stem, and for what follows each prefix that it may have."""
    script = unicodedata.name(word[0], "").partition(" ")[0]
    language = language if script == "LATIN" else _LANGUAGE_BY_SCRIPT.get(script, "")
    if not language or "_" in word:
        return ()
    forms = [word.lower()]
    if prefixes := _PREFIXES.get(language):
        ends = range(1, min(_MAX_PREFIX_CHARS, len(word) - _MIN_CHARS_AFTER_PREFIX) + 1)
        forms += [word[end:] for end in ends if prefixes.fullmatch(word, 0, end)]
    stemmer = _find_stemmer(language)
    stems = stemmer.stemWords(forms) if stemmer else forms
    return tuple(dict.fromkeys(_MARK + "".join(WORD.findall(fold_accents(stem))) for stem in stems))


def _find_stemmer(language: str) -> Stemmer.Stemmer | None:
    """Return a new stemmer, since one that is shared is not thread-safe."""
    try:
        return Stemmer.Stemmer(language, 0)
    except KeyError:
        return None
