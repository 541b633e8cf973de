"""Cache HTTP responses in SQLite, so that a repeated fetch is at most a conditional request."""

import hashlib
import json
import logging
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from pulpie_cli.core import settings
from pulpie_cli.core.document import PERMANENT_STATUSES
from pulpie_cli.core.errors import LibraryError
from pulpie_cli.web.messages import ParsedResponse
from pulpie_cli.web.options import BYTES_PER_MB, FetchOptions
from pulpie_cli.web.page_keys import source_key
from pulpie_cli.web.query_parameters import without_credentials

_log = logging.getLogger(__name__)

_FILE_NAME = "replies-3.db"  # The number is the schema version.
_FILES_OF_ANY_VERSION = "replies*.db*"
_SCHEMA = """
    PRAGMA page_size = 16384;
    PRAGMA auto_vacuum = INCREMENTAL;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS replies (
        key BLOB PRIMARY KEY, page BLOB, part_of BLOB, checked REAL,
        status INTEGER, fields TEXT, crc INTEGER, body BLOB
    );
    CREATE INDEX IF NOT EXISTS by_age ON replies (checked);
    CREATE INDEX IF NOT EXISTS by_page ON replies (page);
    CREATE INDEX IF NOT EXISTS by_whole ON replies (part_of) WHERE part_of IS NOT NULL;
"""
_USED_BYTES = """
    SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
_EVICT_OLDEST = "DELETE FROM replies WHERE key = (SELECT key FROM replies ORDER BY checked LIMIT 1)"
_STORED_FIELDS = ("content_type", "location", "etag", "last_modified", "sets_cookie")
_STORED_STATUSES = PERMANENT_STATUSES | {200}
# These are part of the key, so that a run with stricter values is not served what they allowed.
_SECURITY_OPTIONS = (
    *("allow_private", "allow_host", "block_network", "proxy", "ca_cert", "insecure"),
    *("max_html_mb", "max_document_mb"),
)
# A damaged schema gives SQLITE_ERROR.
_CORRUPTION_CODES = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


class CacheKey(NamedTuple):
    """What an entry is found by. Both are hashes, as a URL or a header may hold a secret."""

    request: bytes
    page: bytes
    """The same for every request for one page, whatever its headers."""


@dataclass(frozen=True, slots=True)
class CacheEntry:
    """A cached response."""

    reply: ParsedResponse
    age: float
    """Seconds since it was fetched or last revalidated."""

    @property
    def conditional_headers(self) -> dict[str, str]:
        """The headers that request the page only if it has changed."""
        # Never both: some servers answer 304 if either matches, and a date proves less.
        if self.reply.etag:
            return {"If-None-Match": self.reply.etag}
        return {"If-Modified-Since": self.reply.last_modified} if self.reply.last_modified else {}


class HttpCache:
    """The HTTP cache, shared by threads and processes.

    A database error is never raised: it turns the cache off for the rest of the run.
    """

    def __init__(self, options: FetchOptions) -> None:
        self._path = _database_path()
        self._max_bytes = options.max_cache_mb * BYTES_PER_MB
        self._scope = [getattr(options, name) for name in _SECURITY_OPTIONS]
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        if not options.no_cache:
            self._database = _open_database(self._path)

    def key(self, url: str, headers: Mapping[str, str], *, has_site_cookies: bool) -> CacheKey:
        """Return a request's cache key, which varies by credentials."""
        parts = [url, sorted(headers.items()), self._scope]
        if has_site_cookies:
            parts.append("site cookies")
        return CacheKey(_digest(parts), _page_id(url))

    def get(self, key: CacheKey) -> CacheEntry | None:
        """Return the entry for `key`, however old it is."""
        with self._locked():
            query = "SELECT checked, status, fields, crc, body FROM replies WHERE key = ?"
            if self._database and (row := self._database.execute(query, [key.request]).fetchone()):
                checked, status, fields, crc, body = row
                if crc != _checksum(status, fields, body):
                    raise ValueError("an entry is damaged")
                return CacheEntry(
                    ParsedResponse(status, body, **json.loads(fields)), time.time() - checked
                )
        return None

    def refresh(self, key: CacheKey, entry: CacheEntry, not_modified: ParsedResponse) -> None:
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
                self._database.execute(update, [time.time(), key.request])

    def put(self, key: CacheKey, reply: ParsedResponse) -> None:
        """Store `reply` and evict the oldest entries, or delete the entry if it is uncacheable."""
        fits = len(reply.body) < self._max_bytes
        with self._locked():
            if not (database := self._database):
                return
            if not (fits and reply.may_store and reply.status in _STORED_STATUSES):
                database.execute("DELETE FROM replies WHERE key = ?", [key.request])
                return
            fields = json.dumps({name: getattr(reply, name) for name in _STORED_FIELDS})
            crc = _checksum(reply.status, fields, reply.body)
            row = [*key, time.time(), reply.status, fields, crc, reply.body]
            database.execute("REPLACE INTO replies VALUES (?, ?, NULL, ?, ?, ?, ?, ?)", row)
            while database.execute(_USED_BYTES).fetchone()[0] > self._max_bytes:
                if not database.execute(_EVICT_OLDEST).rowcount:
                    break

    def mark_parts(self, urls: Iterable[str], page_url: str) -> None:
        """Note that a page was made from these responses, so that they are forgotten with it."""
        page = _page_id(page_url)
        parts = {_page_id(url) for url in urls} - {page}
        with self._locked():
            if self._database and parts:
                update = "UPDATE replies SET part_of = ? WHERE page = ? AND part_of IS NOT ?"
                self._database.executemany(update, [(page, part, page) for part in parts])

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


def forget_urls(urls: Iterable[str]) -> None:
    """Erase every cached response for these pages, so that no file of the cache holds their text.

    That includes their frames and their sites' API responses. Any spelling of a URL will do.
    Raises LibraryError if the cache cannot be changed.
    """
    path = _database_path()
    pages = [(_page_id(url),) for url in urls]
    try:
        _remove_other_versions(path)
        if pages and path.is_file():
            with closing(sqlite3.connect(path)) as database:
                database.executescript(_SCHEMA)
                database.executemany("DELETE FROM replies WHERE page = ?", pages)
                database.executemany("DELETE FROM replies WHERE part_of = ?", pages)
                database.commit()
                # The rows are now zeros, but the write-ahead log still has their earlier content.
                is_busy, *_ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
                if is_busy:
                    raise sqlite3.OperationalError("another process is using it")
    except (OSError, sqlite3.Error) as error:
        raise LibraryError(
            f"Cannot erase pages from the cache: {error}.",
            remedy=f"Delete {path.parent}, which holds only copies.",
        ) from error


def _database_path() -> Path:
    return settings.cache_dir() / "http" / _FILE_NAME


def _digest(value: object) -> bytes:
    return hashlib.sha256(ascii(value).encode()).digest()


def _remove_other_versions(path: Path) -> None:
    """Delete the databases of other schemas, whose pages nothing would evict or forget."""
    for file in path.parent.glob(_FILES_OF_ANY_VERSION):
        if not file.name.startswith(path.name):
            file.unlink(missing_ok=True)


def _page_id(url: str) -> bytes:
    """Return an id that is the same for each spelling of a page's URL, with a token or without."""
    return _digest(source_key(without_credentials(url)))


def _checksum(status: int, fields: str, body: bytes) -> int:
    """Return an entry's CRC. SQLite checks no content, and a 304 would renew a corrupt copy."""
    return zlib.crc32(body, zlib.crc32(f"{status}{fields}".encode()))


def _open_database(path: Path) -> sqlite3.Connection | None:
    database = None
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _remove_other_versions(path)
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
