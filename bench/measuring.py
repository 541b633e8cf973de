"""Measure the time and memory of a command and its child processes. Needs a POSIX system."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

PULPIE = (sys.executable, "-m", "pulpie_cli")


class Cost(NamedTuple):
    """The time and memory that a command used, with its child processes."""

    seconds: float
    cpu_seconds: float
    megabytes: float
    """Peak resident memory of the command and its workers together."""


def environment(scratch: Path) -> dict[str, str]:
    """Return the environment for a pulpie process whose home is in `scratch`."""
    variables = os.environ | {
        "PULPIE_HOME": str(scratch / "home"),
        "PULPIE_ENGINE": "builtin",
        "PULPIE_ALLOW_PRIVATE": "1",
    }
    variables.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    return variables


def measure(
    scratch: Path,
    *command: object,
    track_memory: bool = False,
    allowed_status: int = 0,
    keep_cache: bool = False,
) -> Cost:
    """Run a command and return its cost.

    The command starts with an empty cache unless `keep_cache` is set, since a cached conversion
    would look fast. So would a crash: any status but 0 or `allowed_status` ends the benchmark.
    """
    if not keep_cache:
        shutil.rmtree(scratch / "home" / "cache", ignore_errors=True)
    no_output = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    started, kilobytes = time.perf_counter(), 0
    process = subprocess.Popen([*map(str, command)], env=environment(scratch), **no_output)
    while not (waited := os.wait4(process.pid, os.WNOHANG * track_memory))[0]:
        listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="]).splitlines()
        rows = [[int(column) for column in row.split()] for row in listing]
        kilobytes = max(kilobytes, sum(row[2] for row in rows if process.pid in row[:2]))
        time.sleep(0.5)
    process.returncode = os.waitstatus_to_exitcode(waited[1])
    if process.returncode not in (0, allowed_status):
        sys.exit(f"{command} ended with status {process.returncode}")
    usage = waited[2]
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, kilobytes / 1000)
