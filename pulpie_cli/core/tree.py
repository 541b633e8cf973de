"""A read-only tree of files, from an archive, a commit or a folder."""

import posixpath
from bisect import bisect_left
from collections.abc import Callable, Mapping
from functools import partial

from pulpie_cli.text.decoding import decode


class FileTree:
    """Regular files by relative POSIX path. No path, and no reference, leads outside it."""

    def __init__(self, loaders: Mapping[str, Callable[[], bytes]]) -> None:
        self._loaders = loaders
        self.paths = sorted(loaders)

    @classmethod
    def from_texts(cls, texts: Mapping[str, str]) -> "FileTree":
        return cls({path: partial(str.encode, text) for path, text in texts.items()})

    def __contains__(self, path: str) -> bool:
        return path in self._loaders

    def read(self, path: str) -> bytes:
        return self._loaders[path]()

    def text(self, path: str) -> str:
        """Return a file as text, with LF line endings."""
        return decode(self.read(path), "text/plain").replace("\r\n", "\n").replace("\r", "\n")

    def under(self, folder: str) -> list[str]:
        """Return the paths in `folder` and below it, sorted. The top folder is ""."""
        if not folder:
            return self.paths
        # "0" is the character after "/".
        start, end = bisect_left(self.paths, f"{folder}/"), bisect_left(self.paths, f"{folder}0")
        return self.paths[start:end]

    def find(self, folder: str, reference: str) -> str | None:
        """Return the file that `reference` names, relative to `folder`, if it is in the tree."""
        path = posixpath.normpath(posixpath.join(folder, reference))
        return path if path in self._loaders else None
