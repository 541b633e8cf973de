"""Enforce the size limits on pages and documents."""

import sys
from collections.abc import Callable

from pulpie_cli.core.errors import TooLarge
from pulpie_cli.web.options import BYTES_PER_MB, FetchOptions

_CHUNK_BYTES = 1 << 20


def is_html(content_type: str) -> bool:
    return "html" in content_type.partition(";")[0].lower()


def check_size(size: int, name: str, content_type: str, options: FetchOptions) -> None:
    """Raise TooLarge if `size` bytes exceed the limit for `content_type`."""
    if is_html(content_type):
        megabytes, flag = options.max_html_mb, "--max-html-mb"
    else:
        megabytes, flag = options.max_document_mb, "--max-document-mb"
    if size > megabytes * BYTES_PER_MB:
        raise TooLarge(
            f"{name} is larger than {megabytes:g} MB.", remedy=f"Raise the limit with {flag}."
        )


def max_read_bytes(options: FetchOptions) -> int:
    """Return how much of a file to read: one byte over the larger limit is enough to refuse it."""
    largest = max(options.max_html_mb, options.max_document_mb) * BYTES_PER_MB
    return int(min(largest + 1, sys.maxsize))


def read_at_most(read: Callable[[int], bytes], limit: int) -> bytes:
    """Read up to `limit` bytes. `read(limit)` would allocate that much even for a small file."""
    chunks = []
    while limit > 0:
        chunks.append(read(min(limit, _CHUNK_BYTES)))
        limit -= len(chunks[-1])
        if len(chunks[-1]) < _CHUNK_BYTES:
            break
    return b"".join(chunks)
