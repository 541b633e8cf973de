"""What a folder holds of a crawl before this run."""

from pathlib import Path

from pulpie_cli.core.errors import LibraryError
from pulpie_cli.core.files import translate_os_errors
from pulpie_cli.library.folder import File, Folder, unless_blank
from pulpie_cli.library.manifest import FILE_NAME, Manifest, Page, read_manifest
from pulpie_cli.library.names import INDEX
from pulpie_cli.sources.crawl.scope import folder_of, is_below
from pulpie_cli.web.page_keys import normalize_url, url_key


def claim(folder: Folder, url: str, name: str, root: str = "") -> Manifest | None:
    """The manifest of the crawl from `url`, if any. A folder that is another's is refused."""
    manifest = read_manifest(folder)
    if manifest and manifest.url and not _is_same_crawl(manifest, url, name, root):
        raise LibraryError(
            f"{folder.path} holds a crawl of {manifest.url} (see its {FILE_NAME}).",
            remedy="Choose another folder, or empty this one with pulpie rm.",
        )
    index = unless_blank(folder.look(INDEX)) if manifest else folder.look(INDEX)
    if index and not index.is_ours:
        raise LibraryError(
            f"{index.path} was not written by pulpie, and a crawl needs that name.",
            remedy="Choose another folder, or move the file.",
        )
    return manifest


def _is_same_crawl(manifest: Manifest, url: str, name: str, root: str) -> bool:
    if name and name == manifest.name:
        return True
    starts = {url_key(folder_of(each)) for each in (manifest.url, manifest.root)}
    if url_key(folder_of(root or url)) in starts:
        return True
    return any(url_key(page.source) == url_key(url) for page in manifest.pages)


class Saved:
    """The saved pages by the key of their URL, and the URL at which to ask for each.

    `library` is the global library if the folder is in that, where crawls may share pages.
    """

    def __init__(
        self, folder: Folder, manifest: Manifest | None, root: str, library: Path | None
    ) -> None:
        self.folder = folder
        self.library = library
        self.manifest = manifest or Manifest("", root)
        rows = list(self.manifest.pages)
        # A damaged manifest cannot tell when its run began.
        self._begun = _modified(folder.locate(FILE_NAME)) if self.manifest.url else 0
        if self.manifest.unfinished:
            rows += _unlisted(folder, self.manifest, root)
        earlier, root_key = url_key(self.manifest.root or root), url_key(root)
        # When /v1/ gives way to /v2/, each page is the same page at a new address.
        has_moved = not any(is_below(url_key(row.source), root_key) for row in rows)
        self.pages: dict[str, Page] = {}
        self.urls: dict[str, str] = {}
        for row in rows:
            url, key = row.source, url_key(row.source)
            if has_moved and is_below(key, earlier):
                url = root + "/".join(url.split("/")[self.manifest.root.count("/") :])
            self.pages.setdefault(url_key(url), row)
            self.urls.setdefault(url_key(url), url)

    def file(self, url: str) -> File | None:
        """Our copy of the page at a clean URL."""
        page = self.pages.get(url_key(url))
        try:
            file = self.folder.look(page.path) if page else None
        except LibraryError:
            return None
        return file if file and file.is_ours else None

    def is_remnant(self, file: File) -> bool:
        """Whether it is a blank that the last run may have left. An older one is the user's."""
        is_blank = self.manifest.unfinished and unless_blank(file) is None
        return is_blank and _modified(file.path) >= self._begun


def _modified(path: Path) -> float:
    with translate_os_errors("read", path):
        return path.stat().st_mtime


def _unlisted(folder: Folder, manifest: Manifest, root: str) -> list[Page]:
    """The pages that a run wrote before it was cut off."""
    listed = {page.path for page in manifest.pages}
    others = [file.parent for file in folder.path.glob(f"*/**/{FILE_NAME}")]
    pages = [
        Page(folder.name_of(file.path), normalize_url(file.source), file.title)
        for file in folder.pages()
        if not any(file.path.is_relative_to(other) for other in others)
    ]
    return [
        page
        for page in pages
        if page.path not in listed and page.source and is_below(url_key(page.source), url_key(root))
    ]
