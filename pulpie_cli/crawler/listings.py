"""The pages that a site lists in its sitemaps and llms.txt."""

import html
import re
import zlib
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import urljoin

from pulpie_cli.crawler.access import Access, Skipped
from pulpie_cli.document import Resource
from pulpie_cli.errors import HttpError, PulpieError
from pulpie_cli.library.body import markdown_body
from pulpie_cli.library.files import digest
from pulpie_cli.library.urls import clean, parts_of, site_of
from pulpie_cli.web.charset import decode
from pulpie_cli.web.fetcher import ANY_TYPE

_MAX_FILES = 200
_MAX_URLS = 1_000_000
_MAX_BYTES = 50 * 1024 * 1024  # The protocol's own limit for one file.

_GZIP = b"\x1f\x8b"
# Patterns, not a parser: real sitemaps are often not XML, and so no entity is ever expanded.
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_LOCATION = re.compile(
    r"<(?!image:|video:)(?:\w++:)?loc>\s*+(<!\[CDATA\[)?([^<>]++)", re.IGNORECASE
)
_INDEX = re.compile(r"<(?:\w++:)?sitemap(?:index)?[\s>]", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_BARE_URL = re.compile(r"^[ \t]*+(https?://\S++)[ \t\r]*+$", re.MULTILINE)


class Listing(NamedTuple):
    urls: list[str]
    is_whole: bool
    """False if a list that may exist could not be read."""
    fallbacks: list[str]
    """The hashes of web pages that came in place of a list: the site has them for any address."""


def gather(access: Access, folders: Iterable[str]) -> Listing:
    """What robots.txt's sitemaps list, and the sitemap.xml and llms.txt of each folder."""
    folders = list(dict.fromkeys(folders))
    reader = _Reader(access, parts_of(folders[0])[0])
    urls = reader.sitemaps([*access.sitemaps(folders[0]), *(f"{f}sitemap.xml" for f in folders)])
    for folder in folders:
        urls += reader.llms_txt(f"{folder}llms.txt")
    return Listing(list(dict.fromkeys(urls)), reader.is_whole, reader.fallbacks)


def parse_sitemap(text: str) -> tuple[list[str], bool]:
    """The addresses in a sitemap of XML or text, and whether they are of more sitemaps."""
    if not text.lstrip().startswith("<") and "loc>" not in text:
        return _BARE_URL.findall(text), False
    text = _COMMENT.sub("", text)
    found = [
        written.strip().removesuffix("]]").strip()
        if is_literal
        else _ENTITY.sub(lambda entity: html.unescape(entity[0]), written.strip())
        for is_literal, written in _LOCATION.findall(text)
    ]
    return found, _INDEX.search(text) is not None


class _Reader:
    def __init__(self, access: Access, origin: str) -> None:
        self._access = access
        self._origin = origin
        self.is_whole = True
        self.fallbacks: list[str] = []

    def sitemaps(self, first: Iterable[str]) -> list[str]:
        urls: list[str] = []
        waiting, seen = deque(first), set[str]()
        while waiting and len(seen) < _MAX_FILES and len(urls) < _MAX_URLS:
            url = waiting.popleft()
            if self._at_home(url) in seen:
                continue
            seen.add(self._at_home(url))
            entries, is_index = self._sitemap(url)
            if is_index:
                waiting += entries
            else:
                urls += self._own(entries)
        return urls

    def _sitemap(self, url: str) -> tuple[list[str], bool]:
        # One on another host is more often a build's wrong address than a real place.
        for address in dict.fromkeys([self._at_home(url), url]):
            if resource := self._fetch(address):
                entries, is_index = parse_sitemap(_text(resource))
                if entries:
                    return _absolute(entries, resource.url), is_index
        return [], False

    def llms_txt(self, url: str) -> list[str]:
        resource = self._fetch(url)
        if resource is None or (text := decode(resource)).lstrip().startswith("<"):
            return []
        return _absolute(markdown_body(text, resource.url).urls, resource.url)

    def _own(self, urls: list[str]) -> list[str]:
        """A list with no page of this site was built for another address, such as localhost."""
        site = site_of(self._origin)
        return [url for url in urls if site_of(url) == site] or [*map(self._at_home, urls)]

    def _at_home(self, url: str) -> str:
        return self._origin + url[len(parts_of(url)[0]) :]

    def _fetch(self, url: str) -> Resource | None:
        try:
            resource = self._access.fetch(url, accept=ANY_TYPE)
        except HttpError as error:
            self.is_whole &= error.status < HTTPStatus.TOO_MANY_REQUESTS
        except PulpieError as error:
            self.is_whole &= isinstance(error, Skipped) or parts_of(url)[0] != self._origin
        else:
            if "html" in resource.content_type and not resource.redirects:
                self.fallbacks.append(digest(resource.body))
            return resource
        return None


def _text(resource: Resource) -> str:
    body = resource.body
    if body.startswith(_GZIP):
        try:
            body = zlib.decompressobj(wbits=31).decompress(body, _MAX_BYTES)
        except zlib.error:
            return ""
    return decode(Resource(resource.url, body, "text/plain; charset=utf-8"))


def _absolute(written: Iterable[str], base: str) -> list[str]:
    urls = []
    for each in written:
        with suppress(ValueError):
            urls.append(clean(each if each.startswith("http") else urljoin(base, each)))
    return [url for url in urls if url]
