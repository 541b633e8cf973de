"""Going through a site. It finds pages and writes nothing."""

import logging
import math
from collections.abc import Iterable, Iterator
from functools import partial

from pulpie_cli.pipeline import interstitials
from pulpie_cli.sources.crawl.duplicates import Twins
from pulpie_cli.sources.crawl.findings import Found, Miss, miss_of, moved
from pulpie_cli.sources.crawl.frontier import Frontier
from pulpie_cli.sources.crawl.navigation import Navigation
from pulpie_cli.sources.crawl.policy import Policy
from pulpie_cli.sources.crawl.scope import folder_of
from pulpie_cli.sources.crawl.seed import Opening
from pulpie_cli.sources.crawl.session import Session
from pulpie_cli.sources.crawl.visitor import Visit
from pulpie_cli.web.page_keys import is_markdown, split_url, url_key

_log = logging.getLogger(__name__)

Findings = Iterator[Found | Miss]

_TOO_DEEP = "It is further from the start than --max-depth."
_FALLBACK = "The site answers with another page in its place. Check the address."


class Survey:
    def __init__(self, session: Session, policy: Policy, opening: Opening) -> None:
        self.found: dict[str, Found] = {}
        self.navigation = Navigation()
        self.limit_reached = False
        self._crew = session.crew
        self._pool = session.pool
        self._visitor = session.visitor
        self._policy = policy
        self._opening = opening
        self._saved = opening.saved
        self._fallbacks = {opening.start.answer.hash, *opening.listing.fallbacks}
        self._progress = session.control.progress or (lambda done, total: None)
        self._frontier = Frontier(policy.start, policy.scope.prefix)
        self._twins = Twins()
        self._met: set[str] = set()
        self._troubled: set[str] = set()
        self._is_short_of_saved = False
        self._limit = policy.options.max_pages or math.inf

    def run(self) -> Findings:
        """Links and listings level by level, and then the saved pages that neither led to."""
        for finding in self._walk_feed() if self._policy.is_feed else self._walk():
            if isinstance(finding, Miss):
                self._met.add(key := url_key(finding.url))
                if key in self._saved.pages:
                    self._is_short_of_saved |= not (finding.is_gone or finding.same_as)
                    if finding.is_trouble:
                        self._troubled.add(key)
            yield finding

    def _walk(self) -> Findings:
        frontier, max_depth = self._frontier, self._policy.options.max_depth
        listed, misses = self._policy.sift_listed(self._opening.listing.urls)
        yield from misses
        frontier.add_listed(listed)
        yield from self._judge(self._opening.start, is_start=True)
        self._tell_progress(0)
        while frontier and frontier.depth != max_depth and not self.limit_reached:
            yield from self._level(frontier.next_level(), needs_menus=not listed)
        if frontier and not self.limit_reached:
            # A page that failed, or a list, may have held a shorter way to these.
            is_sure = self._opening.listing.is_whole and not self._is_short_of_saved
            for url in dict.fromkeys([*frontier.rest(), *self._unmet()]):
                if url_key(url) not in self.found:
                    yield Miss(url, _TOO_DEEP, is_gone=is_sure)
        elif self._policy.options.prune or not self.limit_reached:
            yield from self._level(self._unmet(), needs_menus=False, is_discovered=False)

    def _walk_feed(self) -> Findings:
        """Its entries in order. An article that has dropped off it is kept while it exists."""
        feed = self._policy.start
        entries, misses = self._policy.sift_listed(self._opening.listing.urls)
        yield from misses
        articles = [url for url in dict.fromkeys(entries) if url != feed]
        self.navigation.note(url_key(feed), feed, articles, "")
        yield from self._level(articles, needs_menus=False)
        yield from self._level(self._unmet(), needs_menus=False, is_discovered=False)

    def _unmet(self) -> list[str]:
        met = self._met | self.found.keys()
        return [url for key, url in self._saved.urls.items() if key not in met]

    def _level(self, urls: list[str], *, needs_menus: bool, is_discovered: bool = True) -> Findings:
        wanted = []
        for url in urls:
            if url_key(url) in self.found:
                continue
            if reason := self._policy.refusal(url):
                yield Miss(url, reason, is_gone=True)
            elif is_markdown(split_url(url)[1]) and (twin := self._twins.of(url)):
                yield Miss(url, f"It is {twin.source} again.", is_gone=True, same_as=twin.key)
            else:
                wanted.append(url)
        visit = partial(self._visitor.visit, scope=self._policy.scope, needs_menus=needs_menus)
        left = len(wanted)
        self._pool.expect(int(min(left, self._room())) - len(self._saved.pages))
        for each in self._crew.in_order(visit, wanted, self._room if is_discovered else None):
            yield from self._judge(each, is_discovered=is_discovered)
            left -= 1
            self._tell_progress(left)
        self.limit_reached |= left > 0

    def _tell_progress(self, left_in_level: int) -> None:
        left = min(left_in_level + len(self._frontier), max(self._room(), 0))
        self._progress(len(self.found), len(self.found) + int(left))

    def _room(self) -> float:
        # A saved page that fails tonight keeps its place, or the next in line would be added.
        return self._limit - len(self.found) - len(self._troubled)

    def _judge(
        self, visit: Visit, *, is_start: bool = False, is_discovered: bool = True
    ) -> Findings:
        url, answer, reading = visit.url, visit.answer, visit.reading
        if answer.problem:
            yield miss_of(url, answer, is_discovered=is_discovered or self._policy.has_seen(url))
            return
        source, key = answer.source, url_key(answer.source)
        if not is_start and (miss := self._unfit(visit)):
            yield miss
            return
        links = [] if self._policy.is_feed else self._policy.resolve(reading.links)
        # Saved pages that suddenly say the same are no twins: the site is likelier to be down.
        signature = "" if key in self._saved.pages else reading.signature
        page = self.found.get(key) or self._twins.of(source, signature)
        if reason := self._policy.refusal(source, reading.language):
            yield Miss(url, reason, is_gone=is_start or not answer.statuses)
            links = links if is_start else []
        elif reading.empty:
            yield Miss(url, " ".join(reading.empty), is_trouble=True)
        elif page is None and not is_start and self._is_fallback(visit):
            yield Miss(url, _FALLBACK, is_trouble=is_discovered)
            return
        elif page is None:
            page = self._keep(visit)
            yield page
        elif "?" in source:
            # Under a parameter that changes nothing, the whole site would come round again.
            links = []
        for address in dict.fromkeys([url, source]):
            if page and url_key(address) != page.key:
                yield moved(address, answer, page)
        if is_discovered:
            self.navigation.note(page.key if page else key, source, links, reading.following)
            yield from self._follow(source, links)

    def _unfit(self, visit: Visit) -> Miss | None:
        url, reading = visit.url, visit.reading
        if reading.is_plain_text and (reason := self._policy.text_refusal(visit.answer.source)):
            return Miss(url, reason, is_trouble=True)
        try:
            if interstitials.is_doubtful(reading) or reading.lacks:
                old = self._saved.file(visit.answer.source) or self._saved.file(url)
                interstitials.check_page(url, reading, old)
        except interstitials.StandIn as error:
            return Miss(url, str(error), "failed", is_trouble=True)
        return None

    def _is_fallback(self, visit: Visit) -> bool:
        """Whether this is what the site gives for any address. Its home page often is, by right."""
        answer = visit.answer
        return (
            answer.hash in self._fallbacks and folder_of(answer.source) != self._policy.scope.root
        )

    def _keep(self, visit: Visit) -> Found:
        source, reading = visit.answer.source, visit.reading
        images = reading.images if self._policy.options.images else ()
        page = Found(
            url_key(source),
            visit.url,
            source,
            reading.title,
            reading.signature,
            reading.chars,
            images,
        )
        self.found[page.key] = page
        self._twins.add(page)
        for warning in reading.warnings:
            _log.warning("%s: %s", source, warning)
        return page

    def _follow(self, source: str, links: list[str]) -> Iterable[Miss]:
        taken, misses = self._policy.sift_linked(links, source, self._frontier.depth + 1)
        self._frontier.add_linked(taken)
        return misses
