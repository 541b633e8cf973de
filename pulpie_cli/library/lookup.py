"""Finding the saved page that a user names."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from pulpie_cli.core.errors import LibraryError
from pulpie_cli.library.pages import Head, SavedPage, read_page, saved_pages
from pulpie_cli.web.page_keys import is_markdown


def find_page(name: str, folders: Sequence[Path], *, anywhere: bool) -> SavedPage:
    """By path, from here or from one of `folders`, else by URL, with or without its scheme."""
    if "://" not in name and (page := _by_path(name, folders, anywhere=anywhere)):
        return page
    if (head := _by_url(name, folders)) and (page := read_page(head.path)):
        return page
    raise LibraryError(
        f"No saved page is {name} in {', '.join(map(str, folders))}.",
        remedy="See what is there with `pulpie ls`, or keep the page with `pulpie save`.",
    )


def _by_path(name: str, folders: Sequence[Path], *, anywhere: bool) -> SavedPage | None:
    for base in (Path(), *folders):
        for written in (name, f"{name}.md"):
            path = base / written
            if not os.path.isfile(path) or not is_markdown(path.resolve().name):  # noqa: PTH113
                continue
            path = path.resolve()
            page = read_page(path)
            if page and (anywhere or page.is_ours or any(map(path.is_relative_to, folders))):
                return page
    return None


def _by_url(url: str, folders: Sequence[Path]) -> Head | None:
    likely, wanted = None, _loosely(url)
    for folder in folders:
        for page in saved_pages(folder):
            if page.source == url:
                return page
            if not likely and page.source and _loosely(page.source) == wanted:
                likely = page
    return likely


def _loosely(url: str) -> str:
    """What is the same in the ways that people write one address."""
    host, _, path = unquote(url.partition("#")[0]).split("://", 1)[-1].partition("/")
    path = path.removesuffix(".html").removesuffix("index").rstrip("/")
    return f"{host.rpartition('@')[2].lower().removeprefix('www.')}/{path}"
