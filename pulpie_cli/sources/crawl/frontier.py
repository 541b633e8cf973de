"""The queue of a crawl, and its filter for pages that have several addresses."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from pulpie_cli.sources.crawl.findings import FoundPage
from pulpie_cli.web.page_keys import is_markdown, page_stem, site_of, split_url


class Frontier:
    """The URLs that are still to be visited, by level, in an order that only the site decides.

    A page's level is its distance in links from the start or, if a sitemap lists it, its depth
    below `prefix`, whichever is less. URLs with the same `name_key` compete for one file name.
    """

    def __init__(self, start: str, prefix: str, name_key: Callable[[str], str]) -> None:
        self.depth = 0
        self._prefix_depth = prefix.count("/") - 1
        self._name_key = name_key
        self._scheduled = {start}
        self._waiting: set[str] = set()
        self._linked: list[str] = []
        self._listed: dict[int, list[str]] = defaultdict(list)

    def __len__(self) -> int:
        return len(self._waiting)

    def add_linked(self, urls: Iterable[str]) -> None:
        """Queue the links of a page of the current level."""
        new = [url for url in urls if url not in self._scheduled]
        self._linked += new
        self._waiting.update(new)

    def add_listed(self, urls: Iterable[str]) -> None:
        """Queue the URLs of the sitemaps."""
        # Sorted, because a sitemap's order may change with every build.
        for url in sorted(set(urls) - self._scheduled):
            self._listed[max(_path_depth(url) - self._prefix_depth, 1)].append(url)
            self._waiting.add(url)

    def remaining(self) -> list[str]:
        return sorted(self._waiting)

    def next_level(self) -> list[str]:
        """Remove and return the next level: shallow paths first, then in order of discovery."""
        self.depth += 1
        found = [*self._linked, *self._listed.pop(self.depth, ())]
        self._linked = []
        # Rivals for one file name are sorted together, so that no link's position picks the winner.
        rivals: dict[str, set[str]] = defaultdict(set)
        for url in found:
            if url not in self._scheduled:
                rivals[self._name_key(url)].add(url)
        level = [url for urls in rivals.values() for url in sorted(urls, key=_naming_priority)]
        self._scheduled.update(level)
        self._waiting.difference_update(level)
        return sorted(level, key=_path_depth)


def _path_depth(url: str) -> int:
    return page_stem(split_url(url)[1]).count("/")


def _naming_priority(url: str) -> tuple[bool, bool, str]:
    """Sort HTML before Markdown, no query before a query, and lower case before upper."""
    return is_markdown(split_url(url)[1]), "?" in url, url.swapcase()


class DuplicateFilter:
    """Recognizes one page at addresses that differ only by suffix, trailing slash or query."""

    def __init__(self) -> None:
        self._by_text: dict[tuple[str, str], FoundPage] = {}
        self._by_format: dict[tuple[str, str, bool], FoundPage] = {}

    def add(self, page: FoundPage) -> None:
        stem, query, is_markdown_url = _split_for_comparison(page.source)
        self._by_text.setdefault((stem, page.text_hash), page)
        self._by_format.setdefault((stem, query, is_markdown_url), page)

    def find(self, url: str, text_hash: str = "") -> FoundPage | None:
        """Return the page that is the HTML or Markdown form of `url`, or has the same text."""
        stem, query, is_markdown_url = _split_for_comparison(url)
        other_format = self._by_format.get((stem, query, not is_markdown_url))
        return other_format or self._by_text.get((stem, text_hash))


def _split_for_comparison(url: str) -> tuple[str, str, bool]:
    _, path, query = split_url(url)
    # The stem includes the host, since a feed's pages are on many.
    return site_of(url) + page_stem(path), query, is_markdown(path)
