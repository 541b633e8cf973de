import subprocess
import sys

import pytest

# A signal raised on another thread cannot interrupt the main thread's wait, as on Windows.
PROGRAM = """
import signal, sys, threading, time
from pulpie_cli.cli.process import start_interrupt_watchdog

start_interrupt_watchdog()
try:
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    while True:
        threading.Event().wait({seconds})
except KeyboardInterrupt:
    time.sleep(1.5)
    sys.exit(7)
"""


@pytest.mark.parametrize(("seconds", "status"), [(600, 130), (0.01, 7)])
def test_the_watchdog_exits_only_if_ctrl_c_goes_unhandled(seconds, status):
    program = PROGRAM.format(seconds=seconds)
    assert subprocess.call([sys.executable, "-c", program], timeout=60) == status
