"""Read saved pages."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from pulpie_cli.core.errors import BadInput, LibraryError
from pulpie_cli.formats.window import Window
from pulpie_cli.library.pages import SavedPage, find_page, split_line_number
from pulpie_cli.library.scope import Directories, Filters, PageScope, SourceLabel
from pulpie_cli.search.excerpts import select_excerpt
from pulpie_cli.search.outline import select_line, select_section


@dataclass(frozen=True, slots=True)
class Reading:
    """A saved page, or the part of it that was asked for."""

    path: Path
    title: str
    source: str
    markdown: str
    next_offset: int | None
    """The `offset` that gives the rest; None when there is no more."""
    total_chars: int
    omitted: tuple[str, ...]
    """The headings that a query left out."""
    source_name: str = ""
    """The name of its source in pulpie.yaml, or else its site; empty if it has neither."""
    version: str = ""
    """The version of that source; empty if it has none."""


class PageTarget(NamedTuple):
    """A saved page, and the part of it that its name points to."""

    page: SavedPage
    label: SourceLabel
    anchor: str
    line: int | None


def cat(
    page: Path | str,
    *,
    directory: Directories = None,
    source: Filters = None,
    section: str | None = None,
    outline: bool = False,
    window: Window | None = None,
) -> Reading:
    """Read a saved page, named by its path or its URL, without frontmatter. It fetches nothing.

    `section` (an anchor, a heading or the name that a heading defines), or a `#fragment` on `page`,
    picks one section with its subsections, or the paragraph, list item or table row that has that
    anchor. `PATH:LINE` picks the section around that line, and `NAME > PARAMETER` as `section` one
    parameter. `outline` gives just the headings, each with its anchor. With `source`, a path may
    be relative to that source's folder.
    """
    target = find_saved_page(page, directory, source=source, anywhere=True)
    return select_reading(target, section or "", window or Window(), outline=outline)


def find_saved_page(
    page: Path | str, directory: Directories, *, source: Filters = None, anywhere: bool
) -> PageTarget:
    """Find a page by its path or URL, which may end in `#fragment` or `:LINE`.

    Unless `anywhere`, a path must be in the folders searched or be a page that pulpie saved.
    """
    name, fragment, line = str(page), "", None
    if not os.path.isfile(name):  # noqa: PTH113 (Path.is_file raises on too long a name)
        name, line = split_line_number(name)
    if not os.path.isfile(name):  # noqa: PTH113
        name, _, fragment = name.partition("#")
    if not name.strip():
        raise BadInput(
            "No page was named.",
            remedy="Give a path or a URL that `pulpie ls` lists or `pulpie grep` finds.",
        )
    scope = PageScope(directory, source=source)
    if not (saved := _find_in_scope(name, scope, anywhere=anywhere)):
        if anywhere and os.path.isdir(name):  # noqa: PTH112
            raise BadInput(f"{name} is a folder.", remedy="List it with `pulpie ls`, or add --all.")
        raise LibraryError(
            f"No saved page is {name} in {scope}.",
            remedy="Look for it with `pulpie ls` or `pulpie grep`, or keep it with `pulpie save`.",
        )
    return PageTarget(saved, scope.label_path(saved.path, saved.source), unquote(fragment), line)


def _find_in_scope(name: str, scope: PageScope, *, anywhere: bool) -> SavedPage | None:
    """Find a page. If sources are chosen, its path may also be from the top of one of them."""
    if not scope.has_source_filter:
        with suppress(LibraryError):
            return find_page(name, scope.folders_by_priority, anywhere=anywhere)
        return None
    pages = {page.path: label for _, page, label in scope.pages()}
    tops = {label: path.parent for path, label in pages.items()}
    for path, label in pages.items():
        while not path.is_relative_to(tops[label]):
            tops[label] = tops[label].parent
    for folder in (*reversed(tops.values()), *scope.folders_by_priority):
        with suppress(LibraryError):
            if (saved := find_page(name, [folder], anywhere=anywhere)).path in pages:
                return saved
    return None


def select_reading(target: PageTarget, section: str, window: Window, *, outline: bool) -> Reading:
    """Return the part of a saved page that its name, `section`, `window` and `outline` select."""
    saved, markdown = target.page, target.page.body
    if target.line is not None:
        line = target.line - saved.body_line
        if line >= len(markdown.splitlines()):
            raise BadInput(f"{saved.path} has no line {target.line}.", remedy="Search it again.")
        markdown = select_line(markdown, max(line, 0), is_whole=bool(section or outline))
    section = section or (f"#{target.anchor}" if target.anchor else "")
    excerpt = select_excerpt(select_section(markdown, section, outline=outline), window)
    return Reading(
        saved.path,
        saved.title,
        saved.source,
        excerpt.markdown,
        excerpt.next_offset,
        excerpt.total_chars,
        excerpt.omitted,
        target.label.name,
        target.label.version,
    )


def cat_all(*, directory: Directories = None, source: Filters = None) -> Iterator[Reading]:
    """Yield each page of a folder, in the order of its index, as an llms-full.txt has it.

    A page starts with its title and its source, and links between pages lead to their sources.
    Without `directory`, it reads the global library and the folders of the nearest pulpie.yaml.
    """
    from pulpie_cli.library.bundle import Bundle

    scope, is_empty = PageScope(directory, source=source), True
    included = {page.path for _, page, _ in scope.pages()} if scope.is_filtered else None
    for page in (page for folder in scope.folders for page in Bundle(folder)):
        if included is None or page.path in included:
            is_empty, label = False, scope.label_path(page.path, page.source)
            text = page.body, None, len(page.body), ()
            yield Reading(page.path, page.title, page.source, *text, label.name, label.version)
    if is_empty:
        raise LibraryError(
            f"There are no pages in {scope}.",
            remedy="Name another folder, or fill it with `pulpie crawl`.",
        )
