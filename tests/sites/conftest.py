"""Stand-ins for outside services. No test here can reach anything but its own server."""

import json
import socket
import ssl
from dataclasses import dataclass
from email.message import Message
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
class Asked:
    place: str
    """The host and the path."""
    query: dict
    headers: Message
    body: bytes


class Web:
    """`pages` maps a host and a path to HTML, a Reply, JSON, or a function of what was Asked."""

    def __init__(self, ca_cert):
        self.pages, self.asked, self._ca_cert = {}, [], ca_cert

    def answer(self, handler):
        parts = urlsplit(handler.path)
        body = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        place = handler.headers["Host"] + parts.path
        asked = Asked(place, parse_qs(parts.query), handler.headers, body)
        self.asked.append(asked)
        reply = self.pages.get(place, Reply(status=404))
        reply = reply(asked) if callable(reply) else reply
        if isinstance(reply, str | Reply):
            return reply
        return Reply(json.dumps(reply), content_type="application/json")

    @property
    def places(self):
        return [asked.place for asked in self.asked]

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


@pytest.fixture(autouse=True)
def web(certificates, monkeypatch):
    """Every name and port leads to one TLS server on loopback."""
    context, ca_cert = certificates
    look_up, web = socket.getaddrinfo, Web(ca_cert)
    with Site(tls=context) as site:
        site.missing = web.answer
        monkeypatch.setattr(
            socket,
            "getaddrinfo",
            lambda host, port, *rest, **named: look_up("127.0.0.1", site.port, *rest, **named),
        )
        yield web


@pytest.fixture
def convert():
    """Read a saved file, with no request."""

    def run(body, url=None, content_type="", **extract):
        content = Content(body.encode() if isinstance(body, str) else body, content_type)
        return get(content, url=url, extract=ExtractOptions(**extract))

    return run
