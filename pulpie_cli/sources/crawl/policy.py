"""Decide which links to follow: by scope, kind of file, edition, and likeness to a crawler trap."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable

from pulpie_cli.sources.crawl.editions import EditionFilter
from pulpie_cli.sources.crawl.findings import MissedPage
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.sources.crawl.scope import NOT_A_PAGE, CrawlScope
from pulpie_cli.sources.crawl.seed import Seed
from pulpie_cli.web.page_keys import split_url
from pulpie_cli.web.query_parameters import remove_parameters

_MAX_URL_CHARS = 1000
_MAX_SEGMENTS = 20
_MAX_SEGMENT_REPEATS = 3
_MAX_PARAMETERS = 8
# Longer than any book that has only "next" links.
_MAX_DEPTH = 500
# How many pages of one series may lead to more of that series, and to nothing else.
_MAX_NUMBERED_PARENTS = 40
_MAX_NAMED_PARENTS = 300

_MONTH = r"(0?[1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"(?<![^/_-])[12]\d{{3}}[/_-]{_MONTH}([/_-]\d\d?)?(?=/?$|\.\w+$)", re.IGNORECASE
)
_IN_CALENDAR = re.compile(r"/(cal|calendars?|agenda)/.*\d", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d+")

_ENDLESS = "It looks like one of an endless series. To follow it, use --allow-endless."


class LinkPolicy:
    """Filters a crawl's URLs. Each is rejected once; those outside the root are only counted."""

    def __init__(
        self, seed: Seed, options: CrawlOptions, ignored_parameters: Container[str]
    ) -> None:
        start = seed.start
        self._ignored_parameters = ignored_parameters
        self.scope = CrawlScope(seed.root, options, is_feed=start.is_feed)
        self._is_feed = start.is_feed
        self._editions = EditionFilter(start.source, start.language, self.scope.prefix, options)
        self._traps = None if options.allow_endless else TrapFilter()
        self._resolved: dict[str, str] = {}
        self._is_accepted = {start.source: True}
        self._linked = {start.source}

    @property
    def outside_links(self) -> int:
        """How many different links led outside the root."""
        return sum(not url for url in self._resolved.values())

    def resolve_links(self, links: Iterable[str]) -> list[str]:
        """Return the normalized URLs of the links that are below the root."""
        resolved, urls = self._resolved, []
        for link in links:
            if (url := resolved.get(link)) is None:
                url = resolved[link] = self._resolve(link)
                if url:
                    self._editions.add_url(url)
            if url:
                urls.append(url)
        return urls

    def filter_listed(self, listed: Iterable[str]) -> tuple[list[str], list[MissedPage]]:
        """Split the URLs of sitemaps or a feed into those to visit and those to report."""
        urls = list(filter(None, map(self._resolve, listed)))
        for url in urls:
            self._editions.add_url(url)
        return self._filter(urls)

    def filter_linked(
        self, urls: list[str], parent: str, depth: int
    ) -> tuple[list[str], list[MissedPage]]:
        """Split the new links of the page `parent` into those to visit and those to report."""
        new = [url for url in dict.fromkeys(urls) if url not in self._linked]
        self._linked.update(new)
        unlisted = {url for url in new if url not in self._is_accepted}
        accepted, misses = self._filter(new)
        if not self._traps:
            return accepted, misses
        traps = self._traps.find(accepted, parent, depth) & unlisted
        misses += [MissedPage(url, _ENDLESS) for url in accepted if url in traps]
        return [url for url in accepted if url not in traps], misses

    def skip_reason(self, url: str, languages: Callable[[], set[str]] = set) -> str:
        """Return why the crawl leaves out `url`, by all that is known so far; else nothing."""
        if self._is_feed:
            return self.scope.skip_reason(url)
        return self.scope.skip_reason(url) or self._editions.skip_reason(url, languages)

    def translation_reason(self, url: str) -> str:
        """Return why to leave out `url`, supposing that a folder named like a language is one."""
        return self.skip_reason(url, lambda: {name[:2].lower() for name in url.split("/")})

    def has_seen(self, url: str) -> bool:
        """Tell whether a link or a sitemap has led to `url`."""
        return url in self._is_accepted

    def _resolve(self, link: str) -> str:
        return remove_parameters(self.scope.resolve(link), self._ignored_parameters)

    def _filter(self, urls: list[str]) -> tuple[list[str], list[MissedPage]]:
        misses = []
        for url in urls:
            if url not in self._is_accepted:
                reason = self.scope.skip_reason(url)
                if not reason and self.scope.is_unwanted_file(url):
                    reason = NOT_A_PAGE
                self._is_accepted[url] = not reason
                if reason:
                    misses.append(MissedPage(url, reason, is_gone=True))
        return [url for url in urls if self._is_accepted[url]], misses


class TrapFilter:
    """Recognizes links that a site can generate for ever: calendars, growing paths and queries."""

    def __init__(self) -> None:
        self._parents_by_series: Counter[str] = Counter()

    def find(self, links: list[str], parent: str, depth: int) -> set[str]:
        """Return the traps among the new links of the page `parent`."""
        traps = {url for url in links if depth > _MAX_DEPTH or _is_too_long(url)}
        series = _series_key(parent)
        # A page of a series that leads to ordinary pages is a list of them, and worth following.
        if not series or not links or not all(map(_series_key, links)):
            return traps
        self._parents_by_series[series] += 1
        is_numbered = all(_NUMBER.search(split_url(url)[2] or url) for url in links)
        limit = _MAX_NUMBERED_PARENTS if is_numbered else _MAX_NAMED_PARENTS
        return set(links) if self._parents_by_series[series] > limit else traps


def _is_too_long(url: str) -> bool:
    _, path, query = split_url(url)
    segments = Counter(segment for segment in path.split("/") if not segment.isdigit() and segment)
    return (
        len(url) > _MAX_URL_CHARS
        or path.count("/") > _MAX_SEGMENTS
        or query.count("&") >= _MAX_PARAMETERS
        or max(segments.values(), default=0) > _MAX_SEGMENT_REPEATS
    )


def _series_key(url: str) -> str:
    """Return what the URLs of a series share; nothing for one with neither a date nor a query."""
    _, path, query = split_url(url)
    undated = _DATE.sub("0", path)
    is_dated = undated != path or _IN_CALENDAR.search(path)
    return _NUMBER.sub("0", undated) if query or is_dated else ""
