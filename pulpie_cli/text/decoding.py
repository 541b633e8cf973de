"""Bytes to text, as a browser decodes them, mending the two commonest mislabellings."""

import codecs
import re

from w3lib import encoding

_UTF8, _WESTERN = "utf-8", "cp1252"
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_NON_ASCII = re.compile("[^\x00-\x7f]")
_MARKUP_TYPE = re.compile(r"[^;]*(?:html|xml)", re.IGNORECASE)
# Enough of a file to tell UTF-16 by its zero bytes.
_SNIFFED_BYTES = 256


def decode(data: bytes, content_type: str = "", url: str = "") -> str:
    """The text of `resource`, by its byte order mark, its header, its markup, then a guess."""
    body = data
    if body.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return body.decode("utf-32", "replace")
    marked, mark = encoding.read_bom(body)
    body = body[len(mark or b"") :]
    declared = marked or _unmarked_utf16(body) or _declared(data, content_type)
    if declared not in (None, _UTF8, _WESTERN):
        return encoding.to_unicode(body, declared)
    try:
        # Latin-1 is many a server's default label, and real Latin-1 is all but never valid UTF-8.
        return body.decode(_UTF8)
    except UnicodeDecodeError:
        return _decode_impure(body, declared, url)


def _unmarked_utf16(body: bytes) -> str | None:
    start = body[:_SNIFFED_BYTES]
    even, odd = start[::2].count(0), start[1::2].count(0)
    mostly = len(start) / 4
    if odd > mostly and not even:
        return "utf-16-le"
    return "utf-16-be" if even > mostly and not odd else None


def _declared(data: bytes, content_type: str) -> str | None:
    if in_header := encoding.http_content_type_encoding(content_type):
        return in_header
    # In plain text and Markdown, a <meta> is an example and not a declaration.
    if not content_type or _MARKUP_TYPE.match(content_type):
        # The scanner, in Rust, panics on a page that is cut off just after "<meta".
        return encoding.html_body_declared_encoding(data + b"\n")
    return None


def _decode_impure(body: bytes, declared: str | None, url: str) -> str:
    """Text that is not valid UTF-8: a legacy charset, or UTF-8 with Windows-1252 pasted in."""
    text = body.decode(_UTF8, "surrogateescape")
    strays = _STRAY_BYTE.subn("", text)[1]
    is_mostly_utf8 = _NON_ASCII.subn("", text)[1] - strays >= strays
    if not is_mostly_utf8:
        # With no "<", the guess cannot fall back on the declaration that just proved wrong.
        legacy = _WESTERN if declared == _WESTERN else _guess(body.replace(b"<", b" "), url)
        if legacy not in (_UTF8, _WESTERN):
            return encoding.to_unicode(body, legacy)
    western = encoding.to_unicode(bytes(range(0x100)), _WESTERN)
    return _STRAY_BYTE.sub(lambda stray: western[ord(stray[0]) & 0xFF], text)


def _guess(body: bytes, url: str) -> str:
    return encoding.html_encoding(None, body, url=url or None)
