"""Compute a text's fingerprint: a 64-bit simhash that differs in few bits for similar texts.

Fingerprints are stored and compared across releases, so what this computes must never change.
"""

import re
import string
import struct
from collections.abc import Sequence
from zlib import crc32

MAX_DUPLICATE_DISTANCE = 8
"""Two texts whose fingerprints are at most this far apart are near-duplicates."""

_MULTIPLIER = 0x9E3779B1
_UNICODE_PUNCTUATION = re.compile(
    "[\xa0-\xbf\u2000-\u2018\u201a-\u206f\u3000-\u3003\u3008-\u3011\uff01-\uff0f]"
)
# Each kana or ideograph counts as a word.
_CJK_CHARACTER = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_ASCII_PUNCTUATION = string.punctuation.encode()
_PUNCTUATION_TO_SPACES = bytes.maketrans(_ASCII_PUNCTUATION, b" " * len(_ASCII_PUNCTUATION))


def split_words(text: str) -> list[bytes]:
    """Return the words in lower case, as UTF-8, which splits several times as fast as a regex."""
    if not text.isascii():
        text = _CJK_CHARACTER.sub(r" \g<0> ", _UNICODE_PUNCTUATION.sub(" ", text)).replace("’", "")
    return text.lower().encode(errors="replace").translate(_PUNCTUATION_TO_SPACES, b"'").split()


def fingerprint(words: Sequence[bytes]) -> str:
    """Return the simhash as 16 hex digits. Each distinct pair of words has one vote on each bit.

    A pair's 64 bits are its CRC-32, then the middle 32 bits of that times `_MULTIPLIER`. Big
    integers do the arithmetic on all pairs at once, which saves importing numpy.
    """
    hashes = set(map(crc32, [*words, b"\0"], map(crc32, [b"\0", *words])))
    count = len(hashes)
    plain = struct.pack(f"<{count}Q", *hashes)
    mixed = (int.from_bytes(plain, "little") * _MULTIPLIER).to_bytes(len(plain), "little")
    columns = [*(plain[byte::8] for byte in range(4)), *(mixed[byte::8] for byte in range(2, 6))]
    masks = [int.from_bytes(bytes([1 << bit]) * count) for bit in range(8)]
    votes = (
        (column & mask).bit_count() for column in map(int.from_bytes, columns) for mask in masks
    )
    return f"{sum((2 * ones > count) << place for place, ones in enumerate(votes)):016x}"


def hamming_distance(one: str, other: str) -> int:
    """Return the Hamming distance of two fingerprints. For unrelated texts it is about 32."""
    return (int(one, 16) ^ int(other, 16)).bit_count()
