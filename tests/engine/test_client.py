"""The client, `status` and `stop`, against a fake backend that misbehaves."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pulpie_cli.commands.status import status
from pulpie_cli.commands.stop import Stopped, stop
from pulpie_cli.core.errors import ModelUnavailable, PulpieError, TooLarge
from pulpie_cli.extract.backend.client import RemoteLabeller
from pulpie_cli.extract.backend.launch import Deadline, ensure_backend, is_starting
from pulpie_cli.extract.backend.options import BackendOptions
from pulpie_cli.extract.encoder.labels import LabelledPage
from pulpie_cli.extract.encoder.options import ModelName

MODEL = ModelName("owner/model")
MODEL_INFO = {"device": "cuda", "dtype": "bfloat16", "revision": "a"}
LABELLED = (200, {"html": "<p>", "labels": {"1": "main"}, **MODEL_INFO})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(self.server.status)

    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.reply(self.server.replies.pop(0))

    def reply(self, reply):
        self.server.seen.append((self.command, self.path, self.headers["Authorization"]))
        if reply == "silence":
            self.server.closing.wait()
        elif isinstance(reply, bytes):
            self.wfile.write(reply)
        else:
            self.send_response_only(reply[0])
            self.send_header("Server", self.server.name)
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(json.dumps(reply[1]).encode())


@pytest.fixture
def fake_backend(monkeypatch):
    """A server that answers GET with `status`, and each POST with the next of `replies`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.name, server.status = "pulpie/1", (200, {"service": "pulpie", "status": "ok"})
        server.replies, server.seen, server.closing = [], [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("PULPIE_URL", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.closing.set()
        server.shutdown()


def connect(**options):
    return RemoteLabeller(MODEL, BackendOptions(**options))


@pytest.mark.parametrize(
    "reply", [(200, {"status": "ok", "pid": 1}), (404, {}), (302, {}), b"SSH-2.0-Other\r\n"]
)
def test_another_program_on_the_port_gets_only_the_status_request(fake_backend, reply, home):
    fake_backend.name, fake_backend.status = "other/2", reply
    for attempt in (connect, stop):
        with pytest.raises(PulpieError, match=r"is not pulpie .* Set PULPIE_URL to a free port"):
            attempt()
    assert status().backend.state == "foreign"
    assert set(fake_backend.seen) == {("GET", "/api/status", None)}
    assert not (home / "backend.log").exists()


def test_a_program_that_takes_the_port_later_is_sent_no_page(fake_backend):
    fake_backend.replies = [LABELLED]
    labeller, fake_backend.name = connect(), "other/2"
    with pytest.raises(ModelUnavailable, match="is not pulpie"):
        labeller.label("<p>Private</p>")
    assert [method for method, *_ in fake_backend.seen] == ["GET", "POST", "GET"]


def test_the_client_sends_its_token_and_retries_while_the_queue_is_full(fake_backend, monkeypatch):
    monkeypatch.setenv("PULPIE_TOKEN", "secret")
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:0")
    fake_backend.replies = [LABELLED, (429, {}), (429, {}), LABELLED]
    assert connect().label("<p>") == LabelledPage("<p>", {"1": "main"})
    assert {token for *_, token in fake_backend.seen} == {"Bearer secret"}


FAILURES = {
    "no token": ([(401, {})], ModelUnavailable, "PULPIE_TOKEN"),
    "a large page": ([(413, {"error": "Too large."})], TooLarge, "says: Too large."),
    "another version": ([(200, {"labels": []})], ModelUnavailable, "the same version"),
    "a page that kills it": ([b"", b""], ModelUnavailable, "went down twice"),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_each_failure_has_its_own_error(fake_backend, failure):
    replies, kind, message = FAILURES[failure]
    fake_backend.replies = [LABELLED, *replies]
    labeller = connect()
    with pytest.raises(kind, match=message):
        labeller.label("<p>")
    assert fake_backend.replies == []


def test_waiting_for_the_model_times_out(fake_backend):
    fake_backend.replies = ["silence"]
    with pytest.raises(ModelUnavailable, match=r"within 0.2 seconds.*PULPIE_START_TIMEOUT"):
        connect(start_timeout=0.2)


def test_a_remote_backend_is_never_started_locally(free_url, home):
    with pytest.raises(ModelUnavailable, match="No backend answers"):
        connect(url=f"{free_url}/behind-a-proxy")
    assert not (home / "backend.log").exists()


def test_is_starting_is_true_only_during_a_start(fake_backend, home):
    backend = BackendOptions()
    assert not is_starting(backend)
    assert list(home.iterdir()) == []
    with ensure_backend(backend, MODEL, Deadline(60)):
        assert is_starting(backend)
    assert not is_starting(backend)


def test_stop_succeeds_when_nothing_is_running(free_url):
    assert stop() == Stopped(free_url, was_running=False)
