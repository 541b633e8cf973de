"""Keep each fetched commit as a zip archive, so that a pinned one needs no network."""

import os
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from pulpie_cli.core import settings
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.core.files import digest, translate_os_errors
from pulpie_cli.core.tree import FileTree
from pulpie_cli.sources.archives import ZIP_MODE_SHIFT, open_archive
from pulpie_cli.sources.git.objects import CommitFile
from pulpie_cli.web.options import BYTES_PER_MB, FetchOptions


class CommitCache:
    """The commits of one repository. Past --max-cache-mb, the least recently used go."""

    def __init__(self, url: str, options: FetchOptions) -> None:
        self._url, self._options = url, options
        self._folder = settings.cache_dir() / "git"

    def get(self, commit: str) -> FileTree | None:
        """Return the commit's files, unless they are missing from the cache or damaged."""
        if self._options.no_cache:
            return None
        path = self._path(commit)
        with suppress(OSError):
            os.utime(path)
        with suppress(PulpieError):
            return self._open(path)
        return None

    def put(self, commit: str, files: Iterable[CommitFile]) -> FileTree:
        """Store the commit's files, if the cache can be written, and return them."""
        with suppress(OSError):
            if not self._options.no_cache:
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        is_kept = not self._options.no_cache and os.access(self._folder, os.W_OK)
        with (
            translate_os_errors("write", self._folder),
            tempfile.TemporaryDirectory(
                dir=self._folder if is_kept else None, ignore_cleanup_errors=True
            ) as folder,
        ):
            path = Path(folder, "commit.zip")
            _write_zip(path, files)
            if is_kept:
                self._make_room(path.stat().st_size)
                with suppress(PermissionError):  # On Windows, another run has this commit open.
                    path = path.replace(self._path(commit))
            return self._open(path)

    def _path(self, commit: str) -> Path:
        return self._folder / f"{digest(self._url)}-{commit}.zip"

    def _open(self, path: Path) -> FileTree:
        return open_archive(path, name=f"the cached copy of {self._url}", strip_top_folder=False)

    def _make_room(self, size: int) -> None:
        with suppress(OSError):
            stats = {path: path.stat() for path in self._folder.glob("*.zip")}
            for path in sorted(stats, key=lambda path: stats[path].st_mtime, reverse=True):
                size += stats[path].st_size
                if size > self._options.max_cache_mb * BYTES_PER_MB:
                    path.unlink()


def _write_zip(path: Path, files: Iterable[CommitFile]) -> None:
    with ZipFile(path, "w") as archive:
        for file in files:
            entry = ZipInfo(file.path)
            entry.external_attr = file.mode << ZIP_MODE_SHIFT
            archive.writestr(entry, file.data, ZIP_DEFLATED, compresslevel=1)
