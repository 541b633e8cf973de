"""The Document cache. It also holds a crawl's pages until their links are settled.

An entry is three lines: its checksum and key, the Reading, and the Body with absolute links.
"""

import json
import os
import shutil
import tempfile
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pulpie_cli.core import settings
from pulpie_cli.core.errors import LibraryError
from pulpie_cli.core.files import digest, translate_os_errors, write_atomically
from pulpie_cli.library.body import Body

_FOLDER = "documents-2"  # The number is the format's.
_KEPT_SECONDS = 60 * 24 * 3600


class Reading(NamedTuple):
    """What a crawl needs to know of a page, short of its text."""

    title: str = ""
    links: tuple[str, ...] = ()
    following: str = ""
    """The page that it declares to come next."""
    language: str = ""
    signature: str = ""
    """Equal for pages that say the same."""
    chars: int = 0
    brief: str = ""
    """The whole text, if there is little."""
    images: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    is_plain_text: bool = False
    empty: tuple[str, ...] = ()
    """For a page with no content, the cause and the remedy."""
    is_shell: bool = False
    is_feed: bool = False
    lacks: str = ""
    """What went amiss in getting a part of it: a frame, a script's data or a site's API."""


@dataclass(frozen=True, slots=True)
class Store:
    """One entry for each name. Any thread or process may use it."""

    folder: Path

    def put(self, name: str, key: str, reading: Reading, body: Body) -> None:
        data = f"{key}\n{json.dumps(reading)}\n{json.dumps(body)}".encode()
        checked = b"%08x%s" % (zlib.crc32(data), data)
        write_atomically(
            self.folder / digest(name), checked, temporary_dir=self.folder, fsync=False
        )

    def reading(self, name: str, key: str) -> Reading | None:
        lines = self._lines(name)
        if not lines or lines[0] != key.encode():
            return None
        return Reading._make(tuple(v) if isinstance(v, list) else v for v in json.loads(lines[1]))

    def body(self, name: str) -> Body:
        if lines := self._lines(name):
            return Body._make(json.loads(lines[2]))
        raise LibraryError(f"{name} went missing from the cache.", remedy="Run the command again.")

    def keep_only(self, names: Iterable[str]) -> None:
        wanted = set(map(digest, names))
        with suppress(OSError):
            for entry in self.folder.iterdir():
                if entry.name not in wanted:
                    entry.unlink()

    def _lines(self, name: str) -> list[bytes]:
        try:
            data = (self.folder / digest(name)).read_bytes()
        except OSError:
            return []
        checksum, data = data[:8], data[8:]
        return data.split(b"\n", 2) if checksum == b"%08x" % zlib.crc32(data) else []


@contextmanager
def store_for(crawl: str, *, is_kept: bool) -> Iterator[Store]:
    """The store of one crawl: in the cache if it `is_kept` and can be, else only for now."""
    folder = settings.cache_dir() / _FOLDER / digest(crawl)
    if is_kept and _is_ready(folder):
        yield Store(folder)
        return
    with translate_os_errors("make", "a temporary folder"):
        scratch = tempfile.TemporaryDirectory(prefix="pulpie-", ignore_cleanup_errors=True)
    with scratch:
        yield Store(Path(scratch.name))


def _is_ready(folder: Path) -> bool:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.touch()
    except OSError:
        return False
    with suppress(OSError):
        for other in folder.parent.iterdir():
            if time.time() - other.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(other)
    return os.access(folder, os.W_OK)
