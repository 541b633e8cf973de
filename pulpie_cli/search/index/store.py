"""Open an index's files, read its metadata, and detect changes in its folder."""

import hashlib
import os
import sqlite3
import zlib
from array import array
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from pulpie_cli.core import settings
from pulpie_cli.library.pages import scan_markdown_files
from pulpie_cli.version import __version__

Progress = Callable[[int, int], None]
"""A callback that takes how many items are done, and their total."""

# Raise the number when the schema or the tokenizer changes between releases.
INDEX_VERSION = f"{__version__}/7"
# The full-text columns, and their BM25 weights when SQLite selects candidates.
FTS_WEIGHTS = {"name": 5.0, "context": 1.5, "definitions": 2.0, "body": 1.0, "inlink_text": 1.5}
# The right side of an IN, bound to one JSON array, so that it takes any number of values.
JSON_ARRAY_PARAMETER = "(SELECT value FROM json_each(?))"
CREATE_VOCABULARY = """
    CREATE VIRTUAL TABLE IF NOT EXISTS temp.vocabulary USING fts5vocab(main, passages_fts, row)"""
# A corrupt value, or a message from SQLite that quotes one, raises ValueError or TypeError.
DATABASE_ERRORS = (sqlite3.Error, ValueError, TypeError)

_CORRUPTION_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_BUSY_TIMEOUT_SECONDS = 60
# The coarsest file times in use (FAT's). A second edit within this time may leave no trace.
_MTIME_RESOLUTION_SECONDS = 2.0
_NUMBERS_PER_STAMP = 3


def index_dir() -> Path:
    return settings.cache_dir() / "index"


def index_file(folder: Path) -> Path:
    return index_dir() / f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]}.index"


def index_files() -> list[Path]:
    return sorted(index_dir().glob("*.index"))


def vectors_file() -> Path:
    # Raise the number when the model or the chunking changes.
    return index_dir() / "minilm-1.vectors"


def make_private_folder(folder: Path) -> None:
    """Make the indexes' folder. It has the text of pages that others may not be allowed to read."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def connect(file: Path) -> sqlite3.Connection:
    """Open or create a database, in autocommit mode."""
    make_private_folder(file.parent)
    return sqlite3.connect(file, timeout=_BUSY_TIMEOUT_SECONDS, isolation_level=None)


def connect_read_only(file: Path) -> sqlite3.Connection:
    """Open a database without locks, which in WAL mode would need files to be made beside it."""
    return _without_temporary_files(f"{file.as_uri()}?immutable=1")


def connect_in_memory() -> sqlite3.Connection:
    return _without_temporary_files(":memory:")


def _without_temporary_files(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, uri=True, isolation_level=None)
    connection.execute("PRAGMA temp_store = MEMORY")
    return connection


def delete_database(file: Path) -> None:
    """Delete a database with its journal files."""
    for suffix in ("", "-wal", "-shm", "-journal"):
        file.with_name(file.name + suffix).unlink(missing_ok=True)


def is_corrupt(file: Path) -> bool:
    """Return whether a database fails SQLite's integrity check."""
    try:
        with closing(connect(file)) as connection:
            return bool(connection.execute("PRAGMA quick_check").fetchone() != ("ok",))
    except (*DATABASE_ERRORS, OSError) as error:
        return is_corruption_error(error)


def is_corruption_error(error: Exception) -> bool:
    """Return whether a rebuild would cure the error, unlike a full disk or a lock."""
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
    return code in _CORRUPTION_CODES and not isinstance(error, OSError)


def read_metadata(connection: sqlite3.Connection) -> dict[str, str]:
    """Return an index's metadata, which is empty if the index is new."""
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'state'").fetchone():
        return {}
    return dict(connection.execute("SELECT key, value FROM state"))


def read_file_metadata(file: Path) -> dict[str, str]:
    """Return the metadata of the index in `file`, which is empty if that is new or corrupt."""
    try:
        with closing(connect(file)) as connection:
            return read_metadata(connection)
    except DATABASE_ERRORS as error:
        if is_corruption_error(error):
            return {}
        raise


def folder_of(metadata: dict[str, str]) -> Path:
    """Return the folder that an index is of; a relative path if its metadata does not say."""
    return Path(os.fsdecode(bytes.fromhex(metadata.get("folder", ""))))


def needs_rebuild(metadata: dict[str, str], created_after: float) -> bool:
    """Return whether an index is missing, of another version, or older than `created_after`."""
    with suppress(TypeError, ValueError):
        is_recent = float(metadata.get("created", 0)) >= created_after
        return not (is_recent and metadata.get("version") == INDEX_VERSION)
    return True


def hash_texts(*texts: str) -> bytes:
    return hashlib.blake2b("\0".join(texts).encode(errors="replace"), digest_size=12).digest()


def hash_passage(title: str, heading: str, text: str, *, is_release_notes: bool) -> bytes:
    """Return the hash that verifies a stored passage, and is the key of its embedding."""
    return hash_texts(title, heading, text, str(is_release_notes))


class FolderSnapshot:
    """The size and times of each page in a folder, which show a change without reading the page.

    They are packed in an array, since every search takes a snapshot.
    """

    def __init__(self, folder: Path) -> None:
        self._paths: list[str] = []
        self._numbers = array("d")
        for prefix, entry in scan_markdown_files(folder):
            try:
                status = entry.stat()
            except OSError:
                continue
            self._paths.append(prefix + entry.name)
            # The ctime moves even when a tool restores the mtime.
            self._numbers.extend((status.st_size, status.st_mtime, status.st_ctime))

    def __len__(self) -> int:
        return len(self._paths)

    @property
    def total_bytes(self) -> int:
        return int(sum(self._numbers[::_NUMBERS_PER_STAMP]))

    def checksum(self) -> str:
        """Return a value that changes when any page is added, edited, renamed or removed."""
        names = os.fsencode("\0".join(self._paths))
        return f"{len(names)}-{zlib.crc32(names)}-{zlib.crc32(self._numbers)}"

    def stamps(self, now: float) -> Iterator[tuple[bytes, bytes]]:
        """Yield each path and its stamp, which is empty if the file is too new to trust it."""
        for index, path in enumerate(self._paths):
            stamp = self._numbers[_NUMBERS_PER_STAMP * index : _NUMBERS_PER_STAMP * (index + 1)]
            is_too_new = abs(now - stamp[1]) < _MTIME_RESOLUTION_SECONDS
            yield os.fsencode(path), b"" if is_too_new else stamp.tobytes()
