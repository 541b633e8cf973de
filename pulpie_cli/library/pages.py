"""List, read and find the Markdown files of a library."""

import logging
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from pulpie_cli.core import settings
from pulpie_cli.core.errors import BadInput, LibraryError
from pulpie_cli.core.files import read_text
from pulpie_cli.library import frontmatter
from pulpie_cli.library.project import project_folders
from pulpie_cli.text.decoding import decode
from pulpie_cli.text.frontmatter import frontmatter_values, parse_frontmatter
from pulpie_cli.text.layout import MAX_HEADING_CHARS, Layout
from pulpie_cli.text.rst import outline_rst
from pulpie_cli.text.strings import one_line, strip_controls
from pulpie_cli.web.page_keys import is_markdown, site_of

_log = logging.getLogger(__name__)

_IGNORED_FOLDERS = ("node_modules", "__pycache__", "site-packages")
MAX_PAGE_BYTES = 50_000_000
_TAG_KEYS = ("tags", "keywords", "aliases", "alias")
# Enough for nearly all frontmatter.
_HEAD_BYTES = 1024
# A page with no title in its frontmatter is named for a heading this near its top.
_TITLE_WITHIN_CHARS = 4000
# As `grep` prints it, with or without the colon that follows.
_PATH_AND_LINE = re.compile(r"(.+\.(?:md|markdown|mdx|rst)):(\d{1,9}):?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class PageHeader:
    """The facts about a page that a listing shows."""

    path: Path
    title: str
    source: str
    """Empty for Markdown that names none."""
    fetched: str
    is_ours: bool
    is_table_of_contents: bool

    @property
    def site(self) -> str:
        return site_name(self.source)


@dataclass(frozen=True, slots=True)
class SavedPage(PageHeader):
    """A whole page. `body_line` is the line of the file on which `body` starts."""

    body: str
    body_line: int
    tags: tuple[str, ...] = ()
    """The tags, keywords and aliases in its frontmatter."""
    language: str = ""
    """The language that its frontmatter declares."""


def folders_to_search(directory: Path | str | None) -> tuple[Path, ...]:
    """Return `directory`, or else the global library and the nearest pulpie.yaml's folders."""
    if directory is not None:
        folder = settings.expand_home(settings.parse_directory(directory))
        if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises on too long a name)
            raise BadInput(f"{folder} is not a folder.", remedy="Name a folder of Markdown files.")
        return (folder.resolve(),)
    folders = dict.fromkeys([settings.library_dir().resolve(), *project_folders(Path.cwd())])
    return tuple(folder for folder in folders if folders.keys().isdisjoint(folder.parents))


def scan_markdown_files(folder: Path) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Yield each Markdown or reST file with its folder's path below `folder`, following no link."""
    waiting = [""]
    while waiting:
        below = waiting.pop()
        try:
            entries = list(os.scandir(f"{folder}/{below}"))
        except FileNotFoundError:
            continue
        except OSError as error:
            _log.warning("Skipped %s: %s.", folder / below, error.strerror)
            continue
        for entry in entries:
            name = entry.name
            if is_page_name(name) and entry.is_file(follow_symlinks=False):
                yield below, entry
            elif is_searched_folder(entry):
                waiting.append(f"{below}{name}/")


def is_page_name(name: str) -> bool:
    """Tell whether a file of this name is Markdown or reST."""
    return is_markdown(name) or name.endswith(".rst")


def is_searched_folder(entry: os.DirEntry[str]) -> bool:
    """Tell whether an entry is a real folder that is neither hidden nor full of dependencies."""
    is_ignored = entry.name[0] == "." or entry.name in _IGNORED_FOLDERS
    return not is_ignored and entry.is_dir(follow_symlinks=False)


def read_page(path: Path) -> SavedPage | None:
    """Read a page. Return None, with a warning, for a file that cannot be read."""
    try:
        if path.stat().st_size > MAX_PAGE_BYTES:
            _log.warning("Skipped %s: it is over %d MB.", path, MAX_PAGE_BYTES // 1_000_000)
            return None
        text = _normalize_text(read_text(path))
    except FileNotFoundError:
        return None
    except (OSError, LibraryError) as error:
        _log.warning("Skipped a file: %s", error)
        return None
    text = outline_rst(text) if path.suffix == ".rst" else text
    fields, body, body_line = parse_frontmatter(text)
    title = fields.get("title") or _first_heading(body) or path.stem
    tags = tuple(frontmatter_values(text, _TAG_KEYS))
    language = fields.get("lang") or fields.get("language", "")
    return SavedPage(*_header_fields(path, title, fields), body, body_line, tags, language)


def read_head(path: Path) -> PageHeader | None:
    """Read as `read_page` does, but stop after the frontmatter if that has a title."""
    with suppress(OSError):
        with path.open("rb", buffering=0) as file:
            start = file.read(_HEAD_BYTES)
        text = decode(start, "text/plain")
        text = text[: text.rfind("\n") + 1]
        fields = parse_frontmatter(_normalize_text(text)).fields
        if title := fields.get("title"):
            return PageHeader(*_header_fields(path, title, fields))
    return read_page(path)


def _normalize_text(text: str) -> str:
    return strip_controls(text.replace("\r\n", "\n").replace("\r", "\n"))


def _header_fields(
    path: Path, title: str, fields: Mapping[str, str]
) -> tuple[Path, str, str, str, bool, bool]:
    """Return the fields of a PageHeader."""
    return (
        path,
        one_line(title)[:MAX_HEADING_CHARS],
        one_line(fields.get("source", "")),
        one_line(fields.get("fetched", "")),
        frontmatter.is_ours(fields),
        frontmatter.is_table_of_contents(fields),
    )


def _first_heading(body: str) -> str:
    headings = Layout(body[:_TITLE_WITHIN_CHARS]).headings
    return headings[0].text if headings else ""


def saved_pages(folder: Path) -> Iterator[PageHeader]:
    """Yield each page, in order of path, but not the tables of contents that crawls wrote."""
    for path in sorted(entry.path for _, entry in scan_markdown_files(folder)):
        page = read_head(Path(path))
        if page and not page.is_table_of_contents:
            yield page


def is_on_site(url: str, asked: str) -> bool:
    """Tell whether a URL is of the host that was asked for or a subdomain, and under any path."""
    asked_site, asked_path = _parse_site_filter(asked)
    site = site_name(url) if ":" in asked_site else site_name(url).partition(":")[0]
    if not (asked_site and f".{site}".endswith(f".{asked_site}")):
        return False
    return not asked_path or f"{_loose_path(url)}/".startswith(f"{asked_path}/")


@lru_cache(maxsize=16)
def _parse_site_filter(asked: str) -> tuple[str, str]:
    url = asked if "://" in asked else f"https://{asked.removeprefix('//')}"
    return site_name(url), _loose_path(url)


def _loose_path(url: str) -> str:
    return _loose_key(url.partition("?")[0]).partition("/")[2]


def site_name(source: str) -> str:
    """Return the site of a source; nothing if it is no URL."""
    try:
        return site_of(source.lower())
    except ValueError:
        return ""


def split_line_number(name: str) -> tuple[str, int | None]:
    """Split `PATH:LINE`. Any other name has no line."""
    found = _PATH_AND_LINE.fullmatch(name) if "://" not in name else None
    return (found[1], int(found[2])) if found else (name, None)


def find_page(name: str, folders: Sequence[Path], *, anywhere: bool) -> SavedPage:
    """Find a page by its path, from here or from one of `folders`, or else by its URL.

    Unless `anywhere` is set, a file outside `folders` must be one that pulpie wrote.
    """
    if "://" not in name and (page := _find_by_path(name, folders, anywhere=anywhere)):
        return page
    if (head := _find_by_url(name, folders)) and (page := read_page(head.path)):
        return page
    raise LibraryError(
        f"No saved page is {name} in {', '.join(map(str, folders))}.",
        remedy="See what is there with `pulpie ls`, or keep the page with `pulpie save`.",
    )


def _find_by_path(name: str, folders: Sequence[Path], *, anywhere: bool) -> SavedPage | None:
    for base in (Path(), *folders):
        for candidate in (name, f"{name}.md"):
            path = base / candidate
            if not os.path.isfile(path) or not is_page_name(path.resolve().name):  # noqa: PTH113
                continue
            path = path.resolve()
            page = read_page(path)
            if page and (anywhere or page.is_ours or any(map(path.is_relative_to, folders))):
                return page
    return None


def _find_by_url(url: str, folders: Sequence[Path]) -> PageHeader | None:
    likely, wanted = None, _loose_key(url)
    for folder in folders:
        for page in saved_pages(folder):
            if page.source == url:
                return page
            if not likely and page.source and _loose_key(page.source) == wanted:
                likely = page
    return likely


def _loose_key(url: str) -> str:
    """Return what is the same in the ways that people write one address."""
    host, _, path = unquote(url.partition("#")[0]).split("://", 1)[-1].partition("/")
    path = path.removesuffix(".html").removesuffix("index").rstrip("/")
    return f"{host.rpartition('@')[2].lower().removeprefix('www.')}/{path}"
