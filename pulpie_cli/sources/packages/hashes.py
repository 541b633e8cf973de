"""Read and check the hashes of archives, which are written as `sha256:HEX`."""

import base64
import hashlib
from collections.abc import Collection, Iterable

from pulpie_cli.core.errors import Unreadable

_ALGORITHMS = ("sha512", "sha384", "sha256", "sha224", "sha1", "md5")
"""The strongest first. Old lock files and some private indexes have only the last two."""


def hash_bytes(data: bytes, algorithm: str) -> str:
    return f"{algorithm}:{hashlib.new(algorithm, data, usedforsecurity=False).hexdigest()}"


def is_hash(text: str) -> bool:
    """Tell whether `text` claims to be a hash. A damaged one counts, and matches nothing."""
    algorithm, _, value = text.partition(":")
    return algorithm in _ALGORITHMS and bool(value)


def parse_integrity(integrity: str) -> tuple[str, ...]:
    """Return the hashes of a Subresource Integrity value, such as `sha512-BASE64`."""
    hashes = []
    for entry in integrity.split():
        algorithm, _, encoded = entry.partition("?")[0].partition("-")
        try:
            hashes.append(f"{algorithm}:{base64.b64decode(encoded).hex()}")
        except ValueError:
            hashes.append(f"{algorithm}:damaged")
    return tuple(hashes)


def matches_hashes(data: bytes, hashes: Iterable[str]) -> bool:
    """Tell whether `data` has one of the hashes. Only those of the strongest algorithm count."""
    hashes = set(hashes)
    given = {value.partition(":")[0] for value in hashes}
    algorithm = next((name for name in _ALGORITHMS if name in given), None)
    return algorithm is not None and hash_bytes(data, algorithm) in hashes


def check_listed_hashes(data: bytes, listed: Collection[str], subject: str) -> None:
    """Raise Unreadable if an index lists hashes for an archive, and the download has another."""
    if listed and not matches_hashes(data, listed):
        raise Unreadable(
            f"The archive of {subject} does not have the hash that its index lists.",
            remedy="Try again, and if that fails, tell whoever runs the index.",
        )


def wrong_hash_error(subject: str) -> Unreadable:
    return Unreadable(
        f"The index's archive of {subject} does not have the hash that the project has pinned.",
        remedy="Check that your settings name the project's index, or lock the package again.",
    )
