"""The life of a child process of `pool.py`: it does what it is sent, each within an allowance."""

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

PIPE_FAULTS = (OSError, EOFError, ValueError, pickle.UnpicklingError)
OVERSPENT_STATUS = 86  # Neither Python nor a crash gives it.

_SECONDS_BETWEEN_LOOKS = 0.05
_SECONDS_AS_ORPHAN = 0.5


class Allowance(NamedTuple):
    """What one piece of work may take. A worker that goes past it ends itself."""

    memory: float = math.inf
    """Bytes, beyond those in use at the start. Measuring them needs psutil."""
    cpu_seconds: float = math.inf
    """Unlike `seconds`, these pass no sooner on a busy machine."""
    seconds: float = math.inf


UNLIMITED = Allowance()


def serve() -> None:
    """Answer each request with a result and an error, one of them None, until the input closes."""
    collect_garbage_rarely()
    threading.Thread(target=_follow, args=(os.getppid(),), daemon=True).start()
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    # Whatever a library prints must not land among the replies.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    with suppress(*PIPE_FAULTS):
        while True:
            replies.write(_reply(*pickle.load(requests)))
            replies.flush()


def _follow(parent: int) -> None:
    """End with the parent, even in mid-work, when the closing of the input would go unseen."""
    while os.getppid() == parent:
        time.sleep(_SECONDS_AS_ORPHAN)
    os._exit(1)


def _reply(work: Callable[[], Any], allowance: Allowance) -> bytes:
    try:
        with _within(allowance):
            return pickle.dumps((work(), None))
    except Exception as error:  # noqa: BLE001 - raised again in the parent
        return pickle.dumps((None, error))


@contextmanager
def _within(allowance: Allowance) -> Iterator[None]:
    done = threading.Event()
    if allowance != UNLIMITED:
        threading.Thread(target=_watch, args=(allowance, done), daemon=True).start()
    if allowance.seconds < math.inf:
        # Unlike a thread, this timer acts even while native code holds the interpreter's lock.
        faulthandler.dump_traceback_later(allowance.seconds, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
        done.set()


def _watch(allowance: Allowance, done: threading.Event) -> None:
    """End the process if it overspends."""
    deadline = time.process_time() + allowance.cpu_seconds
    if done.wait(_SECONDS_BETWEEN_LOOKS):  # Quick work is spared the import of psutil.
        return
    is_measured = allowance.memory < math.inf
    most = _memory_in_use() + allowance.memory if is_measured else math.inf
    while not done.wait(_SECONDS_BETWEEN_LOOKS):
        if time.process_time() > deadline or (is_measured and _memory_in_use() > most):
            os._exit(OVERSPENT_STATUS)


def _memory_in_use() -> int:
    import psutil

    return int(psutil.Process().memory_info().rss)
