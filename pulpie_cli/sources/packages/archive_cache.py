"""Keep the archives of releases by their hashes, so that a pinned release needs no network."""

import json
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pulpie_cli.core import settings
from pulpie_cli.core.errors import LibraryError
from pulpie_cli.core.files import digest, write_atomically
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.packages.hashes import hash_bytes, matches_hashes
from pulpie_cli.sources.packages.model import Dependency
from pulpie_cli.web.options import BYTES_PER_MB

_ALGORITHMS = {"pypi": "sha256", "npm": "sha512"}


@dataclass(frozen=True, slots=True)
class ReleaseArchive:
    """The archive of one release, in a local file whose hash has been checked."""

    path: Path
    version: str
    hash: str


class ArchiveCache:
    """Finds and stores the archive of one dependency.

    An archive's file is named for its hash. A small entry leads to it from the package, the version
    and the evidence that chose it: the pinned hashes, or else the indexes that were searched.
    """

    def __init__(self, dependency: Dependency, runtime: Runtime) -> None:
        self._dependency = dependency
        self._runtime = runtime
        self._folder = settings.cache_dir() / "packages"

    def find(self, evidence: Iterable[str]) -> ReleaseArchive | None:
        """Return the archive, if the dependency names one version and that is cached."""
        if self._runtime.fetch.no_cache:
            return None
        entry = self._entry_path(self._dependency.version or self._dependency.specifier, evidence)
        with suppress(OSError, ValueError, TypeError):
            version, archive_hash = json.loads(entry.read_bytes())
            path = self._archive_path(archive_hash)
            if matches_hashes(path.read_bytes(), [archive_hash]):
                with suppress(OSError):  # The cache may be read-only.
                    path.touch()
                    entry.touch()
                return ReleaseArchive(path, version, archive_hash)
        return None

    def store(
        self, data: bytes, version: str, evidence: Iterable[str], *, is_best: bool = True
    ) -> ReleaseArchive:
        """Write an archive to the cache, or if that is off or fails, to a temporary file.

        Unless it `is_best` of the release's archives, only the same evidence finds it again.
        """
        archive_hash = hash_bytes(data, _ALGORITHMS[self._dependency.ecosystem])
        max_bytes = self._runtime.fetch.max_cache_mb * BYTES_PER_MB
        if not self._runtime.fetch.no_cache and len(data) <= max_bytes:
            with suppress(LibraryError, OSError):
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._evict(max_bytes - len(data))
                path = _write(self._archive_path(archive_hash), data)
                for spelling in {version, self._dependency.version or version}:
                    for key in (evidence, [archive_hash]) if is_best else (evidence,):
                        entry = json.dumps([version, archive_hash]).encode()
                        _write(self._entry_path(spelling, key), entry)
                return ReleaseArchive(path, version, archive_hash)
        temporary = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        path = Path(self._runtime.enter_context(temporary), "archive")
        return ReleaseArchive(_write(path, data), version, archive_hash)

    def _archive_path(self, archive_hash: str) -> Path:
        # Shortened for the limit on paths in Windows. The whole hash is checked on each use.
        return self._folder / f"{digest(archive_hash)}.archive"

    def _entry_path(self, version: str, evidence: Iterable[str]) -> Path:
        key = json.dumps([self._dependency.package, version, list(evidence)])
        return self._folder / f"{digest(key)}.json"

    def _evict(self, max_bytes: float) -> None:
        """Remove the least recently used files that do not fit."""
        files = []
        for path in self._folder.iterdir():
            with suppress(OSError):
                status = path.stat()
                files.append((status.st_mtime, status.st_size, path))
        total = 0
        for _, size, path in sorted(files, reverse=True):
            total += size
            if total > max_bytes:
                with suppress(OSError):
                    path.unlink()


def _write(path: Path, data: bytes) -> Path:
    write_atomically(path, data, temporary_dir=path.parent, fsync=False)
    return path
