"""Process start-up and shutdown: UTF-8 streams under any locale, and a prompt exit on Ctrl-C."""

import atexit
import gc
import io
import os
import signal
import sys
import threading
from contextlib import suppress
from typing import NoReturn

from pulpie_cli.cli import output
from pulpie_cli.core.tuning import collect_garbage_rarely, keep_freed_memory

_UTF8_MODE = "PYTHONUTF8"
_EXIT_GRACE_SECONDS = 2
_INTERRUPT_GRACE_SECONDS = 1


def prepare() -> None:
    """Set up the process for a command. Call it first, since it may restart the interpreter."""
    if sys.getfilesystemencoding() != "utf-8" and os.environ.get(_UTF8_MODE) != "1":
        _restart_in_utf8_mode()
    _configure_streams()
    if sys.platform == "win32":
        start_interrupt_watchdog()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As for workers; `tuning` says why.
    collect_garbage_rarely()
    keep_freed_memory()
    atexit.register(gc.freeze)  # Nothing is worth collecting at exit.


def _restart_in_utf8_mode() -> None:
    """Run the same command line again in Python's UTF-8 mode.

    File names in a library are always UTF-8, and Python fixes their encoding at start-up.
    """
    # A file keeps the bytes of its name. Any other argument is text in the locale's encoding.
    arguments = [
        argument if os.path.lexists(argument) else argument.encode("utf-8", "surrogateescape")
        for argument in sys.orig_argv[1:]
    ]
    with suppress(OSError):
        os.execve(sys.executable, [sys.executable, *arguments], os.environ | {_UTF8_MODE: "1"})


def _configure_streams() -> None:
    """Write UTF-8, and use the null device in place of a closed standard stream."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115
        elif mode == "w" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def start_interrupt_watchdog() -> None:
    """Exit if the main thread does not respond to Ctrl-C in time.

    On Windows, Ctrl-C does not interrupt a wait on a socket or a lock. Exiting is safe because
    writes are atomic. The watchdog does nothing once another SIGINT handler is installed.
    """
    handled = threading.Event()

    def on_interrupt(*_: object) -> NoReturn:
        handled.set()
        raise KeyboardInterrupt

    def watch() -> None:
        os.read(read_end, 1)
        timed_out = not handled.wait(_INTERRUPT_GRACE_SECONDS)
        if timed_out and signal.getsignal(signal.SIGINT) is on_interrupt:
            output.console(stderr=True).show_cursor()  # A progress bar may have hidden it.
            os._exit(output.EXIT_INTERRUPTED)

    read_end, write_end = os.pipe()
    if sys.platform != "win32":
        os.set_blocking(write_end, False)
    signal.set_wakeup_fd(write_end)
    signal.signal(signal.SIGINT, on_interrupt)
    threading.Thread(target=watch, daemon=True).start()


def schedule_forced_exit(status: int) -> None:
    """Exit with `status` after a grace period, even if threads are still running.

    Python would otherwise wait for every abandoned worker. This is safe because writes are atomic.
    Another Ctrl-C is ignored, since Python drops any handler while it shuts down.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    timer = threading.Timer(_EXIT_GRACE_SECONDS, os._exit, [status])
    timer.daemon = True
    timer.start()
