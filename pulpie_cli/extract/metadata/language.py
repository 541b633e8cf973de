"""A text's language, by its script and then its commonest words. In doubt, there is no answer."""

import re
import unicodedata
from collections import Counter
from functools import cache
from pathlib import Path

_SAMPLE_CHARS = 3000
_FEWEST_LETTERS = 20
_FEWEST_WORDS = 3  # different ones, of a language's commonest
_LEAST_SHARE = 0.1  # of the text's words
_LEAD = 1.15  # over the next language
_KANA_SHARE = 0.1
_LETTERS_AN_IDEOGRAPH = 3
_WORD = re.compile(r"(?:[^\W\d_]|[\u0900-\u0963])+")  # Devanagari's vowel signs are not letters.
_CODE_SPAN = re.compile(r"`[^`\n]*`|https?://\S+")
_TAG = re.compile(r"([a-z]{2,3})(?:[-_,; ]|$)")
# Scripts, as Unicode's names of letters start, that all but one language alone uses.
_BY_SCRIPT = {
    "ARMENIAN": "hy",
    "BENGALI": "bn",
    "CJK": "zh",
    "ETHIOPIC": "am",
    "GEORGIAN": "ka",
    "GREEK": "el",
    "GUJARATI": "gu",
    "GURMUKHI": "pa",
    "HANGUL": "ko",
    "HEBREW": "he",
    "KANNADA": "kn",
    "KHMER": "km",
    "LAO": "lo",
    "MALAYALAM": "ml",
    "MYANMAR": "my",
    "ORIYA": "or",
    "SINHALA": "si",
    "TAMIL": "ta",
    "TELUGU": "te",
    "THAI": "th",
}
# Withdrawn codes, countries' codes, and the three-letter codes that catalogues use.
_ALIASES = (
    "iw:he in:id nb:no nn:no jp:ja cn:zh cz:cs dk:da gr:el ua:uk eng:en deu:de ger:de fra:fr fre:fr"
    " spa:es ita:it por:pt nld:nl dut:nl rus:ru zho:zh chi:zh jpn:ja kor:ko ara:ar pol:pl swe:sv"
)
_CODES = dict(alias.split(":") for alias in _ALIASES.split())


def parse_language_tag(declared: str) -> str:
    """The ISO 639-1 code in a tag such as `pt-BR`, or nothing."""
    match = _TAG.match(declared.strip().lower())
    code = _CODES.get(match[1], match[1]) if match else ""
    return code if len(code) == 2 else ""


def detect_language(text: str) -> str:
    """An ISO 639-1 code, or nothing."""
    sample = _CODE_SPAN.sub(" ", text)[:_SAMPLE_CHARS].lower()
    if not sample.isascii() and (language := _by_script(sample)):
        return language
    return _by_words(_WORD.findall(sample))


def _by_script(sample: str) -> str:
    scripts: Counter[str] = Counter()
    for character, count in Counter(sample).items():
        if character.isalpha():
            script = unicodedata.name(character, "").partition(" ")[0]
            is_dense = script in ("CJK", "HANGUL", "HIRAGANA", "KATAKANA")
            scripts[script] += count * (_LETTERS_AN_IDEOGRAPH if is_dense else 1)
    kana = scripts.pop("HIRAGANA", 0) + scripts.pop("KATAKANA", 0)
    scripts["CJK"] += kana
    script, letters = scripts.most_common(1)[0]
    if letters < _FEWEST_LETTERS:
        return ""
    return "ja" if script == "CJK" and kana > _KANA_SHARE * letters else _BY_SCRIPT.get(script, "")


def _by_words(words: list[str]) -> str:
    scores: Counter[str] = Counter()
    uses: Counter[str] = Counter()
    kinds: Counter[str] = Counter()
    for word, count in Counter(words).items():
        for language in (languages := _languages_by_word().get(word, ())):
            # A word says less when languages share it, and less each time that it is repeated.
            scores[language] += (count / len(languages)) ** 0.5
            uses[language] += count
            kinds[language] += 1
    (best, score), (_, next_score), *_ = *scores.most_common(2), ("", 0), ("", 0)
    is_enough = kinds[best] >= _FEWEST_WORDS and uses[best] >= _LEAST_SHARE * len(words)
    return best if is_enough and score >= _LEAD * next_score else ""


@cache
def _languages_by_word() -> dict[str, list[str]]:
    table: dict[str, list[str]] = {}
    for line in Path(__file__).with_name("common_words.txt").read_text("utf-8").splitlines():
        language, *words = line.split()
        for word in words:
            table.setdefault(word, []).append(language)
    return table
