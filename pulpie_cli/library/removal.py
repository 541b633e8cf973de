"""Removing saved pages, and every trace of them from their crawls."""

import posixpath
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from pulpie_cli.core.errors import Protected
from pulpie_cli.core.files import lock_path, remove_temporary_files
from pulpie_cli.library.body import parsed
from pulpie_cli.library.contents import write_contents
from pulpie_cli.library.crawls import crawls_around
from pulpie_cli.library.folder import Folder
from pulpie_cli.library.links import url_of, with_address
from pulpie_cli.library.manifest import FILE_NAME, Manifest, read_manifest, write_manifest
from pulpie_cli.library.names import INDEX
from pulpie_cli.text.links import destination


def check_removable(root: Folder, paths: list[Path]) -> None:
    """Raise if a file is not ours or was edited, or if its crawl is of a later format."""
    for path in paths:
        if file := root.look(root.name_of(path)):
            root.require_changeable(file)
    for crawl in _crawls_of(root, paths):
        read_manifest(Folder(crawl, boundary=root.path), is_quiet=True)


def remove_pages(root: Folder, sources: dict[Path, str]) -> None:
    """Remove files of `root` that `check_removable` has passed, each given with its source."""
    paths = set(sources)
    for crawl in _crawls_of(root, paths):
        with lock_path(crawl):
            remove_temporary_files(crawl)
            _leave(Folder(crawl, boundary=root.path), paths)
    for path in paths:
        root.unlink(path)
    gone = {root.name_of(path): source for path, source in sources.items()}
    # A page that was saved by itself links within its directory, or its site's folder.
    for top in {name.partition("/")[0] if "/" in name else "" for name in gone}:
        for file in Folder(root.path / top, boundary=root.path).pages():
            with suppress(Protected):
                _unlink_from(root, root.name_of(file.path), gone)


def _crawls_of(root: Folder, paths: Iterable[Path]) -> list[Path]:
    return sorted({crawl for path in paths for crawl in crawls_around(path, root.path)})


def _leave(folder: Folder, paths: set[Path]) -> None:
    manifest = read_manifest(folder)
    if manifest is None or not manifest.url:
        return
    names = set(map(folder.name_of, paths))
    gone = {page.path: page.source for page in manifest.pages if page.path in names}
    if not gone:
        return
    # The files go first: a kill may leave a row with no file, but never a file with no row.
    for name in gone:
        folder.unlink(folder.locate(name))
    manifest = replace(
        manifest,
        pages=tuple(page for page in manifest.pages if page.path not in gone),
        aliases=tuple(alias for alias in manifest.aliases if alias.path not in gone),
    )
    if not manifest.pages:
        _dissolve(folder, manifest)
        return
    for page in manifest.pages:
        with suppress(Protected):
            _unlink_from(folder, page.path, gone)
    with suppress(Protected):
        write_contents(folder, manifest)
    write_manifest(folder, manifest)


def _dissolve(folder: Folder, manifest: Manifest) -> None:
    for image in manifest.images:
        folder.remove_image(image.path, image.hash)
    with suppress(Protected):
        if index := folder.look(INDEX):
            folder.remove(index)
    folder.unlink(folder.locate(FILE_NAME))


def _unlink_from(folder: Folder, name: str, gone: dict[str, str]) -> None:
    """Lead the links of a page that stays back to the site, where they led to pages that go."""
    file = folder.look(name)
    if file is None or not file.is_ours or file.is_edited:
        return
    if any(posixpath.basename(path) in file.body for path in gone):
        folder.rewrite(file, parsed(file.body).relinked(_to_site(folder, name, gone)))


def _to_site(folder: Folder, name: str, gone: dict[str, str]) -> Callable[[str], str]:
    here = folder.locate(name).parent

    def change(written: str) -> str:
        url = url_of(written)
        source = gone.get(folder.name_of(here / unquote(url))) if url.endswith(".md") else None
        if source is None:
            return written
        return with_address(written, destination(source))

    return change
