"""Sync a folder with what a crawler finds.

A first crawl writes each page at once, with absolute links, unless it may only repeat others. All
else waits for `finalize`, which knows which links can be relative, and whether the site was up.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from pulpie_cli.core.document import SiteLayout
from pulpie_cli.core.errors import Edited, LibraryError, Protected, PulpieError
from pulpie_cli.library import safeguards
from pulpie_cli.library.crawls import CrawlLinker, OverlappingCrawls
from pulpie_cli.library.folder import StoredFile
from pulpie_cli.library.links import Rewrite, toggle_trailing_slash
from pulpie_cli.library.manifest import AliasEntry, Manifest, PageEntry
from pulpie_cli.library.mirror.guard import RefreshGuard
from pulpie_cli.library.mirror.images import MirrorImages
from pulpie_cli.library.mirror.naming import PageNamer
from pulpie_cli.library.mirror.previous import PreviousCrawl
from pulpie_cli.library.mirror.redundancy import RedundancyFinder
from pulpie_cli.library.mirror.results import CrawlResult, CrawlTally
from pulpie_cli.library.writer import NewPage
from pulpie_cli.sources.crawl.findings import Finding, FoundPage, MissedPage
from pulpie_cli.sources.crawl.navigation import Navigation, merge_orders
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.sources.crawl.scope import CrawlScope
from pulpie_cli.sources.crawl.seed import Seed
from pulpie_cli.sources.crawl.visitor import Visitor
from pulpie_cli.text.strings import format_count, one_line
from pulpie_cli.version import __version__
from pulpie_cli.web.page_keys import normalize_url, page_stem, split_url, url_key
from pulpie_cli.web.query_parameters import remove_parameters

# Losing more than both of these at once is more often a broken deploy than a rewrite.
_MAX_REMOVED_SHARE = 0.25
_MAX_REMOVED_PAGES = 5
# Two pages may be alike by chance.
_MIN_NOTICE_PAGES = 3

_OVER_LIMIT = "The folder has --max-pages already. Raise that, or remove pages with pulpie rm."


class Mirror:
    """One run's changes to a crawl's folder. `header` has what to record of its job."""

    def __init__(
        self,
        previous: PreviousCrawl,
        seed: Seed,
        visitor: Visitor,
        guard: RefreshGuard,
        options: CrawlOptions,
        header: Manifest,
    ) -> None:
        self.entries = dict(previous.pages)
        """Each page that is in the folder, by key."""
        self.images = MirrorImages(
            previous.writer, previous.manifest.images, visitor.ignored_parameters
        )
        self.report = CrawlTally(strict=options.strict)
        self._previous = previous
        self._writer = previous.writer
        self._namer = PageNamer(previous, seed)
        self._visitor = visitor
        self._guard = guard
        self._overlaps = OverlappingCrawls(previous.writer, previous.library)
        self._start_key = url_key(seed.start.source)
        self._scope = CrawlScope(seed.root, options)
        self._redundancy = RedundancyFinder(visitor.load_body)
        self._options = options
        self._manifest = replace(
            previous.manifest,
            name=header.name or previous.manifest.name,
            url=seed.start.url,
            root=seed.root,
            unfinished=False,
            options=header.options,
            provenance=header.provenance,
        )
        self._found: dict[str, FoundPage] = {}
        self._missed: dict[str, MissedPage] = {}
        self._aliases: dict[str, MissedPage] = {}
        self._added: set[str] = set()
        self._held_back: set[str] = set()
        self._withheld = 0
        self._name_conflicts: list[FoundPage] = []
        self._over_limit: list[FoundPage] = []
        self._is_marked_unfinished = False

    @property
    def hit_max_pages(self) -> bool:
        """Whether a page was left out because the folder has --max-pages."""
        return bool(self._over_limit)

    def record(self, finding: Finding) -> Iterator[CrawlResult]:
        """Take one finding, and yield its result if that is certain already."""
        if isinstance(finding, MissedPage):
            yield from self._record_miss(finding)
            return
        # A refresh adds few pages, and one that proved redundant must not come and go each time.
        is_refresh = bool(self._previous.pages) and not self._previous.manifest.unfinished
        if self._redundancy.add(finding) or is_refresh:
            self._held_back.add(finding.key)
        if finding.key in self.entries:
            self._found[finding.key] = finding
        elif self._namer.owner_of_best_name(finding.source) in self._previous.pages:
            self._name_conflicts.append(finding)  # It may be that saved page at a new address.
        else:
            yield from self._add_page(finding)

    def finalize(
        self,
        navigation: Navigation,
        layouts: tuple[SiteLayout, ...] | None,
        *,
        is_cancelled: bool,
        is_complete: bool,
    ) -> Iterator[CrawlResult]:
        """Prune, relink and update the pages, and write index.md and the manifest.

        The findings are `is_complete` if no part of the site's listing failed.
        """
        earlier = self._previous.manifest
        yield from self._resolve_name_conflicts()
        may_remove = not self._refuse_outage() and not is_cancelled
        yield from self._refuse_repeated_notice()
        self._check_withheld_count()
        may_prune = may_remove and self._options.prune and self._check_removal_count()
        if may_remove:
            yield from self._leave_out_redundant_pages()
        pruned = list(self._prune(may_remove=may_prune))
        yield from self._add_pages_over_limit()
        # A part of the site cannot show that an image, an alias or the order has changed.
        has_seen_all = is_complete and may_remove and self.entries.keys() <= self._found.keys()
        if has_seen_all and self._options.prune:
            self.images.prune()
        manifest = replace(
            self._manifest,
            pages=tuple(self._entries_at_current_urls()),
            aliases=self._alias_entries(() if has_seen_all else earlier.aliases),
            images=tuple(sorted(self.images.entries.values())),
        )
        linker = CrawlLinker(self._writer, manifest, self._previous.library)
        is_new = {key: key not in self._previous.pages for key in self._found}
        yield from self._update_pages([key for key in is_new if is_new[key]], linker)
        yield from pruned
        yield from self._update_pages([key for key in is_new if not is_new[key]], linker)
        if self.entries or earlier.url:
            pages = self._ordered_entries(navigation, () if has_seen_all else earlier.pages)
            # A layout is recorded with the pages that it changes, and not if it is an outage's.
            has_failures = any(miss.is_refresh_failure for miss in self._missed.values())
            is_settled = earlier.layouts is None or not has_failures
            if is_settled and (layouts or self.report.has_changed_pages):
                manifest = replace(manifest, layouts=layouts)
            if earlier.written_by not in ("", __version__) and not self.report.has_changed_pages:
                manifest = replace(manifest, options=earlier.options)  # An upgrade makes no diff.
            manifest = replace(manifest, pages=pages, written_by=self._version_to_record())
            has_changed = self._writer.save_listing(manifest, self.report.notes.append)
            self.report.has_changed_other_files = has_changed or self.images.has_changed

    def _record_miss(self, miss: MissedPage) -> Iterator[CrawlResult]:
        key = url_key(miss.url)
        self._withheld += miss.is_withheld and not miss.is_fatal and key not in self._previous.pages
        if miss.duplicate_of and miss.is_referenced:
            self._aliases[key] = miss
        if key in self._previous.pages:
            self._missed.setdefault(key, miss)
        elif not miss.duplicate_of:
            result = CrawlResult(miss.url, None, miss.status, miss.reason)
            yield self.report.fail_run(result) if miss.is_fatal else result

    def _add_page(self, page: FoundPage) -> Iterator[CrawlResult]:
        if len(self.entries) >= (self._options.max_pages or math.inf):
            self._over_limit.append(page)
            return
        try:
            name, exists = self._namer.assign(page.key, page.source)
            is_written_now = not exists and page.key not in self._held_back
            if is_written_now:
                self._mark_unfinished()
                new = NewPage(page.source, page.title, self._visitor.load_body(page.url))
                self._writer.save_page(name, new, None, fsync=False)
        except LibraryError as error:
            yield self._result_for_error(page.source, "", error)
            return
        self._found[page.key] = page
        self.entries[page.key] = PageEntry(name, page.source, page.title)
        if is_written_now:
            self._added.add(page.key)
            yield CrawlResult(page.source, self._writer.locate(name), "added")

    def _mark_unfinished(self) -> None:
        """Note in the manifest that a kill from here on may leave pages that it does not list."""
        if not self._is_marked_unfinished:
            self._writer.save_manifest(replace(self._manifest, unfinished=True))
            self._is_marked_unfinished = True

    def _resolve_name_conflicts(self) -> Iterator[CrawlResult]:
        """Decide on each new page that wants the name of a saved one."""
        for key in self._found:
            self._missed.pop(key, None)
        for page in self._name_conflicts:
            owner = self._namer.owner_of_best_name(page.source)
            miss = self._missed.get(owner)
            if miss and (miss.is_gone or miss.duplicate_of == page.key):  # It has moved to `page`.
                self._found[page.key], self.entries[page.key] = page, self.entries.pop(owner)
                self._namer.set_owner(self.entries[page.key].path, page.key)
                del self._missed[owner]
            elif owner in self._previous.pages and self._is_other_spelling(page, owner):
                self._aliases[page.key] = MissedPage(page.source, "", duplicate_of=owner)
            else:
                yield from self._add_page(page)

    def _is_other_spelling(self, page: FoundPage, saved_key: str) -> bool:
        """Tell whether `page` is a saved one, at `/a/` for `/a`, as far as this run can tell."""
        urls = page.source, self._previous.urls[saved_key]
        stems = {page_stem(split_url(url)[1]) for url in urls}
        found = self._found.get(saved_key)
        return len(stems) == 1 and (found is None or found.text_hash == page.text_hash)

    def _refuse_outage(self) -> bool:
        """Keep the saved copies of pages that an outage seems to have changed. Tell if any are."""
        affected = self._guard.find_outage()
        for page in [page for key, page in self._found.items() if key in affected]:
            reason = str(safeguards.outage_error(page.source))
            self._missed[page.key] = MissedPage(
                page.source, reason, "failed", is_refresh_failure=True
            )
            del self._found[page.key]
        return bool(affected)

    def _refuse_repeated_notice(self) -> Iterator[CrawlResult]:
        """Leave out the new pages that all show one notice, if they are most of the site."""
        copies, total = (
            Counter(page.notice_hash for page in self._found.values()),
            len(self.entries),
        )
        for page in [] if self._writer.force else list(self._found.values()):
            original = self._found.get(url_key(page.canonical)) if page.canonical else None
            is_copy = original is not None and original.notice_hash == page.notice_hash
            count = copies[page.notice_hash] if page.notice_hash and not is_copy else 0
            is_most_of_site = count >= _MIN_NOTICE_PAGES and 2 * count > total
            if page.key in self._previous.pages or not is_most_of_site:
                continue
            del self._found[page.key]
            if (
                file := self._writer.read(self.entries.pop(page.key).path)
            ) and page.key in self._added:
                self._writer.remove_page(file)
                self.report.counts["added"] -= 1
            reason = (
                f"{page.source} shows the same notice as many other pages. "
                "Try again later. If that is really its text, use --force."
            )
            yield self.report.fail_run(CrawlResult(page.source, None, "failed", reason))

    def _check_withheld_count(self) -> None:
        """Fail the run if the site withheld much of itself."""
        total = self._withheld + len(self.entries)
        if safeguards.is_widespread(self._withheld, total):
            self.report.errors.append(
                f"{self._withheld:,} of {format_count(total, 'page')} were refused or came empty. "
                "Sign in with --cookie-file or --header, or leave them out with --exclude."
            )

    def _leave_out_redundant_pages(self) -> Iterator[CrawlResult]:
        """Drop the pages that only repeat others. A saved one is left for `_prune` to remove."""
        if self._options.all_versions or self._options.all_languages:
            return  # Editions repeat each other, and the user has asked for them all.
        named = {key for key, page in self._found.items() if self._scope.is_named(page.source)}
        for page, original in list(self._redundancy.find(self._found, named | {self._start_key})):
            repeated = original.source if original else "other pages"
            reason = f"It only repeats {repeated}. To keep it, use --include '*' --include NAME."
            miss = MissedPage(
                page.source, reason, is_gone=True, duplicate_of=original.key if original else ""
            )
            del self._found[page.key]
            if original:
                self._aliases[page.key] = miss
            if self._writer.read(self.entries[page.key].path) is None:
                del self.entries[page.key]
                yield CrawlResult(page.source, None, "skipped", reason)
            elif page.key in self._added:
                yield self._prune_page(page.key, miss, may_remove=True)
            else:
                self._missed[page.key] = miss

    def _prune(self, *, may_remove: bool) -> Iterator[CrawlResult]:
        """Report each saved page that was not found, and remove those that are gone."""
        for key, miss in self._missed.items():
            entry = self.entries[key]
            try:
                yield self._prune_page(key, miss, may_remove=may_remove)
            except LibraryError as error:
                yield self._result_for_error(entry.source, entry.path, error)

    def _check_removal_count(self) -> bool:
        """Return whether few enough pages are gone to believe it. If not, fail the run."""
        gone, saved = sum(miss.is_gone for miss in self._missed.values()), len(self._previous.pages)
        if self._writer.force or gone <= max(_MAX_REMOVED_PAGES, saved * _MAX_REMOVED_SHARE):
            return True
        self.report.errors.append(
            f"{gone:,} of the {format_count(saved, 'page')} in {self._writer.path} seem to be "
            "gone, so none was removed. If the site has really changed so much, use --force."
        )
        return False

    def _prune_page(self, key: str, miss: MissedPage, *, may_remove: bool) -> CrawlResult:
        entry = self.entries[key]
        file = self._writer.read(entry.path)
        if file is None or not file.is_copy_of(entry.source):
            del self.entries[key]
            if miss.is_refresh_failure:
                return self.report.fail_run(CrawlResult(miss.url, None, "failed", miss.reason))
            return CrawlResult(miss.url, None, miss.status, miss.reason)
        if miss.is_gone and may_remove:
            if others := self._overlaps.sharing(entry.path):
                del self.entries[key]
                reason = f"{miss.reason} Its file stays, for the crawl in {others[0]}."
                return CrawlResult(entry.source, file.path, "skipped", reason)
            self._check_title(file, entry.title)
            self._writer.remove_page(file)
            del self.entries[key]
            return CrawlResult(entry.source, file.path, "removed")
        if miss.is_refresh_failure:
            return self.report.fail_run(CrawlResult(entry.source, file.path, "failed", miss.reason))
        if miss.is_gone:
            hint = "" if self._options.prune else " To remove its file, use --prune."
            return CrawlResult(entry.source, file.path, "skipped", miss.reason + hint)
        return CrawlResult(entry.source, file.path, miss.status, miss.reason)

    def _add_pages_over_limit(self) -> Iterator[CrawlResult]:
        """Give the room that removals have made to the new pages that found none."""
        waiting, self._over_limit = self._over_limit, []
        for page in waiting:
            yield from self._add_page(page)
        for page in self._over_limit:
            yield CrawlResult(page.source, None, "skipped", _OVER_LIMIT)

    def _update_pages(self, keys: list[str], linker: CrawlLinker) -> Iterator[CrawlResult]:
        """Write pages that were found in their final form, with relative links."""
        for key in keys:
            page = self._found[key]
            if key in self._added and self._writer.dry_run:
                continue
            try:
                result = self._update_page(page, linker)
            except LibraryError as error:
                yield self._result_for_error(page.source, self.entries[key].path, error)
            else:
                if key not in self._added:
                    yield result

    def _update_page(self, page: FoundPage, linker: CrawlLinker) -> CrawlResult:
        entry = self.entries[page.key]
        old = self._writer.read_unless_blank(entry.path)
        if old and old.is_ours and not any(map(old.is_copy_of, (entry.source, page.source))):
            raise Protected(f"{old.path} holds another page.", remedy="Move it elsewhere.")
        # Which of a page's spellings a crawl meets first is no change to the page.
        earlier = normalize_url(old.source) if old and old.is_ours else entry.source
        is_same_url = url_key(earlier) == page.key and earlier.startswith(self._manifest.root)
        source = earlier if is_same_url else page.source
        if old and old.is_ours and old.title != page.title:
            self._check_title(old, entry.title)
        if old is None:
            self._mark_unfinished()
        recheck = None if page.key in self._added else self._visitor.recheck(page.url)
        change = self._writer.save_page(
            entry.path,
            NewPage(source, page.title, self._visitor.load_body(page.url), recheck=recheck),
            old,
            self._ignoring_parameters(linker.rewriter_for(entry.path)),
            fsync=page.key in self._previous.pages,
        )
        self.entries[page.key] = PageEntry(entry.path, source, page.title)
        return CrawlResult(source, self._writer.locate(entry.path), change)

    def _check_title(self, file: StoredFile, saved_title: str) -> None:
        """Raise if the user has changed a file's title, which its hash does not cover."""
        is_in_body = file.body.startswith(f"# {file.title}\n")
        if one_line(file.title) != saved_title and not (is_in_body or self._writer.force):
            raise Edited(
                f"{file.path} has an edited title, and is left as it is.",
                remedy="Use --force to discard the edits.",
            )

    def _entries_at_current_urls(self) -> Iterator[PageEntry]:
        """Yield the entries, with the new address of each page that has moved."""
        for key, entry in self.entries.items():
            yield entry._replace(source=self._found[key].source) if key in self._found else entry

    def _ignoring_parameters(self, rewrite: Rewrite) -> Rewrite:
        """Extend `rewrite` to links that differ from a saved URL by a session id or the like."""
        ignored = self._visitor.ignored_parameters

        def rewrite_bare_link(destination: str) -> str:
            bare = remove_parameters(destination, ignored)
            return rewritten if (rewritten := rewrite(bare)) != bare else destination

        return rewrite_bare_link if ignored else rewrite

    def _result_for_error(self, source: str, name: str, error: PulpieError) -> CrawlResult:
        return self.report.record_error(source, self._writer.path / name if name else None, error)

    def _alias_entries(self, earlier: tuple[AliasEntry, ...]) -> tuple[AliasEntry, ...]:
        paths = {entry.path for entry in self.entries.values()}
        aliases = {url_key(alias.source): alias for alias in earlier if alias.path in paths}
        for key, miss in self._aliases.items():
            target = miss.duplicate_of
            if target in self.entries and target != toggle_trailing_slash(key):
                aliases[key] = AliasEntry(self.entries[target].path, miss.url)
        return tuple(sorted(alias for key, alias in aliases.items() if key not in self.entries))

    def _ordered_entries(
        self, navigation: Navigation, earlier: tuple[PageEntry, ...]
    ) -> tuple[PageEntry, ...]:
        """Return the pages in the site's order, with those in `earlier` staying in theirs."""

        def page_at(link: str) -> str:
            key = url_key(link)
            return self._aliases[key].duplicate_of if key in self._aliases else key

        entries = (self.entries[key] for key in navigation.order(self.entries, page_at))
        by_path = {entry.path: entry for entry in entries}
        kept = [entry.path for entry in earlier if entry.path in by_path]
        return tuple(by_path[path] for path in merge_orders(kept, list(by_path)))

    def _version_to_record(self) -> str:
        """Return this version only if it changed a page, so that an upgrade alone makes no diff."""
        earlier = self._previous.manifest.written_by
        if earlier and not self.report.has_changed_pages:
            return earlier
        if earlier not in ("", __version__) and self.report.counts["updated"]:
            self.report.notes.append(
                f"These pages were last written by pulpie {earlier}, and this is "
                f"{__version__}: the new version may be the cause of the updates."
            )
        return __version__
