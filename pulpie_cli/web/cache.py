"""Cache HTTP responses in SQLite, so that a repeated fetch is at most a conditional request."""

import hashlib
import json
import logging
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pulpie_cli.core import settings
from pulpie_cli.core.document import PERMANENT_STATUSES
from pulpie_cli.web.messages import ParsedResponse
from pulpie_cli.web.options import BYTES_PER_MB, FetchOptions

_log = logging.getLogger(__name__)

_FILE_NAME = "replies-2.db"  # The number is the schema version.
_SCHEMA = """
    PRAGMA page_size = 16384;
    PRAGMA auto_vacuum = INCREMENTAL;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS replies (
        key BLOB PRIMARY KEY, checked REAL, status INTEGER, fields TEXT, crc INTEGER, body BLOB
    );
    CREATE INDEX IF NOT EXISTS by_age ON replies (checked);
"""
_USED_BYTES = """
    SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
_EVICT_OLDEST = "DELETE FROM replies WHERE key = (SELECT key FROM replies ORDER BY checked LIMIT 1)"
_STORED_FIELDS = ("content_type", "location", "etag", "last_modified")
_STORED_STATUSES = PERMANENT_STATUSES | {200}
# These are part of the key, so that a run with stricter values is not served what they allowed.
_SECURITY_OPTIONS = (
    *("allow_private", "allow_host", "block_network", "proxy", "ca_cert", "insecure"),
    *("max_html_mb", "max_document_mb"),
)
# A damaged schema gives SQLITE_ERROR.
_CORRUPTION_CODES = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


@dataclass(frozen=True, slots=True)
class CacheEntry:
    """A cached response."""

    reply: ParsedResponse
    age: float
    """Seconds since it was fetched or last revalidated."""

    @property
    def conditional_headers(self) -> dict[str, str]:
        """The headers that request the page only if it has changed."""
        headers = {"If-None-Match": self.reply.etag, "If-Modified-Since": self.reply.last_modified}
        return {name: value for name, value in headers.items() if value}


class HttpCache:
    """The HTTP cache, shared by threads and processes.

    A database error is never raised: it turns the cache off for the rest of the run.
    """

    def __init__(self, options: FetchOptions) -> None:
        self._path = settings.cache_dir() / "http" / _FILE_NAME
        self._max_bytes = options.max_cache_mb * BYTES_PER_MB
        self._scope = [getattr(options, name) for name in _SECURITY_OPTIONS]
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        if not options.no_cache:
            self._database = _open_database(self._path)

    def key(self, url: str, headers: Mapping[str, str], *, has_site_cookies: bool) -> bytes:
        """Return a request's cache key: a hash, so that it varies by credentials but hides them."""
        parts = [url, sorted(headers.items()), self._scope]
        if has_site_cookies:
            parts.append("site cookies")
        return hashlib.sha256(ascii(parts).encode()).digest()

    def get(self, key: bytes) -> CacheEntry | None:
        """Return the entry for `key`, however old it is."""
        with self._locked():
            query = "SELECT checked, status, fields, crc, body FROM replies WHERE key = ?"
            if self._database and (row := self._database.execute(query, [key]).fetchone()):
                checked, status, fields, crc, body = row
                if crc != _checksum(status, fields, body):
                    raise ValueError("an entry is damaged")
                return CacheEntry(
                    ParsedResponse(status, body, **json.loads(fields)), time.time() - checked
                )
        return None

    def refresh(self, key: bytes, entry: CacheEntry, not_modified: ParsedResponse) -> None:
        """Refresh `entry` after a 304, whose headers replace the stored ones (RFC 9111, 4.3.4)."""
        renewed = replace(
            entry.reply,
            etag=not_modified.etag or entry.reply.etag,
            last_modified=not_modified.last_modified or entry.reply.last_modified,
            may_store=not_modified.may_store,
        )
        if renewed != entry.reply:
            self.put(key, renewed)
            return
        with self._locked():
            if self._database:
                update = "UPDATE replies SET checked = ? WHERE key = ?"
                self._database.execute(update, [time.time(), key])

    def put(self, key: bytes, reply: ParsedResponse) -> None:
        """Store `reply` and evict the oldest entries, or delete the entry if it is uncacheable."""
        fits = len(reply.body) < self._max_bytes
        with self._locked():
            if not (database := self._database):
                return
            if not (fits and reply.may_store and reply.status in _STORED_STATUSES):
                database.execute("DELETE FROM replies WHERE key = ?", [key])
                return
            fields = json.dumps({name: getattr(reply, name) for name in _STORED_FIELDS})
            crc = _checksum(reply.status, fields, reply.body)
            row = [key, time.time(), reply.status, fields, crc, reply.body]
            database.execute("REPLACE INTO replies VALUES (?, ?, ?, ?, ?, ?)", row)
            while database.execute(_USED_BYTES).fetchone()[0] > self._max_bytes:
                if not database.execute(_EVICT_OLDEST).rowcount:
                    break

    def close(self) -> None:
        with self._locked():
            if self._database:
                self._database.executescript("PRAGMA incremental_vacuum")
                self._database.close()
                self._database = None

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Hold the lock, and turn the cache off if the block fails."""
        with self._lock:
            try:
                yield
            except (sqlite3.Error, ValueError, TypeError) as error:
                if self._database:
                    self._database.close()
                self._database = None
                _handle_failure(self._path, error)


def _checksum(status: int, fields: str, body: bytes) -> int:
    """Return an entry's CRC. SQLite checks no content, and a 304 would renew a corrupt copy."""
    return zlib.crc32(body, zlib.crc32(f"{status}{fields}".encode()))


def _open_database(path: Path) -> sqlite3.Connection | None:
    database = None
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        database.executescript(_SCHEMA)
    except (OSError, sqlite3.Error, ValueError) as error:
        if database:
            database.close()
        _handle_failure(path, error)
        return None
    return database


def _handle_failure(path: Path, error: Exception) -> None:
    """Warn that the cache is off, and delete a corrupt database so the next run starts afresh."""
    code = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
    if code.startswith("SQLITE_BUSY"):
        return
    _log.warning("Continuing without the cache in %s: %s.", path.parent, error)
    if code.startswith(_CORRUPTION_CODES) and not isinstance(error, OSError):
        for file in path.parent.glob(f"{path.name}*"):
            with suppress(OSError):
                file.unlink()
