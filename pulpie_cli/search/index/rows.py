"""What the index holds of one page."""

import os
import posixpath
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from pulpie_cli.library.pages import SavedPage
from pulpie_cli.search.fields import LINK, fields_of
from pulpie_cli.search.index.store import passage_hash
from pulpie_cli.search.passages import passages
from pulpie_cli.search.release_notes import is_history
from pulpie_cli.text.layout import PATH_SEPARATOR, Layout

Row = dict[str, Any]
Link = tuple[bytes, str, str]
"""The file that it leads to, its fragment and its text."""

_LONGEST_LABEL = 100


def of_page(page: SavedPage, path: str) -> tuple[list[Row], list[Link]]:
    """The passages and the links of the page at `path` in its folder."""
    return list(_passages(page)), list(_links(page, path))


def _passages(page: SavedPage) -> Iterator[Row]:
    layout = Layout(page.body)
    history = is_history(layout, page.title)
    reached: set[str] = set()
    for passage in passages(layout):
        # A link leads to the first passage under its heading; `#` alone is the top of the page.
        names = (name for each in passage.parents + passage.own for name in (each.slug, *each.ids))
        fragments = {f"#{name}" for name in ("", *names)} - reached
        reached |= fragments
        heading = PATH_SEPARATOR.join(each.text for each in passage.path)
        yield {
            **fields_of(passage, page.title, is_history=history)._asdict(),
            "line": page.body_line + passage.line,
            "anchor": passage.path[-1].anchor if passage.path else "",
            "fragments": "\n".join(sorted(fragments)),
            "heading": heading,
            "hash": passage_hash(page.title, heading, passage.text, is_history=history),
            "text": passage.text,
        }


def _links(page: SavedPage, path: str) -> Iterator[Link]:
    """The links to other pages of the folder."""
    for label, address in dict.fromkeys(LINK.findall(page.body)):
        file, _, fragment = address.strip("<>").partition("#")
        if file.endswith(".md") and ":" not in file and len(label) <= _LONGEST_LABEL:
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(file)))
            yield os.fsencode(target), f"#{unquote(fragment)}", label
