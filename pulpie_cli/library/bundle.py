"""A folder's pages, ready to stand one after another in one file."""

import math
import posixpath
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pulpie_cli.library import pages
from pulpie_cli.library.body import parsed
from pulpie_cli.library.folder import Folder
from pulpie_cli.library.links import as_destination, url_of, with_address
from pulpie_cli.library.manifest import read_manifest
from pulpie_cli.library.names import INDEX
from pulpie_cli.library.pages import SavedPage, read_head, read_page
from pulpie_cli.text import scan
from pulpie_cli.text.escaping import escape
from pulpie_cli.text.layout import Layout
from pulpie_cli.text.links import destination


class Bundle:
    """It holds the names of all pages, but the text of only one at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._names = {below + entry.name for below, entry in pages.scan(folder)}
        self._indexes = sorted(name for name in self._names if posixpath.basename(name) == INDEX)
        self._source_of = cache(self._read_source)
        self._images = {
            _joined(index, image.path): image.source
            for index in self._indexes
            if (manifest := read_manifest(Folder((folder / index).parent, boundary=folder)))
            for image in manifest.images
        }

    def __iter__(self) -> Iterator[SavedPage]:
        for name in self._in_order():
            page = read_page(self._folder / name)
            if page and not page.is_table_of_contents:
                yield replace(page, body=_headed(page, self._relinked(name, page)))

    def _in_order(self) -> list[str]:
        """Folder by folder: its index, the pages which that lists, then any others by name."""
        places: dict[str, tuple[list[str], float]] = {}
        for index in sorted(self._indexes, key=lambda name: name.count("/")):
            text = page.body if (page := read_page(self._folder / index)) else ""
            listed = (_name_in(index, text[start:end]) for start, end, _ in scan.any_links(text))
            for position, name in enumerate([index, *listed]):
                places.setdefault(name, (index.split("/")[:-1], position))
        return sorted(
            self._names,
            key=lambda name: (*places.get(name, (name.split("/")[:-1], math.inf)), name),
        )

    def _relinked(self, name: str, page: SavedPage) -> str:
        """Links to saved files lead to their sources; to other files, from the folder's top."""

        def change(written: str) -> str:
            if not (target := _name_in(name, written)):
                return written
            source = self._images.get(target) or self._source_of(target)
            return with_address(written, destination(source) if source else as_destination(target))

        layout = Layout(page.body.rstrip("\n") + "\n")
        text = _without_anchors(layout) if _is_web(page.source) else layout.markdown
        return parsed(text).relinked(change) + layout.closer

    def _read_source(self, name: str) -> str:
        page = read_head(self._folder / name) if name in self._names else None
        return page.source if page and _is_web(page.source) else ""


def _name_in(page: str, written: str) -> str:
    """The file that a link on `page` leads to; empty if the link is not relative."""
    try:
        parts = urlsplit(url_of(written))
    except ValueError:
        return ""
    if parts.scheme or parts.netloc or parts.path.startswith("/"):
        return ""
    return _joined(page, unquote(parts.path)) if parts.path else page


def _joined(page: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), path))


def _is_web(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def _without_anchors(layout: Layout) -> str:
    """Links lead to the site now, so these would only cost tokens."""
    markdown, kept, done = layout.markdown, [], 0
    for heading in layout.headings:
        if heading.ids:
            kept.append(markdown[done : heading.start])
            done = markdown.index("\n", heading.start) + 1
    return "".join(kept) + markdown[done:]


def _headed(page: SavedPage, text: str) -> str:
    """Its title, its source, then the rest."""
    title, _, rest = text.partition("\n")
    if not title.startswith("# "):
        title, rest = f"# {escape(page.title)}", text
    source = f"Source: {page.source}" if _is_web(page.source) else ""
    return "\n\n".join(filter(None, [title, source, rest.strip("\n")])) + "\n"
