"""The official TypeScript client against both transports. client.mjs holds the assertions."""

import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.loopback import page

SDK = "@modelcontextprotocol/sdk@1.32.3"
PULPIE = (sys.executable, "-m", "pulpie_cli")

pytestmark = pytest.mark.xdist_group("npm")


@pytest.fixture(scope="module")
def script(pytestconfig):
    """Install the SDK in pytest's cache once, and return a copy of client.mjs beside it."""
    if not (npm := shutil.which("npm")):
        pytest.skip("npm is not on the PATH.")
    folder = pytestconfig.cache.mkdir(SDK.rpartition("/")[2])
    if not (installed := folder / "installed").exists():
        quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"]
        subprocess.run([npm, "install", "--prefix", folder, *quiet, SDK], check=True, timeout=300)
        installed.touch()
    return shutil.copy(Path(__file__).with_name("client.mjs"), folder)


@pytest.fixture
def run_client(script, site):
    release = threading.Event()
    site.pages = {
        "/docs/": page("Home", links=["queues", "held"]),
        "/docs/queues": page("Queues ☕", "<h2>Joining</h2><p>Call join to wait for it.</p>"),
        "/docs/held": lambda _: release.wait(120) and page("Held"),
        "/release": lambda _: release.set() or "",
    }

    def run_client(directory, *server):
        # The client shares one abort signal between its requests, of which Node may warn.
        command = ["node", "--no-warnings", script, site.origin, directory, *server]
        run = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
        assert (run.returncode, run.stderr) == (0, ""), run.stderr

    yield run_client
    release.set()


def test_over_stdio(run_client, tmp_path):
    run_client(tmp_path, *PULPIE, "mcp")


def test_over_http(run_client):
    serve = [*PULPIE, "serve", "--port", "0"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            run_client("shelf", f"{server.stderr.readline().split()[-1]}/mcp")
        finally:
            server.kill()
