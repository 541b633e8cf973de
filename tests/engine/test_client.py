"""Callers, status and stop, against things on the port that are not a healthy backend."""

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
FACTS = {"device": "cuda", "dtype": "bfloat16", "revision": "a"}
LABELLED = (200, {"html": "<p>", "labels": {"1": "main"}, **FACTS})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(self.server.status)

    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.reply(self.server.replies.pop(0))

    def reply(self, reply):
        self.server.seen.append((self.command, self.path, self.headers["Authorization"]))
        if reply == "silence":
            self.server.ending.wait()
        elif isinstance(reply, bytes):
            self.wfile.write(reply)
        else:
            self.send_response_only(reply[0])
            self.send_header("Server", self.server.name)
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(json.dumps(reply[1]).encode())


@pytest.fixture
def program(monkeypatch):
    """It answers GET with `status`, and each POST with the next of `replies`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.name, server.status = "pulpie/1", (200, {"service": "pulpie", "status": "ok"})
        server.replies, server.seen, server.ending = [], [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("PULPIE_URL", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.ending.set()
        server.shutdown()


def connect(**options):
    return RemoteLabeller(MODEL, BackendOptions(**options))


@pytest.mark.parametrize(
    "reply", [(200, {"status": "ok", "pid": 1}), (404, {}), (302, {}), b"SSH-2.0-Other\r\n"]
)
def test_another_program_on_the_port_is_only_ever_asked_who_it_is(program, reply, home):
    program.name, program.status = "other/2", reply
    for attempt in (connect, stop):
        with pytest.raises(PulpieError, match=r"is not pulpie .* Set PULPIE_URL to a free port"):
            attempt()
    assert status().backend.state == "foreign"
    assert set(program.seen) == {("GET", "/api/status", None)}
    assert not (home / "backend.log").exists()


def test_a_program_that_takes_the_port_later_is_sent_no_page(program):
    program.replies = [LABELLED]
    encoder, program.name = connect(), "other/2"
    with pytest.raises(ModelUnavailable, match="is not pulpie"):
        encoder.label("<p>Private</p>")
    assert [method for method, *_ in program.seen] == ["GET", "POST", "GET"]


def test_a_caller_sends_its_token_and_waits_out_a_full_queue(program, monkeypatch):
    monkeypatch.setenv("PULPIE_TOKEN", "secret")
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:0")
    program.replies = [LABELLED, (429, {}), (429, {}), LABELLED]
    assert connect().label("<p>") == LabelledPage("<p>", {"1": "main"})
    assert {token for *_, token in program.seen} == {"Bearer secret"}


FAULTS = {
    "no token": ([(401, {})], ModelUnavailable, "PULPIE_TOKEN"),
    "a large page": ([(413, {"error": "Too large."})], TooLarge, "says: Too large."),
    "another version": ([(200, {"labels": []})], ModelUnavailable, "the same version"),
    "a page that kills it": ([b"", b""], ModelUnavailable, "twice went away"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named(program, fault):
    replies, kind, message = FAULTS[fault]
    program.replies = [LABELLED, *replies]
    encoder = connect()
    with pytest.raises(kind, match=message):
        encoder.label("<p>")
    assert program.replies == []


def test_a_caller_waits_for_the_model_only_so_long(program):
    program.replies = ["silence"]
    with pytest.raises(ModelUnavailable, match=r"within 0.2 seconds.*PULPIE_START_TIMEOUT"):
        connect(start_timeout=0.2)


def test_a_backend_elsewhere_is_never_started_here(free_url, home):
    with pytest.raises(ModelUnavailable, match="No backend answers"):
        connect(url=f"{free_url}/behind-a-proxy")
    assert not (home / "backend.log").exists()


def test_a_start_is_known_while_it_lasts(program, home):
    backend = BackendOptions()
    assert not is_starting(backend)
    assert list(home.iterdir()) == []
    with ensure_backend(backend, MODEL, Deadline(60)):
        assert is_starting(backend)
    assert not is_starting(backend)


def test_stopping_nothing_is_no_error(free_url):
    assert stop() == Stopped(free_url, was_running=False)
