"""Read git's pack format. No object, and no result of a delta, grows past its declared size."""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

from pulpie_cli.sources.trees import check_file_size

PACK_ERRORS = (ValueError, IndexError, KeyError, zlib.error)

DELTA = "delta"
# A delta that names its base by offset is sent only to a client that asks for such.
_KINDS = {1: "commit", 2: "tree", 3: "blob", 4: "tag", 7: DELTA}
_SIGNATURE, _COUNT = b"PACK\0\0\0\2", slice(8, 12)
_MORE = 0x80
_MAX_SIZE_BITS = 64
_CHUNK_BYTES = 1 << 14
_DEFAULT_COPY_BYTES = 1 << 16


class PackEntry(NamedTuple):
    kind: str
    data: bytes
    base: str
    """The id of the object that a delta applies to."""


def read_pack(pack: bytes | bytearray, id_bytes: int, subject: str) -> Iterator[PackEntry]:
    """Yield the entries of a pack. Raises TooLarge, or one of PACK_ERRORS."""
    if not pack.startswith(_SIGNATURE):
        raise ValueError("not a pack")
    view, position = memoryview(pack), _COUNT.stop
    for _ in range(int.from_bytes(pack[_COUNT])):
        first = view[position]
        kind, size, base = _KINDS[first >> 4 & 7], first & 15, ""
        position += 1
        if first & _MORE:
            high_bits, position = _read_size(view, position)
            size |= high_bits << 4
        if kind == DELTA:
            base, position = view[position : position + id_bytes].hex(), position + id_bytes
        check_file_size(f"A file of {subject}", size)
        data, position = _inflate(view, position, size)
        yield PackEntry(kind, data, base)


def apply_delta(base: bytes, delta: bytes, subject: str) -> bytes:
    """Return the object that `delta` makes of `base`."""
    _, position = _read_size(delta, 0)
    size, position = _read_size(delta, position)
    check_file_size(f"A file of {subject}", size)
    result = bytearray()
    while position < len(delta) and len(result) <= size:
        instruction = delta[position]
        position += 1
        if not instruction & _MORE:
            result += delta[position : position + instruction]
            position += instruction
            continue
        # Its low seven bits say which bytes follow: four of an offset, and three of a length.
        operands = bytearray(7)
        for index in range(7):
            if instruction >> index & 1:
                operands[index] = delta[position]
                position += 1
        start = int.from_bytes(operands[:4], "little")
        length = int.from_bytes(operands[4:], "little") or _DEFAULT_COPY_BYTES
        result += base[start : start + length]
    if len(result) != size:
        raise ValueError("a delta has the wrong size")
    return bytes(result)


def _read_size(data: bytes | memoryview, start: int) -> tuple[int, int]:
    """Return a number that is written seven bits to a byte, and the position after it."""
    size = 0
    for position, shift in enumerate(range(0, _MAX_SIZE_BITS, 7), start):
        size |= (data[position] & ~_MORE) << shift
        if not data[position] & _MORE:
            return size, position + 1
    raise ValueError("a size is too long")


def _inflate(view: memoryview, position: int, size: int) -> tuple[bytes, int]:
    """Return the `size` bytes that are compressed at `position`, and the position after them."""
    stream, data = zlib.decompressobj(), bytearray()
    while not stream.eof:
        chunk = view[position : position + _CHUNK_BYTES]
        data += stream.decompress(chunk, size + 1 - len(data))
        if not chunk or len(data) > size:
            raise ValueError("an object has the wrong size")
        position += len(chunk) - len(stream.unused_data)
    return bytes(data), position
