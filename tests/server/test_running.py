"""Starting the server, its status route, and each way to stop it."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from http.client import HTTPConnection

import filelock
import pytest

from pulpie_cli import BackendOptions, status, stop
from pulpie_cli.core.errors import BadInput, PulpieError
from pulpie_cli.server.address import bind
from pulpie_cli.server.options import ServeOptions
from tests.loopback import page


def wait_for_status(server):
    while (response := server.get("/api/status")).json()["status"] == "starting":
        time.sleep(0.01)
    return response


def test_the_status_names_the_server(server):
    response = wait_for_status(server)
    body = response.json()
    assert response.status_code == 200 and response.headers["Server"] == f"pulpie/{body['version']}"
    assert (body["status"], body["engine"], body["pid"]) == ("ok", "builtin", os.getpid())


def test_a_broken_part_gives_503(start, home):
    (home / "library").write_text("A file is in the way.")
    response = start().get("/api/status")
    assert (response.status_code, response.json()["parts"]["library"]["ok"]) == (503, False)

    (home / "library").unlink()
    response = wait_for_status(start(extract={"engine": "pulpie", "model": str(home)}))
    assert (response.status_code, response.json()["parts"]["engine"]["ok"]) == (503, False)


def test_a_missing_program_that_is_configured_gives_503(start, home):
    response = start(fetch={"browser": home / "no-chromium"}).get("/api/status")
    assert (response.status_code, response.json()["parts"]["browser"]["ok"]) == (503, False)


@pytest.mark.parametrize("ending", ["stop", "idle"])
def test_it_exits_only_after_the_request_in_progress(server, source, ending):
    arrived, release = threading.Event(), threading.Event()
    source.pages["/slow"] = lambda _: arrived.set() or (release.wait(60) and page("Slow"))
    with ThreadPoolExecutor(1) as client:
        future = client.submit(server.get, "/api", url=source.url("/slow"))
        assert arrived.wait(60)
        if ending == "idle":
            server.service.options = ServeOptions(idle_timeout=0.01)
        else:
            proxied = {"X-Forwarded-For": "127.0.0.1"}
            assert server.post("/api/stop", headers=proxied).status_code == 403
            assert server.post("/api/stop").status_code == 202
        server.thread.join(0.4)
        assert server.thread.is_alive()
        release.set()
    assert future.result().text.startswith("# Slow")
    server.thread.join(60)
    assert not server.thread.is_alive()


def test_stop_waits_for_a_backend_that_is_being_started(start, home):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    backend = BackendOptions(url=f"http://127.0.0.1:{port}")
    starting = filelock.FileLock(home / f"cache/locks/backend-{port}.lock")
    with ThreadPoolExecutor(1) as other, starting:
        assert status(backend=backend).backend.state == "starting"
        stopping = other.submit(stop, backend=backend)
        assert not wait([stopping], timeout=0.3).done
        start(port=port)
        assert stopping.result(60).was_running
    assert status(backend=backend).backend.state == "stopped"


def test_an_owner_only_server_refuses_other_users(start, home, tmp_path, monkeypatch):
    server = start(owner_only=True)
    backend = BackendOptions(url=server.origin)
    for method, path in [("GET", "/api/library"), ("POST", "/mcp"), ("POST", "/api/label")]:
        for headers in ({}, {"Pulpie-Owner": ""}, {"Pulpie-Owner": "guéss"}):
            assert server.call(method, path, headers=headers).status_code == 401
    assert set(wait_for_status(server).json()) == {"service", "version", "status"}
    assert (home / f"backend-{server.port}.secret").stat().st_mode & 0o077 == 0

    with monkeypatch.context() as other_user:
        other_user.setenv("PULPIE_HOME", str(tmp_path))
        assert "another user" in status(backend=backend).backend.problem
        with pytest.raises(PulpieError, match=r"another user.* PULPIE_URL"):
            stop(backend=backend)

    token = server.service.tokens.add("browser")
    assert server.get("/api/library", headers={"Authorization": f"Bearer {token}"}).ok
    monkeypatch.setenv("PULPIE_TOKEN", "for-another-server")
    assert status(backend=backend).backend.pid == os.getpid()
    assert stop(backend=backend).was_running


def test_the_default_port_comes_from_pulpie_url_and_must_be_free(source, monkeypatch):
    monkeypatch.setenv("PULPIE_URL", source.origin)
    with pytest.raises(BadInput, match=f"port {source.port}"):
        bind(ServeOptions())


def request_over_http(client, url):
    client.request("GET", f"/api?url={url}")


def request_over_mcp(client, url):
    tool = {"name": "fetch_markdown", "arguments": {"url": url}}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool}
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    client.request("POST", "/mcp", json.dumps(message), headers)


@pytest.mark.parametrize("send_request", [request_over_http, request_over_mcp])
def test_a_second_ctrl_c_abandons_running_requests_and_exits_quietly(site, send_request):
    arrived, never = threading.Event(), threading.Event()
    site.pages["/"] = lambda _: arrived.set() or never.wait(600)
    command = [sys.executable, "-m", "pulpie_cli", "serve", "--port", "0", "--timeout", "600"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            client = HTTPConnection(process.stderr.readline().strip().partition("//")[2])
            send_request(client, site.url())
            assert arrived.wait(60)
            for _ in range(2):
                process.send_signal(signal.SIGINT)
                time.sleep(0.3)
            assert (process.wait(60), process.stderr.read()) == (130, "")
            client.close()
        finally:
            process.kill()


@pytest.mark.parametrize(("ending", "exit_status"), [("stop", 0), ("sigterm", -signal.SIGTERM)])
def test_stopping_ends_a_running_tool_call_with_an_error(site, ending, exit_status):
    arrived, never = threading.Event(), threading.Event()
    site.pages["/"] = lambda _: arrived.set() or never.wait(600)
    command = [sys.executable, "-m", "pulpie_cli", "serve", "--port", "0", "--timeout", "600"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            origin = process.stderr.readline().split()[-1]
            client, listener = (HTTPConnection(origin.partition("//")[2]) for _ in range(2))
            # The TypeScript client keeps such a request open, if the server lets it.
            listener.request("GET", "/mcp", headers={"Accept": "text/event-stream"})
            listener.getresponse()
            request_over_mcp(client, site.url())
            assert arrived.wait(60)
            stop(backend=BackendOptions(url=origin)) if ending == "stop" else process.terminate()
            assert b"The server is stopping." in client.getresponse().read()
            assert (process.wait(60), process.stderr.read()) == (exit_status, "")
            client.close()
            listener.close()
        finally:
            process.kill()
