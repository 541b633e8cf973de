import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time

import pytest

TIMEOUT_SECONDS = 60


class Tmux:
    """A real terminal, with a shell in it."""

    def __init__(self, socket):
        self._socket = socket

    def __call__(self, *arguments):
        command = ["tmux", "-u", "-f", os.devnull, "-S", self._socket, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout

    def pulpie(self, *arguments, env=""):
        words = shlex.join([sys.executable, "-m", "pulpie_cli", *map(str, arguments)])
        self.type(f"clear; {env} {words}; echo status $?\r")

    def type(self, text):
        self("send-keys", "-l", text)

    def press(self, key):
        self("send-keys", key)

    def wait_for(self, *texts, ansi=False, pressing=None):
        """Return the screen once it has all of `texts`, repeating the key `pressing` if given."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while True:
            if pressing:
                self.press(pressing)
            screen = self("capture-pane", "-p", *["-e"] * ansi)
            if all(text in screen for text in texts):
                return screen
            assert time.monotonic() < deadline, f"{texts} is not in:\n{screen}"
            time.sleep(0.02)


@pytest.fixture
def tmux(site, tmp_path, monkeypatch):
    if not shutil.which("tmux"):
        pytest.skip("needs tmux")
    for name in ("PAGER", "LESS", "NO_COLOR", "COLUMNS", "LINES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("PS1", "ready$ ")
    # Not under tmp_path: a socket's path must be short.
    with tempfile.TemporaryDirectory() as folder:
        terminal = Tmux(f"{folder}/socket")
        terminal("new-session", "-d", "-x", 80, "-y", 20, "-c", tmp_path, "sh", "-i")
        terminal.wait_for("ready$")
        yield terminal
        terminal("kill-server")
