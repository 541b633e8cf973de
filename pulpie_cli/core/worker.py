"""The child process of a ProcessPool: it runs the tasks that it is sent, within their limits."""

import faulthandler
import math
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from pulpie_cli.core.tuning import collect_garbage_rarely

PIPE_ERRORS = (OSError, EOFError, ValueError, pickle.UnpicklingError)
LIMIT_EXCEEDED_STATUS = 86  # Neither Python nor a crash exits with it.

_LIMIT_POLL_SECONDS = 0.05
_PARENT_POLL_SECONDS = 0.5


class ResourceLimits(NamedTuple):
    """The memory and time that one task may use. A worker that exceeds them exits."""

    memory: float = math.inf
    """Bytes, beyond those in use at the start. Measuring them needs psutil."""
    cpu_seconds: float = math.inf
    """Unlike `seconds`, these pass no sooner on a busy machine."""
    seconds: float = math.inf


UNLIMITED = ResourceLimits()


def serve() -> None:
    """Answer each task with a result and an error, one of them None, until stdin closes."""
    collect_garbage_rarely()
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()
    tasks, replies = sys.stdin.buffer, os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    # Whatever a library prints must not land among the replies.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    with suppress(*PIPE_ERRORS):
        while True:
            replies.write(_run_task(*pickle.load(tasks)))
            replies.flush()


def _exit_with_parent(parent: int) -> None:
    """Exit when the parent is gone. In the middle of a task, a closed stdin would go unseen."""
    while os.getppid() == parent:
        time.sleep(_PARENT_POLL_SECONDS)
    os._exit(1)


def _run_task(task: Callable[[], Any], limits: ResourceLimits) -> bytes:
    try:
        with _enforce(limits):
            return pickle.dumps((task(), None))
    except Exception as error:  # noqa: BLE001 - raised again in the parent
        return pickle.dumps((None, error))


@contextmanager
def _enforce(limits: ResourceLimits) -> Iterator[None]:
    done = threading.Event()
    if limits != UNLIMITED:
        threading.Thread(target=_exit_if_exceeded, args=(limits, done), daemon=True).start()
    if limits.seconds < math.inf:
        # Unlike a thread, this timer acts even while native code holds the GIL.
        faulthandler.dump_traceback_later(limits.seconds, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
        done.set()


def _exit_if_exceeded(limits: ResourceLimits, done: threading.Event) -> None:
    deadline = time.process_time() + limits.cpu_seconds
    if done.wait(_LIMIT_POLL_SECONDS):  # A quick task is spared the import of psutil.
        return
    limits_memory = limits.memory < math.inf
    max_memory = _memory_in_use() + limits.memory if limits_memory else math.inf
    while not done.wait(_LIMIT_POLL_SECONDS):
        if time.process_time() > deadline or (limits_memory and _memory_in_use() > max_memory):
            os._exit(LIMIT_EXCEEDED_STATUS)


def _memory_in_use() -> int:
    import psutil

    return int(psutil.Process().memory_info().rss)
