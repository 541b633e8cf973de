"""Walk a site breadth first, and report each URL in an order that timing does not affect."""

import logging
import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from http import HTTPStatus
from typing import Protocol

from pulpie_cli.core.document import PERMANENT_STATUSES
from pulpie_cli.core.errors import Interstitial
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.crawl.deletions import DeletionProbe
from pulpie_cli.sources.crawl.findings import Finding, FoundPage, MissedPage
from pulpie_cli.sources.crawl.frontier import DuplicateFilter, Frontier
from pulpie_cli.sources.crawl.navigation import Navigation
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.sources.crawl.parameters import ParameterLearner
from pulpie_cli.sources.crawl.policy import LinkPolicy
from pulpie_cli.sources.crawl.scope import NOT_A_PAGE, folder_of
from pulpie_cli.sources.crawl.seed import Seed
from pulpie_cli.sources.crawl.visitor import Visit, Visitor
from pulpie_cli.text.fences import strip_fenced_blocks
from pulpie_cli.web.page_keys import is_markdown, split_url, url_key

_log = logging.getLogger(__name__)

Progress = Callable[[int, int], None]
"""A function that takes the pages done and the pages expected."""

_TOO_DEEP = "It is further from the start than --max-depth."
_DELETED = "The site answers for it as for a page that does not exist."
_SENT_HOME = "It temporarily redirects to the start page. Try again later."
_CATCH_ALL = "Soft 404: the site returns its fallback page. Check the address."


class SavedPages(Protocol):
    """What a crawler needs to know of the folder that it refreshes."""

    @property
    def urls(self) -> Mapping[str, str]:
        """The URL of each saved page, by its key."""

    def check_replacement(self, visit: Visit) -> None:
        """Raise Interstitial if the visited page must not replace its saved copy."""

    def is_replaced(self, visit: Visit) -> bool:
        """Tell whether the visited page has little of its saved text."""

    def name_key(self, url: str) -> str:
        """Return a key that is equal for URLs that compete for one file name."""


class Crawler:
    """Finds the pages of a site, starting from a seed."""

    def __init__(
        self,
        seed: Seed,
        saved: SavedPages,
        visitor: Visitor,
        runtime: Runtime,
        options: CrawlOptions,
        progress: Progress | None = None,
    ) -> None:
        self.found: dict[str, FoundPage] = {}
        self.navigation = Navigation()
        self.policy = LinkPolicy(seed, options, visitor.ignored_parameters)
        self.limit_reached = False
        self._seed = seed
        self._saved = saved
        self._visitor = visitor
        self._runtime = runtime
        self._options = options
        self._progress = progress
        self._frontier = Frontier(seed.start.source, self.policy.scope.prefix, saved.name_key)
        self._duplicates = DuplicateFilter()
        self._parameters = ParameterLearner(
            visitor, self.policy.scope, includes_images=options.images
        )
        self._deletions = DeletionProbe(visitor, self.policy.scope, seed.start)
        self._catch_all_hashes = {seed.start.response_hash, *seed.listing.catch_all_hashes}
        self._found_words: set[str] = set()
        self._missed_keys: set[str] = set()
        self._failed_refreshes: set[str] = set()
        self._has_unreached_saved_page = False

    def run(self) -> Iterator[Finding]:
        """Yield the linked and listed pages level by level, and then the other saved pages."""
        for finding in self._walk_feed() if self._seed.start.is_feed else self._walk_site():
            if isinstance(finding, MissedPage):
                self._record_miss(finding)
            yield finding

    def _record_miss(self, miss: MissedPage) -> None:
        self._missed_keys.add(key := url_key(miss.url))
        if key in self._saved.urls:
            self._has_unreached_saved_page |= not (miss.is_gone or miss.duplicate_of)
            if miss.is_refresh_failure:
                self._failed_refreshes.add(key)

    def _walk_site(self) -> Iterator[Finding]:
        frontier, max_depth = self._frontier, self._options.max_depth
        listed, misses = self.policy.filter_listed(self._seed.listing.urls)
        yield from misses
        frontier.add_listed(listed)
        yield from self._process(self._seed.start, is_start=True)
        self._report_progress(0)
        while frontier and frontier.depth != max_depth and not self.limit_reached:
            yield from self._visit_level(frontier.next_level())
        if frontier and not self.limit_reached:
            # A page or a sitemap that failed may have held a shorter way to these.
            is_certain = self._seed.listing.is_complete and not self._has_unreached_saved_page
            for url in dict.fromkeys([*frontier.remaining(), *self._unvisited_saved_urls()]):
                if url_key(url) not in self.found:
                    yield MissedPage(url, _TOO_DEEP, is_gone=is_certain)
        elif self._options.prune or not self.limit_reached:
            yield from self._visit_level(self._unvisited_saved_urls(), is_linked=False)

    def _walk_feed(self) -> Iterator[Finding]:
        """Visit a feed's entries in order. One that has dropped off it is kept while it exists."""
        feed = self._seed.start.source
        entries, misses = self.policy.filter_listed(self._seed.listing.urls)
        yield from misses
        articles = [url for url in dict.fromkeys(entries) if url != feed]
        self.navigation.add_page(url_key(feed), feed, articles, "")
        yield from self._visit_level(articles)
        yield from self._visit_level(self._unvisited_saved_urls(), is_linked=False)

    def _unvisited_saved_urls(self) -> list[str]:
        visited = self._missed_keys | self.found.keys()
        return [url for key, url in self._saved.urls.items() if key not in visited]

    def _visit_level(self, urls: list[str], *, is_linked: bool = True) -> Iterator[Finding]:
        """Visit `urls` in parallel. They are `is_linked` if the site links to or lists them."""
        wanted = []
        for url in urls:
            if url_key(url) in self.found:
                continue
            if reason := self.policy.skip_reason(url):
                yield MissedPage(url, reason, is_gone=True)
            elif is_markdown(split_url(url)[1]) and (original := self._duplicates.find(url)):
                reason = f"Duplicate of {original.source}."
                yield MissedPage(url, reason, is_gone=True, duplicate_of=original.key)
            else:
                wanted.append(url)
        left = len(wanted)
        self._runtime.expect(int(min(left, self._pages_left())) - len(self._saved.urls))
        needs_nav_links = is_linked and not self._seed.start.is_feed
        visit = partial(
            self._visitor.visit, scope=self.policy.scope, needs_nav_links=needs_nav_links
        )
        remaining = self._pages_left if is_linked else lambda: math.inf
        for result in self._runtime.executor.map(visit, wanted, remaining=remaining):
            yield from self._process(result, is_linked=is_linked)
            left -= 1
            self._report_progress(left)
        self.limit_reached |= left > 0

    def _pages_left(self) -> float:
        """Return how many more pages --max-pages allows."""
        # A saved page that fails this time keeps its place, or the next in line would be added.
        limit = self._options.max_pages or math.inf
        return limit - len(self.found) - len(self._failed_refreshes)

    def _report_progress(self, left_in_level: int) -> None:
        if self._progress:
            left = min(left_in_level + len(self._frontier), max(self._pages_left(), 0))
            self._progress(len(self.found), len(self.found) + int(left))

    def _process(
        self, visit: Visit, *, is_start: bool = False, is_linked: bool = True
    ) -> Iterator[Finding]:
        """Decide what a visit means, and queue the page's links."""
        url, source, key = visit.url, visit.source, url_key(visit.source)
        if not is_start and (miss := self._reject(visit, is_linked)):
            if is_linked and miss.is_refresh_failure and key in self._saved.urls:
                self._deletions.add_failure(visit)
            yield miss
            return
        if is_linked:
            self._parameters.learn_from(visit)
        links = [] if self._seed.start.is_feed else self.policy.resolve_links(visit.links)
        # Saved pages that suddenly say the same are no duplicates: the site is likelier to be down.
        text_hash = "" if key in self._saved.urls else visit.text_hash
        page = self.found.get(key) or self._duplicates.find(source, text_hash)
        if is_start and self._seed.is_only_a_list:
            page = None
        elif reason := self.policy.skip_reason(source, partial(self._languages_of, visit)):
            yield MissedPage(url, reason, is_gone=is_start or not visit.redirect_statuses)
            links = links if is_start else []
        elif visit.summary.is_empty:
            yield MissedPage(url, visit.message, is_refresh_failure=True, is_withheld=True)
        elif page is None and not is_start and self._is_catch_all(visit):
            yield MissedPage(url, _CATCH_ALL, is_refresh_failure=is_linked)
            return
        elif page is None and (reason := self._untranslated_copy_reason(visit)):
            yield MissedPage(url, reason, is_gone=True)
        elif page is None:
            page = self._keep(visit)
            yield page
        elif "?" in source:
            # Under a parameter that changes nothing, the whole site would be crawled again.
            links = []
        yield from (
            _misses_for_aliases(visit, page, is_linked or self.policy.has_seen(url)) if page else ()
        )
        if is_linked:
            yield from self._follow(visit, page.key if page else key, links)

    def _follow(self, visit: Visit, key: str, links: list[str]) -> list[MissedPage]:
        """Queue the links of the page `key`, and return those that the policy rejects."""
        self.navigation.add_page(key, visit.source, links, visit.next_url)
        accepted, misses = self.policy.filter_linked(links, visit.source, self._frontier.depth + 1)
        self._frontier.add_linked(accepted)
        return misses

    def _reject(self, visit: Visit, is_linked: bool) -> MissedPage | None:
        """Reject a failure, plain text that was not asked for, or a notice over a saved page."""
        is_referenced = is_linked or self.policy.has_seen(visit.url)
        if not is_referenced and self._is_deleted(visit):
            return MissedPage(visit.url, _DELETED, is_gone=True)
        if visit.problem:
            return self._miss_for_problem(visit, is_referenced=is_referenced)
        if is_linked and not visit.is_permanent and self._is_sent_home(visit):
            return MissedPage(visit.url, _SENT_HOME, is_refresh_failure=True)
        if visit.is_plain_text and not self.policy.scope.takes_file(visit.source, "text/plain"):
            return MissedPage(visit.url, NOT_A_PAGE, is_refresh_failure=True)
        try:
            if not visit.summary.is_empty:
                self._saved.check_replacement(visit)
        except Interstitial as error:
            return MissedPage(visit.url, str(error), "failed", is_refresh_failure=True)
        return None

    def _untranslated_copy_reason(self, visit: Visit) -> str:
        """Return why to skip a page in a language's folder that only repeats one of ours."""
        is_copy = visit.words_hash in self._found_words and not self._saved.is_replaced(visit)
        return self.policy.translation_reason(visit.source) if is_copy else ""

    def _languages_of(self, visit: Visit) -> set[str]:
        """Return the language that a page declares, and the one that it is written in."""
        from pulpie_cli.extract.metadata.text import detect_language

        text = "" if visit.summary.is_empty else self._visitor.load_body(visit.url).words
        return {visit.language, detect_language(strip_fenced_blocks(text))}

    def _is_deleted(self, visit: Visit) -> bool:
        """Tell whether a saved page that nothing refers to is gone, though it does not say so."""
        start = self._seed.start
        # If the start page has become a notice, every URL may answer alike.
        if start.is_feed or self._saved.is_replaced(start):
            return False
        # A site that has lost the links to most of its pages is more likely broken.
        if 2 * len(self.found) < len(self._saved.urls) and not self._options.force:
            return False
        has_other_text = not visit.problem and (
            self._is_catch_all(visit) or self._saved.is_replaced(visit)
        )
        return self._deletions.is_deleted(visit, has_other_text=has_other_text)

    def _miss_for_problem(self, visit: Visit, *, is_referenced: bool) -> MissedPage:
        """Say what a failed visit means. A page that the site still refers to is never gone."""
        miss = partial(MissedPage, visit.url, visit.message)
        is_gone = visit.is_permanent and not is_referenced
        is_saved = url_key(visit.url) in self._saved.urls
        if (
            visit.problem == "not_found"
            and not is_saved
            and self.policy.scope.names_unwanted_type(visit.url)
        ):
            return MissedPage(visit.url, NOT_A_PAGE)
        match visit.problem:
            case "not_found":
                return miss("failed", is_gone=is_gone, is_refresh_failure=not visit.is_permanent)
            case "out_of_scope":
                return miss(is_gone=is_gone, is_refresh_failure=not visit.is_permanent)
            case "excluded":
                return miss()
            case "unwanted_document":
                return miss(is_gone=True)
        # A feed links to any host, and some of them are always down.
        is_site_down = visit.problem == "unavailable" and not self._seed.start.is_feed
        return miss(
            "failed",
            is_refresh_failure=True,
            is_fatal=is_site_down or visit.problem == "local",
            is_withheld=visit.problem in ("forbidden", "login_required", "unavailable"),
        )

    def _is_sent_home(self, visit: Visit) -> bool:
        """Tell whether another saved page has led to the start page."""
        start, key = self._seed.start, url_key(visit.url)
        is_other_page = key in self._saved.urls and key not in map(
            url_key, (start.url, start.source)
        )
        return is_other_page and visit.source == start.source

    def _is_catch_all(self, visit: Visit) -> bool:
        """Tell whether this is what the site serves at any address. Its home page may well be."""
        is_home = folder_of(visit.source) == self._seed.root
        return visit.response_hash in self._catch_all_hashes and not is_home

    def _keep(self, visit: Visit) -> FoundPage:
        page = FoundPage(
            key=url_key(visit.source),
            url=visit.url,
            source=visit.source,
            title=visit.summary.title,
            text_hash=visit.text_hash,
            words_hash=visit.words_hash,
            notice_hash=visit.notice_hash,
            sample=visit.sample,
            canonical=visit.canonical,
            chars=visit.summary.chars,
            images=visit.images if self._options.images else (),
        )
        self.found[page.key] = page
        self._duplicates.add(page)
        self._found_words.add(page.words_hash)
        for warning in visit.warnings:
            _log.warning("%s: %s", visit.source, warning)
        return page


def _misses_for_aliases(visit: Visit, page: FoundPage, is_referenced: bool) -> list[MissedPage]:
    """Report the visit's addresses that redirect to `page`, or have the same text."""
    # A meta refresh, whose status is 200, is how a static site moves a page.
    is_permanent = all(
        status in PERMANENT_STATUSES or status == HTTPStatus.OK
        for status in visit.redirect_statuses
    )
    return [
        MissedPage(
            url,
            f"It is now {page.source}.",
            is_gone=is_permanent,
            is_referenced=is_referenced,
            duplicate_of=page.key,
        )
        for url in dict.fromkeys([visit.url, visit.source])
        if url_key(url) != page.key
    ]
