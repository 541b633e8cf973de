"""The record of which files belong to a crawl. It holds nothing that a redeploy would change."""

import json
import logging
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from pulpie_cli.core.errors import LibraryError, Protected
from pulpie_cli.library.folder import Folder
from pulpie_cli.text.strings import one_line
from pulpie_cli.web.page_keys import normalize_url, url_key

_log = logging.getLogger(__name__)

FILE_NAME = ".pulpie.json"
FORMAT = 1

# A manifest may come from a stranger's repository, so it can name only what we would write.
_PAGE_PATH = re.compile(r"(\.\./)?([^./\\:][^/\\:]*/)*[^./\\:][^/\\:]*\.md")
_IMAGE_PATH = re.compile(r"images/[^./\\:]+-[0-9a-f]{8}\.\w+")


class Page(NamedTuple):
    path: str
    source: str
    title: str


class Alias(NamedTuple):
    """Another URL of the page at `path`."""

    path: str
    source: str


class Image(NamedTuple):
    path: str
    source: str
    hash: str


@dataclass(frozen=True, slots=True)
class Manifest:
    url: str
    """Where the crawl starts, as the user gave it."""
    root: str
    """The origin and path prefix that it covers."""
    name: str = ""
    """The source's name in pulpie.yaml."""
    written_by: str = ""
    """The version of pulpie that last changed a page."""
    unfinished: bool = False
    """There may be pages in the folder that are not listed yet."""
    pages: tuple[Page, ...] = ()
    """In the order of the site's navigation."""
    aliases: tuple[Alias, ...] = ()
    images: tuple[Image, ...] = ()

    @property
    def names(self) -> dict[str, str]:
        """The file for the key of each URL that is saved."""
        rows: list[Image | Alias | Page] = [*self.images, *self.aliases, *self.pages]
        return {url_key(row.source): row.path for row in rows}


def read_manifest(folder: Folder, *, is_quiet: bool = False) -> Manifest | None:
    """A damaged manifest is read as an unfinished one that lists nothing and has no `url`."""
    file = folder.look(FILE_NAME)
    if file is None:
        return None
    try:
        record = json.loads(file.text)
        if record["format"] > FORMAT:
            raise LibraryError(
                f"{file.path} was written by a newer pulpie, in format {record['format']}; "
                f"this one reads up to format {FORMAT}.",
                remedy="Upgrade pulpie.",
            )
        return _from_record(record, folder)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        if not is_quiet:
            _log.warning("%s is damaged; a crawl rebuilds it from the pages.", file.path)
        return Manifest("", "", unfinished=True)


def write_manifest(folder: Folder, manifest: Manifest) -> bool:
    """Write it with one row a line, for small diffs. Returns whether the file changed.

    A file that says the same is left alone, whatever its layout or a later version's keys.
    """
    head = {
        "format": FORMAT,
        "name": manifest.name,
        "url": manifest.url,
        "root": manifest.root,
        "written_by": manifest.written_by,
        "unfinished": manifest.unfinished,
    }
    lines = [f'  "{key}": {_json(value)}' for key, value in head.items() if value]
    for key in ("pages", "aliases", "images"):
        if listed := ",\n".join(f"    {_json(row._asdict())}" for row in getattr(manifest, key)):
            lines.append(f'  "{key}": [\n{listed}\n  ]')
    text = "{\n" + ",\n".join(lines) + "\n}\n"
    old = folder.look(FILE_NAME)
    if old and (old.text == text or read_manifest(folder, is_quiet=True) == manifest):
        return False
    folder.write(FILE_NAME, text.encode())
    return True


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _from_record(record: Any, folder: Folder) -> Manifest:
    def rows(key: str, shape: re.Pattern[str], *more: str) -> list[list[str]]:
        found = [
            [row["path"], normalize_url(row["source"]), *(one_line(row[name]) for name in more)]
            for row in record.get(key, ())
        ]
        return [row for row in found if row[1] and _is_allowed(row[0], shape, folder)]

    url, root = normalize_url(record["url"]), normalize_url(record["root"])
    if not (url and root):
        raise ValueError("no web address")
    return Manifest(
        url=url,
        root=root,
        name=one_line(record.get("name", "")),
        written_by=one_line(record.get("written_by", "")),
        unfinished=bool(record.get("unfinished")),
        pages=tuple(map(Page._make, rows("pages", _PAGE_PATH, "title"))),
        aliases=tuple(map(Alias._make, rows("aliases", _PAGE_PATH))),
        images=tuple(map(Image._make, rows("images", _IMAGE_PATH, "hash"))),
    )


def _is_allowed(path: str, shape: re.Pattern[str], folder: Folder) -> bool:
    if not (shape.fullmatch(path) and path.isprintable()):
        return False
    try:
        return not path.startswith("../") or bool(folder.locate(path))
    except Protected:
        return False
