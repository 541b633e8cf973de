"""Start a backend on this machine, only once however many clients want it."""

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
from pulpie_cli.extract.backend.connection import BackendDown, BackendTimeout, request_status
from pulpie_cli.extract.backend.options import BackendOptions, log_file
from pulpie_cli.extract.encoder.options import ModelName
from pulpie_cli.text.decoding import decode
from pulpie_cli.text.strings import timestamp

_log = logging.getLogger(__name__)

POLL_SECONDS = 0.05
_DEFAULT_IDLE_SECONDS = 1800
_MAX_LOG_BYTES = 5_000_000
_START_MESSAGE = "Starting the backend."
_LOG_TAIL_BYTES = 2000


class Deadline:
    """A time `seconds` from now, on the monotonic clock."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def has_passed(self) -> bool:
        return time.monotonic() >= self._end

    @property
    def remaining(self) -> float:
        """The seconds that remain. Never zero, which is not a valid timeout for a socket."""
        return max(self._end - time.monotonic(), POLL_SECONDS)


class StartTimeout(ModelUnavailable):
    """The backend was not ready in time. It may still be starting."""


def start_timeout_error(backend: BackendOptions) -> StartTimeout:
    """Return the error for a backend that was not ready within the start timeout."""
    return StartTimeout(
        f"The backend at {backend.url} was not ready within {backend.start_timeout:g} seconds.",
        remedy="Try again, or raise PULPIE_START_TIMEOUT."
        + (f" It logs to {log_file()}." if backend.is_local else ""),
    )


@contextmanager
def ensure_backend(backend: BackendOptions, model: ModelName, deadline: Deadline) -> Iterator[None]:
    """Start a backend unless one is listening. Kill that one if the block cannot load its model.

    Clients with different cache folders do not share the lock. That is safe, since a backend loads
    nothing until it has bound the port.
    """
    with _lock(backend, deadline):
        process = None if _is_listening(backend, deadline) else _spawn(backend, model)
        if process:
            _wait_until_listening(process, backend, deadline)
        try:
            yield
        except ModelUnavailable as error:
            # Left running, it would refuse clients that ask for a model that can be loaded.
            if process and not isinstance(error, StartTimeout):
                process.kill()
                process.wait()
            raise


def is_starting(backend: BackendOptions) -> bool:
    """Return whether a client is starting a backend, which may not be listening yet."""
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
        held = filelock.FileLock(path).acquire(deadline.remaining, POLL_SECONDS)
    except filelock.Timeout:
        raise start_timeout_error(backend) from None
    except OSError as error:
        raise _cannot_start(error) from error
    with held:
        yield


def _is_listening(backend: BackendOptions, deadline: Deadline) -> bool:
    try:
        request_status(backend, deadline.remaining)
    except BackendDown:
        return False
    except BackendTimeout:
        raise start_timeout_error(backend) from None
    return True


def _spawn(backend: BackendOptions, model: ModelName) -> "subprocess.Popen[bytes]":
    """Start `pulpie serve` in the background, with its output in the log file."""
    require_extra("model", "pulpie", "The pulpie engine")
    require_extra("serve", "uvicorn", "The shared backend")
    model.check()
    model.announce_download()
    command = [sys.executable, "-P", "-m", "pulpie_cli", "serve", "--engine=pulpie", "--owner-only"]
    command += [f"--host={backend.host}", f"--port={backend.port}", f"--model={model}"]
    if settings.lookup("idle_timeout") is None:
        command.append(f"--idle-timeout={_DEFAULT_IDLE_SECONDS}")
    path = log_file()
    with suppress(OSError):
        if path.stat().st_size > _MAX_LOG_BYTES:
            path.replace(path.with_suffix(".log.old"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab", buffering=0) as log:
            log.write(f"{timestamp()} {_START_MESSAGE}\n".encode())
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **_detach_options()
            )
    except OSError as error:
        raise _cannot_start(error) from error
    # Reap it, so that a client that outlives it has no zombie process.
    threading.Thread(target=process.wait, daemon=True).start()
    _log.info("Starting the shared backend at %s; it logs to %s.", backend.url, path)
    return process


def _detach_options() -> dict[str, Any]:
    """Return the Popen options that shield a process from Ctrl-C and from its parent's exit."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def _wait_until_listening(
    process: "subprocess.Popen[bytes]", backend: BackendOptions, deadline: Deadline
) -> None:
    while True:
        has_exited = process.poll() is not None
        # If it has exited, another backend may have bound the port first.
        if _is_listening(backend, deadline):
            return
        if has_exited:
            raise ModelUnavailable(
                f"The backend did not start: {_last_log_line() or 'it gave no reason.'}",
                remedy=f"See {log_file()}.",
            )
        if deadline.has_passed:
            raise start_timeout_error(backend)
        time.sleep(POLL_SECONDS)


def _last_log_line() -> str:
    """Return the last line that the backend logged since it was started."""
    try:
        tail = log_file().read_bytes()[-_LOG_TAIL_BYTES:]
    except OSError:
        return ""
    since_start = decode(tail, "text/plain; charset=utf-8").rpartition(_START_MESSAGE)[2]
    return since_start.strip().rpartition("\n")[2].removeprefix("error: ")


def _cannot_start(error: OSError) -> ModelUnavailable:
    return ModelUnavailable(
        f"The backend cannot be started: {error}.",
        remedy="Set PULPIE_HOME to a writable folder.",
    )
