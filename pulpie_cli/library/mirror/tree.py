"""Sync a folder with the pages of a package, repository, folder or archive."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

from pulpie_cli.core.document import SiteLayout
from pulpie_cli.core.errors import LibraryError
from pulpie_cli.core.provenance import Provenance
from pulpie_cli.library.folder import StoredFile
from pulpie_cli.library.links import Rewrite, UrlLinker, quote_path, replace_url
from pulpie_cli.library.manifest import Manifest, PageEntry, read_manifest
from pulpie_cli.library.mirror.previous import check_available
from pulpie_cli.library.mirror.results import CrawlResult, CrawlTally
from pulpie_cli.library.names import fold_case, mirror_names
from pulpie_cli.library.safeguards import is_widespread, outage_error
from pulpie_cli.library.writer import LibraryWriter, NewPage
from pulpie_cli.pipeline.body import Body, link_url
from pulpie_cli.readers.common.naming import WEB_SCHEMES
from pulpie_cli.sources.tree import TREE_HOST, TREE_ROOT, source_label
from pulpie_cli.text.strings import one_line
from pulpie_cli.version import __version__
from pulpie_cli.web.page_keys import normalize_url, url_key

_ROOT_PATH = TREE_ROOT.removeprefix(TREE_HOST)
_INDEX_FILE = re.compile(r"/index\.\w+$", re.IGNORECASE)


class TreePage(NamedTuple):
    """A converted page, whose links within its tree start with TREE_HOST."""

    url: str
    source: str
    title: str
    body: Body


class TreeMirror:
    """One run's changes to the folder of the source `name`. The caller holds the lock."""

    def __init__(self, writer: LibraryWriter, name: str, provenance: Provenance) -> None:
        self.report = CrawlTally(strict=False)
        self._writer = writer
        manifest = read_manifest(writer)
        check_available(writer, manifest, lambda held: _is_same_source(held, name, provenance))
        self.earlier = manifest or Manifest("", "")
        self._name = name
        self._listed = {page.path: page for page in self.earlier.pages}
        if self.earlier.is_damaged and manifest:
            self._listed = {page.path: page for page in self._find_own_pages(provenance)}

    def save(
        self,
        pages: Sequence[TreePage],
        failed: Iterable[str],
        provenance: Provenance,
        layouts: tuple[SiteLayout, ...] | None,
        originals: str,
    ) -> Iterator[CrawlResult]:
        """Write `pages` in place of the saved ones. Those with a `failed` source are kept.

        `originals` is the tree's path from this folder, if its files are in the same project.
        """
        header = Manifest("", "", name=self._name, provenance=provenance)
        named = list(self._assign_names(pages))
        entries = {name: PageEntry(name, page.source, one_line(page.title)) for name, page in named}
        if provenance.origin.startswith(WEB_SCHEMES) and not self._writer.force:
            self._refuse_outage(dict(named), provenance.origin)
        if not entries.keys() <= self._listed.keys():
            # A kill from here on leaves no page that the manifest does not list.
            listed = tuple((self._listed | entries).values())
            self._writer.save_manifest(replace(header, unfinished=True, pages=listed))
        linker = _TreeLinker(named, originals)
        for name, page in named:
            yield self._save_page(name, page, linker.rewriter_for(name))
        kept_sources = set(failed)
        for name, entry in self._listed.items():
            if name in entries:
                continue
            result = None if entry.source in kept_sources else self._remove_page(entry)
            if entry.source in kept_sources or (result and result.status != "removed"):
                entries[name] = entry
            yield from filter(None, [result])
        for image in self.earlier.images:  # From when the source was a site.
            self._writer.remove_image(image.path, image.hash)
        # An upgrade of pulpie alone makes no diff.
        is_same = self.earlier.written_by and not self.report.has_changed_pages
        version = self.earlier.written_by if is_same else __version__
        manifest = replace(
            header, pages=tuple(entries.values()), layouts=layouts, written_by=version
        )
        self.report.has_changed_other_files = self._writer.save_listing(
            manifest, self.report.notes.append
        )

    def _refuse_outage(self, pages: Mapping[str, TreePage], url: str) -> None:
        """Raise if a download has lost many pages or most of its text, as a notice would have."""
        gone = len(self._listed.keys() - pages.keys())
        saved_chars = sum(len(file.body) for file in map(self._writer.read, self._listed) if file)
        is_halved = 2 * sum(len(page.body.text) for page in pages.values()) < saved_chars
        if is_halved or is_widespread(gone, len(self._listed)):
            raise outage_error(url)

    def _find_own_pages(self, provenance: Provenance) -> Iterator[PageEntry]:
        """Find the pages that a damaged manifest listed, by their sources."""
        label = source_label(provenance)
        for file in self._writer.pages():
            if file.source.startswith(label):
                yield PageEntry(self._writer.name_of(file.path), file.source, file.title)

    def _assign_names(self, pages: Iterable[TreePage]) -> Iterator[tuple[str, TreePage]]:
        taken: set[str] = set()
        for page in pages:
            url = _INDEX_FILE.sub(lambda name: name[0].lower(), normalize_url(page.url))

            def is_replaceable(file: StoredFile, source: str = page.source) -> bool:
                is_listed = self._writer.name_of(file.path) in self._listed
                return file.is_copy_of(source) or (is_listed and (file.is_ours or file.is_blank))

            for candidate in mirror_names(url, _ROOT_PATH):
                is_taken = fold_case(candidate) in taken
                if not is_taken and (
                    chosen := self._writer.choose_name([candidate], is_replaceable)
                ):
                    taken.add(fold_case(candidate))
                    yield chosen[0], page
                    break
            else:
                self.report.errors.append(
                    f"Every name for {page.source} is taken. Choose another directory."
                )

    def _save_page(self, name: str, page: TreePage, rewrite: Rewrite) -> CrawlResult:
        try:
            old = self._writer.read_unless_blank(name)
            new = NewPage(page.source, page.title, page.body)
            change = self._writer.save_page(name, new, old, rewrite, fsync=old is not None)
        except LibraryError as error:
            return self.report.record_error(page.source, self._writer.path / name, error)
        return CrawlResult(page.source, self._writer.locate(name), change)

    def _remove_page(self, entry: PageEntry) -> CrawlResult | None:
        try:
            file = self._writer.read(entry.path)
            if not (file and file.is_ours):
                return None
            self._writer.remove_page(file)
        except LibraryError as error:
            return self.report.record_error(entry.source, self._writer.path / entry.path, error)
        return CrawlResult(entry.source, file.path, "removed")


def _is_same_source(manifest: Manifest, name: str, provenance: Provenance) -> bool:
    """Tell whether a manifest is this source's, perhaps from before it was renamed."""
    earlier = manifest.provenance
    identity = provenance.package or provenance.origin
    return name == manifest.name or bool(
        earlier and (earlier.package or earlier.origin) == identity
    )


class _TreeLinker:
    """Makes the links within a tree relative again, and points those to pages at their files."""

    def __init__(self, named: Sequence[tuple[str, TreePage]], originals: str) -> None:
        names: dict[str, str] = {}
        for name, page in named:
            # A site's copy may also link to its pages from the top, as /guide/install.html.
            for url in (page.url, page.url.replace(TREE_ROOT, f"{TREE_HOST}/")):
                names.setdefault(url_key(normalize_url(url)), name)
        self._pages = UrlLinker(names, "")
        self._originals = originals

    def rewriter_for(self, name: str) -> Rewrite:
        link_to_page = self._pages.rewriter_for(name)
        folder = posixpath.dirname(_ROOT_PATH + name)

        def rewrite(destination: str) -> str:
            url = link_url(destination)
            if not url.startswith(f"{TREE_HOST}/"):
                return destination
            if (relative := link_to_page(destination)) != destination:
                return relative
            path, mark, query = url.removeprefix(TREE_HOST).partition("?")
            path = unquote(path)
            if self._originals and path.startswith(_ROOT_PATH):
                path = posixpath.join(_ROOT_PATH, self._originals, path.removeprefix(_ROOT_PATH))
            if path.startswith("/_/"):
                path = posixpath.relpath(path, folder) + "/" * path.endswith("/")
            return replace_url(destination, quote_path(path) + mark + query)

        return rewrite
