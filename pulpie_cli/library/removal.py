"""Remove saved pages, and every trace of them from their crawls."""

import posixpath
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from pulpie_cli.core.errors import Protected
from pulpie_cli.library.crawls import enclosing_crawls
from pulpie_cli.library.folder import Folder
from pulpie_cli.library.links import replace_url
from pulpie_cli.library.manifest import MANIFEST_NAME, Manifest, read_manifest
from pulpie_cli.library.names import INDEX
from pulpie_cli.library.writer import LibraryWriter
from pulpie_cli.pipeline.body import link_url, parse_body
from pulpie_cli.text import links


def check_removable(root: LibraryWriter, paths: list[Path]) -> None:
    """Raise if a file is not pulpie's or was edited, or if its crawl is of a later format."""
    for path in paths:
        if file := root.read(root.name_of(path)):
            root.check_removable(file)
    for crawl in _crawls_of(root, paths):
        read_manifest(Folder(crawl, boundary=root.path), is_quiet=True)


def remove_pages(root: LibraryWriter, sources: dict[Path, str]) -> None:
    """Remove files of `root` that `check_removable` has passed, each given with its source."""
    paths = set(sources)
    for crawl in _crawls_of(root, paths):
        writer = LibraryWriter(crawl, boundary=root.path, force=root.force)
        with writer.lock():
            _remove_from_crawl(writer, paths)
    for path in paths:
        root.delete(path)
    removed = {root.name_of(path): source for path, source in sources.items()}
    # A page that was saved by itself links within its directory, or its site's folder.
    for top in {name.partition("/")[0] if "/" in name else "" for name in removed}:
        for file in Folder(root.path / top, boundary=root.path).pages():
            with suppress(Protected):
                _restore_links(root, root.name_of(file.path), removed)


def remove_source(writer: LibraryWriter, manifest: Manifest) -> None:
    """Remove all that a manifest lists, and itself. If any page was edited, remove nothing."""
    files = [file for page in manifest.pages if (file := writer.read(page.path)) and file.is_ours]
    for file in files:
        writer.check_removable(file)
    for file in files:
        writer.delete(file.path)
    _remove_empty_crawl(writer, manifest)


def _crawls_of(root: Folder, paths: Iterable[Path]) -> list[Path]:
    return sorted({crawl for path in paths for crawl in enclosing_crawls(path, root.path)})


def _remove_from_crawl(writer: LibraryWriter, paths: set[Path]) -> None:
    manifest = read_manifest(writer)
    if manifest is None or manifest.is_damaged:
        return
    names = set(map(writer.name_of, paths))
    removed = {page.path: page.source for page in manifest.pages if page.path in names}
    if not removed:
        return
    # The files go first: a kill may leave an entry with no file, but never a file with no entry.
    for name in removed:
        writer.delete(writer.locate(name))
    manifest = replace(
        manifest,
        pages=tuple(page for page in manifest.pages if page.path not in removed),
        aliases=tuple(alias for alias in manifest.aliases if alias.path not in removed),
    )
    if not manifest.pages:
        _remove_empty_crawl(writer, manifest)
        return
    for page in manifest.pages:
        with suppress(Protected):
            _restore_links(writer, page.path, removed)
    with suppress(Protected):
        writer.save_index(manifest)
    writer.save_manifest(manifest)


def _remove_empty_crawl(writer: LibraryWriter, manifest: Manifest) -> None:
    for image in manifest.images:
        writer.remove_image(image.path, image.hash)
    with suppress(Protected):
        if index := writer.read(INDEX):
            writer.remove_page(index)
    writer.delete(writer.locate(MANIFEST_NAME))


def _restore_links(writer: LibraryWriter, name: str, removed: dict[str, str]) -> None:
    """Point the links of the page `name` that led to removed pages back at their sources."""
    file = writer.read(name)
    if file is None or not file.is_ours or file.is_edited:
        return
    parent = file.path.parent

    def rewrite(destination: str) -> str:
        url = link_url(destination)
        source = removed.get(writer.name_of(parent / unquote(url))) if url.endswith(".md") else None
        return (
            destination
            if source is None
            else replace_url(destination, links.format_destination(source))
        )

    if any(posixpath.basename(path) in file.body for path in removed):
        writer.relink_page(file, parse_body(file.body), rewrite)
