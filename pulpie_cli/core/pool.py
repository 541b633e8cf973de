"""Run tasks in child processes, to contain crashes or to use every core.

The workers are plain child processes, not multiprocessing's: its `spawn` runs the caller's main
module again, and its `fork` is unsafe beside threads. A worker exits when its stdin closes or
its parent is gone, so none outlives a killed parent for long.
"""

import math
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, Self, TypeVar, cast

from pulpie_cli.core.errors import PulpieError
from pulpie_cli.core.tuning import WORKER_ENVIRONMENT
from pulpie_cli.core.worker import (
    LIMIT_EXCEEDED_STATUS,
    PIPE_ERRORS,
    UNLIMITED,
    ResourceLimits,
    serve,
)

T = TypeVar("T")

# Starting a worker costs about as much as converting this many pages, or this many bytes.
_BREAK_EVEN_PAGES = 60
_BREAK_EVEN_BYTES = 1_500_000
# More could not be fed by one process that fetches for all of them.
_MAX_WORKERS = 8
# With fewer, even on few cores, a short document would often wait behind long ones.
_MIN_DOCUMENT_WORKERS = 4
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")

# Ctrl-C reaches the whole process group, and is the parent's to act on.
_BOOTSTRAP = (
    "import pickle, signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN);"
    f"sys.path[:] = pickle.load(sys.stdin.buffer); from {serve.__module__} import serve; serve()"
)


class WorkerFailed(PulpieError):
    """No worker could be started, or kept alive."""


class WorkerDied(WorkerFailed):
    """A worker exited before it answered."""


class LimitExceeded(WorkerDied):
    """A worker exited because its task exceeded its ResourceLimits."""


def available_cores() -> int:
    """Count the cores that this process may use. A container has fewer than its machine."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):
        quota, period = map(int, _CPU_QUOTA.read_text().split())
        return min(count or 1, math.ceil(quota / period))
    return count or 1


def default_pool_size() -> int:
    """Return how many workers one process can keep busy on this machine."""
    return min(available_cores(), _MAX_WORKERS)


class _Worker:
    """The parent's end of one child process."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOTSTRAP],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=WORKER_ENVIRONMENT | dict(os.environ),
        )
        self._input = cast(IO[bytes], self._process.stdin)
        self._output = cast(IO[bytes], self._process.stdout)
        pickle.dump(sys.path, self._input)

    @property
    def exit_status(self) -> int | None:
        """The exit status, or None while it runs. A fork of this process sees it as exited."""
        return self._process.poll()

    def run(self, task: Callable[[], T], limits: ResourceLimits) -> tuple[T, Exception | None]:
        pickle.dump((task, limits), self._input)
        self._input.flush()
        return cast(tuple[T, Exception | None], pickle.load(self._output))

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._input, self._output):
            with suppress(OSError):
                pipe.close()


class ProcessPool:
    """Up to `size` workers, shared between threads. Each starts when needed, and is reused."""

    def __init__(self, size: int | None = None) -> None:
        self._slots = threading.Semaphore(size or max(default_pool_size(), _MIN_DOCUMENT_WORKERS))
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._busy: dict[_Worker, threading.Event | None] = {}
        self._is_closed = False

    def run(
        self,
        task: Callable[[], T],
        name: str,
        limits: ResourceLimits = UNLIMITED,
        stop: threading.Event | None = None,
    ) -> T:
        """Run `task`, which must pickle, in a worker and return its result.

        `name` is what the task reads, for messages. `abort(stop)` ends the task.
        """
        with self._slots:
            worker, started = self._acquire(name, stop), time.monotonic()
            try:
                result, error = worker.run(task, limits)
            except BaseException as failure:
                self._discard(worker)  # Even after Ctrl-C, or the next caller would get its reply.
                if not isinstance(failure, PIPE_ERRORS):
                    raise
                is_late = time.monotonic() - started >= limits.seconds
                is_over_limit = is_late or worker.exit_status == LIMIT_EXCEEDED_STATUS
                raise (LimitExceeded if is_over_limit else WorkerDied)(
                    f"The process that read {name} died.",
                    remedy="Check for free memory; try again.",
                ) from failure
            self._release(worker)
        if error:
            raise error
        return result

    def abort(self, stop: threading.Event) -> None:
        """Kill the tasks that were given `stop`, and refuse those still waiting for a worker."""
        stop.set()
        with self._lock:
            killed = [worker for worker, event in self._busy.items() if event is stop]
            for worker in killed:
                del self._busy[worker]
        for worker in killed:
            worker.close()

    def close(self) -> None:
        """Kill every worker. Tasks on other threads fail at once."""
        with self._lock:
            self._is_closed = True
            killed, self._idle, self._busy = [*self._idle, *self._busy], [], {}
        for worker in killed:
            worker.close()

    def _acquire(self, name: str, stop: threading.Event | None) -> _Worker:
        with self._lock:
            if self._is_closed or (stop and stop.is_set()):
                raise WorkerDied(f"Reading {name} was stopped.", remedy="Try again.")
            # One that was killed while idle is replaced, so that this task does not fail.
            while self._idle and self._idle[-1].exit_status is not None:
                self._idle.pop().close()
            worker = self._idle.pop() if self._idle else _start_worker(name)
            self._busy[worker] = stop
            return worker

    def _release(self, worker: _Worker) -> None:
        with self._lock:
            if worker in self._busy:
                del self._busy[worker]
                self._idle.append(worker)

    def _discard(self, worker: _Worker) -> None:
        with self._lock:
            self._busy.pop(worker, None)
        worker.close()


def _start_worker(name: str) -> _Worker:
    try:
        return _Worker()
    except OSError as error:
        raise WorkerFailed(
            f"Cannot start a process to read {name}: {error.strerror}.",
            remedy="Check for free memory, and the limits on processes and open files.",
        ) from error


class LazyPool:
    """Runs functions in this process until there is enough work to pay for `size` workers."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._workers = ProcessPool(size)
        self._lock = threading.Lock()
        # Threads that compute at once lose a third of their time to the GIL.
        self._in_process = threading.Lock() if size > 1 else nullcontext()
        self._pages = self._bytes = 0
        self._expects_many = False

    def run(
        self, function: Callable[..., T], *arguments: Any, size: int, name: str = "the page"
    ) -> T:
        """Call a module-level function on a page of `size` bytes, and return its result."""
        if self._count_page(size):
            return self._workers.run(partial(function, *arguments), name)
        with self._in_process:
            return function(*arguments)

    def expect(self, pages: int) -> None:
        """Announce how many pages are coming, so that workers can start with the first."""
        self._expects_many |= pages >= _BREAK_EVEN_PAGES

    def _count_page(self, size: int) -> bool:
        """Count a page, and return whether workers are worth using by now."""
        with self._lock:
            has_paid_off = self._pages >= _BREAK_EVEN_PAGES or self._bytes >= _BREAK_EVEN_BYTES
            self._pages, self._bytes = self._pages + 1, self._bytes + size
        return self.size > 1 and (has_paid_off or self._expects_many)

    def close(self) -> None:
        self._workers.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
