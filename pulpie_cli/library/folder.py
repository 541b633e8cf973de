"""A folder of saved pages. Every change to a user's files goes through here."""

import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pulpie_cli.core.errors import Edited, LibraryError, Protected
from pulpie_cli.core.files import (
    digest,
    image_digest,
    read_text,
    retry_if_locked,
    translate_os_errors,
    write_atomically,
)
from pulpie_cli.core.settings import with_home
from pulpie_cli.library import frontmatter
from pulpie_cli.library.names import folded
from pulpie_cli.text.strings import timestamp
from pulpie_cli.web.page_keys import source_key

Change = Literal["added", "updated", "unchanged"]

_MOST_LISTINGS = 10_000


@dataclass(frozen=True, slots=True)
class File:
    """What stands at a name. A link or a folder there has no text."""

    path: Path
    text: str
    fields: Mapping[str, str]
    body: str

    @property
    def is_ours(self) -> bool:
        return frontmatter.is_ours(self.fields)

    @property
    def is_edited(self) -> bool:
        # pulpie-mcp wrote no hash.
        has_hash = "hash" in self.fields or self.fields.get("generator") == frontmatter.GENERATOR
        return has_hash and self.fields.get("hash") != digest(self.body)

    @property
    def source(self) -> str:
        return self.fields.get("source", "")

    @property
    def title(self) -> str:
        return self.fields.get("title", "")

    def holds(self, source: str) -> bool:
        """Whether this is our copy of the page at `source`."""
        return self.is_ours and (
            self.source == source or source_key(self.source) == source_key(source)
        )


def unless_blank(file: File | None) -> File | None:
    """None also for what a power cut may leave: an empty file, or one of zero bytes only.

    It is for names that a manifest shows to be pulpie's.
    """
    if file is None or file.text.strip("\0"):
        return file
    return None if _is_regular(file.path) else file


class Listings(dict[Path, dict[str, str]]):
    """The names in each folder, by what Windows and macOS compare. A folder is read once."""

    def __missing__(self, folder: Path) -> dict[str, str]:
        if len(self) >= _MOST_LISTINGS:
            del self[next(iter(self))]
        self[folder] = {}
        with suppress(OSError):
            self[folder] = {folded(each.name): each.name for each in folder.iterdir()}
        return self[folder]


class Folder:
    """Names are relative to `path`, with forward slashes, and cannot lead out of `boundary`.

    With `force`, an edited file may be changed. With `dry_run`, nothing is.
    """

    def __init__(
        self,
        path: Path,
        *,
        boundary: Path | None = None,
        force: bool = False,
        dry_run: bool = False,
        listings: Listings | None = None,
    ) -> None:
        self.path = Path(os.path.abspath(with_home(path)))  # noqa: PTH100 - keeps the user's spelling of links
        self.dry_run = dry_run
        self._boundary = os.path.join(os.path.realpath(boundary or self.path), "")  # noqa: PTH118
        self._force = force
        self._parents: dict[str, Path] = {}
        self._unflushed: set[str] = set()
        self._listings = Listings() if listings is None else listings
        if os.path.lexists(self.path) and not self.path.is_dir():
            raise LibraryError(f"{self.path} is not a folder.", remedy="Choose another with -d.")

    def locate(self, name: str) -> Path:
        """The path of `name`, if neither `..` nor a symbolic link takes it outside."""
        folder, _, last = name.rpartition("/")
        if folder not in self._parents:
            self._parents[folder] = self._confined(Path(os.path.normpath(self.path / folder)))
        return self._parents[folder] / last

    def _confined(self, folder: Path) -> Path:
        if not (os.path.realpath(folder) + os.sep).startswith(self._boundary):
            raise Protected(
                f"{folder} leads out of {self.path}.", remedy="Replace the link with a folder."
            )
        return folder

    def look(self, name: str) -> File | None:
        path = self.locate(name)
        if (is_file := _is_regular(path)) is None:
            return None
        text = read_text(path) if is_file else ""
        fields, body, _ = frontmatter.split(text)
        return File(path, text, fields, body)

    def namesake(self, name: str) -> File | None:
        """The file that has this name, in any case."""
        path = self.locate(name)
        found = self._listings[path.parent].get(folded(path.name), path.name)
        return self.look(name.removesuffix(path.name) + found)

    def name_of(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.path)).as_posix()

    def pages(self) -> Iterator[File]:
        """Every page of ours in the folder and below it, in order of name."""
        for parent, folders, files in os.walk(self.path):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for name in sorted(name for name in files if name.endswith(".md")):
                file = self.look(self.name_of(Path(parent, name)))
                if file and file.is_ours and not frontmatter.is_table_of_contents(file.fields):
                    yield file

    def put_page(
        self, name: str, old: File | None, *, title: str, source: str, body: str
    ) -> Change:
        """Save a page in place of `old`, which is what `look` gave."""
        return self.put(name, old, {"title": title, "source": source, "fetched": timestamp()}, body)

    def rewrite(self, file: File, body: str) -> None:
        """Give a page other links. It is no new content, so `fetched` stays."""
        fields = {key: file.fields.get(key, "") for key in ("title", "source", "fetched")}
        self.put(self.name_of(file.path), file, fields, body)

    def put(self, name: str, old: File | None, fields: Mapping[str, str], body: str) -> Change:
        if old:
            same = all(old.fields.get(key) == fields[key] for key in fields if key != "fetched")
            if same and old.is_ours and old.body == body:
                return "unchanged"
            self.require_changeable(old)
        fields = {**fields, "hash": digest(body), "generator": frontmatter.GENERATOR}
        self.write(name, frontmatter.join(fields, body, replacing=old.text if old else "").encode())
        return "updated" if old else "added"

    def require_changeable(self, file: File) -> None:
        if not file.is_ours:
            raise Protected(
                f"{file.path} was not written by pulpie.", remedy="Move it, or save elsewhere."
            )
        if file.is_edited and not self._force:
            raise Edited(
                f"{file.path} was edited, and is left as it is.",
                remedy="Use --force to discard the edits.",
            )

    def spare_flush(self, name: str) -> None:
        """Write `name` without waiting for the disk: it is new, and a blank would be restored."""
        self._unflushed.add(name)

    def write(self, name: str, data: bytes) -> None:
        path = self.locate(name)
        if not self.dry_run:
            # Again, since a long run gives a link time to appear.
            self._confined(path.parent)
            write_atomically(path, data, temporary_dir=self.path, fsync=name not in self._unflushed)
            if path.parent in self._listings:
                self._listings[path.parent][folded(path.name)] = path.name

    def remove(self, file: File) -> None:
        self.require_changeable(file)
        self.unlink(file.path)

    def image_hash(self, name: str) -> str:
        """Nothing if there is no such file."""
        path = self.locate(name)
        if (is_file := _is_regular(path)) is None:
            return ""
        with translate_os_errors("read", path):
            return image_digest(name, path.read_bytes() if is_file else b"")

    def remove_image(self, name: str, hash: str) -> None:
        """Remove it if it is still what we wrote."""
        with suppress(Protected):
            if self.image_hash(name) == hash:
                self.unlink(self.locate(name))

    def unlink(self, path: Path) -> None:
        """Remove a file that the caller knows for ours, and the folders that this empties."""
        if self.dry_run:
            return
        self._confined(path.parent)
        with translate_os_errors("remove", path):
            retry_if_locked(lambda: path.unlink(missing_ok=True))
        with suppress(OSError):
            for parent in path.parents:
                if not os.path.realpath(parent).startswith(self._boundary):
                    break
                parent.rmdir()


def _is_regular(path: Path) -> bool | None:
    """None if nothing is there; False for a link, a folder or a device."""
    with translate_os_errors("read", path), suppress(FileNotFoundError, NotADirectoryError):
        return stat.S_ISREG(path.lstat().st_mode)
    return None
