"""Reading and writing whole files."""

import errno
import hashlib
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from pulpie_cli.core.errors import LibraryError

T = TypeVar("T")

_HASH_CHARS = 16
_PERMISSIONS = 0o666
_TEMPORARY = ".pulpie-{}.tmp"
# Windows will not replace or remove a file that is open, nor open one that is being replaced. A
# search, a virus scanner or an indexer holds one for a moment.
_PAUSES_SECONDS = (0.02,) * 100 if sys.platform == "win32" else ()


def digest(content: str | bytes) -> str:
    """The `hash` of a saved file's body."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:_HASH_CHARS]


def image_digest(name: str, data: bytes) -> str:
    """An SVG is text, so git may change its line ends."""
    return digest(data.replace(b"\r\n", b"\n") if name.endswith(".svg") else data)


def read_text(path: Path) -> str:
    """A file as any editor may have saved it, with LF line ends."""
    with reporting("read", path):
        data = patiently(path.read_bytes)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        # Slow to import, and rarely needed.
        from pulpie_cli.text.decoding import decode

        text = decode(data, "text/markdown")
    return text.replace("\r\n", "\n")


def write_whole(path: Path, data: bytes, *, by_way_of: Path, is_flushed: bool) -> None:
    """Replace `path` in one step, with a temporary file in the folder `by_way_of`.

    It keeps the old file's permissions. Unless it `is_flushed`, which takes milliseconds, a power
    cut may leave it blank.
    """
    temporary = by_way_of / _TEMPORARY.format(os.urandom(8).hex())
    with reporting("write", path):
        try:
            for folder in (by_way_of, path.parent):
                if not folder.is_dir():
                    folder.mkdir(parents=True, exist_ok=True)
            with temporary.open("xb") as file:
                with suppress(OSError):  # Most often there is no old file.
                    temporary.chmod(path.stat().st_mode & _PERMISSIONS | stat.S_IWUSR)
                file.write(data)
                if is_flushed:
                    file.flush()
                    _sync(file.fileno())
            patiently(lambda: temporary.replace(path))
        except BaseException:
            with suppress(OSError):
                temporary.unlink()
            raise


def patiently(action: Callable[[], T]) -> T:
    """Act on a file that another program may have open."""
    for pause in _PAUSES_SECONDS:
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    return action()


def _sync(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    except OSError as error:
        # Some network and user-space file systems cannot.
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOSYS):
            raise


def sweep(folder: Path) -> None:
    """Remove the temporary files of a run that was killed. The caller holds the folder's lock."""
    with suppress(OSError):
        for leftover in folder.glob(_TEMPORARY.format("[0-9a-f]" * 16)):
            leftover.unlink()


@contextmanager
def reporting(verb: str, path: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LibraryError(
            f"Cannot {verb} {path}: {error.strerror}.",
            remedy="Check the path, its permissions and the free space on the disk.",
        ) from error
