"""Closing a fetcher from another thread ends a fetch, wherever it is waiting."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from pulpie_cli.core.errors import FetchFailed
from pulpie_cli.web import client
from pulpie_cli.web.fetcher import Fetcher
from pulpie_cli.web.options import FetchOptions
from tests.loopback import Reply
from tests.web.faults import OK, close_on_reuse, endless_response

# Far longer than a test waits for a fetch to end.
LONG = 300


@pytest.fixture
def fetcher(site, ca_cert):
    with Fetcher(FetchOptions(timeout=LONG, max_retry_after=LONG, ca_cert=ca_cert)) as opened:
        yield opened


def assert_close_stops(fetcher, work, has_started=lambda: True):
    with ThreadPoolExecutor() as threads:
        running = threads.submit(work)
        while not (has_started() or running.done()):
            time.sleep(0.01)
        time.sleep(0.2)
        fetcher.close()
        with pytest.raises(FetchFailed, match="stopped"):
            running.result(20)


WAITS = {
    "for the headers": endless_response(OK + b"X-Slow: "),
    "for the body": endless_response(OK + b"\r\n"),
    "to retry": Reply(status=502),
    "out a Retry-After": Reply(status=429, headers={"Retry-After": LONG - 1}),
}


@pytest.mark.parametrize("case", WAITS)
@pytest.mark.parametrize("served", ["site", "secure_site"])
def test_closing_ends_a_fetch_that_waits(case, served, request, fetcher, monkeypatch):
    if case == "to retry":
        monkeypatch.setattr(client, "_FIRST_BACKOFF_SECONDS", LONG)
    site = request.getfixturevalue(served)
    site.pages["/"] = WAITS[case]
    assert_close_stops(fetcher, lambda: fetcher.fetch(site.url()), lambda: site.requests)
    assert len(site.requests) == 1


def test_closing_ends_a_dns_lookup(fetcher, dns):
    answered = threading.Event()
    dns["slow.example"] = lambda: answered.wait() and []
    assert_close_stops(fetcher, lambda: fetcher.fetch("http://slow.example/"))
    answered.set()


@pytest.mark.parametrize("stage", ["connect", "TLS handshake"])
def test_closing_ends_the_setup_of_a_connection(stage, fetcher):
    with ExitStack() as stack:
        silent = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=0))
        if stage == "connect":  # With its backlog full, the listener leaves a connect waiting.
            stack.enter_context(socket.create_connection(silent.getsockname()))
        url = f"https://127.0.0.1:{silent.getsockname()[1]}/"
        assert_close_stops(fetcher, lambda: fetcher.fetch(url))


def test_closing_ends_a_fetch_that_is_throttled(site, fetcher):
    site.pages["/"] = "page"
    fetcher.set_min_interval(site.url(), LONG)
    fetcher.fetch(site.url())
    assert_close_stops(fetcher, lambda: fetcher.fetch(site.url()))
    assert site.paths == ["/"]


def test_closing_does_not_repeat_a_request_on_a_reused_connection(site, fetcher):
    site.pages["/"] = close_on_reuse(pause=5)
    fetcher.fetch(site.url())
    assert_close_stops(fetcher, lambda: fetcher.fetch(site.url()), lambda: site.requests[1:])
    assert len(site.requests) == 2


def test_closing_ends_a_request_of_the_session(site, fetcher):
    site.pages["/"] = endless_response(OK + b"\r\n")
    assert_close_stops(fetcher, lambda: fetcher.session.get(site.url()), lambda: site.requests)


def test_a_closed_fetcher_sends_nothing_and_can_be_closed_again(site, fetcher):
    fetcher.close()
    for send in (fetcher.fetch, fetcher.session.get):
        with pytest.raises(FetchFailed, match="stopped"):
            send(site.url())
    fetcher.close()
    assert site.requests == []
