"""Save pages one by one, outside any crawl, and link them to the pages that are saved near them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from pulpie_cli.core import settings
from pulpie_cli.core.errors import BadInput, LibraryError, Protected
from pulpie_cli.core.files import digest
from pulpie_cli.library import names
from pulpie_cli.library.crawls import CrawlLinker, enclosing_crawls
from pulpie_cli.library.folder import Folder, NameCache, StoredFile
from pulpie_cli.library.links import (
    PathHint,
    Rewrite,
    UrlLinker,
    local_link_rewriter,
    resolve_local_link,
)
from pulpie_cli.library.manifest import MANIFEST_NAME, Manifest, read_manifest
from pulpie_cli.library.project import project_folders
from pulpie_cli.library.safeguards import PageChange
from pulpie_cli.library.writer import Change, LibraryWriter, NewPage
from pulpie_cli.pipeline.body import Body, is_named_plain_text, parse_body, split_at_links
from pulpie_cli.text import scan
from pulpie_cli.web.page_keys import normalize_url, site_of, source_key, url_key

SaveStatus = Change | Literal["skipped"]

_LOCAL_FOLDER = "local"
_MAX_CACHED = 10_000
# Each is read whenever a page is added beside it, in about half a millisecond.
_MAX_RELINKED_PAGES = 1000


class SaveOutcome(NamedTuple):
    path: Path
    status: SaveStatus
    skip_reason: str | None = None


@dataclass(frozen=True, slots=True)
class Destination:
    """Where pages are saved, and under which names."""

    directory: Path | None = None
    """None for the global library."""
    filename: str | None = None
    force: bool = False
    dry_run: bool = False
    relative_links: bool = True
    """Whether links to pages that are saved there by now become relative."""
    mirrored_url: str | None = None
    """The address of a folder whose files are saved: they are named as a crawl would name them."""

    def __post_init__(self) -> None:
        if self.filename is not None:
            names.validate_filename(self.filename)

    @property
    def root(self) -> Path:
        return Folder(self.directory or settings.library_dir()).path

    def web_names(self, address: str) -> tuple[str, list[str]]:
        """Return the site of a URL and the names that its page may have; nothing for no URL."""
        if not (url := normalize_url(address)):
            return "", []
        if not self.directory:
            folder = names.site_folder(url)
            return site_of(url), [f"{folder}/{name}" for name in names.mirror_names(url)]
        if self.mirrored_url:
            return site_of(url), names.mirror_names(url, urlsplit(self.mirrored_url).path)
        return site_of(url), names.standalone_names(url)

    def local_names(
        self, source: str, path_hint: PathHint, title: str = "", text: str = ""
    ) -> list[str]:
        """Return the names that a page from a file, or with no source, may have."""
        folders = path_hint[1:] if self.directory else (_LOCAL_FOLDER, *path_hint)
        if path_hint and names.is_index_page(source):  # It stands for its folder, as in a crawl.
            if not folders:
                return names.local_names("", names.HOME, source)
            folders = folders[:-1]
        prefix = names.local_folders(folders)
        return [prefix + name for name in names.local_names(source, title, source or digest(text))]


class PageSaver:
    """Saves pages to a Destination. It caches what it reads, since they link to the same places."""

    def __init__(self, destination: Destination) -> None:
        self._destination = destination
        self._writer_for = lru_cache(_MAX_CACHED)(
            partial(
                LibraryWriter,
                boundary=destination.root,
                force=destination.force,
                dry_run=destination.dry_run,
                name_cache=NameCache(),
            )
        )
        self._root = self._writer_for(destination.root)
        self._web_names = lru_cache(_MAX_CACHED)(destination.web_names)
        self._manifest_of = lru_cache(read_manifest)
        self._pages_by_name: dict[str, dict[str, str]] = {}
        self._folders_with_new_pages: set[str] = set()

    def save(self, page: NewPage, path_hint: PathHint = ()) -> SaveOutcome:
        """Save a page. If its file was edited, the status is `skipped`."""
        paths = [self._root.path / name for name in self._candidate_names(page, path_hint)]
        in_crawl = self._find_in_crawl(page.source, paths[0])
        writer, name, rewrite = in_crawl or (self._writer_for(paths[0].parent), "", None)
        with writer.lock():
            if not in_crawl:
                name = self._choose_name(writer, [path.name for path in paths], page)
                rewrite = self._rewriter(page.source, page.body, path_hint, writer.locate(name))
            path, old = writer.locate(name), writer.read(name)
            if not old and normalize_url(page.source):
                is_flat = bool(self._destination.directory)
                self._folders_with_new_pages.add("" if is_flat else names.site_folder(page.source))
            self._pages_by_name.pop(names.fold_case(self._root.name_of(path)), None)
            try:
                return SaveOutcome(path, writer.save_page(name, page, old, rewrite))
            except Protected as error:
                return SaveOutcome(path, "skipped", str(error))

    def compare(self, page: NewPage) -> PageChange | None:
        """Return how a web page differs from its saved copy, if a safeguard applies to it."""
        if not (page.summary and page.recheck):
            return None
        paths = [self._root.path / name for name in self._candidate_names(page, ())]
        if in_crawl := self._find_in_crawl(page.source, paths[0]):
            paths = [in_crawl[0].locate(in_crawl[1])]
        files = (self._root.read_ignoring_case(self._root.name_of(path)) for path in paths)
        old = next((file for file in files if file and file.is_copy_of(page.source)), None)
        return self._root.compare(old, page.summary, page.body.text, page.recheck)

    def relink_earlier_pages(self) -> None:
        """Make the links from earlier pages to those that this has added relative too."""
        if not self._destination.relative_links:
            return
        self._pages_by_name.clear()  # Another run may have added pages meanwhile.
        is_nested = not self._destination.directory
        for name in self._folders_with_new_pages:
            for path in _standalone_files(self._root.path / name, is_nested=is_nested):
                with suppress(LibraryError):
                    self._relink(self._writer_for(path.parent), path.name)

    def count_saved_links(self, page: NewPage, path_hint: PathHint) -> int:
        """Count the pages that `page` links to and that are saved by now."""
        if normalize_url(page.source):
            return len(self._linked_web_pages(page.source, page.body))
        return len(self._linked_local_pages(page.source, page.body, path_hint))

    def _candidate_names(self, page: NewPage, path_hint: PathHint) -> list[str]:
        destination = self._destination
        _, candidates = self._web_names(page.source)
        if not candidates:
            candidates = destination.local_names(page.source, path_hint, page.title, page.body.text)
        if destination.filename is None:
            return candidates
        folders, slash, _ = candidates[0].rpartition("/")
        return [folders + slash + names.validate_filename(destination.filename)]

    def _find_in_crawl(self, source: str, path: Path) -> tuple[LibraryWriter, str, Rewrite] | None:
        """Find a page that a crawl has saved. It keeps its name, and its links within the crawl."""
        if self._destination.filename is not None:
            return None
        key = source_key(source)
        for writer in map(self._writer_for, enclosing_crawls(path, self._root.path)):
            manifest = self._manifest_of(writer) or Manifest("", "")
            for entry in () if manifest.is_of_tree else manifest.pages:
                if url_key(entry.source) == key:
                    library = None if self._destination.directory else self._root.path
                    linker = CrawlLinker(writer, manifest, library)
                    return writer, entry.path, linker.rewriter_for(entry.path)
        return None

    def _choose_name(self, writer: LibraryWriter, candidates: list[str], page: NewPage) -> str:
        filename = self._destination.filename

        def is_same_page(file: StoredFile) -> bool:
            # Content with no address is the same page only if it says the same.
            is_named = bool(page.source or filename)
            return file.is_copy_of(page.source) and (is_named or file.body == page.body.text)

        if chosen := writer.choose_name(candidates, is_same_page):
            return chosen[0]
        file = writer.read_ignoring_case(candidates[0])
        if not (file and file.is_ours):
            raise Protected(
                f"{writer.locate(candidates[0])} was not written by pulpie.",
                remedy="Choose another --filename.",
            )
        if not (writer.force and filename):
            raise Protected(
                f"{file.path} holds another page, {file.source or file.title}.",
                remedy="Choose another --filename, or replace it with --force.",
            )
        return file.path.name

    def _relink(self, writer: LibraryWriter, name: str) -> None:
        file = writer.read(name)
        if not (file and _may_relink(file)):
            return
        # The quick scan spares most pages the parser.
        scanned = split_at_links(file.body, scan.scan_rendered_links(file.body))
        if not self._linked_web_pages(file.source, scanned):
            return
        with writer.lock():
            body = parse_body(file.body)
            rewrite = self._rewriter(file.source, body, (), file.path)
            if rewrite and writer.read(name) == file:
                writer.relink_page(file, body, rewrite)

    def _rewriter(self, source: str, body: Body, path_hint: PathHint, path: Path) -> Rewrite | None:
        """Return what links the page at `path` to itself, and to the saved pages of its site."""
        if not self._destination.relative_links:
            return None
        name = self._root.name_of(path)
        if not normalize_url(source):
            linked = self._linked_local_pages(source, body, path_hint, own_name=name)
            return local_link_rewriter(linked, name)
        linked = self._linked_web_pages(source, body) | {url_key(source): name}
        return UrlLinker(linked, self._root.path.name).rewriter_for(name)

    def _linked_web_pages(self, source: str, body: Body) -> dict[str, str]:
        """Return, by key, the names of the saved pages that a web page links to within its site."""
        site, found = site_of(source), dict[str, str]()
        for url in body.urls:
            link_site, candidates = self._web_names(url)
            for candidate in candidates if link_site == site else ():
                for key, name in self._page_at(candidate).items():
                    found.setdefault(key, name)
        return found

    def _linked_local_pages(
        self, source: str, body: Body, path_hint: PathHint, own_name: str = ""
    ) -> dict[str, str]:
        """Return, by link URL, the saved pages that a file links to within its tree."""
        found = {}
        for url in body.urls:
            target = resolve_local_link(source, path_hint, url)
            if target and own_name and target[0] == source:
                found[url] = own_name
            elif target:
                for candidate in self._destination.local_names(*target):
                    if name := self._page_at(candidate).get(target[0]):
                        found[url] = name
        return found

    def _page_at(self, name: str) -> dict[str, str]:
        """Return {key: exact name} for the page that has this name in any case, if there is one."""
        folded = names.fold_case(name)
        if folded not in self._pages_by_name:
            if len(self._pages_by_name) >= _MAX_CACHED:
                self._pages_by_name.clear()
            found = self._pages_by_name[folded] = {}
            with suppress(LibraryError):
                if (file := self._root.read_ignoring_case(name)) and file.is_ours:
                    found[source_key(file.source)] = self._root.name_of(file.path)
        return self._pages_by_name[folded]


def _may_relink(file: StoredFile) -> bool:
    """Tell whether a file is a web page as pulpie wrote it."""
    is_untouched = file.is_ours and not file.is_edited
    is_web_page = bool(normalize_url(file.source)) and not is_named_plain_text(file.source)
    return is_untouched and is_web_page


def _standalone_files(folder: Path, *, is_nested: bool) -> list[Path]:
    """List the Markdown files that no crawl or sync will relink; none if there are very many."""
    with suppress(BadInput):
        if folder.resolve() in project_folders(folder):
            return []
    paths = list(islice(_walk_outside_crawls(folder, is_nested), _MAX_RELINKED_PAGES + 1))
    if len(paths) > _MAX_RELINKED_PAGES:
        return []
    return [path for path in paths if not any(enclosing_crawls(path, Path(path.anchor)))]


def _walk_outside_crawls(folder: Path, is_nested: bool) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        if MANIFEST_NAME in files or not is_nested:
            folders.clear()
        if MANIFEST_NAME not in files:
            yield from (Path(parent, name) for name in files if name.endswith(".md"))
