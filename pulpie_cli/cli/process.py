"""Starting the same under any locale and with any streams, and ending promptly."""

import io
import os
import sys
import threading
from contextlib import suppress

_UTF8_MODE = "PYTHONUTF8"
_SECONDS_TO_EXIT = 2


def prepare() -> None:
    """Call it first: it may start the command again."""
    if sys.getfilesystemencoding() != "utf-8" and os.environ.get(_UTF8_MODE) != "1":
        _restart_in_utf8()
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115
        elif mode == "w" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def exit_soon(status: int) -> None:
    """Python would wait for every thread whose work was given up on. Writes are atomic."""
    timer = threading.Timer(_SECONDS_TO_EXIT, os._exit, [status])
    timer.daemon = True
    timer.start()


def _restart_in_utf8() -> None:
    """Python fixes the encoding of file names as it starts, and a library's are always UTF-8."""
    # A file keeps the bytes of its name. Any other argument is text in the locale's encoding.
    arguments = [
        each if os.path.lexists(each) else each.encode("utf-8", "surrogateescape")
        for each in sys.orig_argv[1:]
    ]
    with suppress(OSError):
        os.execve(sys.executable, [sys.executable, *arguments], os.environ | {_UTF8_MODE: "1"})
