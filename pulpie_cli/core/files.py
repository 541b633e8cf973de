"""Read, write, hash and lock files."""

import errno
import hashlib
import logging
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from pulpie_cli.core import settings
from pulpie_cli.core.errors import LibraryError
from pulpie_cli.text.decoding import decode

T = TypeVar("T")

_log = logging.getLogger(__name__)

_HASH_CHARS = 16
_PERMISSION_BITS = 0o666
_TEMPORARY_NAME = ".pulpie-{}.tmp"
_LOCK_POLL_SECONDS = 0.25
# Windows will not replace or remove a file that is open, nor open one that is being replaced. A
# search, a virus scanner or an indexer holds one for a moment.
_RETRY_DELAYS = (0.02,) * 100 if sys.platform == "win32" else ()


def digest(content: str | bytes) -> str:
    """Return a short SHA-256 hash, as in the `hash` field of a saved page."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:_HASH_CHARS]


def image_digest(name: str, data: bytes) -> str:
    """Hash an image. An SVG's line ends do not count, since git may change them."""
    return digest(data.replace(b"\r\n", b"\n") if name.endswith(".svg") else data)


def path_id(path: Path) -> str:
    """Return an id that is the same for every spelling of a path."""
    return digest(os.fsencode(os.path.normcase(os.path.realpath(path))))


@contextmanager
def translate_os_errors(verb: str, path: Path | str) -> Iterator[None]:
    """Raise an OSError in the block as a LibraryError: "Cannot VERB PATH"."""
    try:
        yield
    except OSError as error:
        raise LibraryError(
            f"Cannot {verb} {path}: {error.strerror}.",
            remedy="Check the path, its permissions and the free space on the disk.",
        ) from error


def retry_if_locked(action: Callable[[], T]) -> T:
    """Run `action`, retrying on Windows while another program has the file open."""
    for delay in _RETRY_DELAYS:
        with suppress(PermissionError):
            return action()
        time.sleep(delay)
    return action()


def read_text(path: Path) -> str:
    """Read a text file as any editor may have saved it, and return it with LF line ends."""
    with translate_os_errors("read", path):
        data = retry_if_locked(path.read_bytes)
    return decode(data, "text/plain").replace("\r\n", "\n")


def write_atomically(path: Path, data: bytes, *, temporary_dir: Path, fsync: bool) -> None:
    """Replace `path` in one step, keeping the old file's permissions.

    Without `fsync`, which takes milliseconds, a power cut may leave the file empty.
    """
    temporary = temporary_dir / _TEMPORARY_NAME.format(os.urandom(8).hex())
    with translate_os_errors("write", path):
        try:
            for folder in (temporary_dir, path.parent):
                if not folder.is_dir():
                    folder.mkdir(parents=True, exist_ok=True)
            with temporary.open("xb") as file:
                with suppress(OSError):  # Most often there is no old file.
                    temporary.chmod(path.stat().st_mode & _PERMISSION_BITS | stat.S_IWUSR)
                file.write(data)
                if fsync:
                    file.flush()
                    _fsync(file.fileno())
            retry_if_locked(lambda: temporary.replace(path))
        except BaseException:
            with suppress(OSError):
                temporary.unlink()
            raise


def _fsync(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    except OSError as error:
        # Some network and user-space file systems cannot.
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOSYS):
            raise


def remove_temporary_files(folder: Path) -> None:
    """Remove what a killed `write_atomically` left. The caller holds the folder's lock."""
    with suppress(OSError):
        for leftover in folder.glob(_TEMPORARY_NAME.format("[0-9a-f]" * 16)):
            leftover.unlink()


@contextmanager
def lock_path(path: Path, *, while_waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Keep other runs of pulpie out of `path`. `while_waiting` may raise to stop the wait.

    The lock file is in the cache, so that it is never committed.
    """
    from filelock import FileLock, Timeout

    lock_file = _locks_folder() / f"pulpie-{path_id(path)}.lock"
    # A generator that holds the lock may be resumed on any thread.
    lock = FileLock(lock_file, thread_local=False)
    has_logged = False
    while not lock.is_locked:
        with translate_os_errors("lock", lock_file), suppress(Timeout):
            lock.acquire(timeout=_LOCK_POLL_SECONDS)
            break
        while_waiting()
        if not has_logged:
            _log.info("Waiting for another pulpie to finish with %s.", path)
            has_logged = True
    try:
        yield
    finally:
        lock.release()


def _locks_folder() -> Path:
    import tempfile

    folder = settings.cache_dir() / "locks"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    with translate_os_errors("write", folder):
        return folder if os.access(folder, os.W_OK) else Path(tempfile.gettempdir())
