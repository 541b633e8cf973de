"""Work out the order in which a site presents its pages."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pulpie_cli.sources.crawl.scope import folder_of


class _Referrer(NamedTuple):
    """A page that links to another. The one with the highest priority introduces it."""

    priority: float
    parent: str
    position: int


class Navigation:
    """Collects the links between pages, and orders the pages by them.

    Pages that declare their next one stay in that order. Any other follows the page that
    introduces it: the start page if that links to it, else the nearest page above it that does,
    else the first page that was seen to.
    """

    def __init__(self) -> None:
        self._referrers: dict[str, _Referrer] = {}
        self._next_urls: dict[str, str] = {}
        self._start = ""

    def add_page(self, key: str, url: str, links: Sequence[str], next_url: str) -> None:
        """Record the links of the page `key` at `url`. The start page comes first."""
        self._start = self._start or key
        if next_url:
            self._next_urls.setdefault(key, next_url)
        folder, referrers = folder_of(url), self._referrers
        for position, link in enumerate(links):
            priority = math.inf if key == self._start else len(folder) * link.startswith(folder)
            if link != url and (link not in referrers or referrers[link].priority < priority):
                referrers[link] = _Referrer(priority, key, position)

    def order(self, keys: Iterable[str], page_at: Callable[[str], str]) -> list[str]:
        """Return `keys` in reading order. `page_at` gives the key of a link's page."""
        wanted = set(keys)
        children, series = self._children(page_at), self._series(page_at)
        ordered: dict[str, None] = {}
        stack = [*sorted(wanted, reverse=True), self._start]
        while stack:
            if (key := stack.pop()) not in ordered:
                members = series.get(key, [key])
                ordered.update(dict.fromkeys([key, *members] if key == self._start else members))
                stack += reversed([child for member in members for child in children[member]])
        return [key for key in ordered if key in wanted]

    def _children(self, page_at: Callable[[str], str]) -> dict[str, list[str]]:
        best: dict[str, _Referrer] = {}
        for link, referrer in self._referrers.items():
            key = page_at(link)
            if key != referrer.parent and (
                key not in best or best[key].priority < referrer.priority
            ):
                best[key] = referrer
        children = defaultdict(list)
        for key in sorted(best, key=lambda key: best[key].position):
            children[best[key].parent].append(key)
        return children

    def _series(self, page_at: Callable[[str], str]) -> dict[str, list[str]]:
        """Return, for each page in a chain of `rel="next"` links, the whole chain."""
        following = {key: page_at(link) for key, link in self._next_urls.items()}
        followers = set(following.values())
        series: dict[str, list[str]] = {}
        for key in sorted(following, key=lambda key: key in followers):
            members: list[str] = []
            while key and key not in series:
                series[key] = members
                members.append(key)
                key = following.get(key, "")
        return series


def merge_orders(earlier: Iterable[str], present: Sequence[str]) -> list[str]:
    """Keep the `earlier` order, and put each new name after the one it follows in `present`."""
    followers: dict[str, list[str]] = {"": [], **{name: [name] for name in earlier}}
    last = ""
    for name in present:
        if name in followers:
            last = name
        else:
            followers[last].append(name)
    return [name for names in followers.values() for name in names]
