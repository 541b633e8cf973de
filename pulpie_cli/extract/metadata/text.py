"""Compute the metadata that any Markdown has: excerpt, language, fingerprint and word count."""

import re

from pulpie_cli.core.document import Metadata
from pulpie_cli.extract.metadata.fingerprint import fingerprint, split_words
from pulpie_cli.extract.metadata.language import detect_language, parse_language_tag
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
