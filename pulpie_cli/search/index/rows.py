"""Turn one page into rows of the index.

Worker processes run this, and it is apart from the writer so that they import less.
"""

import os
import posixpath
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from pulpie_cli.library.pages import SavedPage
from pulpie_cli.search.features import (
    PageTraits,
    PassageFeatures,
    extract_features,
    find_links,
    looks_like_release_notes,
)
from pulpie_cli.search.index.store import hash_passage
from pulpie_cli.search.inflection import page_language
from pulpie_cli.search.passages import split_passages
from pulpie_cli.text.anchors import scan_ids
from pulpie_cli.text.layout import PATH_SEPARATOR, Layout

PASSAGE_COLUMNS = {
    "hash": bytes,
    "line": int,
    "anchor": str,
    "fragments": str,
    "heading": str,
    **PassageFeatures.__annotations__,
    "text": str,
}

_MAX_LINK_TEXT_CHARS = 100
# A file of such a name is known by its folder's.
_DEFAULT_PAGES = ("index", "_index", "readme", "home")


class PageRows(NamedTuple):
    """What the index stores of a page."""

    language: str
    passages: list[tuple[object, ...]]
    """The values of PASSAGE_COLUMNS."""
    links: list[tuple[bytes, str, str]]
    """Each link's target file, fragment and text."""


def build_rows(page: SavedPage, path: str) -> PageRows:
    """Return the rows of a page, whose `path` is relative to its folder."""
    layout, file = Layout(page.body), PurePosixPath(path)
    traits = PageTraits(
        title=page.title,
        names=(file.parent.name if file.stem.lower() in _DEFAULT_PAGES else file.stem, *page.tags),
        language=page_language(page.body, page.language),
        is_release_notes=looks_like_release_notes(layout, page.title),
    )
    passages = _passage_rows(layout, traits, page.body_line)
    return PageRows(traits.language, list(passages), list(_link_rows(page, path)))


def _passage_rows(layout: Layout, page: PageTraits, body_line: int) -> Iterator[tuple[object, ...]]:
    seen_fragments: set[str] = set()
    for passage in split_passages(layout):
        # A link leads to the first passage under its heading; `#` alone is the top of the page.
        headings = passage.parents + passage.headings
        anchors = [anchor for heading in headings for anchor in (heading.slug, *heading.ids)]
        anchors += scan_ids(layout.markdown, passage.start, passage.end)
        fragments = {f"#{anchor}" for anchor in ("", *anchors)} - seen_fragments
        seen_fragments |= fragments
        path = PATH_SEPARATOR.join(heading.text for heading in passage.heading_path)
        yield (
            hash_passage(page.title, path, passage.text, is_release_notes=page.is_release_notes),
            body_line + passage.line,
            passage.heading_path[-1].anchor if passage.heading_path else "",
            "\n".join(sorted(fragments)),
            path,
            *extract_features(passage, page),
            passage.text,
        )


def _link_rows(page: SavedPage, path: str) -> Iterator[tuple[bytes, str, str]]:
    """Yield the links to other pages of the folder."""

    @cache
    def resolve(file: str) -> bytes:
        target = posixpath.join(posixpath.dirname(path), unquote(file))
        return os.fsencode(posixpath.normpath(target))

    for label, destination in dict.fromkeys(find_links(page.body)):
        file, _, fragment = destination.strip("<>").partition("#")
        if file.endswith(".md") and ":" not in file and len(label) <= _MAX_LINK_TEXT_CHARS:
            yield resolve(file), f"#{unquote(fragment)}", label
