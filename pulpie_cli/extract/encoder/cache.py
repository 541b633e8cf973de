"""Cache the encoder's output on disk, by a hash of the model and the chunk."""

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

_MAX_CHUNKS = 100_000  # About 20 MB.
_SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS labels (key BLOB UNIQUE, classes BLOB, checksum INTEGER);
"""
_DROP_OLDEST = "DELETE FROM labels WHERE rowid <= (SELECT max(rowid) FROM labels) - ?"
_NON_CORRUPTION_ERRORS = (
    "SQLITE_BUSY",
    "SQLITE_FULL",
    "SQLITE_READONLY",
    "SQLITE_CANTOPEN",
    "SQLITE_IOERR",
)


def cache_file() -> Path:
    """Return the path of the cache. The number in its name is the schema's version."""
    return settings.cache_dir() / "labels" / "labels-1.db"


class LabelCache:
    """A cache that threads and processes can share. A failure is a warning, never an error."""

    def __init__(self, model_key: str, max_chunks: int = _MAX_CHUNKS) -> None:
        """`model_key` must cover everything but the tokens that affects the classes."""
        self._model_hash = hashlib.sha256(ascii(model_key).encode()).digest()
        self._max_chunks = max_chunks
        self._has_warned = False

    def get(self, chunks: Sequence[Chunk]) -> dict[Chunk, bytes]:
        """Return the classes of those chunks that are in the cache."""
        found = {}
        with self._ignore_errors(), closing(_connect()) as database:
            for chunk in chunks:
                key = self._key(chunk)
                query = "SELECT classes, checksum FROM labels WHERE key = ?"
                classes, checksum = database.execute(query, [key]).fetchone() or (None, None)
                # SQLite does not notice damage inside a value.
                if isinstance(classes, bytes) and checksum == zlib.crc32(key + classes):
                    found[chunk] = classes
        return found

    def put(self, results: Mapping[Chunk, bytes]) -> None:
        """Store the classes of these chunks, and evict the oldest beyond the limit."""
        with self._ignore_errors(), closing(_connect()) as database, database:
            for chunk, classes in results.items():
                key = self._key(chunk)
                row = [key, classes, zlib.crc32(key + classes)]
                database.execute("REPLACE INTO labels VALUES (?, ?, ?)", row)
            database.execute(_DROP_OLDEST, [self._max_chunks])

    def _key(self, chunk: Chunk) -> bytes:
        return hashlib.sha256(self._model_hash + array("I", chunk).tobytes()).digest()

    @contextmanager
    def _ignore_errors(self) -> Iterator[None]:
        """Log the first error, and delete the database if it may be corrupt."""
        try:
            yield
        except (OSError, UnicodeError, sqlite3.Error) as error:
            code = getattr(error, "sqlite_errorname", "")
            if not (isinstance(error, OSError) or code.startswith(_NON_CORRUPTION_ERRORS)):
                with suppress(OSError):
                    cache_file().unlink()
            if not self._has_warned:
                self._has_warned = True
                _log.warning("Continuing without the label cache %s: %s.", cache_file(), error)


def _connect() -> sqlite3.Connection:
    """Open the database. Doing so for each page costs little, and survives its deletion."""
    path = cache_file()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    database = sqlite3.connect(path)
    try:
        database.executescript(_SCHEMA)
    except BaseException:
        database.close()
        raise
    return database
