"""On Windows, Ctrl-C does not end a wait for a socket or a lock, however long that takes."""

import os
import signal
import sys
import threading
from typing import NoReturn

from pulpie_cli.cli import output

_SECONDS_TO_NOTICE = 1


def exit_if_unheeded() -> None:
    """End the process if it does not notice Ctrl-C. That is safe, as writes are atomic.

    It holds until another handler is set.
    """
    noticed = threading.Event()

    def interrupt(*_: object) -> NoReturn:
        noticed.set()
        raise KeyboardInterrupt

    def watch() -> None:
        os.read(signals, 1)
        if not noticed.wait(_SECONDS_TO_NOTICE) and signal.getsignal(signal.SIGINT) is interrupt:
            output.console(stderr=True).show_cursor()  # which a progress bar may have hidden
            os._exit(output.EXIT_INTERRUPTED)

    signals, wakeup = os.pipe()
    if sys.platform != "win32":
        os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    signal.signal(signal.SIGINT, interrupt)
    threading.Thread(target=watch, daemon=True).start()
