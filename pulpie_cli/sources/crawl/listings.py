"""The pages that a site lists in its sitemaps and llms.txt."""

import logging
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import urljoin

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import HttpError, PulpieError, TooLarge, Unreadable
from pulpie_cli.core.files import digest
from pulpie_cli.library.body import markdown_body
from pulpie_cli.sources.crawl.access import Access, Skipped
from pulpie_cli.sources.crawl.sitemaps import read_sitemap
from pulpie_cli.web.fetcher import ANY_TYPE
from pulpie_cli.web.page_keys import normalize_url, site_of, split_url

_log = logging.getLogger(__name__)

# For all the sitemaps of a crawl together.
_MAX_FILES = 200
_MAX_URLS = 1_000_000
# Sorting out this many takes seconds, so more are read only for a crawl that may keep more.
_USUAL_URLS = 100_000
_MAX_CHARS = 200_000_000
_MAX_REFUSALS = 5
# It is an index, and parsing Markdown takes seconds a megabyte.
_MAX_LLMS_BYTES = 2_000_000


class Listing(NamedTuple):
    urls: list[str]
    is_whole: bool
    """False if a list that may exist could not be read."""
    fallbacks: list[str]
    """The hashes of web pages that came in place of a list: the site has them for any address."""


def gather(access: Access, folders: Iterable[str], max_pages: int) -> Listing:
    """What robots.txt's sitemaps list, and the sitemap.xml and llms.txt of each folder."""
    folders = list(dict.fromkeys(folders))
    most_urls = _USUAL_URLS if 0 < max_pages <= _USUAL_URLS else _MAX_URLS
    reader = _Reader(access, split_url(folders[0])[0], most_urls)
    urls = reader.sitemaps([*access.sitemaps(folders[0]), *(f"{f}sitemap.xml" for f in folders)])
    for folder in folders:
        urls += reader.llms_txt(f"{folder}llms.txt")
    return Listing(list(dict.fromkeys(urls)), reader.is_whole, reader.fallbacks)


class _Reader:
    def __init__(self, access: Access, origin: str, most_urls: int) -> None:
        self._most_urls = most_urls
        self._access = access
        self._origin = origin
        self.is_whole = True
        self.fallbacks: list[str] = []
        self._entries = self._chars = self._refusals = 0

    def sitemaps(self, first: Iterable[str]) -> list[str]:
        urls: list[str] = []
        waiting, seen = deque(first), set[str]()
        while waiting:
            url = waiting.popleft()
            if self._at_home(url) in seen:
                continue
            if len(seen) >= _MAX_FILES or self._is_spent:
                self._refuse(
                    f"{self._origin} has too much in its sitemaps; the rest are not read, and"
                    " their pages are found only where they are linked."
                )
                break
            seen.add(self._at_home(url))
            entries, is_index = self._sitemap(url)
            if is_index:
                waiting += entries
            else:
                urls += self._own(entries)
        return urls

    @property
    def _is_spent(self) -> bool:
        return (
            self._entries >= self._most_urls
            or self._chars >= _MAX_CHARS
            or self._refusals >= _MAX_REFUSALS
        )

    def _sitemap(self, url: str) -> tuple[list[str], bool]:
        # One on another host is more often a build's wrong address than a real place.
        for address in dict.fromkeys([self._at_home(url), url]):
            if not (resource := self._fetch(address)):
                continue
            try:
                sitemap = read_sitemap(resource)
            except (TooLarge, Unreadable) as error:
                self._refuse(error)
                continue
            self._entries += len(sitemap.entries)
            self._chars += sitemap.size
            if sitemap.entries:
                return _absolute(sitemap.entries, resource.url), sitemap.is_index
        return [], False

    def llms_txt(self, url: str) -> list[str]:
        resource = self._fetch(url)
        if resource is None or (text := resource.text()).lstrip().startswith("<"):
            return []
        if len(resource.body) > _MAX_LLMS_BYTES:
            self._refuse(f"{url} is over {_MAX_LLMS_BYTES:,} bytes long, and is not read.")
            return []
        return _absolute(markdown_body(text, resource.url).urls, resource.url)

    def _refuse(self, reason: object) -> None:
        _log.warning("%s", reason)
        self._refusals += 1
        self.is_whole = False

    def _own(self, urls: list[str]) -> list[str]:
        """A list with no page of this site was built for another address, such as localhost."""
        site = site_of(self._origin)
        own = [url for url in urls if site_of(split_url(url)[0]) == site]
        return own or [*map(self._at_home, urls)]

    def _at_home(self, url: str) -> str:
        return self._origin + url[len(split_url(url)[0]) :]

    def _fetch(self, url: str) -> Resource | None:
        try:
            resource = self._access.fetch(url, accept=ANY_TYPE)
        except TooLarge as error:
            self._refuse(error)
        except HttpError as error:
            self.is_whole &= error.status < HTTPStatus.TOO_MANY_REQUESTS
        except PulpieError as error:
            self.is_whole &= isinstance(error, Skipped) or split_url(url)[0] != self._origin
        else:
            if "html" in resource.content_type and not resource.redirects:
                self.fallbacks.append(digest(resource.body))
            return resource
        return None


def _absolute(written: Iterable[str], base: str) -> list[str]:
    urls = []
    for each in written:
        with suppress(ValueError):
            urls.append(normalize_url(each if each.startswith("http") else urljoin(base, each)))
    return [url for url in urls if url]
