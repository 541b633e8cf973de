"""Open and migrate server.db, which stores access tokens and share links.

Unlike the cache and the search index it is user data, so it is migrated and never rebuilt.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pulpie_cli.core import settings
from pulpie_cli.core.errors import LibraryError

_BUSY_TIMEOUT_SECONDS = 30
# One entry for each schema version, in order. To change the schema, append an entry.
_MIGRATIONS = (
    (
        """CREATE TABLE tokens (
            name TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, created TEXT NOT NULL
        )""",
        """CREATE TABLE shares (
            id TEXT PRIMARY KEY, query TEXT NOT NULL, expires REAL NOT NULL,
            refresh_after REAL, fetched REAL NOT NULL, page TEXT NOT NULL
        )""",
        "CREATE INDEX shares_by_expiry ON shares (expires)",
    ),
)


def database_file() -> Path:
    return settings.data_dir() / "server.db"


@contextmanager
def transaction(path: Path) -> Iterator[sqlite3.Connection]:
    """Open the database, migrate it, and commit on exit.

    Each call has its own connection, so any thread or process may make one.
    """
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
        with closing(sqlite3.connect(path, timeout=_BUSY_TIMEOUT_SECONDS)) as database, database:
            _migrate(database, path)
            yield database
    except (sqlite3.Error, OSError) as error:
        raise LibraryError(
            f"Cannot use {path}: {getattr(error, 'strerror', None) or error}.",
            remedy="Check its folder, or move it away to start with no tokens and share links.",
        ) from error


def _migrate(database: sqlite3.Connection, path: Path) -> None:
    if _schema_version(database) == len(_MIGRATIONS):
        return
    database.execute("BEGIN IMMEDIATE")
    # Read it again: another process may have migrated while this one waited for the lock.
    if (version := _schema_version(database)) > len(_MIGRATIONS):
        raise LibraryError(f"{path} was written by a newer pulpie.", remedy="Upgrade pulpie.")
    for statements in _MIGRATIONS[version:]:
        for statement in statements:
            database.execute(statement)
    database.execute(f"PRAGMA user_version = {len(_MIGRATIONS)}")
    database.commit()


def _schema_version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])
