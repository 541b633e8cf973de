"""Compute the metadata that any Markdown has: excerpt, language, fingerprint and word count."""

import re

from pulpie_cli.core.document import Metadata
from pulpie_cli.extract.metadata.fingerprint import fingerprint, split_words
from pulpie_cli.text.fences import strip_fenced_blocks
from pulpie_cli.text.frontmatter import partition_frontmatter

_MAX_EXCERPT_CHARS = 200
_MIN_PARAGRAPH_BYTES = 60  # A shorter opening paragraph is a byline or a caption.
_MAX_SEARCHED_CHARS = 20_000
# Fingerprints are stored, so this must not change.
_LINK_TARGET = re.compile(r"\]\([^()\s]*+(?:\([^()\s]*+\)[^()\s]*+)?\)")
_DISPLAY_MATH = re.compile(r"^\$\$.*?(?:^\$\$|\Z)", re.DOTALL | re.MULTILINE)
_HEADING_LINE = re.compile(r"^#{1,6} .*|^.+\n(?:===+|---+)$", re.MULTILINE)
_NOT_PROSE = re.compile(r"[|<>]|[-*+] |\d+[.)] |\[\^|    ")
_INLINE_MARKUP = re.compile(
    r"\\([!-/:-@\[-`{-~\n])|`+([^`]+)`+|!\[[^][]*\]\(\)|\[\^\w+\]|\[([^][]*)\]\(\)"
    r"|</?(?:sup|sub|em|strong|del|br)>|(?<! )\*+|\*+(?! )|~~"
)

_LANGUAGE_SAMPLE_CHARS = 3000
# With less text or certainty, CLD3 is often wrong, and no answer is better.
_MIN_LANGUAGE_BYTES = 40
_MIN_LANGUAGE_PROBABILITY = 0.9
# Code spans, URLs, and the control characters at which CLD3 would stop reading.
_NOT_LANGUAGE = re.compile(r"`[^`\n]*`|https?://\S+|[\0-\x1f\x7f-\x9f]")
_PRIMARY_SUBTAG = re.compile(r"([a-z]{2,3})(?:[-_,; ]|$)")
# Withdrawn codes, country codes, and the three-letter codes that library catalogues use.
_LANGUAGE_ALIASES = (
    "iw:he in:id nb:no nn:no jp:ja cn:zh cz:cs dk:da gr:el ua:uk eng:en deu:de ger:de fra:fr fre:fr"
    " spa:es ita:it por:pt nld:nl dut:nl rus:ru zho:zh chi:zh jpn:ja kor:ko ara:ar pol:pl swe:sv"
    " fil:tl"
)
_LANGUAGE_BY_ALIAS = dict(alias.split(":") for alias in _LANGUAGE_ALIASES.split())


def read_text_metadata(markdown: str, declared_language: str = "") -> Metadata:
    """Return the metadata of `markdown`. Its language is detected only if none is declared."""
    text = _LINK_TARGET.sub("]()", partition_frontmatter(markdown)[1])
    words = split_words(text)
    prose = _DISPLAY_MATH.sub("", strip_fenced_blocks(text[:_MAX_SEARCHED_CHARS]))
    return {
        "excerpt": _find_excerpt(prose),
        "language": parse_language_tag(declared_language) or detect_language(prose),
        "fingerprint": fingerprint(words),
        "words": len(words),
    }


def parse_language_tag(tag: str) -> str:
    """Return the ISO 639-1 code in a tag such as `pt-BR`, or "" if it has none."""
    match = _PRIMARY_SUBTAG.match(tag.strip().lower())
    code = _LANGUAGE_BY_ALIAS.get(match[1], match[1]) if match else ""
    return code if len(code) == 2 else ""


def detect_language(text: str) -> str:
    """Return the ISO 639-1 code of the language of `text`, or "" if that is in doubt."""
    import gcld3  # type: ignore[import-untyped]

    sample = _NOT_LANGUAGE.sub(" ", text)[:_LANGUAGE_SAMPLE_CHARS].encode(errors="replace")
    detector = gcld3.NNetLanguageIdentifier(_MIN_LANGUAGE_BYTES, _LANGUAGE_SAMPLE_CHARS)
    result = detector.FindLanguage(sample)
    # A guess such as `ru-Latn`, for Russian in Latin letters, is usually names or codes.
    if result.probability < _MIN_LANGUAGE_PROBABILITY or result.language.endswith("-Latn"):
        return ""
    return parse_language_tag(result.language)


def _find_excerpt(prose: str) -> str:
    """Return the start of the first full paragraph, or else of the first that has any text."""
    fallback = ""
    for paragraph in prose.split("\n\n"):
        paragraph = _HEADING_LINE.sub("", paragraph).strip("\n")
        if not _NOT_PROSE.match(paragraph):
            text = " ".join(_strip_inline_markup(paragraph[: 5 * _MAX_EXCERPT_CHARS]).split())
            if len(text.encode(errors="replace")) >= _MIN_PARAGRAPH_BYTES:
                return _truncate(text)
            fallback = fallback or text
    return fallback


def _strip_inline_markup(inline: str) -> str:
    return _INLINE_MARKUP.sub(lambda m: m[1] or m[2] or _strip_inline_markup(m[3] or ""), inline)


def _truncate(text: str) -> str:
    if len(text) <= _MAX_EXCERPT_CHARS:
        return text
    start = text[: _MAX_EXCERPT_CHARS - 1]
    return (start.rpartition(" ")[0] if " " in start[_MAX_EXCERPT_CHARS // 2 :] else start) + "…"
