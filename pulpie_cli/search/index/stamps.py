"""Telling from the file system alone whether a folder's pages have changed."""

import os
import zlib
from array import array
from collections.abc import Iterator
from pathlib import Path

from pulpie_cli.library.pages import scan

# The coarsest file times in use (FAT's). A second edit within one tick would leave no trace.
_TICK_SECONDS = 2.0
_NUMBERS = 3


class Stamps:
    """The size and times of each page of a folder, packed, since every search takes them."""

    def __init__(self, folder: Path) -> None:
        self._paths: list[str] = []
        self._numbers = array("d")
        for below, entry in scan(folder):
            try:
                status = entry.stat()
            except OSError:
                continue
            self._paths.append(below + entry.name)
            # The time of change moves even when a tool puts the time of modification back.
            self._numbers.extend((status.st_size, status.st_mtime, status.st_ctime))

    def digest(self) -> str:
        names = os.fsencode("\0".join(self._paths))
        return f"{len(names)}-{zlib.crc32(names)}-{zlib.crc32(self._numbers)}"

    def trusted(self, now: float) -> Iterator[tuple[bytes, bytes]]:
        """Each path and its stamp, which is empty for a file too young for it to be trusted."""
        for index, path in enumerate(self._paths):
            stamp = self._numbers[_NUMBERS * index : _NUMBERS * (index + 1)]
            is_young = abs(now - stamp[1]) < _TICK_SECONDS
            yield os.fsencode(path), b"" if is_young else stamp.tobytes()
