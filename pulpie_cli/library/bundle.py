"""Prepare a folder's pages to be concatenated into one file."""

import math
import posixpath
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pulpie_cli.library import pages
from pulpie_cli.library.folder import Folder
from pulpie_cli.library.links import quote_path, replace_url
from pulpie_cli.library.manifest import read_manifest
from pulpie_cli.library.names import INDEX
from pulpie_cli.library.pages import SavedPage, read_head, read_page
from pulpie_cli.pipeline.body import link_url, parse_body
from pulpie_cli.text import scan
from pulpie_cli.text.anchors import remove_anchors
from pulpie_cli.text.escaping import escape
from pulpie_cli.text.layout import Layout
from pulpie_cli.text.links import format_destination


class Bundle:
    """The pages of a folder in reading order. Only one is in memory at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._names = {below + entry.name for below, entry in pages.scan_markdown_files(folder)}
        self._indexes = sorted(name for name in self._names if posixpath.basename(name) == INDEX)
        self._source_of = cache(self._read_source)
        self._images = {
            _resolve_path(index, image.path): image.source
            for index in self._indexes
            if (manifest := read_manifest(Folder((folder / index).parent, boundary=folder)))
            for image in manifest.images
        }

    def __iter__(self) -> Iterator[SavedPage]:
        for name in self.sorted_names():
            page = read_page(self._folder / name)
            if page and not page.is_table_of_contents:
                yield replace(page, body=_add_header(page, self._relink(name, page)))

    def sorted_names(self) -> list[str]:
        """Sort folder by folder: its index, the pages which that lists, then any others by name."""
        places: dict[str, tuple[list[str], float]] = {}
        for index in sorted(self._indexes, key=lambda name: name.count("/")):
            text = page.body if (page := read_page(self._folder / index)) else ""
            listed = (
                _link_target(index, text[start:end]) for start, end, _ in scan.parse_links(text)
            )
            for position, name in enumerate([index, *listed]):
                places.setdefault(name, (index.split("/")[:-1], position))
        return sorted(
            self._names,
            key=lambda name: (*places.get(name, (name.split("/")[:-1], math.inf)), name),
        )

    def _relink(self, name: str, page: SavedPage) -> str:
        """Point links to saved files at their sources, and make others relative to the top."""

        def rewrite(link: str) -> str:
            if not (target := _link_target(name, link)):
                return link
            source = self._images.get(target) or self._source_of(target)
            return replace_url(link, format_destination(source) if source else quote_path(target))

        layout = Layout(page.body.rstrip("\n") + "\n")
        # Anchors would only cost tokens, once links lead to the site.
        text = remove_anchors(layout.markdown) if _is_web(page.source) else layout.markdown
        return parse_body(text).relink(rewrite) + layout.closer

    def _read_source(self, name: str) -> str:
        page = read_head(self._folder / name) if name in self._names else None
        return page.source if page and _is_web(page.source) else ""


def _link_target(page: str, link: str) -> str:
    """Return the file that a link on `page` leads to; nothing if the link is not relative."""
    try:
        parts = urlsplit(link_url(link))
    except ValueError:
        return ""
    if parts.scheme or parts.netloc or parts.path.startswith("/"):
        return ""
    return _resolve_path(page, unquote(parts.path)) if parts.path else page


def _resolve_path(page: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), path))


def _is_web(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def _add_header(page: SavedPage, text: str) -> str:
    """Start a page's text with its title and its source."""
    title, _, rest = text.partition("\n")
    if not title.startswith("# "):
        title, rest = f"# {escape(page.title)}", text
    source = f"Source: {page.source}" if _is_web(page.source) else ""
    return "\n\n".join(filter(None, [title, source, rest.strip("\n")])) + "\n"
