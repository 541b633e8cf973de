"""Bringing a folder into line with what a survey finds.

A new page is written at once, with absolute links. All else waits until the set of pages is
settled: only then is it known which links are relative, and whether the site was really there.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from pulpie_cli.core.errors import Edited, LibraryError, Protected, PulpieError
from pulpie_cli.library.crawls import CrawlLinker
from pulpie_cli.library.folder import unless_blank
from pulpie_cli.library.manifest import Manifest, Page, write_manifest
from pulpie_cli.pipeline import interstitials
from pulpie_cli.pipeline.cache import Store
from pulpie_cli.sources.crawl.findings import Found, Miss
from pulpie_cli.sources.crawl.naming import Namer
from pulpie_cli.sources.crawl.report import Report
from pulpie_cli.sources.crawl.results import CrawlResult
from pulpie_cli.sources.crawl.saved import Saved
from pulpie_cli.web.page_keys import normalize_url, page_stem, split_url, url_key

_NO_ROOM = "The folder has --max-pages already. Raise that, or remove pages with pulpie rm."


class Mirror:
    """`rows` holds each page that is in the folder, and `misses` each saved one not found."""

    def __init__(
        self, saved: Saved, namer: Namer, store: Store, report: Report, head: Manifest, limit: int
    ) -> None:
        self.rows = dict(saved.pages)
        self.misses: dict[str, Miss] = {}
        self.aliases: dict[str, Miss] = {}
        self.saved = saved
        self._folder = saved.folder
        self._namer = namer
        self._store = store
        self.report = report
        self.head = head
        self._found: dict[str, Found] = {}
        self._written: set[str] = set()
        self._unnamed: list[Found] = []
        self._limit = limit or math.inf
        self._without_room: list[Found] = []
        self._has_begun = False

    def take(self, finding: Found | Miss) -> Iterator[CrawlResult]:
        if isinstance(finding, Miss):
            yield from self._take_miss(finding)
        elif finding.key in self.rows:
            self._found[finding.key] = finding
        elif self._namer.holder(finding.source) in self.saved.pages:
            # It may be that saved page at a new address.
            self._unnamed.append(finding)
        else:
            yield from self._add(finding)

    def _take_miss(self, miss: Miss) -> Iterator[CrawlResult]:
        key = url_key(miss.url)
        if miss.same_as:
            self.aliases[key] = miss
        if key in self.saved.pages:
            self.misses.setdefault(key, miss)
        elif not miss.same_as:
            result = CrawlResult(miss.url, None, miss.status, miss.reason)
            yield self.report.error(result) if miss.is_error else result

    def _add(self, page: Found) -> Iterator[CrawlResult]:
        if len(self.rows) >= self._limit:
            self._without_room.append(page)
            return
        if not self._has_begun:
            # From here on, a kill would leave pages that the manifest does not list.
            write_manifest(self._folder, replace(self.head, unfinished=True))
            self._has_begun = True
        try:
            is_there = self._namer.assign(page.key, page.source)
            name = self._namer.names[page.key]
            if not is_there:
                body = self._store.body(page.url).text
                self._folder.spare_flush(name)
                self._folder.put_page(name, None, title=page.title, source=page.source, body=body)
        except LibraryError as error:
            yield self.problem(page.source, "", error)
            return
        self._found[page.key] = page
        self.rows[page.key] = Page(name, page.source, page.title)
        if not is_there:
            self._written.add(page.key)
            yield CrawlResult(page.source, self._folder.locate(name), "added")

    def name_the_rest(self) -> Iterator[CrawlResult]:
        """Decide on each new page that wants the name of a saved one."""
        for key in self._found:
            self.misses.pop(key, None)
        for page in self._unnamed:
            holder = self._namer.holder(page.source)
            if holder not in self.saved.pages:
                yield from self._add(page)
            elif self._has_left(holder, page):
                self._namer.hand_over(holder, page.key)
                self._found[page.key], self.rows[page.key] = page, self.rows.pop(holder)
                self.misses.pop(holder, None)
            elif self._is_respelling(page, holder):
                self.aliases[page.key] = Miss(page.source, "", same_as=holder)
            else:
                yield from self._add(page)

    def fill_up(self) -> Iterator[CrawlResult]:
        """Give the room that removals have made to the new pages that found none."""
        waiting, self._without_room = self._without_room, []
        for page in waiting:
            yield from self._add(page)
        for page in self._without_room:
            yield CrawlResult(page.source, None, "skipped", _NO_ROOM)

    @property
    def is_full(self) -> bool:
        """Whether a page was left out for want of room."""
        return bool(self._without_room)

    def _has_left(self, holder: str, successor: Found) -> bool:
        miss = self.misses.get(holder)
        return miss is not None and (miss.is_gone or miss.same_as == successor.key)

    def _is_respelling(self, page: Found, holder: str) -> bool:
        """Whether `page` is the saved one at `/a/` for `/a`, as far as this run can tell."""
        stems = {page_stem(split_url(url)[1]) for url in (page.source, self.saved.urls[holder])}
        found = self._found.get(holder)
        return len(stems) == 1 and (found is None or found.signature == page.signature)

    def refuse_stand_ins(self) -> bool:
        """Pages that differed and now all say one thing are the site's excuse. Whether any were."""
        copies = Counter(page.signature for page in self._found.values())
        refused = False
        for key, page in list(self._found.items()):
            old = self.saved.file(page.source) if copies[page.signature] > 1 else None
            if old and interstitials.is_unlike(page.title, page.chars, old):
                reason = str(interstitials.refusal(page.source, old))
                self.misses[key] = Miss(page.source, reason, "failed", is_trouble=True)
                del self._found[key]
                refused = True
        return refused

    @property
    def is_all_found(self) -> bool:
        return self.rows.keys() <= self._found.keys()

    def finish_pages(self, linker: CrawlLinker) -> Iterator[CrawlResult]:
        """Write each page as it is to stay."""
        for key, page in self._found.items():
            if key in self._written and self._folder.dry_run:
                continue
            try:
                result = self._finish(page, linker)
            except LibraryError as error:
                yield self.problem(page.source, self.rows[key].path, error)
            else:
                if key not in self._written:
                    yield result

    def _finish(self, page: Found, linker: CrawlLinker) -> CrawlResult:
        row = self.rows[page.key]
        old = unless_blank(self._folder.look(row.path))
        if old and old.is_ours and not (old.holds(row.source) or old.holds(page.source)):
            raise Protected(f"{old.path} holds another page.", remedy="Move it elsewhere.")
        # Which of a page's spellings a crawl meets first is no change to the page.
        earlier = normalize_url(old.source) if old and old.is_ours else row.source
        is_respelled = url_key(earlier) == page.key and earlier.startswith(self.head.root)
        source = earlier if is_respelled else page.source
        body = self._store.body(page.url).relinked(linker.for_page(row.path))
        change = self._folder.put_page(row.path, old, title=page.title, source=source, body=body)
        self.rows[page.key] = Page(row.path, source, page.title)
        return CrawlResult(source, old.path if old else self._folder.locate(row.path), change)

    def problem(self, source: str, name: str, error: PulpieError) -> CrawlResult:
        path = self._folder.path / name if name else None
        self.report.has_kept_edits |= isinstance(error, Edited)
        if isinstance(error, Protected):
            return CrawlResult(source, path, "skipped", str(error))
        return self.report.error(CrawlResult(source, path, "failed", str(error)))
