"""Read a folder of saved pages, without following a name or a link out of it."""

import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pulpie_cli.core.errors import LibraryError, Protected
from pulpie_cli.core.files import digest, image_digest, read_text, translate_os_errors
from pulpie_cli.core.settings import expand_home
from pulpie_cli.library import frontmatter
from pulpie_cli.library.names import fold_case
from pulpie_cli.text.frontmatter import parse_frontmatter
from pulpie_cli.web.page_keys import source_key

_MAX_CACHED_FOLDERS = 10_000


@dataclass(frozen=True, slots=True)
class StoredFile:
    """What is on the disk at a name. A symbolic link or a folder there has no text."""

    path: Path
    text: str
    fields: Mapping[str, str]
    body: str

    @property
    def is_ours(self) -> bool:
        """Whether pulpie wrote it."""
        return frontmatter.is_ours(self.fields)

    @property
    def is_edited(self) -> bool:
        """Whether its body may differ from what was written. Without a hash, it always may."""
        return self.fields.get("hash") != digest(self.body)

    @property
    def is_blank(self) -> bool:
        """Whether it is what a power cut may leave: an empty file, or one of zero bytes only."""
        return not self.text.strip("\0") and bool(_is_regular_file(self.path))

    @property
    def source(self) -> str:
        return self.fields.get("source", "")

    @property
    def title(self) -> str:
        return self.fields.get("title", "")

    def is_copy_of(self, source: str) -> bool:
        """Tell whether this is pulpie's copy of the page at `source`."""
        return self.is_ours and (
            self.source == source or source_key(self.source) == source_key(source)
        )


class NameCache(dict[Path, dict[str, str]]):
    """The file names in each folder, by their case-folded form. A folder is listed once."""

    def __missing__(self, folder: Path) -> dict[str, str]:
        if len(self) >= _MAX_CACHED_FOLDERS:
            del self[next(iter(self))]
        self[folder] = {}
        with suppress(OSError):
            self[folder] = {fold_case(path.name): path.name for path in folder.iterdir()}
        return self[folder]


class Folder:
    """A folder to read. Names are relative to `path`, and cannot lead out of `boundary`."""

    def __init__(
        self, path: Path, *, boundary: Path | None = None, name_cache: NameCache | None = None
    ) -> None:
        self.path = Path(os.path.abspath(expand_home(path)))  # noqa: PTH100 - keeps the user's spelling of links
        self._boundary = os.path.join(os.path.realpath(boundary or self.path), "")  # noqa: PTH118
        self._parents: dict[str, Path] = {}
        self._name_cache = NameCache() if name_cache is None else name_cache
        if os.path.lexists(self.path) and not self.path.is_dir():
            raise LibraryError(f"{self.path} is not a folder.", remedy="Choose another with -d.")

    def locate(self, name: str) -> Path:
        """Return the path of `name`. Raise Protected if `..` or a link takes it outside."""
        folder, _, last = name.rpartition("/")
        if folder not in self._parents:
            parent = Path(os.path.normpath(self.path / folder))
            self._check_inside(parent)
            self._parents[folder] = parent
        return self._parents[folder] / last

    def name_of(self, path: Path) -> str:
        """Return a path relative to the folder, with forward slashes."""
        return Path(os.path.relpath(path, self.path)).as_posix()

    def read(self, name: str) -> StoredFile | None:
        """Return what is at `name`, or None if nothing is."""
        path = self.locate(name)
        if (is_file := _is_regular_file(path)) is None:
            return None
        text = read_text(path) if is_file else ""
        fields, body, _ = parse_frontmatter(text)
        return StoredFile(path, text, fields, body)

    def read_unless_blank(self, name: str) -> StoredFile | None:
        """Read a name that a manifest shows to be pulpie's, where a blank file is no loss."""
        file = self.read(name)
        return None if file and file.is_blank else file

    def read_ignoring_case(self, name: str) -> StoredFile | None:
        """Read the file that Windows and macOS would take `name` for."""
        path = self.locate(name)
        found = self._name_cache[path.parent].get(fold_case(path.name), path.name)
        return self.read(name.removesuffix(path.name) + found)

    def pages(self) -> Iterator[StoredFile]:
        """Yield every page that pulpie wrote in the folder and below it, in order of name."""
        for parent, folders, files in os.walk(self.path):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for name in sorted(name for name in files if name.endswith(".md")):
                file = self.read(self.name_of(Path(parent, name)))
                if file and file.is_ours and not frontmatter.is_table_of_contents(file.fields):
                    yield file

    def image_hash(self, name: str) -> str:
        """Return the hash of an image file; nothing if there is no such file."""
        path = self.locate(name)
        if (is_file := _is_regular_file(path)) is None:
            return ""
        with translate_os_errors("read", path):
            return image_digest(name, path.read_bytes() if is_file else b"")

    def _check_inside(self, folder: Path) -> None:
        if not (os.path.realpath(folder) + os.sep).startswith(self._boundary):
            raise Protected(
                f"{folder} leads out of {self.path}.", remedy="Replace the link with a folder."
            )


def _is_regular_file(path: Path) -> bool | None:
    """Return None if nothing is there, and False for a link, a folder or a device."""
    with translate_os_errors("read", path), suppress(FileNotFoundError, NotADirectoryError):
        return stat.S_ISREG(path.lstat().st_mode)
    return None
