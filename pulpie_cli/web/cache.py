"""Replies kept on disk, so that asking again costs a conditional request at most."""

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
from pulpie_cli.web.options import BYTES_PER_MB, FetchOptions
from pulpie_cli.web.reply import Reply

_log = logging.getLogger(__name__)

_FILE_NAME = "replies-2.db"  # The number is the schema's.
_SET_UP = """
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
_DROP_OLDEST = "DELETE FROM replies WHERE key = (SELECT key FROM replies ORDER BY checked LIMIT 1)"
_STORED_FIELDS = ("content_type", "location", "etag", "last_modified")
_STORED_STATUSES = PERMANENT_STATUSES | {200}
# What one set of these let in must not be served under a stricter one.
_ADMITTING_OPTIONS = (
    *("allow_private", "allow_host", "block_network", "proxy", "ca_cert", "insecure"),
    *("max_html_mb", "max_document_mb"),
)
# The last is what a damaged schema gives.
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


@dataclass(frozen=True, slots=True)
class Entry:
    reply: Reply
    age: float
    """Seconds since the site last vouched for it."""

    @property
    def conditions(self) -> dict[str, str]:
        """The headers that ask for the page only if it has changed."""
        headers = {"If-None-Match": self.reply.etag, "If-Modified-Since": self.reply.last_modified}
        return {name: value for name, value in headers.items() if value}


class Cache:
    """Safe for threads and processes. A cache that fails is done without, never an error."""

    def __init__(self, options: FetchOptions) -> None:
        self._path = settings.cache_dir() / "http" / _FILE_NAME
        self._room = options.max_cache_mb * BYTES_PER_MB
        self._scope = [getattr(options, name) for name in _ADMITTING_OPTIONS]
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        if not options.no_cache:
            self._database = _open(self._path)

    def key(self, url: str, headers: Mapping[str, str], *, has_site_cookies: bool) -> bytes:
        """A digest, so that replies to credentials are kept apart and no credential is kept."""
        parts = [url, sorted(headers.items()), self._scope]
        if has_site_cookies:
            parts.append("site cookies")
        return hashlib.sha256(ascii(parts).encode()).digest()

    def get(self, key: bytes) -> Entry | None:
        with self._guarded():
            query = "SELECT checked, status, fields, crc, body FROM replies WHERE key = ?"
            if self._database and (row := self._database.execute(query, [key]).fetchone()):
                checked, status, fields, crc, body = row
                if crc != _checksum(status, fields, body):
                    raise ValueError("an entry is damaged")
                return Entry(Reply(status, body, **json.loads(fields)), time.time() - checked)
        return None

    def confirm(self, key: bytes, entry: Entry, answer: Reply) -> None:
        """Note a 304 `answer`, whose headers replace the entry's (RFC 9111, 4.3.4)."""
        renewed = replace(
            entry.reply,
            etag=answer.etag or entry.reply.etag,
            last_modified=answer.last_modified or entry.reply.last_modified,
            may_store=answer.may_store,
        )
        if renewed != entry.reply:
            self.put(key, renewed)
            return
        with self._guarded():
            if self._database:
                update = "UPDATE replies SET checked = ? WHERE key = ?"
                self._database.execute(update, [time.time(), key])

    def put(self, key: bytes, reply: Reply) -> None:
        """Replace the entry with `reply`, or with nothing if that may not be stored."""
        fits = len(reply.body) < self._room
        with self._guarded():
            if not (database := self._database):
                return
            if not (fits and reply.may_store and reply.status in _STORED_STATUSES):
                database.execute("DELETE FROM replies WHERE key = ?", [key])
                return
            fields = json.dumps({name: getattr(reply, name) for name in _STORED_FIELDS})
            crc = _checksum(reply.status, fields, reply.body)
            row = [key, time.time(), reply.status, fields, crc, reply.body]
            database.execute("REPLACE INTO replies VALUES (?, ?, ?, ?, ?, ?)", row)
            while database.execute(_USED_BYTES).fetchone()[0] > self._room:
                if not database.execute(_DROP_OLDEST).rowcount:
                    break

    def close(self) -> None:
        with self._guarded():
            if self._database:
                self._database.executescript("PRAGMA incremental_vacuum")
                self._database.close()
                self._database = None

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (sqlite3.Error, ValueError, TypeError) as error:
                if self._database:
                    self._database.close()
                self._database = None
                _give_up(self._path, error)


def _checksum(status: int, fields: str, body: bytes) -> int:
    """SQLite checks no content, and the site would go on vouching for a damaged copy."""
    return zlib.crc32(body, zlib.crc32(f"{status}{fields}".encode()))


def _open(path: Path) -> sqlite3.Connection | None:
    database = None
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        database.executescript(_SET_UP)
    except (OSError, sqlite3.Error, ValueError) as error:
        if database:
            database.close()
        _give_up(path, error)
        return None
    return database


def _give_up(path: Path, error: Exception) -> None:
    """Go on without the cache, and clear a damaged one away for the next run."""
    code = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
    if code.startswith("SQLITE_BUSY"):
        return
    _log.warning("Going on without the cache in %s: %s.", path.parent, error)
    if code.startswith(_DAMAGE) and not isinstance(error, OSError):
        for file in path.parent.glob(f"{path.name}*"):
            with suppress(OSError):
                file.unlink()
