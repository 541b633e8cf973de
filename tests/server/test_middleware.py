"""Hosts, origins, tokens and limits."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from pulpie_cli.core.server_database import database_file
from pulpie_cli.server import middleware
from pulpie_cli.server.address import bind
from pulpie_cli.server.options import ServeOptions
from tests.loopback import page


def test_another_sites_page_cannot_drive_the_server(server, source):
    port = server.port
    cases = [
        ({"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}, 200),
        ({"Host": f"[::1]:{port}", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": f"rebound.example:{port}"}, 403),
        ({"Host": f"rebound.example:{port}", "Origin": f"http://rebound.example:{port}"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Host": "rebound.example@localhost"}, 403),
        ({"Host": ""}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": source.origin}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ]
    for headers, status in cases:
        source.requests.clear()
        response = server.get("/api", url=source.url("/retries"), headers=headers)
        assert (response.status_code, bool(source.requests)) == (status, status == 200), headers
        for path in ("/mcp", "/api/stop", "/api/label") if status == 403 else ():
            assert server.post(path, headers=headers).status_code == 403


def test_beyond_loopback_it_accepts_ip_addresses_and_its_own_names():
    bound, address = bind(ServeOptions(host="0.0.0.0", port=0, public_url="https://md.example"))
    bound.close()
    assert all(map(address.accepts_host, ["192.0.2.7", "md.example", socket.gethostname().lower()]))
    assert not address.accepts_host("rebound.example")


@pytest.mark.parametrize(
    "flags", [("--host", "0.0.0.0"), ("--public-url", "https://md.example"), ("--require-token",)]
)
def test_it_does_not_start_without_the_tokens_that_it_needs(pulpie, flags):
    result = pulpie("serve", "--port", "0", *flags)
    assert result.returncode == 2 and "pulpie token add" in result.stderr


def test_tokens_are_named_hashed_and_revoked_at_once(pulpie, start):
    secret = pulpie("token", "add", "laptop").stdout.strip()
    assert secret.encode() not in database_file().read_bytes()
    assert pulpie("token", "add", "laptop").returncode == 2
    assert json.loads(pulpie("token", "ls", "--json").stdout)["name"] == "laptop"

    server, headers = start(require_token=True), {"Authorization": f"Bearer {secret}"}
    assert server.get("/api/library", headers=headers).status_code == 200
    for path in ("/api", "/api/library", "/api/shares", "/api/label", "/api/stop", "/mcp"):
        for wrong in ({}, {"Authorization": f"Bearer {secret}x"}):
            assert server.post(path, headers=wrong).status_code == 401
    assert server.get("/").status_code == 200
    assert list(server.get("/api/status").json()) == ["service", "version", "status"]
    assert server.get("/api/status", headers=headers).json()["parts"]["library"]["ok"]

    assert pulpie("token", "rm", "laptop").returncode == 0
    assert server.get("/api/library", headers=headers).status_code == 401


def test_body_size_is_limited_with_or_without_content_length(start):
    server = start(fetch={"max_html_mb": 0.01, "max_document_mb": 0.02})
    large = page("Large", "<p>words</p>" * 3000).encode()
    for path in ("/api", "/mcp", "/api/label"):
        assert server.post(path, data=large).status_code == 413
        assert server.post(path, data=iter([large[:99], large[99:]])).status_code == 413
    assert server.post("/api", data=large[:15_000]).status_code == 413
    assert server.post("/api", data=large[:9_000]).status_code == 200


def test_a_body_that_never_comes_frees_its_slot(start, monkeypatch):
    monkeypatch.setattr(middleware, "_BODY_GRACE_SECONDS", 0.05)
    server = start(max_concurrent=1)
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as slow:
        slow.sendall(b"POST /api HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n<p>")
        assert slow.recv(100).startswith(b"HTTP/1.1 408")
    assert server.get("/api/library").status_code == 200


def test_the_queue_is_bounded_and_the_status_route_bypasses_it(start, source):
    server, release = start(max_concurrent=1, max_queue=1), threading.Event()
    source.pages["/slow"] = lambda _: release.wait(60) and page("Slow")
    with ThreadPoolExecutor(3) as clients:
        futures = [clients.submit(server.get, "/api", url=source.url("/slow")) for _ in range(3)]
        first = next(as_completed(futures)).result()
        status = server.get("/api/status")
        release.set()
    assert (first.status_code, first.headers["Retry-After"], status.status_code) == (429, "1", 200)
    assert sorted(future.result().status_code for future in futures) == [200, 200, 429]


def test_each_caller_has_its_own_rate_limit(start, token):
    server = start(require_token=True, rate_limit=2)
    authorized = {"Authorization": f"Bearer {token}"}
    assert [server.get("/api/library").status_code for _ in range(3)] == [401, 401, 429]
    responses = [server.get("/api/library", headers=authorized) for _ in range(3)]
    assert [response.status_code for response in responses] == [200, 200, 429]
    assert 0 < int(responses[-1].headers["Retry-After"]) <= 30
