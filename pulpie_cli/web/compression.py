"""Decompress response bodies according to their Content-Encoding.

urllib3's own decoding accepts a truncated gzip stream as complete, and does not limit the size of
the data between two layers of compression.
"""

import io
import zlib
from collections.abc import Iterator

import urllib3
from urllib3.exceptions import DecodeError, ProtocolError

from pulpie_cli.core.errors import FetchFailed

GZIP_MAGIC = b"\x1f\x8b"
DECOMPRESSION_ERRORS = (DecodeError, ProtocolError)

_WINDOW_BITS = {"gzip": 31, "x-gzip": 31, "deflate": 15}
_RAW_DEFLATE_BITS = -15
# urllib3 decodes these only if an optional package is installed.
_OPTIONAL_CODINGS = ("br", "zstd")
_MAX_LAYERS = 5
# Deflate expands at most a thousandfold, so no output chunk exceeds 4 MB.
_INPUT_CHUNK_BYTES = 4096


def parse_content_encoding(header: str, url: str) -> list[str]:
    """Return the codings to undo, outermost first. Unknown names are ignored."""
    names = [word.strip() for word in reversed(header.lower().split(","))]
    codings = [word for word in names if word in _WINDOW_BITS or word in _OPTIONAL_CODINGS]
    if len(codings) > _MAX_LAYERS:
        raise DecodeError("too many layers")
    for coding in codings:
        if coding in _OPTIONAL_CODINGS and coding not in urllib3.HTTPResponse.CONTENT_DECODERS:
            raise FetchFailed(
                f"{url} is compressed with {coding}, which was not requested.",
                remedy='Install its decoder: pip install "urllib3[brotli,zstd]"',
            )
    return codings


def decompress(data: bytes, coding: str) -> Iterator[bytes]:
    """Decompress in chunks, so the caller can stop at a limit. Raises DECOMPRESSION_ERRORS."""
    if coding in _OPTIONAL_CODINGS:
        headers = {"Content-Encoding": coding}
        yield from urllib3.HTTPResponse(io.BytesIO(data), headers, preload_content=False).stream()
    elif data:
        # Some servers send deflate without the zlib header.
        is_raw = coding == "deflate" and (data[0] & 0xF != 8 or int.from_bytes(data[:2]) % 31)
        try:
            yield from _inflate(data, _RAW_DEFLATE_BITS if is_raw else _WINDOW_BITS[coding])
        except zlib.error as error:
            raise DecodeError(coding) from error


def _inflate(data: bytes, window_bits: int) -> Iterator[bytes]:
    inflater = zlib.decompressobj(window_bits)
    position = 0
    while position < len(data):
        if inflater.eof:
            # Another gzip member may follow. Browsers ignore anything else.
            if not data.startswith(GZIP_MAGIC, position):
                return
            inflater = zlib.decompressobj(window_bits)
        chunk = data[position : position + _INPUT_CHUNK_BYTES]
        yield inflater.decompress(chunk)
        position += len(chunk) - len(inflater.unused_data)
    if not inflater.eof:
        raise ProtocolError("the compressed stream ends early")
