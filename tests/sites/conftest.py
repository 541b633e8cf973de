"""Fakes of outside services. A test here that would reach anything but its own server fails."""

import json
import socket
import ssl
import subprocess
from dataclasses import dataclass
from email.message import Message
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import trustme

from pulpie_cli import get
from pulpie_cli.core.document import Content
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.web.options import FetchOptions
from tests.loopback import Reply, Site

HOSTS = """news.ycombinator.com hacker-news.firebaseio.com hn.algolia.com www.reddit.com
old.reddit.com github.com api.github.com gist.github.com raw.githubusercontent.com
gist.githubusercontent.com www.youtube.com forum.example blog.example models.example"""


@dataclass
class RecordedRequest:
    url: str
    """The host and the path."""
    query: dict
    headers: Message
    body: bytes


class MockWeb:
    """`pages` maps a host and a path to HTML, a Reply, JSON, or a function of the request."""

    def __init__(self, ca_cert):
        self.pages, self.requests, self._ca_cert = {}, [], ca_cert

    def answer(self, handler):
        parts = urlsplit(handler.path)
        body = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        url = handler.headers["Host"] + parts.path
        request = RecordedRequest(url, parse_qs(parts.query), handler.headers, body)
        self.requests.append(request)
        reply = self.pages.get(url, Reply(status=404))
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, str | Reply):
            return reply
        return Reply(json.dumps(reply), content_type="application/json")

    @property
    def urls(self):
        return [request.url for request in self.requests]

    def get(self, source, fetch=(), **extract):
        fetch = {"allow_private": True, "retries": 0, "ca_cert": self._ca_cert, **dict(fetch)}
        return get(source, fetch=FetchOptions(**fetch), extract=ExtractOptions(**extract))


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(*HOSTS.split()).configure_cert(context)
    path = tmp_path_factory.mktemp("tls") / "ca.pem"
    authority.cert_pem.write_to_path(path)
    return context, path


@pytest.fixture
def server(certificates):
    with Site(tls=certificates[0]) as site:
        yield site


@pytest.fixture(autouse=True)
def blocked_calls(server, monkeypatch):
    """Block each call that could reach anything but `server`, and fail the test for it.

    This does not depend on the fake DNS. The calls are also recorded, because the code under test
    may catch the error, or run on another thread.
    """
    blocked = []

    def restrict(owner, name, is_allowed=lambda *_, **__: False):
        original = getattr(owner, name)

        def restricted(*args, **kwargs):
            if not is_allowed(*args, **kwargs):
                blocked.append(f"{owner.__name__}.{name}")
                raise AssertionError(f"{blocked[-1]} could reach beyond the test's own server")
            return original(*args, **kwargs)

        monkeypatch.setattr(owner, name, restricted)

    for name in ("connect", "connect_ex"):
        restrict(socket.socket, name, lambda _, address: address == ("127.0.0.1", server.port))
    restrict(socket.socket, "sendto")
    for name in ("gethostbyname", "gethostbyname_ex", "gethostbyaddr"):
        restrict(socket, name)
    # A child process has none of these patches. Tesseract is only given an image on its stdin.
    restrict(subprocess.Popen, "__init__", lambda _, args, **__: Path(args[0]).stem == "tesseract")
    yield blocked
    assert blocked == []


@pytest.fixture(autouse=True)
def web(server, certificates, monkeypatch):
    """Resolve every host and port to `server`, and return the pages that it serves."""
    getaddrinfo, web = socket.getaddrinfo, MockWeb(certificates[1])
    server.missing = web.answer
    monkeypatch.setattr(
        socket,
        "getaddrinfo",
        lambda host, port, *args, **kwargs: getaddrinfo("127.0.0.1", server.port, *args, **kwargs),
    )
    return web


@pytest.fixture
def convert():
    """Return a function that converts a saved page, with no request."""

    def run(body, url=None, content_type="", **extract):
        content = Content(body.encode() if isinstance(body, str) else body, content_type)
        return get(content, url=url, extract=ExtractOptions(**extract))

    return run
