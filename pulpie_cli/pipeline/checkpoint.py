"""What a run has done so far: on disk, so that memory stays flat and a later run can go on."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pulpie_cli.core import settings
from pulpie_cli.core.errors import LibraryError
from pulpie_cli.pipeline.outcomes import Failed
from pulpie_cli.text.strings import counted, strip_controls

if TYPE_CHECKING:
    import sqlite3

_log = logging.getLogger(__name__)

# After this, what was done is too old to stand for the inputs.
_GOOD_SECONDS = 30 * 24 * 3600
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS run (call, written);
CREATE TABLE IF NOT EXISTS done (input, error, is_passed);
CREATE INDEX IF NOT EXISTS done_by_input ON done (input, is_passed);
CREATE TABLE IF NOT EXISTS bands (band, fingerprint, input);
CREATE INDEX IF NOT EXISTS bands_by_band ON bands (band);
CREATE TABLE IF NOT EXISTS later (path PRIMARY KEY, note);
"""


class Ledger:
    """With no `path` it lasts for one run, and opens no database until one is needed.

    `call` tells apart runs whose results might differ.
    """

    def __init__(self, path: Path | None = None, call: str = "") -> None:
        self._path, self._call = path, call
        self.earlier = 0
        """How many inputs an interrupted run did."""
        self.written = 0
        """How many bytes of output it wrote for them."""

    @cached_property
    def _database(self) -> "sqlite3.Connection":
        import sqlite3

        # A generator that holds it may be resumed on any thread.
        database = sqlite3.connect(self._path or "", check_same_thread=False)
        try:
            database.executescript(_SCHEMA)
        except sqlite3.Error:
            database.close()
            raise
        return database

    def _run(self, statement: str, *values: object) -> "sqlite3.Cursor":
        import sqlite3

        # A file's name may hold what UTF-8 cannot.
        storable = [strip_controls(each) if isinstance(each, str) else each for each in values]
        try:
            return self._database.execute(statement, storable)
        except sqlite3.Error as error:
            raise LibraryError(
                f"Cannot keep the record of this run in {self._path or 'a temporary file'}:"
                f" {error}.",
                remedy="Check the free space on the disk, or start again with --restart.",
            ) from error

    def load(self) -> None:
        """Take up what an interrupted run of the same call left, or else start afresh."""
        with suppress(LibraryError):
            if row := self._run("SELECT written FROM run WHERE call = ?", self._call).fetchone():
                self._run("UPDATE done SET is_passed = 0")
                (self.earlier,) = self._run("SELECT count(*) FROM done").fetchone()
                (self.written,) = row
                return
        self.reset()

    def reset(self) -> None:
        self.discard()
        self.earlier = self.written = 0
        if not self._path:
            return
        try:
            self._run("INSERT INTO run VALUES (?, 0)", self._call)
        except LibraryError:
            _log.warning("%s cannot be written, so this run cannot be resumed.", self._path)
            self.close()
            self._path = None

    def announce(self) -> None:
        if self.earlier:
            done = counted(self.earlier, "input")
            _log.info("Going on after %s that an earlier run did; --restart does not.", done)

    def was_done(self, name: str) -> bool:
        """True once for each time that the interrupted run did this input."""
        one = "SELECT rowid FROM done WHERE input = ? AND is_passed = 0 LIMIT 1"
        passing = f"UPDATE done SET is_passed = 1 WHERE rowid = ({one})"
        return self.earlier > 0 and self._run(passing, name).rowcount > 0

    def failures(self) -> Iterator[Failed]:
        if self.earlier:
            rows = self._run("SELECT input, error FROM done WHERE error IS NOT NULL")
            yield from (Failed(*row) for row in rows)

    def mark(self, name: str, *, error: str | None = None, written: int = 0) -> None:
        """Record an input as done. What was noted since the last one lasts only from now."""
        if self._path:
            self._run("INSERT INTO done VALUES (?, ?, 1)", name, error)
            self._run("UPDATE run SET written = ?", written)
            self._run("COMMIT")

    def remember(self, bands: Sequence[int], fingerprint: str, name: str) -> None:
        for band in bands:
            self._run("INSERT INTO bands VALUES (?, ?, ?)", band, fingerprint, name)

    def sharing(self, bands: Sequence[int]) -> Iterator[tuple[str, str]]:
        """The fingerprint and input of each remembered page that has one of these bands."""
        among = f"band IN ({','.join('?' * len(bands))})"
        return self._run(
            f"SELECT fingerprint, input FROM bands WHERE {among} ORDER BY rowid", *bands
        )

    def put_off(self, path: Path, note: bytes) -> None:
        """Keep a note for the run's end, in place of any earlier one about that file."""
        self._run("REPLACE INTO later VALUES (?, ?)", str(path), note)

    def put_off_notes(self) -> Iterator[bytes]:
        return (note for (note,) in self._run("SELECT note FROM later"))

    def close(self) -> None:
        if database := self.__dict__.pop("_database", None):
            database.close()

    def discard(self) -> None:
        self.close()
        for suffix in ("", "-wal", "-shm") if self._path else ():
            with suppress(OSError):
                Path(f"{self._path}{suffix}").unlink()


@contextmanager
def keeping(target: Path, call: str | None, *, restart: bool) -> Iterator[Ledger]:
    """The ledger of a run that writes to `target`. It outlives the block only if that fails.

    A run with no `call` cannot be resumed.
    """
    with ExitStack() as stack:
        ledger = Ledger()
        if call is not None:
            from pulpie_cli.core.files import lock_path, path_id

            path = _folder() / f"{path_id(target)}.db"
            stack.enter_context(lock_path(path))
            ledger = Ledger(path, call)
            if restart:
                ledger.reset()
            else:
                ledger.load()
        stack.callback(ledger.close)
        yield ledger
        ledger.discard()


def _folder() -> Path:
    folder = settings.cache_dir() / "runs"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        for file in folder.iterdir():
            if time.time() - file.stat().st_mtime > _GOOD_SECONDS:
                file.unlink()
    return folder
