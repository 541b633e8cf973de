"""rm: remove saved pages."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pulpie_cli.core import settings
from pulpie_cli.core.errors import BadInput, LibraryError
from pulpie_cli.core.server_database import database_file
from pulpie_cli.library.crawls import nearest_crawl
from pulpie_cli.library.folder import Folder
from pulpie_cli.library.manifest import MANIFEST_NAME, Manifest, read_manifest
from pulpie_cli.library.names import RELEASE_FOLDER
from pulpie_cli.library.pages import (
    PageHeader,
    find_page,
    folders_to_search,
    is_on_site,
    saved_pages,
)
from pulpie_cli.library.project import Project, ProjectEntry, choose_project
from pulpie_cli.library.removal import check_removable, remove_pages, remove_source
from pulpie_cli.library.scope import Directories, Filters, as_list
from pulpie_cli.library.writer import LibraryWriter
from pulpie_cli.search.index.purge import purge_from_search
from pulpie_cli.web.page_keys import source_key

if TYPE_CHECKING:
    from pulpie_cli.commands.share_store import ShareSummary

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Removed:
    """A page that was removed, or in a dry run would be."""

    path: Path
    source: str
    title: str


def rm(
    pages: Iterable[Path | str] | Path | str = (),
    *,
    directory: Directories = None,
    site: Filters = None,
    source: Iterable[str] | str = (),
    is_global: bool = False,
    dry_run: bool = False,
    force: bool = False,
) -> list[Removed]:
    """Remove pages that pulpie saved, named by path, URL or folder, or all those of a `site`.

    Their crawl's index.md, manifest and links are kept right. If any page is not found, is not
    pulpie's or, without `force`, was edited, nothing is removed. `directory` and `site`
    may be lists.

    `source` undoes `add`: it removes the pages and the entry of each source of these names, from
    the nearest pulpie.yaml, or with `is_global` from the global library.
    """
    names = [str(pages)] if isinstance(pages, Path | str) else [str(page) for page in pages]
    sites = as_list(site)
    if sources := [source] if isinstance(source, str) else list(source):
        if names or sites or directory is not None:
            raise BadInput("--source removes whole sources.", remedy="Give it without pages.")
        project = choose_project(None, is_global=is_global)
        return _remove_sources(project, sources, dry_run=dry_run, force=force)
    if is_global:
        raise BadInput("--global says where a source is.", remedy="Name one with --source.")
    if not (names or sites) or not all(map(str.strip, names)):
        raise BadInput(
            "No page was named.", remedy="Give paths or URLs, or use --site or --source."
        )
    given = [directory] if isinstance(directory, Path | str) else directory or ()
    folders = [folder for each in given or (None,) for folder in folders_to_search(each)]
    selected = list(_select_pages(names, sites, folders))
    for page in selected:
        if directory and not any(map(page.path.is_relative_to, folders)):
            raise BadInput(
                f"{page.path} is not in {', '.join(map(str, folders))}.",
                remedy="Leave out -d, or change it.",
            )
        if not _is_on_any(page, sites):
            raise BadInput(
                f"{page.path} is not from {', '.join(sites)}.", remedy="Name the page or the site."
            )
    return _remove(selected, folders, dry_run=dry_run, force=force)


def list_remaining_shares(removed: Sequence[Removed]) -> list["ShareSummary"]:
    """Return the share links that still show these pages, or their URLs.

    The pages are gone whatever state server.db is in, so a failure to read it is only a warning.
    """
    if not database_file().exists():
        return []
    from pulpie_cli.commands.share_store import ShareStore  # Slow to import.

    library = settings.library_dir().resolve()
    inside = [page.path for page in removed if page.path.is_relative_to(library)]
    paths = {path.relative_to(library).as_posix() for path in inside}
    try:
        return ShareStore(database_file()).list_showing(paths, [page.source for page in removed])
    except LibraryError as error:
        _log.warning("Share links were not checked. %s", error)
        return []


def _remove_sources(
    project: Project, names: list[str], *, dry_run: bool, force: bool
) -> list[Removed]:
    from pulpie_cli.library.agents_file import update_agents_file
    from pulpie_cli.library.project_editor import remove_entry

    listed = project.read_if_any()
    entries = [project.find_entry(listed, name) for name in names]
    for entry in entries:
        remove_entry(project, entry.name, dry_run=True)
    manifests = {entry.name: dict(_manifests_of(entry, listed)) for entry in entries}
    pages = [page for entry in entries for page in _pages_of(entry, manifests[entry.name])]
    folders = [entry.directory for entry in entries]
    removed = _remove(pages, folders, dry_run=dry_run, force=force)
    if dry_run:
        return removed
    for entry in entries:
        for folder, manifest in manifests[entry.name].items():
            # The manifest and index.md are still there if the user had deleted a page.
            writer = LibraryWriter(folder, boundary=project.folder, force=force)
            with writer.lock():
                remove_source(writer, manifest)
        remove_entry(project, entry.name)
        LibraryWriter(project.folder).delete_if_empty(entry.directory)
    if not project.is_global:
        update_agents_file(project, create=False)
    return removed


def _manifests_of(
    entry: ProjectEntry, listed: Sequence[ProjectEntry]
) -> Iterator[tuple[Path, Manifest]]:
    """Yield a source's folders and their manifests, which may have the name that it had before."""
    others = {"", *(other.name for other in listed if other is not entry)}
    for folder in (
        () if entry.is_single_page else (entry.directory, entry.directory / RELEASE_FOLDER)
    ):
        manifest = read_manifest(Folder(folder), is_quiet=True)
        if manifest and manifest.is_damaged:
            raise LibraryError(
                f"{folder / MANIFEST_NAME} is damaged, so the pages of {entry.name} are not known.",
                remedy=f"Run pulpie sync {entry.name} to rebuild it, or delete the folder.",
            )
        if manifest and manifest.name not in others:
            yield folder, manifest


def _pages_of(entry: ProjectEntry, manifests: Mapping[Path, Manifest]) -> Iterator[PageHeader]:
    """Yield the pages that a source has saved, and none that only shares its folder."""
    listed = {folder / page.path for folder in manifests for page in manifests[folder].pages}
    for page in saved_pages(entry.directory):
        is_own = entry.is_single_page and source_key(page.source) == source_key(entry.target)
        if page.is_ours and (is_own or page.path in listed):
            yield page


def _remove(
    pages: Iterable[PageHeader], folders: Sequence[Path], *, dry_run: bool, force: bool
) -> list[Removed]:
    chosen = {page.path: page for page in pages}
    by_root = defaultdict(list)
    for path in chosen:
        root = next((folder for folder in folders if path.is_relative_to(folder)), None)
        by_root[root or nearest_crawl(path)].append(path)
    writers = {
        LibraryWriter(root, force=force, dry_run=dry_run): paths for root, paths in by_root.items()
    }
    for writer, paths in writers.items():
        check_removable(writer, paths)
    if not dry_run:
        for writer, paths in writers.items():
            remove_pages(writer, {path: chosen[path].source for path in paths})
        try:
            _forget([page.source for page in chosen.values() if page.source])
        finally:
            purge_from_search(chosen)
    return [Removed(page.path, page.source, page.title) for page in chosen.values()]


def _forget(sources: list[str]) -> None:
    """Remove the text of pages from the cache."""
    from pulpie_cli.pipeline.cache import forget_conversions
    from pulpie_cli.pipeline.checkpoint import forget_checkpoints
    from pulpie_cli.web.cache import forget_urls

    forget_conversions(sources)
    forget_checkpoints(sources)
    forget_urls(sources)


def _select_pages(
    names: list[str], sites: list[str], folders: Sequence[Path]
) -> Iterator[PageHeader]:
    for name in names:
        if os.path.isdir(name):  # noqa: PTH112 (Path.is_dir raises on too long a name)
            yield from _pages_in([Path(name).resolve()], sites)
            continue
        page = find_page(name, folders, anywhere=True)
        if page.is_table_of_contents:
            raise BadInput(
                f"{page.path} is a crawl's table of contents.",
                remedy="To remove the crawl, name its folder.",
            )
        yield page
    if not names:
        yield from _pages_in(folders, sites)


def _is_on_any(page: PageHeader, sites: list[str]) -> bool:
    return not sites or any(is_on_site(page.source, site) for site in sites)


def _pages_in(folders: Sequence[Path], sites: list[str]) -> list[PageHeader]:
    pages = (page for folder in folders for page in saved_pages(folder) if page.is_ours)
    if found := [page for page in pages if _is_on_any(page, sites)]:
        return found
    of_site = f" of {', '.join(sites)}" if sites else ""
    raise LibraryError(
        f"pulpie has saved nothing{of_site} in {', '.join(map(str, folders))}.",
        remedy="See what is there with `pulpie ls --summary`.",
    )
