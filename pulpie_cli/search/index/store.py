"""Where a folder's index is, and opening it up to date."""

import hashlib
import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from pulpie_cli.core import settings
from pulpie_cli.search.index.stamps import Stamps
from pulpie_cli.version import __version__

Progress = Callable[[int, int], None]

# Raise the number when the schema or the making of terms changes between releases.
VERSION = f"{__version__}/2"
# The searched columns, and their weights when SQLite picks the candidates.
SEARCHED = {"name": 5.0, "context": 1.5, "defined": 2.0, "body": 1.0, "cited": 1.5}
LISTED = "(SELECT value FROM json_each(?))"
VOCABULARY = """
    CREATE VIRTUAL TABLE IF NOT EXISTS temp.vocabulary USING fts5vocab(main, passages_fts, row)"""
# The others come of a damaged value, or of a message from SQLite that quotes one.
ERRORS = (sqlite3.Error, ValueError, TypeError)
_BUSY_SECONDS = 60


def digest(*texts: str) -> bytes:
    return hashlib.blake2b("\0".join(texts).encode(errors="replace"), digest_size=12).digest()


def passage_hash(title: str, heading: str, text: str, *, is_history: bool) -> bytes:
    return digest(title, heading, text, str(is_history))


def index_dir() -> Path:
    return settings.cache_dir() / "index"


def index_file(folder: Path) -> Path:
    return index_dir() / f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]}.index"


def vectors_file() -> Path:
    # Raise the number when the model or the making of chunks changes.
    return index_dir() / "minilm-1.vectors"


def remove(file: Path) -> None:
    for suffix in ("", "-wal", "-shm", "-journal"):
        file.with_name(file.name + suffix).unlink(missing_ok=True)


def is_sound(file: Path) -> bool:
    try:
        with closing(connect(file)) as connection:
            return bool(connection.execute("PRAGMA quick_check").fetchone() == ("ok",))
    except ERRORS as error:
        return not is_damage(error)


def connect(file: Path) -> sqlite3.Connection:
    # It has the text of pages that others may not be allowed to read.
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return sqlite3.connect(file, timeout=_BUSY_SECONDS, isolation_level=None)


def state(connection: sqlite3.Connection) -> dict[str, str]:
    """What an index says of itself; nothing if it is new."""
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'state'").fetchone():
        return {}
    return dict(connection.execute("SELECT key, value FROM state"))


def is_damage(error: Exception) -> bool:
    """Whether a new file would cure the error, as it would not a full disk or a lock."""
    cures = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF in cures


def state_of(file: Path) -> dict[str, str]:
    """Nothing, if the index is damaged."""
    try:
        with closing(connect(file)) as connection:
            return state(connection)
    except ERRORS as error:
        if is_damage(error):
            return {}
        raise


def is_usable(said: dict[str, str], made_after: float) -> bool:
    with suppress(TypeError, ValueError):
        return said.get("version") == VERSION and float(said.get("made", 0)) >= made_after
    return False


def refresh(folder: Path, progress: Progress, *, made_after: float) -> Path:
    """Bring the folder's index up to date, anew if it was made too long ago, and give its file."""
    file = index_file(folder)
    said = state_of(file)
    if not is_usable(said, made_after) or said.get("digest") != Stamps(folder).digest():
        from pulpie_cli.search.index.writer import update

        update(folder, file, progress, made_after=made_after)
    return file
