"""A real shared backend, started by its clients."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import anyio
import pytest
import requests
from mcp import Client, StdioServerParameters

from pulpie_cli.commands.get import get
from pulpie_cli.commands.status import status
from pulpie_cli.commands.stop import stop
from pulpie_cli.core.document import Content
from pulpie_cli.core.errors import ModelUnavailable
from pulpie_cli.extract.backend.options import BackendOptions
from pulpie_cli.extract.backend.owner import OWNER_HEADER, read_secret
from pulpie_cli.extract.options import ExtractOptions
from tests.loopback import page

pytestmark = pytest.mark.model

PAGES = [
    page(f"Topic {n}", "".join(f"<p>Line {n} by {m}.</p>" for m in range(9))) for n in range(10)
]
CLIENT_SCRIPT = (
    "import atexit, sys; from pulpie_cli.cli.main import main;"
    "atexit.register(lambda: print('torch' in sys.modules)); main()"
)


@pytest.fixture(autouse=True)
def backend(free_url, home):
    yield lambda: (home / "backend.log").read_text("utf-8")
    stop()


def convert(html, model, **options):
    extract = ExtractOptions(**{"engine": "pulpie", "model": str(model), **options})
    return get(Content(html.encode()), extract=extract)


def run_client(html, model):
    command = [sys.executable, "-c", CLIENT_SCRIPT, "get", "-", "--json", "--engine=pulpie"]
    lines = subprocess.check_output([*command, "--model", model], input=html, text=True)
    result, has_torch = lines.splitlines()
    return json.loads(result)["markdown"], has_torch


def test_ten_clients_share_one_backend_that_restarts_after_a_crash(checkpoint, backend, free_url):
    with ThreadPoolExecutor(len(PAGES)) as clients:
        results = list(clients.map(run_client, PAGES, [checkpoint] * len(PAGES)))
    unshared = [convert(html, checkpoint, shared=False).markdown for html in PAGES]
    assert results == [(markdown, "False") for markdown in unshared]
    assert backend().count("Starting the backend") == backend().count("Serving on") == 1

    with pytest.raises(ModelUnavailable, match=r"runs the model .*, not owner/other\. Give --m"):
        convert(PAGES[0], "owner/other")
    assert requests.get(f"{free_url}/api/library", timeout=30).status_code == 401
    owner = {OWNER_HEADER: read_secret(BackendOptions().port)}
    for body in (b"{", b"[]", b'{"model": "a", "html": 1}', rb'{"model": "\ud800", "html": ""}'):
        response = requests.post(f"{free_url}/api/label", body, headers=owner, timeout=30)
        assert response.status_code == 400

    assert convert(PAGES[0], checkpoint).markdown == unshared[0]
    crashed = status().backend
    assert (crashed.model, crashed.device) == (checkpoint, "cpu, float32")
    os.kill(crashed.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
    uncached = page("Another topic")
    expected = convert(uncached, checkpoint, shared=False).markdown
    assert convert(uncached, checkpoint).markdown == expected
    assert status().backend.pid not in (None, crashed.pid)
    assert stop().was_running
    assert status().backend.state == "stopped"


def test_pulpie_mcp_uses_the_backend_which_exits_when_idle(checkpoint, backend, monkeypatch, home):
    # In config.yaml, which also shows that the backend reads what its caller reads.
    (home / "config.yaml").write_text("idle_timeout: 2\n")
    monkeypatch.setenv("PULPIE_ENGINE", "auto")
    monkeypatch.setenv("PULPIE_MODEL", checkpoint)
    script = ["-c", "from pulpie_cli.cli.mcp import script; script()"]
    server = StdioServerParameters(command=sys.executable, args=script, env=dict(os.environ))

    async def session():
        async with Client(server) as client:
            return await client.call_tool("convert_content", {"content": PAGES[0]})

    assert "Topic 0" in anyio.run(session).content[0].text
    deadline = time.monotonic() + 60
    while status().backend.state != "stopped" and time.monotonic() < deadline:
        time.sleep(0.1)
    assert "with no request" in backend()


def test_a_backend_that_cannot_load_its_model_is_stopped(tmp_path, caplog):
    assert convert(PAGES[0], tmp_path, engine="auto").engine == "builtin"
    assert "says: Cannot load the model" in caplog.text
    assert status().backend.state == "stopped"


def test_a_failed_start_quotes_the_backends_log(checkpoint, monkeypatch):
    monkeypatch.setenv("PULPIE_IDLE_TIMEOUT", "soon")
    with pytest.raises(ModelUnavailable, match=r"did not start: PULPIE_IDLE.* See .*backend\.log"):
        convert(PAGES[0], checkpoint)
