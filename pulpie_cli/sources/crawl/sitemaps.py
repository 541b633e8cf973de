"""Reading one sitemap (sitemaps.org): XML, text or a feed, gzipped or not.

By patterns, not a parser: real sitemaps are often not XML, and so no entity is ever expanded.
"""

import html
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import TooLarge, Unreadable
from pulpie_cli.text.decoding import decode
from pulpie_cli.web.codings import GZIP_MARK, UNPACKING_ERRORS, unpacked

_MAX_BYTES = 50 * 1024 * 1024  # The protocol's limit.
_MAX_ENTRIES = 100_000  # Twice the protocol's, which real sites overstep.
_MAX_URL_CHARS = 2048

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_CONTENT = r">\s*+(?P<literal><!\[CDATA\[)?(?P<url>[^<>]++)"
_LOCATION = re.compile(rf"<(?!image:|video:)(?:\w++:)?loc{_CONTENT}", re.IGNORECASE)
_RSS_LINK = re.compile(f"<link{_CONTENT}")
_ATOM_LINK = re.compile(
    r"""<link(?![^<>]*?\srel=["'](?!alternate))[^<>]*?\shref=["'](?P<url>[^"'<>]++)"""
)
_FEED = re.compile(r"\s*+(?:<\?[^<>]*+>\s*+)*+<(rss|feed)[\s>]")
_INDEX = re.compile(r"<(?:\w++:)?sitemap(?:index)?[\s>]", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_BARE_URL = re.compile(r"^[ \t]*+(?P<url>https?://\S++)[ \t\r]*+$", re.MULTILINE)
_REMEDY = "Its pages are found only where they are linked."


class Sitemap(NamedTuple):
    entries: list[str]
    """The addresses, as written."""
    is_index: bool
    """Whether they are of more sitemaps."""
    size: int
    """In characters, once unpacked."""


def read_sitemap(resource: Resource) -> Sitemap:
    """Raises TooLarge or Unreadable."""
    text = decode(_unpacked(resource), "text/plain; charset=utf-8", resource.url)
    if "<!ENTITY" in text:
        raise Unreadable(f"The sitemap {resource.url} declares XML entities.", remedy=_REMEDY)
    size, text = len(text), _COMMENT.sub("", text)
    entries = list(islice(_entries(text), _MAX_ENTRIES + 1))
    if len(entries) > _MAX_ENTRIES:
        raise TooLarge(
            f"The sitemap {resource.url} has over {_MAX_ENTRIES:,} entries.", remedy=_REMEDY
        )
    entries = [entry for entry in entries if len(entry) <= _MAX_URL_CHARS]
    return Sitemap(entries, _INDEX.search(text) is not None, size)


def _unpacked(resource: Resource) -> bytes:
    if not resource.body.startswith(GZIP_MARK):
        return resource.body
    body = bytearray()
    try:
        for piece in unpacked(resource.body, "gzip"):
            body += piece
            if len(body) > _MAX_BYTES:
                raise TooLarge(
                    f"The sitemap {resource.url} unpacks to over 50 MiB.", remedy=_REMEDY
                )
    except UNPACKING_ERRORS as error:
        raise Unreadable(f"The sitemap {resource.url} is damaged.", remedy=_REMEDY) from error
    return bytes(body)


def _entries(text: str) -> Iterator[str]:
    if feed := _FEED.match(text):
        pattern = _RSS_LINK if feed[1] == "rss" else _ATOM_LINK
    else:
        pattern = _LOCATION if text.lstrip().startswith("<") or "loc>" in text else _BARE_URL
    for found in pattern.finditer(text):
        written = found["url"].strip()[: _MAX_URL_CHARS * 2]
        if pattern is _BARE_URL or found.groupdict().get("literal"):
            yield written.removesuffix("]]").strip()
        else:
            yield _ENTITY.sub(lambda entity: html.unescape(entity[0]), written)
