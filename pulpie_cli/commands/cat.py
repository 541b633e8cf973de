"""Read saved pages."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from pulpie_cli.core.errors import BadInput, LibraryError
from pulpie_cli.formats.window import Window
from pulpie_cli.library.pages import SavedPage, find_page, folders_to_search
from pulpie_cli.search.excerpts import select_excerpt
from pulpie_cli.search.outline import select_section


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


def cat(
    page: Path | str,
    *,
    directory: Path | str | None = None,
    section: str | None = None,
    outline: bool = False,
    window: Window | None = None,
) -> Reading:
    """Read a saved page, named by its path or its URL, without frontmatter. It fetches nothing.

    `section` (an anchor or a heading), or a `#fragment` on `page`, picks one section with its
    subsections, or the paragraph, list item or table row that has that anchor. `outline` gives
    just the headings, each with its anchor.
    """
    saved, anchor = find_saved_page(page, directory, anywhere=True)
    return select_reading(saved, section or anchor, window or Window(), outline=outline)


def find_saved_page(
    page: Path | str, directory: Path | str | None, *, anywhere: bool
) -> tuple[SavedPage, str]:
    """Find a page by path or URL, and return it with the `#fragment` of that name.

    Unless `anywhere`, a path must be in the folders searched or be a page that pulpie saved.
    """
    name, fragment = str(page), ""
    if not os.path.isfile(name):  # noqa: PTH113 (Path.is_file raises on too long a name)
        name, _, fragment = name.partition("#")
    if not name.strip():
        raise BadInput("No page was named.", remedy="Give a path or a URL that `pulpie ls` lists.")
    return find_page(name, folders_to_search(directory), anywhere=anywhere), unquote(fragment)


def select_reading(saved: SavedPage, section: str, window: Window, *, outline: bool) -> Reading:
    """Return the part of a saved page that `section`, `window` and `outline` select."""
    excerpt = select_excerpt(select_section(saved.body, section, outline=outline), window)
    return Reading(
        saved.path,
        saved.title,
        saved.source,
        excerpt.markdown,
        excerpt.next_offset,
        excerpt.total_chars,
        excerpt.omitted,
    )


def cat_all(*, directory: Path | str | None = None) -> Iterator[Reading]:
    """Yield each page of a folder, in the order of its index, as an llms-full.txt has it.

    A page starts with its title and its source, and links between pages lead to their sources.
    Without `directory`, it reads the global library and the folders of the nearest pulpie.yaml.
    """
    from pulpie_cli.library.bundle import Bundle

    folders, is_empty = folders_to_search(directory), True
    for folder in folders:
        for page in Bundle(folder):
            is_empty = False
            yield Reading(page.path, page.title, page.source, page.body, None, len(page.body), ())
    if is_empty:
        raise LibraryError(
            f"There are no pages in {', '.join(map(str, folders))}.",
            remedy="Name another folder, or fill it with `pulpie crawl`.",
        )
