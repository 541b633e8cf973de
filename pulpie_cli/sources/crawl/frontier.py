"""The queue of a crawl: level by level, in an order that only the site decides."""

from collections import defaultdict
from collections.abc import Iterable

from pulpie_cli.library.names import folded, names_for
from pulpie_cli.web.page_keys import is_markdown, page_stem, split_url


class Frontier:
    """A page's level is its distance in links from the start, or for one that a sitemap lists
    its depth below `prefix`, whichever is less."""

    def __init__(self, start: str, prefix: str) -> None:
        self.depth = 0
        self._above = prefix.count("/") - 1
        self._taken = {start}
        self._waiting: set[str] = set()
        self._linked: list[str] = []
        self._listed: dict[int, list[str]] = defaultdict(list)

    def __len__(self) -> int:
        return len(self._waiting)

    def add_linked(self, urls: Iterable[str]) -> None:
        """Queue the links of a page of the present level."""
        new = [url for url in urls if url not in self._taken]
        self._linked += new
        self._waiting.update(new)

    def add_listed(self, urls: Iterable[str]) -> None:
        # Sorted, because a sitemap's order may change with every build.
        for url in sorted(set(urls) - self._taken):
            self._listed[max(_depth(url) - self._above, 1)].append(url)
            self._waiting.add(url)

    def rest(self) -> list[str]:
        return sorted(self._waiting)

    def next_level(self) -> list[str]:
        """Shallow paths first, then in the order that they were found."""
        self.depth += 1
        found = [*self._linked, *self._listed.pop(self.depth, ())]
        self._linked = []
        # Rivals for one file name stand together, so that no link's place decides between them.
        rivals: dict[str, set[str]] = defaultdict(set)
        for url in found:
            if url not in self._taken:
                rivals[folded(names_for(url.partition("?")[0])[0])].add(url)
        level = [url for urls in rivals.values() for url in sorted(urls, key=_claim)]
        self._taken.update(level)
        self._waiting.difference_update(level)
        return sorted(level, key=_depth)


def _depth(url: str) -> int:
    return page_stem(split_url(url)[1]).count("/")


def _claim(url: str) -> tuple[bool, bool, str]:
    """A page before its Markdown twin, no query before a query, lower case before upper."""
    return is_markdown(split_url(url)[1]), "?" in url, url.swapcase()
