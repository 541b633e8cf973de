"""One writer at a time in a folder. The locks are in the cache, so that none is committed."""

import logging
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pulpie_cli.core import settings
from pulpie_cli.library.files import digest, reporting

_log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 0.25


def folder_id(folder: Path) -> str:
    """The same for every way to spell the folder's path."""
    return digest(os.fsencode(os.path.normcase(os.path.realpath(folder))))


@contextmanager
def locked(folder: Path, *, while_waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Wait for other runs to leave `folder`. `while_waiting` may raise to give up."""
    from filelock import FileLock, Timeout

    path = _locks_folder() / f"pulpie-{folder_id(folder)}.lock"
    # A generator that holds the lock may be resumed on any thread.
    lock = FileLock(path, thread_local=False)
    has_told = False
    while not lock.is_locked:
        with reporting("lock", path), suppress(Timeout):
            lock.acquire(timeout=_PATIENCE_SECONDS)
            break
        while_waiting()
        if not has_told:
            _log.info("Waiting for another pulpie to finish with %s.", folder)
            has_told = True
    try:
        yield
    finally:
        lock.release()


def _locks_folder() -> Path:
    folder = settings.cache_dir() / "locks"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    with reporting("write", folder):
        return folder if os.access(folder, os.W_OK) else Path(tempfile.gettempdir())
