"""Which links to follow: the scope, then the kind of file, the edition and the traps."""

from collections.abc import Iterable

from pulpie_cli.sources.crawl.editions import Editions
from pulpie_cli.sources.crawl.findings import Miss
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.sources.crawl.scope import NOT_A_PAGE, Scope
from pulpie_cli.sources.crawl.traps import ENDLESS, Traps
from pulpie_cli.sources.crawl.visitor import Visit


class Policy:
    """Each URL is refused once, with its reason. Those outside the root are only counted."""

    def __init__(self, root: str, first: Visit, options: CrawlOptions) -> None:
        start = self.start = first.answer.source
        self.is_feed = first.reading.is_feed
        self.options = options
        self.scope = Scope(root, options, is_feed=self.is_feed)
        self._editions = Editions(start, first.reading.language, self.scope.prefix, options)
        self._traps = Traps()
        self._resolved: dict[str, str] = {}
        self._is_taken = {start: True}
        self._linked = {start}

    @property
    def outside(self) -> int:
        return sum(not url for url in self._resolved.values())

    def resolve(self, links: Iterable[str]) -> list[str]:
        """The clean URLs of the links that are below the root."""
        resolved, urls = self._resolved, []
        for link in links:
            if (url := resolved.get(link)) is None:
                url = resolved[link] = self.scope.own(link)
                if url:
                    self._editions.learn(url)
            if url:
                urls.append(url)
        return urls

    def sift_listed(self, listed: Iterable[str]) -> tuple[list[str], list[Miss]]:
        urls = list(filter(None, map(self.scope.own, listed)))
        for url in urls:
            self._editions.learn(url)
        return self._sift(urls)

    def sift_linked(self, urls: list[str], parent: str, depth: int) -> tuple[list[str], list[Miss]]:
        """Of the links on the page `parent` that are new: those to take, and the others."""
        new = [url for url in dict.fromkeys(urls) if url not in self._linked]
        self._linked.update(new)
        unlisted = {url for url in new if url not in self._is_taken}
        taken, misses = self._sift(new)
        if self.options.allow_endless:
            return taken, misses
        trapped = self._traps.among(taken, parent, depth) & unlisted
        misses += [Miss(url, ENDLESS) for url in taken if url in trapped]
        return [url for url in taken if url not in trapped], misses

    def refusal(self, url: str, language: str = "") -> str:
        """Why the crawl does not hold `url`, by all that is known so far."""
        if self.is_feed:
            return self.scope.refusal(url)
        return self.scope.refusal(url) or self._editions.refusal(url, language)

    def has_seen(self, url: str) -> bool:
        """Whether a link or a list has led to `url`."""
        return url in self._is_taken

    def text_refusal(self, url: str) -> str:
        return "" if self.scope.takes_file(url, "text/plain") else NOT_A_PAGE

    def _sift(self, urls: list[str]) -> tuple[list[str], list[Miss]]:
        misses = []
        for url in urls:
            if url not in self._is_taken:
                reason = self.scope.refusal(url)
                if not reason and self.scope.is_other_file(url):
                    reason = NOT_A_PAGE
                self._is_taken[url] = not reason
                if reason:
                    misses.append(Miss(url, reason, is_gone=True))
        return [url for url in urls if self._is_taken[url]], misses
