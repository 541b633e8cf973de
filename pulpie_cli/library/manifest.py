"""The manifest, which lists the files of a source, and the index.md that is made from it.

A manifest holds nothing that a redeploy of the same site would change.
"""

import json
import logging
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple, get_args

from pulpie_cli.core.document import SiteLayout
from pulpie_cli.core.errors import LibraryError, Protected
from pulpie_cli.core.provenance import Match, Provenance
from pulpie_cli.library.folder import Folder
from pulpie_cli.text.strings import one_line
from pulpie_cli.web.page_keys import normalize_url, site_of, url_key

_log = logging.getLogger(__name__)

MANIFEST_NAME = ".pulpie.json"
# A crawl's manifest is of format 1, which every release reads. Format 2 has no `url` or `root`.
_CRAWL_FORMAT = 1
FORMAT = 2

# A manifest may come from a stranger's repository, so it can name only what pulpie would write.
_PAGE_PATH = re.compile(r"(\.\./)?([^./\\:][^/\\:]*/)*[^./\\:][^/\\:]*\.md")
_IMAGE_PATH = re.compile(r"images/[^./\\:]+-[0-9a-f]{8}\.\w+")
_SIMPLE_SELECTOR = (
    r"[a-z][a-z\d]*(?:[#.][A-Za-z_][\w-]*|\[role=[A-Za-z_][\w-]*\]|:(?:first|last)-of-type)*"
)
_SELECTOR = re.compile(
    rf"{_SIMPLE_SELECTOR}(?: [>+] {_SIMPLE_SELECTOR}){{0,32}}"
    r"|body:not\(:has\([a-z]+(?:, [a-z]+)*\)\)"
)
# Not the renderer's escaping, which may change: that would make a diff of every index.md.
_MARKUP = re.compile(r"[\\`*\[\]<~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")


class PageEntry(NamedTuple):
    path: str
    source: str
    title: str


class AliasEntry(NamedTuple):
    """Another URL of the page at `path`."""

    path: str
    source: str


class ImageEntry(NamedTuple):
    path: str
    source: str
    hash: str


@dataclass(frozen=True, slots=True)
class Manifest:
    """The contents of a .pulpie.json."""

    url: str
    """Where the crawl starts, as the user gave it; empty if the pages are from a tree of files."""
    root: str
    """The origin and path prefix that it covers."""
    name: str = ""
    """The source's name in pulpie.yaml."""
    written_by: str = ""
    """The version of pulpie that last changed a page."""
    unfinished: bool = False
    """There may be pages in the folder that are not listed yet."""
    pages: tuple[PageEntry, ...] = ()
    """In the order of the site's navigation."""
    aliases: tuple[AliasEntry, ...] = ()
    images: tuple[ImageEntry, ...] = ()
    layouts: tuple[SiteLayout, ...] | None = None
    """What the crawl has learned of the site's templates; None if it has not tried."""
    options: Mapping[str, str | list[str]] = field(default_factory=dict)
    """In the global library, the crawl's options as pulpie.yaml would have them."""
    provenance: Provenance | None = None
    """None for a crawl that is not the docs of a package."""

    @property
    def is_of_tree(self) -> bool:
        """Whether its pages are from a package, a repository, a folder or an archive."""
        return self.provenance is not None and not self.url

    @property
    def is_damaged(self) -> bool:
        return not (self.url or self.provenance)

    @property
    def source(self) -> str:
        """What the folder as a whole is a copy of."""
        return self.root or (self.provenance.origin if self.provenance else "")

    @property
    def names(self) -> dict[str, str]:
        """The file for the key of each URL that is saved."""
        entries: list[ImageEntry | AliasEntry | PageEntry] = [
            *self.images,
            *self.aliases,
            *self.pages,
        ]
        return {} if self.is_of_tree else {url_key(entry.source): entry.path for entry in entries}


def read_manifest(folder: Folder, *, is_quiet: bool = False) -> Manifest | None:
    """Read a folder's manifest. A damaged one is read as unfinished, empty and without `url`."""
    file = folder.read(MANIFEST_NAME)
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


def read_manifest_header(folder: Path) -> Manifest | None:
    """Read what a manifest says of its source, but not its long lists. None if it is unreadable."""
    file = folder / MANIFEST_NAME
    if not os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises if it may not look)
        return None
    try:
        header, cut, _ = file.read_bytes().partition(b'\n  "pages": [')
        record = json.loads(header + b'"pages": []}' if cut else header)
        provenance = _parse_provenance(record) if "origin" in record else None
        return Manifest("", "", one_line(record.get("name", "")), provenance=provenance)
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None


def format_manifest(manifest: Manifest) -> str:
    """Return the manifest as JSON with one entry a line, for small diffs."""
    header = {
        "format": FORMAT if manifest.is_of_tree else _CRAWL_FORMAT,
        "name": manifest.name,
        **(asdict(manifest.provenance) if manifest.provenance else {}),
        "url": manifest.url,
        "root": manifest.root,
        "options": manifest.options,
        "written_by": manifest.written_by,
        "unfinished": manifest.unfinished,
    }
    lines = [f'  "{key}": {_to_json(value)}' for key, value in header.items() if value]
    if manifest.layouts is not None:
        layouts = ({k: v for k, v in layout._asdict().items() if v} for layout in manifest.layouts)
        listed = ",".join(f"\n    {_to_json(layout)}" for layout in layouts)
        lines.append(f'  "layouts": [{listed}\n  ]')
    for key in ("pages", "aliases", "images"):
        if listed := ",\n".join(
            f"    {_to_json(entry._asdict())}" for entry in getattr(manifest, key)
        ):
            lines.append(f'  "{key}": [\n{listed}\n  ]')
    return "{\n" + ",\n".join(lines) + "\n}\n"


def format_index(manifest: Manifest) -> tuple[str, str]:
    """Return the title and Markdown of index.md: each page, under the page of its folder."""
    from pulpie_cli.library.links import quote_path  # Slow to import, and a search needs none.

    root = manifest.root
    subject = f"{site_of(root)}/{root.split('/', 3)[3]}".rstrip("/") if root else manifest.name
    title = f"Contents of {subject}"
    lines = [f"# {_escape_markup(title)}\n\n"]
    parents: list[str] = []
    for page in manifest.pages:
        while parents and not page.path.startswith(parents[-1]):
            parents.pop()
        label = _escape_markup(page.title or page.path)
        lines.append(f"{'  ' * len(parents)}- [{label}]({quote_path(page.path)})\n")
        parents.append(page.path.removesuffix(".md") + "/")
    return title, "".join(lines)


def _escape_markup(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _from_record(record: Any, folder: Folder) -> Manifest:
    provenance = _parse_provenance(record) if "origin" in record else None
    is_of_tree = provenance is not None and "url" not in record
    parse_source: Callable[[str], str] = one_line if is_of_tree else normalize_url

    def entries(key: str, path_pattern: re.Pattern[str], *text_keys: str) -> list[list[str]]:
        found = [
            [
                entry["path"],
                parse_source(entry["source"]),
                *(one_line(entry[name]) for name in text_keys),
            ]
            for entry in record.get(key, ())
        ]
        return [
            entry
            for entry in found
            if entry[1] and _is_allowed_path(entry[0], path_pattern, folder)
        ]

    url, root = (normalize_url(record.get(key, "")) for key in ("url", "root"))
    if not ((url and root) or is_of_tree):
        raise ValueError("no web address")
    return Manifest(
        url=url,
        root=root,
        name=one_line(record.get("name", "")),
        written_by=one_line(record.get("written_by", "")),
        unfinished=bool(record.get("unfinished")),
        pages=tuple(map(PageEntry._make, entries("pages", _PAGE_PATH, "title"))),
        aliases=tuple(map(AliasEntry._make, entries("aliases", _PAGE_PATH))),
        images=tuple(map(ImageEntry._make, entries("images", _IMAGE_PATH, "hash"))),
        layouts=tuple(filter(None, map(_parse_layout, record["layouts"])))
        if "layouts" in record
        else None,
        options={
            key: list(map(str, value)) if isinstance(value, list) else str(value)
            for key, value in record.get("options", {}).items()
        },
        provenance=provenance,
    )


def _parse_provenance(record: dict[str, Any]) -> Provenance:
    values: dict[str, Any] = {
        key.name: one_line(record[key.name]) for key in fields(Provenance) if key.name in record
    }
    if values["match"] not in get_args(Match):
        raise ValueError("unknown match")
    return Provenance(**values)


def _parse_layout(record: dict[str, Any]) -> SiteLayout | None:
    """Return None for a layout with any selector that pulpie would not have written."""
    texts = {key: str(record.get(key, "")) for key in SiteLayout._fields if key != "drop"}
    layout = SiteLayout(drop=tuple(map(str, record.get("drop", ()))), **texts)
    selectors = filter(None, (layout.detect, layout.content, layout.title, *layout.drop))
    return layout if all(map(_SELECTOR.fullmatch, selectors)) else None


def _is_allowed_path(path: str, path_pattern: re.Pattern[str], folder: Folder) -> bool:
    if not (path_pattern.fullmatch(path) and path.isprintable()):
        return False
    try:
        return not path.startswith("../") or bool(folder.locate(path))
    except Protected:
        return False
