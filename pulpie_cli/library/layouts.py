"""Find the layouts that crawls have learned, for a page that is read outside its crawl."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from pulpie_cli.core import settings
from pulpie_cli.core.document import SiteLayout
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.library.crawls import enclosing_crawls
from pulpie_cli.library.folder import Folder
from pulpie_cli.library.manifest import Manifest, read_manifest
from pulpie_cli.library.names import mirror_names, site_folder
from pulpie_cli.sources.crawl.scope import is_below
from pulpie_cli.web.page_keys import normalize_url, url_key


class LayoutStore:
    """The manifests of `folders`, and of the global library's crawls if `includes_library`."""

    def __init__(self, folders: Iterable[Path], *, includes_library: bool) -> None:
        self._folders = list(folders)
        self._library = settings.library_dir() if includes_library else None
        self._read = cache(self._read_manifest)

    def find(self, url: str) -> tuple[SiteLayout, ...]:
        """Return the layouts of the crawl that covers `url`, if there is one."""
        return next((layouts for _, layouts in self.find_crawls(url)), ())

    def find_crawls(self, url: str) -> Iterator[tuple[Path, tuple[SiteLayout, ...]]]:
        """Yield the folder and the layouts of each crawl that covers `url`, nearest first."""
        if not (url := normalize_url(url)):
            return
        folders = self._folders.copy()
        if self._library:
            file = self._library / site_folder(url) / mirror_names(url)[0]
            folders += enclosing_crawls(file, self._library)
        for folder in folders:
            manifest = self._read(folder)
            if manifest and manifest.layouts and is_below(url_key(url), url_key(manifest.root)):
                yield folder, manifest.layouts

    def _read_manifest(self, folder: Path) -> Manifest | None:
        with suppress(PulpieError):
            manifest = read_manifest(Folder(folder), is_quiet=True)
            return None if manifest and manifest.is_of_tree else manifest
        return None


def describe_layouts(folder: Path, layouts: Iterable[SiteLayout]) -> Iterator[str]:
    """Yield the lines that --explain shows for a crawl's layouts."""
    yield f"Learned layout, which crawl, sync and save use in {folder}:"
    for layout in layouts:
        values = layout._asdict() | {"drop": ", ".join(layout.drop)}
        yield "  " + "; ".join(f"{key}: {value}" for key, value in values.items() if value)
