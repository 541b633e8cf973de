"""Exit statuses after a closed pipe and after Ctrl-C."""

import os
import signal
import subprocess
import sys

import pytest

PULPIE = [sys.executable, "-m", "pulpie_cli"]


@pytest.mark.parametrize(
    ("line", "status"), [("--help", 0), ("get -h", 0), ("--version", 0), ("get -", 0), ("", 2)]
)
def test_a_closed_pipe_is_quiet(line, status):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        result = subprocess.run(
            [*PULPIE, *line.split()], input=b"Text.", stdout=pipe, stderr=subprocess.PIPE
        )
    assert (result.returncode, result.stderr) == (status, b"")


def status_command_running(body):
    """Return the command line of a `pulpie status` that runs `body` instead of its own work."""
    script = (
        "import threading; from pulpie_cli.cli import main, status\n"
        f"def work(): {body}\n"
        "status.status = work; main.main()"
    )
    return [sys.executable, "-c", script, "status"]


def test_some_other_broken_pipe_is_an_error():
    command = status_command_running("raise BrokenPipeError(32, 'Broken pipe')")
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, "Broken pipe" in result.stderr) == (2, True)


def test_ctrl_c_does_not_wait_for_work_on_other_threads():
    forever = "threading.Event().wait"
    command = status_command_running(
        f"threading.Thread(target={forever}).start(); print(flush=True); {forever}()"
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
