"""Record what a run has done, so that memory stays flat and an interrupted run can resume."""

import json
import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pulpie_cli.core import settings
from pulpie_cli.core.errors import LibraryError
from pulpie_cli.core.files import lock_path, path_id
from pulpie_cli.pipeline.items import Failed
from pulpie_cli.text.strings import format_count, strip_controls

if TYPE_CHECKING:
    import sqlite3

_log = logging.getLogger(__name__)

_FOLDER = "runs"
# After this, the inputs have probably changed too much to resume.
_MAX_AGE_SECONDS = 30 * 24 * 3600
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS run (key, output_bytes, saved_at);
CREATE TABLE IF NOT EXISTS done (input, version, error, is_matched);
CREATE INDEX IF NOT EXISTS done_by_input ON done (input, is_matched);
CREATE TABLE IF NOT EXISTS fingerprints (band, fingerprint, input);
CREATE INDEX IF NOT EXISTS fingerprints_by_band ON fingerprints (band);
CREATE TABLE IF NOT EXISTS notes (key PRIMARY KEY, value);
"""


class Checkpoint:
    """A run's record in SQLite: the inputs that are done, their fingerprints, and notes by key.

    A later run with the same `run_key` resumes from the last commit. With no `path` it is scratch
    space for one run, and opens no database until one is needed. Any thread may use it.
    """

    def __init__(self, path: Path | None = None, run_key: str = "") -> None:
        self._path, self._run_key = path, run_key
        self._database: sqlite3.Connection | None = None
        self._lock = threading.Lock()
        self._is_closed = False
        self.is_resumed = False
        self.is_kept = False
        """Whether it is to outlive a run that ends without an error."""
        self.output_bytes = 0
        """How much output the interrupted run had written."""

    @property
    def is_persistent(self) -> bool:
        return self._path is not None

    def resume(self, max_age: float) -> None:
        """Load what an interrupted run with the same key left, or else start afresh."""
        recent = "SELECT output_bytes FROM run WHERE key = ? AND saved_at > ?"
        with suppress(LibraryError):
            if rows := self._execute(recent, self._run_key, time.time() - max_age):
                self._execute("UPDATE done SET is_matched = 0")
                self.is_resumed, self.output_bytes = True, rows[0][0]
                return
        self.reset()

    def reset(self) -> None:
        """Forget everything, and start afresh."""
        self.discard()
        self.is_resumed, self.output_bytes = False, 0
        if not self._path:
            return
        try:
            self._execute("INSERT INTO run VALUES (?, 0, 0)", self._run_key)
        except LibraryError:
            _log.warning("%s cannot be written, so this run cannot be resumed.", self._path)
            self.discard()
            self._path = None

    def log_resuming(self) -> None:
        if self.is_resumed:
            done = format_count(self._execute("SELECT count(*) FROM done")[0][0], "input")
            _log.info("Resuming after %s; --restart starts over.", done)

    def consume_done(self, name: str, version: str = "") -> bool:
        """Return True once for each time that the interrupted run did this input.

        An input that was marked with a version counts only at that version.
        """
        one_row = (
            "SELECT rowid FROM done WHERE input = ? AND is_matched = 0 AND version IN ('', ?)"
            " LIMIT 1"
        )
        rows = self._execute(one_row, name, version) if self.is_resumed else []
        if rows:
            self._execute("UPDATE done SET is_matched = 1 WHERE rowid = ?", *rows[0])
        return bool(rows)

    def mark_done(
        self, name: str, *, version: str = "", error: str | None = None, output_bytes: int = 0
    ) -> None:
        """Record an input as done, and commit."""
        if self._path:
            self._execute("INSERT INTO done VALUES (?, ?, ?, 1)", name, version, error)
            self._commit(output_bytes)

    def failures(self) -> list[Failed]:
        """Return the failures of the interrupted run."""
        failed = "SELECT input, error FROM done WHERE error IS NOT NULL"
        return [Failed(*row) for row in self._execute(failed)] if self.is_resumed else []

    def add_fingerprint(self, bands: Sequence[int], fingerprint: str, name: str) -> None:
        """Record an input's fingerprint under each of its bands."""
        for band in bands:
            self._execute("INSERT INTO fingerprints VALUES (?, ?, ?)", band, fingerprint, name)

    def find_fingerprints(self, bands: Sequence[int]) -> list[tuple[str, str]]:
        """Return each fingerprint that has one of `bands`, with its input, oldest first."""
        matches = f"band IN ({','.join('?' * len(bands))})"
        return self._execute(
            f"SELECT fingerprint, input FROM fingerprints WHERE {matches} ORDER BY rowid", *bands
        )

    def put(self, key: str, value: object) -> None:
        """Store any JSON value, replacing the key's earlier one."""
        self._execute("REPLACE INTO notes VALUES (?, ?)", key, json.dumps(value).encode())

    def get(self, key: str) -> Any:
        """Return the value stored under `key`, or None."""
        rows = self._execute("SELECT value FROM notes WHERE key = ?", key)
        return json.loads(rows[0][0]) if rows else None

    def values(self) -> Iterator[Any]:
        """Yield every stored value, oldest first, holding one in memory at a time."""
        following = "SELECT rowid, value FROM notes WHERE rowid > ? ORDER BY rowid LIMIT 1"
        row_id = 0
        while rows := self._execute(following, row_id):
            row_id, value = rows[0]
            yield json.loads(value)

    def keep(self) -> None:
        """Commit, and leave the checkpoint for the next run although this one ends normally."""
        self.is_kept = True
        with suppress(LibraryError):
            self._commit(0)

    def discard(self) -> None:
        """Delete the database."""
        self._disconnect()
        for suffix in ("", "-wal", "-shm") if self._path else ():
            with suppress(OSError):
                Path(f"{self._path}{suffix}").unlink()

    def close(self) -> None:
        """Roll back to the last commit. What other threads still write is ignored."""
        self._is_closed = True
        self._disconnect()

    def _commit(self, output_bytes: int) -> None:
        if self._path:
            self._execute(
                "UPDATE run SET output_bytes = ?, saved_at = ?", output_bytes, time.time()
            )
            self._execute("COMMIT")

    def _disconnect(self) -> None:
        with self._lock:
            if self._database:
                self._database.close()
            self._database = None

    def _execute(self, statement: str, *values: object) -> list[Any]:
        import sqlite3

        # A file's name may hold what UTF-8 cannot.
        storable = [strip_controls(value) if isinstance(value, str) else value for value in values]
        try:
            with self._lock:
                if self._is_closed:
                    return []
                if self._database is None:
                    self._database = sqlite3.connect(self._path or "", check_same_thread=False)
                    self._database.executescript(_SCHEMA)
                return self._database.execute(statement, storable).fetchall()
        except sqlite3.Error as error:
            raise LibraryError(
                f"Cannot write the checkpoint to {self._path or 'a temporary file'}: {error}.",
                remedy="Check the free space on the disk, or start again with --restart.",
            ) from error


@contextmanager
def open_checkpoint(
    target: Path,
    run_key: str | None,
    *,
    restart: bool = False,
    max_age: float = _MAX_AGE_SECONDS,
    while_waiting: Callable[[], None] = lambda: None,
) -> Iterator[Checkpoint]:
    """Open the checkpoint of a run that writes to `target`. With no `run_key` it cannot resume.

    The checkpoint outlives the block only if that raises, or if its `keep` was called.
    `while_waiting` may raise to stop waiting for another run that has it open.
    """
    with ExitStack() as stack:
        path = None
        if run_key is not None:
            path = _checkpoints_folder() / f"{path_id(target)}.db"
            stack.enter_context(lock_path(path, while_waiting=while_waiting))
        checkpoint = stack.enter_context(closing(Checkpoint(path, run_key or "")))
        if path and restart:
            checkpoint.reset()
        elif path:
            checkpoint.resume(max_age)
        yield checkpoint
        if not checkpoint.is_kept:
            checkpoint.close()
            checkpoint.discard()


def discard_checkpoint(target: Path) -> None:
    """Remove the checkpoint of any interrupted run that wrote to `target`."""
    Checkpoint(settings.cache_dir() / _FOLDER / f"{path_id(target)}.db").discard()


def forget_checkpoints(sources: Iterable[str]) -> None:
    """Remove the checkpoints that may hold the text of these URLs. Their runs then start over."""
    needles = [json.dumps(source).encode() for source in sources if source]
    for file in (settings.cache_dir() / _FOLDER).glob("*.db*"):
        with suppress(OSError):
            data = file.read_bytes()
            if any(needle in data for needle in needles):
                Checkpoint(file.with_suffix(".db")).discard()


def _checkpoints_folder() -> Path:
    """Return the folder of checkpoints, after removing those that are too old to resume."""
    folder = settings.cache_dir() / _FOLDER
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for file in folder.iterdir():
            if time.time() - file.stat().st_mtime > _MAX_AGE_SECONDS:
                file.unlink()
    return folder
