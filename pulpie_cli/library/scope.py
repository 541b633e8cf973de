"""Decide which pages `ls`, `grep` and `cat` look at, and which source each page is from."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from pulpie_cli.core import settings
from pulpie_cli.core.errors import BadInput
from pulpie_cli.library.manifest import read_manifest_header
from pulpie_cli.library.pages import (
    PageHeader,
    folders_to_search,
    is_on_site,
    is_page_name,
    saved_pages,
    site_name,
)
from pulpie_cli.library.project import project_folders

Directories = Path | str | Sequence[Path | str] | None
"""One or more folders or Markdown files; None for the default folders."""
Filters = str | Sequence[str] | None
"""One or more values, of which a page must match any; None for no filter."""

_MAX_NAMED_SOURCES = 30
_SOURCE_AND_VERSION = re.compile(r"(.+?)(?:@(.+))?", re.DOTALL)
_PACKAGE_SEPARATORS = re.compile(r"[-_.]+")


@dataclass(frozen=True, slots=True, order=True)
class SourceLabel:
    """The source that a page is from: one that was added, or else the page's site."""

    name: str
    """Empty for Markdown that is in no source and names no URL."""
    version: str = ""
    match: str = ""
    package: str = ""

    def __str__(self) -> str:
        return format_source(self.name, self.version)

    def is_selected_by(self, selector: str) -> bool:
        """Tell whether `NAME` or `NAME@VERSION` names it. `flask@3` names every 3.x."""
        parts = _SOURCE_AND_VERSION.fullmatch(selector.strip())
        names = filter(None, (self.name, self.package, self.package.partition(":")[2]))
        if not parts or _fold_name(parts[1]) not in map(_fold_name, names):
            return False
        own, asked = (f"{text.removeprefix('v')}." for text in (self.version, parts[2] or ""))
        return not parts[2] or own.startswith(asked)


def format_source(name: str, version: str) -> str:
    """Return a source as `--source` takes it."""
    return f"{name}@{version}" if version else name


def format_sources(sources: Sequence[object]) -> str:
    """List sources on one line. Of very many, count the rest."""
    rest = len(sources) - _MAX_NAMED_SOURCES
    listed = ", ".join(map(str, sources[:_MAX_NAMED_SOURCES]))
    return f"{listed} and {rest:,} more" if rest > 0 else listed


def _fold_name(name: str) -> str:
    return _PACKAGE_SEPARATORS.sub("-", name.casefold())


class PageScope:
    """The pages of some folders that pass the filters by site and by source.

    A page is given as its folder, its path below that with forward slashes, and its URL.
    """

    def __init__(
        self, directory: Directories = None, *, site: Filters = None, source: Filters = None
    ) -> None:
        self._sites, self._selectors = as_list(site), as_list(source)
        self._label_of_folder = lru_cache(maxsize=None)(self._find_label)
        self._is_default = directory is None
        paths = [directory] if isinstance(directory, Path | str) else directory or ()
        self._files = {file.resolve() for file in map(_expand, paths) if is_page_file(file)}
        others = [path for path in paths if not is_page_file(_expand(path))]
        named = [folder for path in others for folder in folders_to_search(path)]
        self._whole_folders = named if paths else folders_to_search(None)
        wanted = dict.fromkeys([*self._whole_folders, *sorted(file.parent for file in self._files)])
        self._all_folders = [each for each in wanted if wanted.keys().isdisjoint(each.parents)]
        self.folders = tuple(filter(self._may_hold_selected_source, self._all_folders))
        """The folders to look in, none inside another."""

    def __str__(self) -> str:
        """Say where it looks. Of the default folders, a source's goes by its name."""
        whole = (folder for folder in self.folders if folder in self._whole_folders)
        places = [(self._is_default and self._label_of_folder(str(at))) or at for at in whole]
        filters = ", ".join([*self._selectors, *self._sites])
        return format_sources([*places, *sorted(self._files)]) + f" (only {filters})" * bool(
            filters
        )

    @property
    def is_filtered(self) -> bool:
        """Whether some pages of its folders may be left out."""
        return bool(self._sites or self._selectors or self._files)

    @property
    def has_source_filter(self) -> bool:
        return bool(self._selectors)

    @property
    def folders_by_priority(self) -> list[Path]:
        """The folders, with the project's before the global library."""
        return sorted(self.folders, key=lambda folder: folder == self.global_library)

    @cached_property
    def global_library(self) -> Path | None:
        """The global library, if it is searched beside a project's folders."""
        is_beside_project = self._is_default and len(self.folders) > 1
        return settings.library_dir().resolve() if is_beside_project else None

    def find_project_copy(self, folder: Path, label: SourceLabel) -> SourceLabel | None:
        """Return the project's source that a source of the global library has the name of."""
        if folder != self.global_library:
            return None
        own = (self._label_of_folder(str(each)) for each in self.folders if each != folder)
        return next((each for each in own if each and each.name == label.name), None)

    def includes(self, folder: Path, file: str, url: str) -> bool:
        """Tell whether a page passes the filters."""
        if self._sites and not any(is_on_site(url, site) for site in self._sites):
            return False
        if self._selectors and not self._is_selected(self.label(folder, file, url)):
            return False
        if not self._files:
            return True
        path = folder / file
        return path in self._files or any(map(path.is_relative_to, self._whole_folders))

    def label(self, folder: Path, file: str, url: str) -> SourceLabel:
        """Return the source of a page."""
        parent = os.path.join(folder, file.rpartition("/")[0])  # noqa: PTH118 (Path is slow)
        return self._label_of_folder(parent) or SourceLabel(site_name(url))

    def pages(self) -> Iterator[tuple[str, PageHeader, SourceLabel]]:
        """Yield each included page in order, with its path below its folder, and its source."""
        seen = set()
        for folder in self.folders:
            for page in saved_pages(folder):
                file = page.path.relative_to(folder).as_posix()
                seen.add(label := self.label(folder, file, page.source))
                if self.includes(folder, file, page.source):
                    yield file, page, label
        self.require_sources(seen)

    def label_path(self, path: Path, url: str) -> SourceLabel:
        """Return the source of the page in any file."""
        return self.label(path.parent, path.name, url)

    def require_sources(self, present: Iterable[SourceLabel]) -> None:
        """Raise if a source that was asked for is not among those that the pages are from."""
        if not self._selectors:
            return
        own_labels = (self._label_of_folder(str(folder)) for folder in self._all_folders)
        labels = sorted(label for label in {*present, *own_labels} if label and label.name)
        for selector in self._selectors:
            if not any(label.is_selected_by(selector) for label in labels):
                known = f"Name one of {format_sources(labels)}, or add" if labels else "Add"
                raise BadInput(
                    f"No saved source is {selector!r}.", remedy=f"{known} it with `pulpie add`."
                )

    def _is_selected(self, label: SourceLabel) -> bool:
        return any(map(label.is_selected_by, self._selectors))

    def _may_hold_selected_source(self, folder: Path) -> bool:
        """Rule out the folder of another source, so that its index is not even opened."""
        label = self._label_of_folder(str(folder)) if self._selectors else None
        if not label or self._is_selected(label):
            return True
        inner = project_folders(Path.cwd()) if self._is_default else self._whole_folders
        return any(folder in other.parents for other in inner)

    def _find_label(self, folder: str) -> SourceLabel | None:
        """Return the source that the nearest manifest names, if it names one."""
        path = Path(folder)
        if (manifest := read_manifest_header(path)) is None:
            return None if path == path.parent else self._label_of_folder(str(path.parent))
        if found := manifest.provenance:
            return SourceLabel(
                manifest.name or path.name, found.version, found.match, found.package
            )
        return SourceLabel(manifest.name, match="unversioned") if manifest.name else None


def is_page_file(path: Path) -> bool:
    """Tell whether a path is a Markdown or reST file."""
    return is_page_name(path.name) and os.path.isfile(path)  # noqa: PTH113 (as in `pages`)


def _expand(path: Path | str) -> Path:
    return settings.expand_home(settings.parse_directory(path))


def as_list(values: Filters) -> list[str]:
    """Return the values of a filter that are not empty."""
    return list(filter(None, [values] if isinstance(values, str) else values or ()))
