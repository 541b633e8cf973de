"""Undoing Content-Encoding.

Left to itself, urllib3 takes a gzip stream that stops halfway for a whole one, and does not limit
what stands between two layers of compression.
"""

import io
import zlib
from collections.abc import Iterator

import urllib3
from urllib3.exceptions import DecodeError, ProtocolError

from pulpie_cli.core.errors import FetchFailed

GZIP_MARK = b"\x1f\x8b"
UNPACKING_ERRORS = (DecodeError, ProtocolError)

_WINDOW_BITS = {"gzip": 31, "x-gzip": 31, "deflate": 15}
_BARE_DEFLATE = -15
# urllib3 undoes these only when another package happens to be installed.
_OPTIONAL = ("br", "zstd")
_MOST_LAYERS = 5
# Deflate grows at most a thousandfold, so no piece passes 4 MB.
_FED_BYTES = 4096


def layers(header: str, url: str) -> list[str]:
    """The codings to undo, outermost first. A word that names none is passed over."""
    named = [word.strip() for word in reversed(header.lower().split(","))]
    codings = [word for word in named if word in _WINDOW_BITS or word in _OPTIONAL]
    if len(codings) > _MOST_LAYERS:
        raise DecodeError("too many layers")
    for coding in codings:
        if coding in _OPTIONAL and coding not in urllib3.HTTPResponse.CONTENT_DECODERS:
            raise FetchFailed(
                f"{url} came compressed with {coding}, which was not asked for.",
                remedy='Add its decoder: pip install "urllib3[brotli,zstd]"',
            )
    return codings


def unpacked(data: bytes, coding: str) -> Iterator[bytes]:
    """Piece by piece, so that the caller can stop at its limit. Raises UNPACKING_ERRORS."""
    if coding in _OPTIONAL:
        headers = {"Content-Encoding": coding}
        yield from urllib3.HTTPResponse(io.BytesIO(data), headers, preload_content=False).stream()
    elif data:
        # Some servers leave zlib's header off their deflate.
        is_bare = coding == "deflate" and (data[0] & 0xF != 8 or int.from_bytes(data[:2]) % 31)
        try:
            yield from _inflated(data, _BARE_DEFLATE if is_bare else _WINDOW_BITS[coding])
        except zlib.error as error:
            raise DecodeError(coding) from error


def _inflated(data: bytes, window_bits: int) -> Iterator[bytes]:
    inflater = zlib.decompressobj(window_bits)
    position = 0
    while position < len(data):
        if inflater.eof:
            # Another gzip member may follow. Browsers ignore anything else.
            if not data.startswith(GZIP_MARK, position):
                return
            inflater = zlib.decompressobj(window_bits)
        piece = data[position : position + _FED_BYTES]
        yield inflater.decompress(piece)
        position += len(piece) - len(inflater.unused_data)
    if not inflater.eof:
        raise ProtocolError("the compressed stream ends early")
