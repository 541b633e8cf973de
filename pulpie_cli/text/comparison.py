"""Measure how much text two Markdown pages share, in any language."""

import re
from collections.abc import Set
from zlib import crc32

_LINK_OR_ANCHOR = re.compile(r'\]\([^)\s]*+\)|<a id="[^"]*+"></a>')
# Scripts that are written without spaces are compared by character.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]++")
_SHINGLE_WORDS = 3
_WORD_WITH_ID = re.compile(
    r"(?<![\w:./-])(?=[\w:./-]{5})[a-z_:./-]*+\d[\w:./-]*+", re.ASCII | re.IGNORECASE
)
_MIN_ALIKE_SHARE = 0.8
# Shorter lines are often the same by chance.
_MIN_LINE_BYTES = 40
_SAMPLE_LINES = 8

Shingle = tuple[str, ...]


def visible_text(markdown: str) -> str:
    """Return Markdown without its link destinations and anchors, which saving changes."""
    return _LINK_OR_ANCHOR.sub("", markdown)


def shingles(text: str) -> list[Shingle]:
    """Return each run of three words within a line, in order. A shorter line is one shingle."""
    found: list[Shingle] = []
    for line in text.casefold().split("\n"):
        words = _WORD.findall(line)
        if len(words) >= _SHINGLE_WORDS:
            found += zip(*(words[start:] for start in range(_SHINGLE_WORDS)), strict=False)
        elif words:
            found.append(tuple(words))
    return found


def share_in(part: Set[Shingle], whole: Set[Shingle]) -> float:
    """Return the share of `part` that is also in `whole`; 1 if `part` is empty."""
    return len(part & whole) / len(part) if part else 1.0


def mask_ids(text: str) -> str:
    """Remove what differs between two copies of one notice: ids, dates and times."""
    return _WORD_WITH_ID.sub("", text)


def are_alike(text: str, other: str) -> bool:
    """Tell whether two pages have nearly the same words, apart from their ids and times."""
    first, second = (set(shingles(mask_ids(visible_text(page)))) for page in (text, other))
    return min(share_in(first, second), share_in(second, first)) >= _MIN_ALIKE_SHARE


def line_hashes(text: str) -> set[int]:
    """Return a hash of each long line that is no heading or anchor. It is the same in every run."""
    lines = text.encode(errors="replace").split(b"\n")
    return {crc32(line) for line in lines if len(line) >= _MIN_LINE_BYTES and line[0] not in b"#<"}


def sample_lines(text: str) -> list[int]:
    """Return the smallest line hashes. Those of a union of pages are among those of its parts."""
    return sorted(line_hashes(text))[:_SAMPLE_LINES]
