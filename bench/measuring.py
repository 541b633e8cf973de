"""What a command costs, with the processes that it starts. Needs a POSIX system."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

PULPIE = (sys.executable, "-m", "pulpie_cli")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The most that the command and its workers held at once."""


def environment(scratch: Path) -> dict[str, str]:
    variables = os.environ | {
        "PULPIE_HOME": str(scratch / "home"),
        "PULPIE_ENGINE": "builtin",
        "PULPIE_ALLOW_PRIVATE": "1",
    }
    variables.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    return variables


def measure(
    scratch: Path, *command: object, watches_memory: bool = False, may_end_with: int = 0
) -> Cost:
    """Any status but 0 or `may_end_with` ends the benchmark, since a crash is quick."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    began, kilobytes = time.perf_counter(), 0
    process = subprocess.Popen([*map(str, command)], env=environment(scratch), **quiet)
    while not (ended := os.wait4(process.pid, os.WNOHANG * watches_memory))[0]:
        listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="]).splitlines()
        rows = [[int(column) for column in row.split()] for row in listing]
        kilobytes = max(kilobytes, sum(row[2] for row in rows if process.pid in row[:2]))
        time.sleep(0.5)
    process.returncode = os.waitstatus_to_exitcode(ended[1])
    if process.returncode not in (0, may_end_with):
        sys.exit(f"{command} ended with status {process.returncode}")
    usage = ended[2]
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, kilobytes / 1000)
