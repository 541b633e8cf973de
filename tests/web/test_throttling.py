"""Per-host throttling. Only minimum durations are asserted, so a slow machine cannot fail them."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pulpie_cli.core.errors import HttpError
from pulpie_cli.web.fetcher import Fetcher
from pulpie_cli.web.options import FetchOptions
from tests.loopback import Reply


def test_a_host_gets_four_connections(site):
    peers, all_four = set(), threading.Barrier(4)

    def serve(handler):
        peers.add(handler.client_address)
        all_four.wait(20)
        return "page"

    site.pages["/"] = serve
    with Fetcher(FetchOptions()) as fetcher, ThreadPoolExecutor(12) as threads:
        list(threads.map(fetcher.fetch, [site.url()] * 12))
    assert len(peers) == 4


def test_the_minimum_interval_holds_across_threads(site):
    site.pages["/"] = "page"
    with Fetcher(FetchOptions()) as fetcher, ThreadPoolExecutor(4) as threads:
        fetcher.set_min_interval(site.url(), 0.05)
        began = time.monotonic()
        list(threads.map(fetcher.fetch, [site.url()] * 5))
    assert time.monotonic() - began >= 4 * 0.05


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_pauses_the_whole_host(status, site):
    site.pages = {"/busy": Reply(status=status, headers={"Retry-After": "0.4"}), "/other": "page"}
    with Fetcher(FetchOptions(retries=0)) as fetcher:
        began = time.monotonic()
        with pytest.raises(HttpError):
            fetcher.fetch(site.url("/busy"))
        fetcher.fetch(site.url("/other"))
    assert time.monotonic() - began >= 0.4


def test_a_request_is_retried_after_retry_after(site, fetch):
    replies = iter([Reply(status=429, headers={"Retry-After": "0"}), "page"])
    site.pages["/"] = lambda handler: next(replies)
    assert fetch(site.url()).body == b"page"


@pytest.mark.parametrize("pause", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_long_pause_is_an_error_and_the_host_is_left_alone(pause, site):
    site.pages["/"] = Reply(status=429, headers={"Retry-After": pause})
    with Fetcher(FetchOptions()) as fetcher:
        for path in ("/", "/other"):
            with pytest.raises(HttpError, match=r"429 and asked for a pause.*--max-retry-after"):
                fetcher.fetch(site.url(path))
    assert site.paths == ["/"]
