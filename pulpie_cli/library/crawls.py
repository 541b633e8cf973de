"""Find the crawls that a saved file belongs to. In the global library, they may overlap."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pulpie_cli.core.errors import LibraryError
from pulpie_cli.library.folder import Folder
from pulpie_cli.library.links import Rewrite, UrlLinker
from pulpie_cli.library.manifest import MANIFEST_NAME, Manifest, read_manifest
from pulpie_cli.library.pages import is_searched_folder
from pulpie_cli.library.project import PROJECT_FILE_NAME

# The search is breadth first, and docs lie near the top. This keeps it short in a large repository.
_MAX_SEARCHED_FOLDERS = 5000


def enclosing_crawls(path: Path, boundary: Path) -> Iterator[Path]:
    """Yield the folders within `boundary` whose manifests may list `path`, nearest first."""
    # In the global library, a crawl's top page stands beside its folder.
    for folder in (path.with_suffix(""), *path.parents):
        if folder.is_relative_to(boundary) and (folder / MANIFEST_NAME).is_file():
            yield folder


def nearest_crawl(path: Path) -> Path:
    """Return the folder of the crawl that `path` is in, or else its own folder."""
    crawls = (folder for folder in path.parents if (folder / MANIFEST_NAME).is_file())
    return next(crawls, path.parent)


def find_synced_folders(project: Path) -> Iterator[tuple[Path, str]]:
    """Yield each folder in a project that a sync has filled, with the name of its source."""
    waiting = deque([project])
    for _ in range(_MAX_SEARCHED_FOLDERS):
        if not waiting:
            return
        folder = waiting.popleft()
        with suppress(OSError, LibraryError):
            entries = {entry.name: entry for entry in os.scandir(folder)}
            if folder != project and PROJECT_FILE_NAME in entries:
                continue
            manifest = (
                read_manifest(Folder(folder), is_quiet=True) if MANIFEST_NAME in entries else None
            )
            if manifest and manifest.name:
                yield folder, manifest.name
            waiting += (
                folder / name for name in sorted(entries) if is_searched_folder(entries[name])
            )


class OverlappingCrawls:
    """The other crawls of `library` that list pages of the crawl in `folder`."""

    def __init__(self, folder: Folder, library: Path | None) -> None:
        self._folder = folder
        self._library = library
        self._pages: dict[Path, set[Path]] = {}
        self.names: dict[Path, dict[str, str]] = {}
        """For each crawl that `sharing` has returned, its manifest's names relative to `folder`."""

    def sharing(self, name: str) -> tuple[Path, ...]:
        """Return the folders of the other crawls that list the page `name`."""
        if self._library is None:
            return ()
        path = self._folder.locate(name)
        return tuple(
            crawl
            for crawl in enclosing_crawls(path, self._library)
            if crawl != self._folder.path and path in self._pages_of(crawl)
        )

    def _pages_of(self, crawl: Path) -> set[Path]:
        if crawl not in self._pages:
            manifest = read_manifest(Folder(crawl, boundary=self._library)) or Manifest("", "")
            self._pages[crawl] = {
                Path(os.path.normpath(crawl / page.path)) for page in manifest.pages
            }
            self.names[crawl] = {
                key: self._folder.name_of(crawl / name) for key, name in manifest.names.items()
            }
        return self._pages[crawl]


class CrawlLinker:
    """Links a page to all that any of its crawls has saved, so that each crawl writes it alike."""

    def __init__(self, folder: Folder, manifest: Manifest, library: Path | None) -> None:
        self._path = folder.path
        self._overlaps = OverlappingCrawls(folder, library)
        self._names = manifest.names
        self._linkers: dict[tuple[Path, ...], UrlLinker] = {}

    def rewriter_for(self, name: str) -> Rewrite:
        """Return the function that rewrites the links of the page `name`."""
        others = self._overlaps.sharing(name)
        if others not in self._linkers:
            names: dict[str, str] = {}
            # Where they differ, as each has its own copy of an image, the innermost decides.
            for crawl in sorted([self._path, *others]):
                names |= self._names if crawl == self._path else self._overlaps.names[crawl]
            self._linkers[others] = UrlLinker(names, self._path.as_posix())
        return self._linkers[others].rewriter_for(name)
