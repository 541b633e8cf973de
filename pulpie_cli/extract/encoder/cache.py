"""The classes that a model gave to chunks, kept on disk by a hash of both."""

import hashlib
import logging
import sqlite3
import zlib
from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from pulpie_cli.core import settings
from pulpie_cli.extract.encoder.batching import Chunk

_log = logging.getLogger(__name__)

_MOST_CHUNKS = 100_000  # about 20 MB
_SET_UP = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS labels (key BLOB UNIQUE, classes BLOB, checksum INTEGER);
"""
_DROP_OLDEST = "DELETE FROM labels WHERE rowid <= (SELECT max(rowid) FROM labels) - ?"
_UNHARMED = ("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR")


def cache_file() -> Path:
    return settings.cache_dir() / "labels" / "labels-1.db"  # The number is the schema's.


class LabelCache:
    """Safe for threads and processes. A cache that fails is done without, never an error."""

    def __init__(self, model: str, most_chunks: int = _MOST_CHUNKS) -> None:
        """`model` holds all that, beside the tokens, decides the classes."""
        self._model = hashlib.sha256(ascii(model).encode()).digest()
        self._most_chunks = most_chunks
        self._has_warned = False

    def get(self, chunks: Sequence[Chunk]) -> dict[Chunk, bytes]:
        found = {}
        with self._failures_ignored(), closing(_open()) as database:
            for chunk in chunks:
                key = self._key(chunk)
                query = "SELECT classes, checksum FROM labels WHERE key = ?"
                classes, checksum = database.execute(query, [key]).fetchone() or (None, None)
                # SQLite does not notice damage inside a value.
                if isinstance(classes, bytes) and checksum == zlib.crc32(key + classes):
                    found[chunk] = classes
        return found

    def put(self, results: Mapping[Chunk, bytes]) -> None:
        with self._failures_ignored(), closing(_open()) as database, database:
            for chunk, classes in results.items():
                key = self._key(chunk)
                row = [key, classes, zlib.crc32(key + classes)]
                database.execute("REPLACE INTO labels VALUES (?, ?, ?)", row)
            database.execute(_DROP_OLDEST, [self._most_chunks])

    def _key(self, chunk: Chunk) -> bytes:
        return hashlib.sha256(self._model + array("I", chunk).tobytes()).digest()

    @contextmanager
    def _failures_ignored(self) -> Iterator[None]:
        try:
            yield
        except (OSError, UnicodeError, sqlite3.Error) as error:
            code = getattr(error, "sqlite_errorname", "")
            if not (isinstance(error, OSError) or code.startswith(_UNHARMED)):
                with suppress(OSError):
                    cache_file().unlink()
            if not self._has_warned:
                self._has_warned = True
                _log.warning("Going on without the labels in %s: %s.", cache_file(), error)


def _open() -> sqlite3.Connection:
    """Afresh for each page, which costs little beside the model and survives a deleted cache."""
    path = cache_file()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    database = sqlite3.connect(path)
    try:
        database.executescript(_SET_UP)
    except BaseException:
        database.close()
        raise
    return database
