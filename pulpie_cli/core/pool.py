"""Work in child processes: `Workers` so that it cannot harm this one, `Pool` to use every core.

The workers are plain child processes, not multiprocessing's: its `spawn` runs the caller's main
module again, and its `fork` is unsafe beside threads. A worker ends when its input closes or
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
from pulpie_cli.core.worker import OVERSPENT_STATUS, PIPE_FAULTS, UNLIMITED, Allowance, serve

T = TypeVar("T")

# Starting a worker costs about as much as reading this many pages, or this many bytes.
_WORTH_WORKERS_PAGES = 60
_WORTH_WORKERS_BYTES = 1_500_000
# More could not be fed by one process that fetches for all of them.
_MOST_WORKERS = 8
# With fewer, even on few cores, a short document would often wait behind long ones.
_FEWEST_FOR_DOCUMENTS = 4
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")

# Ctrl-C reaches the whole process group, and is the parent's to act on.
_START = (
    "import pickle, signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN);"
    f"sys.path[:] = pickle.load(sys.stdin.buffer); from {serve.__module__} import serve; serve()"
)


class WorkerFailed(PulpieError):
    """No worker could be started, or kept alive."""


class Died(WorkerFailed):
    """A worker ended before it answered."""


class Overspent(Died):
    """It went past its allowance."""


def all_cores() -> int:
    """Those that this process may use, which in a container are fewer than the machine's."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):
        quota, period = map(int, _CPU_QUOTA.read_text().split())
        return min(count or 1, math.ceil(quota / period))
    return count or 1


def cores() -> int:
    return min(all_cores(), _MOST_WORKERS)


class _Child:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=WORKER_ENVIRONMENT | dict(os.environ),
        )
        self._input = cast(IO[bytes], self._process.stdin)
        self._output = cast(IO[bytes], self._process.stdout)
        pickle.dump(sys.path, self._input)

    @property
    def status(self) -> int | None:
        """None while it lives. To a forked copy of this process, it has ended."""
        return self._process.poll()

    def ask(self, work: Callable[[], T], allowance: Allowance) -> tuple[T, Exception | None]:
        pickle.dump((work, allowance), self._input)
        self._input.flush()
        return cast(tuple[T, Exception | None], pickle.load(self._output))

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._input, self._output):
            with suppress(OSError):
                pipe.close()


class Workers:
    """Up to `size` child processes for many threads. Each starts when needed, and is kept."""

    def __init__(self, size: int | None = None) -> None:
        self._places = threading.Semaphore(size or max(cores(), _FEWEST_FOR_DOCUMENTS))
        self._lock = threading.Lock()
        self._started: set[_Child] = set()
        self._idle: list[_Child] = []
        self._is_closed = False

    def run(self, work: Callable[[], T], name: str, allowance: Allowance = UNLIMITED) -> T:
        """Wait for the result of `work`, which must pickle. `name` is what it reads."""
        with self._places:
            result, error = self._ask(work, name, allowance)
        if error:
            raise error
        return result

    def _ask(
        self, work: Callable[[], T], name: str, allowance: Allowance
    ) -> tuple[T, Exception | None]:
        child, began = self._take(name), time.monotonic()
        try:
            reply = child.ask(work, allowance)
        except BaseException as fault:
            self._end(child)  # Even after Ctrl-C, or its reply would go to the next caller.
            if not isinstance(fault, PIPE_FAULTS):
                raise
            is_late = time.monotonic() - began >= allowance.seconds
            kind = Overspent if is_late or child.status == OVERSPENT_STATUS else Died
            raise kind(
                f"The process that read {name} died.", remedy="Check for free memory; try again."
            ) from fault
        with self._lock:
            self._idle.append(child)
        return reply

    def _take(self, name: str) -> _Child:
        while True:
            with self._lock:
                if self._is_closed:
                    raise Died(f"Reading {name} was stopped.", remedy="Try again.")
                if not self._idle:
                    return self._start(name)
                child = self._idle.pop()
            if child.status is None:
                return child
            self._end(child)  # It was killed while it waited, which is no fault of this work's.

    def _start(self, name: str) -> _Child:
        try:
            child = _Child()
        except OSError as error:
            raise WorkerFailed(
                f"Cannot start a process to read {name}: {error.strerror}.",
                remedy="Check for free memory, and the limits on processes and open files.",
            ) from error
        self._started.add(child)
        return child

    def _end(self, child: _Child) -> None:
        child.close()
        with self._lock:
            self._started.discard(child)

    def close(self) -> None:
        """Work on other threads fails at once."""
        with self._lock:
            self._is_closed = True
            children = list(self._started)
        for child in children:
            self._end(child)


class Pool:
    """Runs functions for many threads: in this process until there is enough work for `size`."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._workers = Workers(size)
        self._lock = threading.Lock()
        # Threads that compute at once lose a third of their time to the interpreter's lock.
        self._turn = threading.Lock() if size > 1 else nullcontext()
        self._pages = self._bytes = 0
        self._expects_many = False

    def run(
        self, function: Callable[..., T], *arguments: Any, size: int, name: str = "the page"
    ) -> T:
        """Call a module's function on a page of `size` bytes, and wait for its result."""
        if self._has_workers(size):
            return self._workers.run(partial(function, *arguments), name)
        with self._turn:
            return function(*arguments)

    def expect(self, pages: int) -> None:
        """Say that this many are coming, so that the workers need not wait to be earned."""
        self._expects_many |= pages >= _WORTH_WORKERS_PAGES

    def _has_workers(self, size: int) -> bool:
        with self._lock:
            is_earned = self._pages >= _WORTH_WORKERS_PAGES or self._bytes >= _WORTH_WORKERS_BYTES
            self._pages, self._bytes = self._pages + 1, self._bytes + size
        return self.size > 1 and (is_earned or self._expects_many)

    def close(self) -> None:
        self._workers.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
