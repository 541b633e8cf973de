"""What the index holds of one page."""

import hashlib
import os
import posixpath
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from pulpie_cli.library.index.pages import SavedPage
from pulpie_cli.sections.fields import LINK, fields_of
from pulpie_cli.sections.history import is_history
from pulpie_cli.sections.layout import Layout
from pulpie_cli.sections.passages import Passage, passages

Row = dict[str, Any]

_SEPARATOR = " > "
_LONGEST_LABEL = 100


def digest(*texts: str) -> bytes:
    return hashlib.blake2b("\0".join(texts).encode(errors="replace"), digest_size=12).digest()


def passage_rows(page: SavedPage) -> Iterator[Row]:
    layout = Layout(page.body)
    history = is_history(layout, page.title)
    for number, passage in enumerate(passages(layout)):
        heading = _SEPARATOR.join(each.text for each in passage.path)
        yield {
            **fields_of(passage, page.title, is_history=history)._asdict(),
            "line": page.body_line + passage.line,
            "anchor": passage.path[-1].anchor if passage.path else "",
            "fragments": "\n".join(_fragments(passage, number)),
            "heading": heading,
            "hash": digest(page.title, heading, passage.text),
            "text": passage.text,
        }


def _fragments(passage: Passage, number: int) -> Iterator[str]:
    """The fragments by which links reach a passage; `#` alone is the top of the page."""
    if number == 0:
        yield "#"
    if passage.opens_section:
        for heading in passage.parents + passage.own:
            if heading.start >= passage.start:
                yield from (f"#{name}" for name in (heading.slug, *heading.ids))


def link_rows(page: SavedPage, path: str) -> Iterator[Row]:
    """The links to other pages of the folder, from the page at `path` in it."""
    for label, address in dict.fromkeys(LINK.findall(page.body)):
        file, _, fragment = address.strip("<>").partition("#")
        if file.endswith(".md") and ":" not in file and len(label) <= _LONGEST_LABEL:
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(file)))
            yield {
                "target": os.fsencode(target),
                "fragment": f"#{unquote(fragment)}",
                "label": label,
            }
