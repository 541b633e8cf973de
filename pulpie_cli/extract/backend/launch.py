"""Starting a backend on this machine, once, however many callers want it."""

import logging
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import filelock

from pulpie_cli.core import settings
from pulpie_cli.core.errors import ModelUnavailable, require_extra
from pulpie_cli.extract.backend.connection import Absent, Silent, ask_status
from pulpie_cli.extract.backend.options import BackendOptions, log_file
from pulpie_cli.extract.encoder.options import ModelName
from pulpie_cli.text.strings import timestamp

_log = logging.getLogger(__name__)

POLL_SECONDS = 0.05
_IDLE_SECONDS = 1800
_MOST_LOG_BYTES = 5_000_000
_FIRST_WORDS = "Starting the backend."
_LAST_WORDS_BYTES = 2000


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def has_passed(self) -> bool:
        return time.monotonic() >= self._end

    @property
    def left(self) -> float:
        """Never nought, which a socket would not take."""
        return max(self._end - time.monotonic(), POLL_SECONDS)


class TooSlow(ModelUnavailable):
    """The backend is not ready yet, and may still come to be."""


def too_slow(backend: BackendOptions) -> TooSlow:
    return TooSlow(
        f"The backend at {backend.url} was not ready within {backend.start_timeout:g} seconds.",
        remedy="Try again, or raise PULPIE_START_TIMEOUT."
        + (f" It logs to {log_file()}." if backend.is_local else ""),
    )


@contextmanager
def ensure_backend(backend: BackendOptions, model: ModelName, deadline: Deadline) -> Iterator[None]:
    """A backend listens inside the block. One started here is ended if its model is no good.

    Should the lock not be shared, the port still is: a backend loads nothing until it holds it.
    """
    with _lock(backend, deadline):
        process = None if _listens(backend, deadline) else _spawn(backend, model)
        if process:
            _wait_until_it_listens(process, backend, deadline)
        try:
            yield
        except ModelUnavailable as error:
            # Left running, it would turn away those who ask for a model that can be loaded.
            if process and not isinstance(error, TooSlow):
                process.kill()
                process.wait()
            raise


def is_starting(backend: BackendOptions) -> bool:
    """Whether some caller is starting a backend, which may not listen yet."""
    path = _lock_file(backend)
    try:
        if backend.is_local and path.exists():
            with filelock.FileLock(path, blocking=False):
                pass
    except OSError as error:
        return isinstance(error, filelock.Timeout)
    return False


def _lock_file(backend: BackendOptions) -> Path:
    return settings.cache_dir() / "locks" / f"backend-{backend.port}.lock"


@contextmanager
def _lock(backend: BackendOptions, deadline: Deadline) -> Iterator[None]:
    path = _lock_file(backend)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        held = filelock.FileLock(path).acquire(deadline.left, POLL_SECONDS)
    except filelock.Timeout:
        raise too_slow(backend) from None
    except OSError as error:
        raise _cannot_start(error) from error
    with held:
        yield


def _listens(backend: BackendOptions, deadline: Deadline) -> bool:
    try:
        ask_status(backend, deadline.left)
    except Absent:
        return False
    except Silent:
        raise too_slow(backend) from None
    return True


def _spawn(backend: BackendOptions, model: ModelName) -> "subprocess.Popen[bytes]":
    require_extra("model", "pulpie", "The pulpie engine")
    require_extra("serve", "uvicorn", "The shared backend")
    model.check()
    model.announce_download()
    command = [sys.executable, "-P", "-m", "pulpie_cli", "serve", "--engine=pulpie"]
    command += [f"--host={backend.host}", f"--port={backend.port}", f"--model={model}"]
    if settings.lookup("idle_timeout") is None:
        command.append(f"--idle-timeout={_IDLE_SECONDS}")
    path = log_file()
    with suppress(OSError):
        if path.stat().st_size > _MOST_LOG_BYTES:
            path.replace(path.with_suffix(".log.old"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab", buffering=0) as log:
            log.write(f"{timestamp()} {_FIRST_WORDS}\n".encode())
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **_detached()
            )
    except OSError as error:
        raise _cannot_start(error) from error
    # A caller that outlives it must not keep a zombie.
    threading.Thread(target=process.wait, daemon=True).start()
    _log.info("Starting the shared backend at %s; it logs to %s.", backend.url, path)
    return process


def _detached() -> dict[str, Any]:
    """So that neither Ctrl-C nor the end of the caller reaches it."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def _wait_until_it_listens(
    process: "subprocess.Popen[bytes]", backend: BackendOptions, deadline: Deadline
) -> None:
    while True:
        has_ended = process.poll() is not None
        # Even so, another may have won the port.
        if _listens(backend, deadline):
            return
        if has_ended:
            raise ModelUnavailable(
                f"The backend did not start: {_last_words() or 'it gave no reason.'}",
                remedy=f"See {log_file()}.",
            )
        if deadline.has_passed:
            raise too_slow(backend)
        time.sleep(POLL_SECONDS)


def _last_words() -> str:
    """The last line that the backend itself logged."""
    try:
        tail = log_file().read_bytes()[-_LAST_WORDS_BYTES:]
    except OSError:
        return ""
    own = tail.decode(errors="replace").rpartition(_FIRST_WORDS)[2]
    return own.strip().rpartition("\n")[2].removeprefix("error: ")


def _cannot_start(error: OSError) -> ModelUnavailable:
    return ModelUnavailable(
        f"The backend cannot be started: {error}.",
        remedy="Set PULPIE_HOME to a folder that may be written.",
    )
