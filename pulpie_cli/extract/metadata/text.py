"""The metadata that any Markdown has."""

import re
import string

from pulpie_cli.core.document import Metadata
from pulpie_cli.extract.metadata.fingerprint import fingerprint
from pulpie_cli.extract.metadata.language import detect_language, parse_language_tag
from pulpie_cli.text.frontmatter import partition_frontmatter

_EXCERPT_CHARS = 200
_SENTENCE_BYTES = 60  # A shorter opening paragraph is a byline or a caption.
_SEARCHED_CHARS = 20_000
# A change to any of the next five changes fingerprints.
_TARGET = re.compile(r"\]\([^()\s]*+(?:\([^()\s]*+\)[^()\s]*+)?\)")
_PUNCTUATION = re.compile(
    "[\xa0-\xbf\u2000-\u2018\u201a-\u206f\u3000-\u3003\u3008-\u3011\uff01-\uff0f]"
)
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")  # Each kana or ideograph counts as a word.
_MARKS = string.punctuation.encode()
_FOLDING = bytes.maketrans(_MARKS, b" " * len(_MARKS))
_FENCED = re.compile(r"^(`{3,}+|~{3,}+|\$\$).*?(?:^\1|\Z)", re.DOTALL | re.MULTILINE)
_HEADING_LINE = re.compile(r"^#{1,6} .*|^.+\n(?:===+|---+)$", re.MULTILINE)
_NOT_PROSE = re.compile(r"[|<>]|[-*+] |\d+[.)] |\[\^|    ")
_INLINE_MARKUP = re.compile(
    r"\\([!-/:-@\[-`{-~\n])|`+([^`]+)`+|!\[[^][]*\]\(\)|\[\^\w+\]|\[([^][]*)\]\(\)"
    r"|</?(?:sup|sub|em|strong|del|br)>|(?<! )\*+|\*+(?! )|~~"
)


def read_text_metadata(markdown: str, declared_language: str = "") -> Metadata:
    text = _TARGET.sub("]()", partition_frontmatter(markdown)[1])
    words = words_in(text)
    prose = _FENCED.sub("", text[:_SEARCHED_CHARS])
    return {
        "excerpt": _excerpt(prose),
        "language": parse_language_tag(declared_language) or detect_language(prose),
        "fingerprint": fingerprint(words),
        "words": len(words),
    }


def words_in(text: str) -> list[bytes]:
    """In lower case and UTF-8, which splits several times as fast as a pattern would."""
    if not text.isascii():
        text = _UNSPACED.sub(r" \g<0> ", _PUNCTUATION.sub(" ", text)).replace("’", "")
    return text.lower().encode(errors="replace").translate(_FOLDING, b"'").split()


def _excerpt(prose: str) -> str:
    """The start of the first real paragraph, else of the first that has any text."""
    best = ""
    for paragraph in prose.split("\n\n"):
        paragraph = _HEADING_LINE.sub("", paragraph).strip("\n")
        if not _NOT_PROSE.match(paragraph):
            text = " ".join(_plain(paragraph[: 5 * _EXCERPT_CHARS]).split())
            if len(text.encode(errors="replace")) >= _SENTENCE_BYTES:
                return _shortened(text)
            best = best or text
    return best


def _plain(inline: str) -> str:
    return _INLINE_MARKUP.sub(lambda m: m[1] or m[2] or _plain(m[3] or ""), inline)


def _shortened(text: str) -> str:
    if len(text) <= _EXCERPT_CHARS:
        return text
    start = text[: _EXCERPT_CHARS - 1]
    return (start.rpartition(" ")[0] if " " in start[_EXCERPT_CHARS // 2 :] else start) + "…"
