"""Stem the words of languages other than English.

Every word is indexed with its English stem, which serves for names and phrases. These terms come
on top of that. A word is stemmed in its page's language, or if that has another script, in the
script's most common language.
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
_SCRIPTS_BY_LANGUAGE = {
    **{language: (script,) for script, language in _LANGUAGE_BY_SCRIPT.items()},
    "bg": ("CYRILLIC",),
    "fa": ("ARABIC",),
    "ne": ("DEVANAGARI",),
    "sr": ("CYRILLIC", "LATIN"),
    "uk": ("CYRILLIC",),
    "yi": ("HEBREW",),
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

# Snowball has no stemmer for these. The endings are those of nouns and adjectives, with Bulgarian's
# articles. They are cut off again and again, so a stem that ends like one is still cut alike.
_ENDINGS = {
    "bg": "ата ята ото ето ите ете ият ов ев ът ят а я о е и й",
    "uk": "ами ями ові еві ого ому ими іми ою ею єю ам ям ах ях ом ем єм ів їв ов ев им их ім іх "
    "увати ує ують ся а я о е є у ю и і ї й ь",
}
_MIN_STEM_CHARS = 3
_MAX_STEM_CHARS = 40
_STEM_AND_ENDINGS = {
    language: re.compile(
        rf"(.{{{_MIN_STEM_CHARS},{_MAX_STEM_CHARS}}}?)(?:{endings.replace(' ', '|')})*+"
    )
    for language, endings in _ENDINGS.items()
}

_SAMPLE_CHARS = 3000
# English has far more of these than that, and saying so spares loading the detector.
_ENGLISH_WORDS = (" the ", " and ", " with ", " that ", " this ")
_MIN_ENGLISH_SHARE = 0.02
# Latin letters with accents, Greek, Cyrillic, Hebrew and Arabic.
_FOREIGN_LETTER = re.compile("[\u00c0-\u024f\u0370-\u06ff]")
# Less than this is a few names or examples.
_MIN_TRANSLATED_SHARE = 0.1


def page_language(markdown: str, declared: str = "") -> str:
    """Return the language to stem a page in; nothing for English or if the script tells it.

    A page that is partly translated gets the other language, since English stems are always there.
    """
    sample = _translated_part(markdown)[:_SAMPLE_CHARS]
    if not (sample or declared) and _is_english(markdown[:_SAMPLE_CHARS]):
        return ""

    from pulpie_cli.extract.metadata.text import detect_language, parse_language_tag

    code = parse_language_tag(declared) or detect_language(sample or markdown[:_SAMPLE_CHARS])
    code = _STEMMER_ALIASES.get(code, code)
    if code == "en" or code in _LANGUAGE_BY_SCRIPT.values():
        return ""
    return code if code in _ENDINGS or _find_stemmer(code) else ""


def _is_english(text: str) -> bool:
    return sum(map(text.count, _ENGLISH_WORDS)) > _MIN_ENGLISH_SHARE * text.count(" ")


def _translated_part(markdown: str) -> str:
    """Return the lines that are not English and have letters that it lacks, if there are many."""
    lines = (line for line in markdown.split("\n") if not line.isascii())
    text = "\n".join(
        line for line in lines if _FOREIGN_LETTER.search(line) and not _is_english(line)
    )
    return text if len(text) >= _MIN_TRANSLATED_SHARE * len(markdown) else ""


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
    if script not in _SCRIPTS_BY_LANGUAGE.get(language, ("LATIN",)):
        language = _LANGUAGE_BY_SCRIPT.get(script, "")
    if not language or "_" in word:
        return ()
    forms = [word.lower()]
    if prefixes := _PREFIXES.get(language):
        ends = range(1, min(_MAX_PREFIX_CHARS, len(word) - _MIN_CHARS_AFTER_PREFIX) + 1)
        forms += [word[end:] for end in ends if prefixes.fullmatch(word, 0, end)]
    stems = (_stem(form, language) for form in forms)
    return tuple(dict.fromkeys(_MARK + "".join(WORD.findall(fold_accents(stem))) for stem in stems))


def _stem(word: str, language: str) -> str:
    if pattern := _STEM_AND_ENDINGS.get(language):
        match = pattern.fullmatch(word)
        # `налаштування` has the plural `налаштувань`.
        return re.sub(r"(.)\1$", r"\1", match[1]) if match else word
    stemmer = _find_stemmer(language)
    return stemmer.stemWord(word) if stemmer else word


def _find_stemmer(language: str) -> Stemmer.Stemmer | None:
    """Return a new stemmer, since one that is shared is not thread-safe."""
    try:
        return Stemmer.Stemmer(language, 0)
    except KeyError:
        return None
