"""Decode bytes to text as a browser does."""

import io
import re

# The types that may declare their own encoding: HTML, XML, and those that name no format.
_MARKUP_TYPE = re.compile(r"[^;]*(?:html|xml|octet-stream)|$", re.IGNORECASE)
_META_TAG = re.compile(rb"<meta", re.IGNORECASE)


def decode(data: bytes, content_type: str = "", url: str = "") -> str:
    """Return the text of `data`, with U+FFFD for bytes that are invalid in its encoding.

    The first of these decides: a byte order mark, the charset of `content_type`, a declaration
    in the markup, valid UTF-8, and a guess from the bytes and the top-level domain of `url`.
    """
    from w3lib.encoding import html_to_unicode  # Slow to import.

    if not _MARKUP_TYPE.match(content_type) and _META_TAG.search(data):
        # In Markdown or plain text a <meta> is an example, but w3lib would obey it. A charset
        # in the header outranks it, and of two there the first counts.
        content_type += "; charset=utf-8"
    if data[-5:].lower() == b"<meta":
        data += b"\n"  # w3lib 2.6 panics, in Rust, if the data ends here.
    return html_to_unicode(content_type, data, url=url or None)[1]


def decode_stream(file: io.BufferedReader) -> io.TextIOWrapper:
    """Wrap plain text that is too long to hold, in the encoding that `decode` finds for its start.

    Invalid bytes become surrogates, as in file names. A byte order mark stays.
    """
    from w3lib.encoding import html_encoding

    start = file.peek().replace(b"<", b" ")  # As in `decode`, markup here declares nothing.
    return io.TextIOWrapper(file, html_encoding(None, start), "surrogateescape")
