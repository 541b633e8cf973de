"""Which folders to look in, and the Markdown files in them."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pulpie_cli.core import settings
from pulpie_cli.core.errors import BadInput, LibraryError
from pulpie_cli.core.files import read_text
from pulpie_cli.library import frontmatter
from pulpie_cli.library.project import nearest_folders
from pulpie_cli.text.layout import LONGEST_HEADING, Layout
from pulpie_cli.text.strings import one_line, strip_controls
from pulpie_cli.web.page_keys import is_markdown, site_of

_log = logging.getLogger(__name__)

_NOT_DOCS = ("node_modules", "__pycache__", "site-packages")
_MOST_BYTES = 50_000_000
# Enough for nearly all frontmatter.
_HEAD_BYTES = 1024
# A page with no title in its frontmatter is named for a heading this near its top.
_TITLE_WITHIN_CHARS = 4000


@dataclass(frozen=True, slots=True)
class Head:
    """What a listing knows of a page."""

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
class SavedPage(Head):
    body: str
    body_line: int


def folders_to_search(directory: Path | str | None) -> tuple[Path, ...]:
    """`directory`, or else the global library and the folders of the nearest pulpie.yaml."""
    if directory is not None:
        folder = settings.with_home(settings.named_folder(directory))
        if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises on too long a name)
            raise BadInput(f"{folder} is not a folder.", remedy="Name a folder of Markdown files.")
        return (folder.resolve(),)
    folders = dict.fromkeys([settings.library_dir().resolve(), *nearest_folders(Path.cwd())])
    return tuple(each for each in folders if not any(outer in folders for outer in each.parents))


def scan(folder: Path) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each Markdown file, with its folder's path below `folder`. Links are not followed."""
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
            if is_markdown(name) and entry.is_file(follow_symlinks=False):
                yield below, entry
            elif entry.is_dir(follow_symlinks=False) and name[0] != "." and name not in _NOT_DOCS:
                waiting.append(f"{below}{name}/")


def read_page(path: Path) -> SavedPage | None:
    """None, with a warning, for a file that cannot be read."""
    try:
        if path.stat().st_size > _MOST_BYTES:
            _log.warning("Skipped %s: it is over %d MB.", path, _MOST_BYTES // 1_000_000)
            return None
        text = _tidied(read_text(path))
    except FileNotFoundError:
        return None
    except (OSError, LibraryError) as error:
        _log.warning("Skipped a file: %s", error)
        return None
    fields, body, body_line = frontmatter.split(text)
    title = fields.get("title") or _first_heading(body) or path.stem
    return SavedPage(*_facts(path, title, fields), body, body_line)


def read_head(path: Path) -> Head | None:
    """As `read_page`, but it stops after the frontmatter if that has a title."""
    with suppress(OSError, UnicodeDecodeError):
        with path.open("rb", buffering=0) as file:
            start = file.read(_HEAD_BYTES)
        text = start[: start.rfind(b"\n") + 1].decode()
        fields = frontmatter.split(_tidied(text)).fields
        if title := fields.get("title"):
            return Head(*_facts(path, title, fields))
    return read_page(path)


def _tidied(text: str) -> str:
    return strip_controls(text.replace("\r\n", "\n").replace("\r", "\n"))


def _facts(
    path: Path, title: str, fields: Mapping[str, str]
) -> tuple[Path, str, str, str, bool, bool]:
    """The fields of a Head."""
    return (
        path,
        one_line(title)[:LONGEST_HEADING],
        one_line(fields.get("source", "")),
        one_line(fields.get("fetched", "")),
        frontmatter.is_ours(fields),
        frontmatter.is_table_of_contents(fields),
    )


def _first_heading(body: str) -> str:
    headings = Layout(body[:_TITLE_WITHIN_CHARS]).headings
    return headings[0].text if headings else ""


def saved_pages(folder: Path) -> Iterator[Head]:
    """Each page, in order of path, less the tables of contents that crawls wrote."""
    for path in sorted(entry.path for _, entry in scan(folder)):
        page = read_head(Path(path))
        if page and not page.is_table_of_contents:
            yield page


def is_within(site: str, asked: str) -> bool:
    """Whether `site` is the host or URL that was asked for, or a subdomain of it."""
    asked = site_name(asked if "//" in asked else f"//{asked}")
    site = site if ":" in asked else site.partition(":")[0]
    return bool(asked) and f".{site}".endswith(f".{asked}")


def site_name(source: str) -> str:
    """Empty for what is no URL."""
    try:
        return site_of(source.lower())
    except ValueError:
        return ""
