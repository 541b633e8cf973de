"""Find the pages that a site lists in its sitemaps (sitemaps.org) and llms.txt.

A sitemap may be XML, text or a feed, gzipped or not. It is read by patterns and not by a parser,
because real sitemaps are often malformed, and so that no entity is ever expanded.
"""

import html
import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from http import HTTPStatus
from itertools import islice
from typing import NamedTuple
from urllib.parse import urljoin

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import HttpError, PulpieError, TooLarge, Unreadable
from pulpie_cli.core.files import digest
from pulpie_cli.pipeline.body import body_from_markdown
from pulpie_cli.sources.crawl.politeness import Excluded, PoliteFetcher
from pulpie_cli.text.decoding import decode
from pulpie_cli.web.compression import DECOMPRESSION_ERRORS, GZIP_MAGIC, decompress
from pulpie_cli.web.fetcher import ANY_TYPE
from pulpie_cli.web.page_keys import normalize_url, site_of, split_url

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
_SITEMAP_REMEDY = "Its pages are found only where they are linked."

_log = logging.getLogger(__name__)

# For all the sitemaps of a crawl together.
_MAX_FILES = 200
_MAX_URLS = 1_000_000
# Sorting out this many takes seconds, so more are read only for a crawl that may keep more.
_DEFAULT_MAX_URLS = 100_000
_MAX_CHARS = 200_000_000
_MAX_SKIPPED_LISTS = 5
# It is an index, and parsing Markdown takes seconds a megabyte.
_MAX_LLMS_BYTES = 2_000_000


class SiteListing(NamedTuple):
    """The URLs in all of a site's lists."""

    urls: list[str]
    is_complete: bool
    """False if a list that may exist could not be read."""
    catch_all_hashes: list[str]
    """The hashes of web pages that came in place of a list: the site serves them at any address."""


def read_listing(fetcher: PoliteFetcher, folders: Iterable[str], max_pages: int) -> SiteListing:
    """Read the sitemaps that robots.txt names, and the sitemap.xml and llms.txt of each folder."""
    folders = list(dict.fromkeys(folders))
    reader = _ListingReader(fetcher, split_url(folders[0])[0], max_pages)
    urls = reader.read_sitemaps(
        [*fetcher.declared_sitemaps(folders[0]), *(f"{f}sitemap.xml" for f in folders)]
    )
    for folder in folders:
        urls += reader.read_llms_txt(f"{folder}llms.txt")
    return SiteListing(list(dict.fromkeys(urls)), reader.is_complete, reader.catch_all_hashes)


def read_one_sitemap(fetcher: PoliteFetcher, url: str, max_pages: int) -> SiteListing:
    """Read the sitemap at `url`, and those that it names."""
    reader = _ListingReader(fetcher, split_url(url)[0], max_pages)
    return SiteListing(list(dict.fromkeys(reader.read_sitemaps([url]))), reader.is_complete, [])


class _ListingReader:
    """Reads a site's lists, within limits that they all share."""

    def __init__(self, fetcher: PoliteFetcher, origin: str, max_pages: int) -> None:
        self._max_urls = _DEFAULT_MAX_URLS if 0 < max_pages <= _DEFAULT_MAX_URLS else _MAX_URLS
        self._fetcher = fetcher
        self._origin = origin
        self.is_complete = True
        self.catch_all_hashes: list[str] = []
        self._entries = self._chars = self._skipped_lists = 0

    def read_sitemaps(self, first: Iterable[str]) -> list[str]:
        urls: list[str] = []
        waiting, seen = deque(first), set[str]()
        while waiting:
            url = waiting.popleft()
            if self._with_own_origin(url) in seen:
                continue
            if len(seen) >= _MAX_FILES or self._is_over_limit:
                self._skip(
                    f"{self._origin} has too much in its sitemaps; the rest are not read, and"
                    " their pages are found only where they are linked."
                )
                break
            seen.add(self._with_own_origin(url))
            entries, is_index = self._fetch_sitemap(url)
            if is_index:
                waiting += entries
            else:
                urls += self._on_this_site(entries)
        return urls

    @property
    def _is_over_limit(self) -> bool:
        return (
            self._entries >= self._max_urls
            or self._chars >= _MAX_CHARS
            or self._skipped_lists >= _MAX_SKIPPED_LISTS
        )

    def _fetch_sitemap(self, url: str) -> tuple[list[str], bool]:
        # One on another host is more often a build's wrong address than a real place.
        for address in dict.fromkeys([self._with_own_origin(url), url]):
            if not (resource := self._fetch(address)):
                continue
            try:
                sitemap = read_sitemap(resource)
            except (TooLarge, Unreadable) as error:
                self._skip(error)
                continue
            self._entries += len(sitemap.entries)
            self._chars += sitemap.size
            if sitemap.entries:
                return _make_absolute(sitemap.entries, resource.url), sitemap.is_index
        return [], False

    def read_llms_txt(self, url: str) -> list[str]:
        resource = self._fetch(url)
        if resource is None or (text := resource.text()).lstrip().startswith("<"):
            return []
        if len(resource.body) > _MAX_LLMS_BYTES:
            self._skip(f"{url} is over {_MAX_LLMS_BYTES:,} bytes long, and is not read.")
            return []
        return _make_absolute(body_from_markdown(text, resource.url).urls, resource.url)

    def _skip(self, reason: object) -> None:
        _log.warning("%s", reason)
        self._skipped_lists += 1
        self.is_complete = False

    def _on_this_site(self, urls: list[str]) -> list[str]:
        """Keep this site's URLs. A list with none was built for another host, such as localhost."""
        site = site_of(self._origin)
        own = [url for url in urls if site_of(split_url(url)[0]) == site]
        return own or [*map(self._with_own_origin, urls)]

    def _with_own_origin(self, url: str) -> str:
        return self._origin + url[len(split_url(url)[0]) :]

    def _fetch(self, url: str) -> Resource | None:
        try:
            resource = self._fetcher.fetch(url, accept=ANY_TYPE)
        except TooLarge as error:
            self._skip(error)
        except HttpError as error:
            self.is_complete &= error.status < HTTPStatus.TOO_MANY_REQUESTS
        except PulpieError as error:
            self.is_complete &= isinstance(error, Excluded) or split_url(url)[0] != self._origin
        else:
            if "html" in resource.content_type and not resource.redirects:
                self.catch_all_hashes.append(digest(resource.body))
            return resource
        return None


def _make_absolute(written: Iterable[str], base: str) -> list[str]:
    urls = []
    for url in written:
        with suppress(ValueError):
            urls.append(normalize_url(url if url.startswith("http") else urljoin(base, url)))
    return [url for url in urls if url]


class Sitemap(NamedTuple):
    """The contents of one sitemap file."""

    entries: list[str]
    """The addresses, as written."""
    is_index: bool
    """Whether they are of more sitemaps."""
    size: int
    """In characters, once unpacked."""


def read_sitemap(resource: Resource) -> Sitemap:
    """Parse a sitemap. Raise TooLarge or Unreadable if it must not be used."""
    text = decode(_decompress(resource), "text/plain; charset=utf-8", resource.url)
    if "<!ENTITY" in text:
        raise Unreadable(
            f"The sitemap {resource.url} declares XML entities.", remedy=_SITEMAP_REMEDY
        )
    size, text = len(text), _COMMENT.sub("", text)
    entries = list(islice(_find_entries(text), _MAX_ENTRIES + 1))
    if len(entries) > _MAX_ENTRIES:
        raise TooLarge(
            f"The sitemap {resource.url} has over {_MAX_ENTRIES:,} entries.", remedy=_SITEMAP_REMEDY
        )
    entries = [entry for entry in entries if len(entry) <= _MAX_URL_CHARS]
    return Sitemap(entries, _INDEX.search(text) is not None, size)


def _decompress(resource: Resource) -> bytes:
    if not resource.body.startswith(GZIP_MAGIC):
        return resource.body
    body = bytearray()
    try:
        for piece in decompress(resource.body, "gzip"):
            body += piece
            if len(body) > _MAX_BYTES:
                raise TooLarge(
                    f"The sitemap {resource.url} unpacks to over 50 MiB.", remedy=_SITEMAP_REMEDY
                )
    except DECOMPRESSION_ERRORS as error:
        raise Unreadable(
            f"The sitemap {resource.url} is damaged.", remedy=_SITEMAP_REMEDY
        ) from error
    return bytes(body)


def _find_entries(text: str) -> Iterator[str]:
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
