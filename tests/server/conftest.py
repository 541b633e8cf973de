import threading
from dataclasses import replace

import pytest
import requests

from pulpie_cli.core.server_database import database_file
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.server.options import ServeOptions
from pulpie_cli.server.run import Server
from pulpie_cli.server.tokens import TokenStore
from pulpie_cli.web.options import FetchOptions
from tests.loopback import Site, page


class RunningServer:
    """A real server on a thread. Keyword arguments of a call are its query."""

    def __init__(self, server):
        self.service = server.service
        self.port = server.service.address.listening.port
        self.origin = f"http://127.0.0.1:{self.port}"
        self.thread = threading.Thread(target=server.serve_until_stopped, daemon=True)
        self.thread.start()

    def call(self, method, path, *, headers=None, data=None, files=None, **query):
        arguments = {"params": query, "headers": headers, "data": data, "files": files}
        return requests.request(method, self.origin + path, **arguments, timeout=60)

    def get(self, path, **arguments):
        return self.call("GET", path, **arguments)

    def post(self, path, **arguments):
        return self.call("POST", path, **arguments)


@pytest.fixture
def source():
    """A loopback site with two pages. Unlike `site`, it leaves the guard up for other ports."""
    with Site() as served:
        body = (
            '<h2>Backoff</h2><p>Retries wait twice as long. See <a href="/install">setup</a>.</p>'
        )
        served.pages["/retries"] = page("Retries", body)
        served.pages["/install"] = page("Install", "<pre><code>pip install shelf</code></pre>")
        yield served


@pytest.fixture
def start(source):
    """Start a server that may fetch from `source` alone."""
    started = []

    def start(fetch=None, extract=None, **options):
        allowed = FetchOptions(allow_host=(f"127.0.0.1:{source.port}",), retries=0)
        groups = replace(allowed, **fetch or {}), ExtractOptions(**extract or {})
        started.append(RunningServer(Server(ServeOptions(**{"port": 0} | options), *groups)))
        return started[-1]

    yield start
    for running in started:
        running.service.stopping.set()
        running.thread.join(60)


@pytest.fixture
def server(start):
    return start()


@pytest.fixture
def token():
    return TokenStore(database_file()).add("user1")
