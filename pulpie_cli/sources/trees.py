"""Build a FileTree from untrusted entries: safe names, links that stay inside, and limits."""

import posixpath
import re
import threading
import weakref
from collections.abc import Callable
from typing import IO

from pulpie_cli.core.errors import TooLarge
from pulpie_cli.core.tree import FileTree

Loader = Callable[[], bytes]

MAX_ENTRIES = 200_000
"""Large monorepos have 30,000 to 80,000 files."""
MAX_FILE_BYTES = 100_000_000
"""A file is read whole. A larger one may be in a tree, as long as nothing reads it."""
MAX_PATH_CHARS = 1024
_MAX_UNPACKED_BYTES = 4_000_000_000
"""The largest wheels, with GPU libraries, unpack to about half of this."""
_MAX_COMPRESSION_RATIO = 100
"""Source code packs 4 to 10 times, and built HTML up to 40 times."""
_ALWAYS_ALLOWED_BYTES = 100_000_000
_MAX_LINK_STEPS = 128
"""The names to follow for one link, through other links too. It ends a loop."""
_MAX_LINKED_FILES = 20_000
"""Of the files that links to folders add, since each such link may repeat the whole tree."""

_UNSAFE_NAME = re.compile(r"^/|^[A-Za-z]:|(?:^|/)\.\.(?:/|$)|[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class TreeBuilder:
    """Collects files and links. An entry whose name or target is outside the tree is left out."""

    def __init__(self, subject: str) -> None:
        self._subject = subject
        self._files: dict[str, Loader] = {}
        self._links: dict[str, str] = {}
        self._entries = 0

    def count_entry(self) -> None:
        """Count an entry of any kind, and raise TooLarge past the limit."""
        self._entries += 1
        check_entry_count(self._subject, self._entries)

    def add_file(self, name: str, load: Loader) -> None:
        if path := _safe_path(name):
            self._links.pop(path, None)
            self._files[path] = load

    def add_symlink(self, name: str, target: str) -> None:
        if path := _safe_path(name):
            self._files.pop(path, None)
            self._links.pop(path, None)
            if len(target) <= MAX_PATH_CHARS and not target.startswith("/"):
                self._links[path] = target

    def add_hard_link(self, name: str, earlier_name: str) -> None:
        if load := self._files.get(_safe_path(earlier_name)):
            self.add_file(name, load)

    def strip_top_folder(self) -> None:
        """If all entries are in one folder, make that the top."""
        tops = {path[: path.find("/") + 1] for path in (*self._files, *self._links)}
        if len(tops) == 1:
            start = len(tops.pop())
            self._files = {path[start:]: load for path, load in self._files.items()}
            self._links = {path[start:]: target for path, target in self._links.items()}

    def build(self) -> FileTree:
        """Return the tree, in which a link is a copy of the file or folder that it names."""
        targets = {link: target for link in sorted(self._links) if (target := self._resolve(link))}
        files = self._files | {
            link: self._files[target] for link, target in targets.items() if target in self._files
        }
        tree, linked = FileTree(files), dict[str, Loader]()
        remaining = _MAX_LINKED_FILES
        for link, target in targets.items():
            if link.startswith(f"{target}/"):
                continue  # A link to a folder above it would hold itself.
            paths = tree.under(target)
            remaining -= len(paths)
            if remaining < 0:
                break
            linked |= {link + path[len(target) :]: files[path] for path in paths}
        return FileTree(linked | files) if linked else tree

    def _resolve(self, link: str) -> str | None:
        """Return the path that `link` leads to, or None if it leaves the tree or loops."""
        resolved, pending = "", link.split("/")[::-1]
        for _ in range(_MAX_LINK_STEPS):
            if not pending:
                return resolved
            part = pending.pop()
            path = f"{resolved}/{part}" if resolved else part
            if part == "..":
                if not resolved:
                    return None
                resolved = resolved.rpartition("/")[0]
            elif path in self._links:
                pending += self._links[path].split("/")[::-1]
            elif part not in ("", "."):
                resolved = path
        return None


def _safe_path(name: str) -> str:
    """Return `name` as a relative POSIX path, or "" if it cannot be one inside the tree."""
    name = name.replace("\\", "/")
    if len(name) > MAX_PATH_CHARS or _UNSAFE_NAME.search(name):
        return ""
    path = posixpath.normpath(name)
    return "" if path == "." or _UNSAFE_NAME.search(path) else path


def check_file_size(name: str, size: int) -> None:
    """Raise TooLarge if a file is too large to read."""
    if size > MAX_FILE_BYTES:
        raise TooLarge(
            f"{name} is over {MAX_FILE_BYTES // 1_000_000} MB.",
            remedy="Add a folder that does not hold it.",
        )


def check_unpacked_size(name: str, size: int, packed_bytes: int) -> None:
    """Raise TooLarge if `size` is more than `packed_bytes` of real files would unpack to."""
    plausible = max(_ALWAYS_ALLOWED_BYTES, packed_bytes * _MAX_COMPRESSION_RATIO)
    if size > (limit := min(plausible, _MAX_UNPACKED_BYTES)):
        raise TooLarge(
            f"{name} unpacks to over {limit // 1_000_000:,} MB.",
            remedy="If you trust it, unpack it and add the folder that holds the docs.",
        )


def check_entry_count(name: str, entries: int) -> None:
    """Raise TooLarge if a tree has too many files and folders."""
    if entries > MAX_ENTRIES:
        raise TooLarge(
            f"{name} has over {MAX_ENTRIES:,} entries.",
            remedy="Add only the folder that holds the docs.",
        )


class SharedFile:
    """An open file that any thread reads parts of. It closes when its last loader is gone."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self._lock = threading.Lock()
        weakref.finalize(self, file.close)

    def read(self, offset: int, size: int) -> bytes:
        with self._lock:
            self.file.seek(offset)
            return self.file.read(size)
