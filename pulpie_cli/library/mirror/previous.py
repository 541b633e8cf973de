"""What a folder holds of a crawl before this run, and whether the run may change it."""

from collections.abc import Callable, Container
from pathlib import Path

from pulpie_cli.core.errors import Interstitial, LibraryError
from pulpie_cli.core.files import translate_os_errors
from pulpie_cli.library.folder import Folder, StoredFile
from pulpie_cli.library.manifest import MANIFEST_NAME, Manifest, PageEntry, read_manifest
from pulpie_cli.library.names import INDEX
from pulpie_cli.library.writer import LibraryWriter
from pulpie_cli.sources.crawl.editions import is_edition
from pulpie_cli.sources.crawl.scope import folder_of, is_below
from pulpie_cli.sources.crawl.visitor import Visit
from pulpie_cli.web.page_keys import normalize_url, source_key, url_key
from pulpie_cli.web.query_parameters import remove_parameters


def read_own_manifest(folder: Folder, url: str, name: str, root: str = "") -> Manifest | None:
    """Return the manifest of the crawl from `url`, if any. Raise if the folder is another's."""
    manifest = read_manifest(folder)
    check_available(folder, manifest, lambda manifest: _is_same_crawl(manifest, url, name, root))
    return manifest


def check_available(
    folder: Folder, manifest: Manifest | None, is_own: Callable[[Manifest], bool]
) -> None:
    """Raise if the folder holds another source, or an index.md that the user wrote."""
    if manifest and not manifest.is_damaged and not is_own(manifest):
        held = f"a crawl of {manifest.url}" if manifest.url else f"the docs of {manifest.source}"
        raise LibraryError(
            f"{folder.path} holds {held} (see its {MANIFEST_NAME}).",
            remedy="Choose another folder, or empty this one with pulpie rm.",
        )
    index = folder.read_unless_blank(INDEX) if manifest else folder.read(INDEX)
    if index and not index.is_ours:
        raise LibraryError(
            f"{index.path} was not written by pulpie, and the table of contents needs that name.",
            remedy="Choose another folder, or move the file.",
        )


def _is_same_crawl(manifest: Manifest, url: str, name: str, root: str) -> bool:
    if name and name == manifest.name:
        return True
    if manifest.is_of_tree:
        return False
    starts = {url_key(folder_of(start)) for start in (manifest.url, manifest.root)}
    if url_key(folder_of(root or url)) in starts:
        return True
    return any(url_key(page.source) == url_key(url) for page in manifest.pages)


class PreviousCrawl:
    """The pages that earlier runs saved in the folder of `writer`.

    `library` is the global library if the folder is in it, where crawls may share pages.
    `credentials` are the names of the query parameters that are no part of a page's address.
    """

    def __init__(
        self,
        writer: LibraryWriter,
        manifest: Manifest | None,
        root: str,
        library: Path | None,
        credentials: Container[str],
    ) -> None:
        self.writer = writer
        self.library = library
        self.manifest = manifest or Manifest("", root)
        self.pages: dict[str, PageEntry] = {}
        """The saved pages, by the key of their URL."""
        self.urls: dict[str, str] = {}
        """The URL at which to request each of them now."""
        self._root = root
        self._has_new_root = url_key(root) != url_key(self.manifest.root)
        # A damaged manifest cannot tell when its run began.
        self._started = _modified_time(writer.locate(MANIFEST_NAME)) if self.manifest.url else 0
        entries = list(self.manifest.pages)
        if self.manifest.unfinished:
            entries += _find_unlisted_pages(writer, self.manifest, root)
        earlier_root = url_key(self.manifest.root or root)
        # When /v1/ gives way to /v2/, each page is the same page at a new address.
        has_moved = not any(is_below(url_key(entry.source), url_key(root)) for entry in entries)
        for entry in entries:
            url = remove_parameters(entry.source, credentials)
            if has_moved and is_below(url_key(url), earlier_root):
                url = root + "/".join(url.split("/")[self.manifest.root.count("/") :])
            self.pages.setdefault(url_key(url), entry)
            self.urls.setdefault(url_key(url), url)

    def read_copy(self, url: str) -> StoredFile | None:
        """Return pulpie's copy of the page at a normalized URL."""
        entry = self.pages.get(url_key(url))
        try:
            file = self.writer.read(entry.path) if entry else None
        except LibraryError:
            return None
        return file if file and file.is_ours else None

    def is_leftover(self, file: StoredFile) -> bool:
        """Tell whether the last run may have left this blank file. An older one is the user's."""
        is_blank = self.manifest.unfinished and file.is_blank
        return is_blank and _modified_time(file.path) >= self._started

    def check_start(self, start: Visit) -> None:
        """Raise Interstitial if the start page no longer leads to the site that was saved."""
        if self.manifest.url == start.url:
            self._check_temporary_redirect(start)
            self._check_still_feed(start)
            if not self.writer.force:
                self._check_links_to_saved_pages(start)

    def _check_temporary_redirect(self, start: Visit) -> None:
        """Allow it to lead to another version or language of what is saved, and nowhere else."""

        def without_editions(url: str) -> list[str]:
            return [segment for segment in url_key(url).split("/") if not is_edition(segment)]

        if start.is_permanent or is_below(url_key(start.source), url_key(self.manifest.root)):
            return
        if without_editions(self._root) != without_editions(self.manifest.root):
            raise Interstitial(
                f"{start.url} temporarily redirects to {start.source}, outside what was saved.",
                remedy="Try again later; if the site has moved, crawl its new address.",
            )

    def _check_still_feed(self, start: Visit) -> None:
        """Refuse a web page in place of a feed: all the feed's articles would be out of scope."""
        root = url_key(self.manifest.root)
        was_feed = not all(is_below(url_key(page.source), root) for page in self.manifest.pages)
        if was_feed and url_key(folder_of(start.url)) == root and not start.is_feed:
            raise Interstitial(
                f"{start.url} is no longer a feed.",
                remedy="Try again later; if the feed has moved, crawl its new address.",
            )

    def _check_links_to_saved_pages(self, start: Visit) -> None:
        """Require a start page that has moved to link to some saved page, as no login page does."""
        requested, source = url_key(start.url), url_key(start.source)
        sources = {url_key(page.source) for page in self.manifest.pages}
        is_outside = not is_below(source, url_key(self.manifest.root))
        has_moved = requested in sources or is_outside or self._has_new_root
        if source in sources or not has_moved:
            return
        others = self.pages.keys() - {requested, source}
        if others and others.isdisjoint(map(source_key, start.links)):
            raise Interstitial(
                f"{start.url} now leads to {start.source}, which links to no saved page.",
                remedy="Try again later. If the site has really changed, use --force.",
            )


def _modified_time(path: Path) -> float:
    with translate_os_errors("read", path):
        return path.stat().st_mtime


def _find_unlisted_pages(folder: Folder, manifest: Manifest, root: str) -> list[PageEntry]:
    """Find the pages that a run wrote before it was interrupted."""
    listed = {page.path for page in manifest.pages}
    nested_crawls = [file.parent for file in folder.path.glob(f"*/**/{MANIFEST_NAME}")]
    pages = [
        PageEntry(folder.name_of(file.path), normalize_url(file.source), file.title)
        for file in folder.pages()
        if not any(file.path.is_relative_to(crawl) for crawl in nested_crawls)
    ]
    return [
        page
        for page in pages
        if page.path not in listed and page.source and is_below(url_key(page.source), url_key(root))
    ]
