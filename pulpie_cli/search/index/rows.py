"""Turn one page into rows of the index.

Worker processes run this, and it is apart from the writer so that they import less.
"""

import os
import posixpath
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from pulpie_cli.library.pages import SavedPage
from pulpie_cli.search.features import LINK, extract_features, looks_like_release_notes
from pulpie_cli.search.index.store import hash_passage
from pulpie_cli.search.passages import split_passages
from pulpie_cli.text.layout import PATH_SEPARATOR, Layout

PassageRow = dict[str, Any]
LinkRow = tuple[bytes, str, str]
"""A link's target file, fragment and text."""
PageRows = tuple[list[PassageRow], list[LinkRow]]

_MAX_LINK_TEXT_CHARS = 100


def build_rows(page: SavedPage, path: str) -> PageRows:
    """Return the passages and links of a page, whose `path` is relative to its folder."""
    return list(_passage_rows(page)), list(_link_rows(page, path))


def _passage_rows(page: SavedPage) -> Iterator[PassageRow]:
    layout = Layout(page.body)
    is_release_notes = looks_like_release_notes(layout, page.title)
    seen_fragments: set[str] = set()
    later_anchors = list(layout.find_anchors())[::-1]
    for passage in split_passages(layout):
        # A link leads to the first passage under its heading; `#` alone is the top of the page.
        headings = passage.parents + passage.headings
        anchors = [anchor for heading in headings for anchor in (heading.slug, *heading.ids)]
        while later_anchors and later_anchors[-1].start < passage.end:
            anchors.append(later_anchors.pop().id)
        fragments = {f"#{anchor}" for anchor in ("", *anchors)} - seen_fragments
        seen_fragments |= fragments
        path = PATH_SEPARATOR.join(heading.text for heading in passage.heading_path)
        yield {
            **extract_features(passage, page.title, is_release_notes=is_release_notes)._asdict(),
            "line": page.body_line + passage.line,
            "anchor": passage.heading_path[-1].anchor if passage.heading_path else "",
            "fragments": "\n".join(sorted(fragments)),
            "heading": path,
            "hash": hash_passage(page.title, path, passage.text, is_release_notes=is_release_notes),
            "text": passage.text,
        }


def _link_rows(page: SavedPage, path: str) -> Iterator[LinkRow]:
    """Yield the links to other pages of the folder."""
    for label, destination in dict.fromkeys(LINK.findall(page.body)):
        file, _, fragment = destination.strip("<>").partition("#")
        if file.endswith(".md") and ":" not in file and len(label) <= _MAX_LINK_TEXT_CHARS:
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(file)))
            yield os.fsencode(target), f"#{unquote(fragment)}", label
