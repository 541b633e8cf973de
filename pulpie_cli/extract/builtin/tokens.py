"""Splitting many texts into words at once. A word's key is its first eight bytes, in lower case."""

import string
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pulpie_cli.extract.arrays import Indices, Keys

_KEY_BYTES = 8
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_KEY_BYTES + 1)], np.uint64)


def _folding(digit: int) -> bytes:
    """A table that keeps letters, in lower case, and turns all else but digits into zero."""
    table = bytearray(128) + bytearray(range(128, 256))
    for letter in string.ascii_letters:
        table[ord(letter)] = ord(letter.lower())
    table[ord("0") : ord("9") + 1] = bytes([digit]) * 10
    return bytes(table)


_AS_PROSE = _folding(digit=ord("0"))
_AS_NAMES = _folding(digit=0)


@dataclass(frozen=True, slots=True)
class TokenizedTexts:
    data: NDArray[np.uint8]
    """The texts in UTF-8, with a zero byte before and after each."""
    gaps: Indices
    """Where those zero bytes are."""
    starts: Indices
    """Where each word starts."""
    keys: Keys
    bounds: Indices
    """Text i has the words bounds[i]:bounds[i + 1]."""


def tokenize_words(texts: Sequence[str]) -> TokenizedTexts:
    """All digits count as the same."""
    return _split(texts, _AS_PROSE, at_capitals=False)


def tokenize_names(texts: Sequence[str]) -> TokenizedTexts:
    """`mainNav-2` is `main` and `nav`."""
    return _split(texts, _AS_NAMES, at_capitals=True)


def _split(texts: Sequence[str], folding: bytes, *, at_capitals: bool) -> TokenizedTexts:
    # The HTML parser lets no zero byte through, so it can part the texts.
    joined = "\0".join(["", *texts, "\0" * _KEY_BYTES]).encode(errors="replace")
    data = np.frombuffer(joined, np.uint8)
    folded = np.frombuffer(joined.translate(folding), np.uint8)
    in_word = folded != 0
    begins, ends = in_word[1:] > in_word[:-1], in_word[1:] < in_word[:-1]
    if at_capitals:
        humps = (data[:-1] - ord("a") < 26) & (data[1:] - ord("A") < 26)
        begins, ends = begins | humps, ends | humps
    starts = np.flatnonzero(begins) + 1
    sizes = np.minimum(np.flatnonzero(ends) + 1 - starts, _KEY_BYTES)
    eights: Keys = np.ndarray(len(folded) - _KEY_BYTES + 1, "<u8", folded.data, strides=(1,))
    gaps = np.flatnonzero(data == 0)[: len(texts) + 1]
    return TokenizedTexts(
        data, gaps, starts, eights[starts] & _MASKS[sizes], np.searchsorted(starts, gaps)
    )
