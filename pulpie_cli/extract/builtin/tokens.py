"""Split many texts into tokens at once, with numpy.

A token's key is its first eight bytes, in lower case, as one integer.
"""

import string
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pulpie_cli.extract.arrays import Indices, Keys

_KEY_BYTES = 8
_KEY_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_KEY_BYTES + 1)], np.uint64)


def _translation_table(digit: int) -> bytes:
    """Return a table that lowers letters, maps digits to `digit`, and maps other ASCII to zero."""
    table = bytearray(128) + bytearray(range(128, 256))
    for letter in string.ascii_letters:
        table[ord(letter)] = ord(letter.lower())
    table[ord("0") : ord("9") + 1] = bytes([digit]) * 10
    return bytes(table)


_WORD_TABLE = _translation_table(digit=ord("0"))
_NAME_TABLE = _translation_table(digit=0)


@dataclass(frozen=True, slots=True)
class TokenizedTexts:
    """The tokens of several texts, in flat arrays."""

    data: NDArray[np.uint8]
    """The texts in UTF-8, with a zero byte before and after each."""
    separators: Indices
    """The offsets of those zero bytes."""
    starts: Indices
    """The offset of each token."""
    keys: Keys
    bounds: Indices
    """Text i has the tokens `bounds[i]:bounds[i + 1]`."""


def tokenize_words(texts: Sequence[str]) -> TokenizedTexts:
    """Split prose into words, treating all digits as the same."""
    return _tokenize(texts, _WORD_TABLE, split_camel_case=False)


def tokenize_names(texts: Sequence[str]) -> TokenizedTexts:
    """Split class names and the like, so that `mainNav-2` gives `main` and `nav`."""
    return _tokenize(texts, _NAME_TABLE, split_camel_case=True)


def _tokenize(texts: Sequence[str], table: bytes, *, split_camel_case: bool) -> TokenizedTexts:
    # The HTML parser removes zero bytes, so one can separate the texts.
    joined = "\0".join(["", *texts, "\0" * _KEY_BYTES]).encode(errors="replace")
    data = np.frombuffer(joined, np.uint8)
    folded = np.frombuffer(joined.translate(table), np.uint8)
    in_word = folded != 0
    begins, ends = in_word[1:] > in_word[:-1], in_word[1:] < in_word[:-1]
    if split_camel_case:
        camel_breaks = (data[:-1] - ord("a") < 26) & (data[1:] - ord("A") < 26)
        begins, ends = begins | camel_breaks, ends | camel_breaks
    starts = np.flatnonzero(begins) + 1
    sizes = np.minimum(np.flatnonzero(ends) + 1 - starts, _KEY_BYTES)
    # The eight bytes at every offset, as overlapping integers.
    windows: Keys = np.ndarray(len(folded) - _KEY_BYTES + 1, "<u8", folded.data, strides=(1,))
    separators = np.flatnonzero(data == 0)[: len(texts) + 1]
    return TokenizedTexts(
        data,
        separators,
        starts,
        windows[starts] & _KEY_MASKS[sizes],
        np.searchsorted(starts, separators),
    )
