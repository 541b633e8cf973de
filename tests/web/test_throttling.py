"""Per-host throttling. Only minimum durations are asserted, so a slow machine cannot fail them."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pulpie_cli.core.errors import HttpError
from pulpie_cli.web import throttling
from pulpie_cli.web.fetcher import Fetcher
from pulpie_cli.web.guard import AddressGuard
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


def seconds_to_fetch(urls, **options):
    with Fetcher(FetchOptions(**options)) as fetcher, ThreadPoolExecutor(4) as threads:
        fetcher.fetch(urls[0])
        began = time.monotonic()
        list(threads.map(fetcher.fetch, urls[1:]))
        return time.monotonic() - began


def test_a_public_host_is_paced(site):
    site.missing = "page"  # It is the proxy, so that the host can be a public one.
    assert seconds_to_fetch(["http://docs.example.com/"] * 5, proxy=site.origin) >= 3 / 8


@pytest.mark.parametrize("host", ["127.0.0.1", "wiki.example.com"])
def test_a_private_host_is_not_paced(host, site, dns):
    site.missing, dns[host] = "page", ["127.0.0.1"]
    seconds_to_fetch([f"http://{host}:{site.port}/"] * 5, max_rate=1e-6)
    assert len(site.requests) == 5


def test_all_projects_on_read_the_docs_share_its_rate_limit(site):
    site.missing = "page"
    urls = [f"http://{project}.readthedocs.io/" for project in "abcde"]
    assert seconds_to_fetch(urls, proxy=site.origin, max_rate=0) > 3 / 4


def test_a_custom_domain_of_read_the_docs_is_known_by_its_headers(site):
    site.missing = Reply("page", headers={"X-RTD-Project": "queues"})
    assert seconds_to_fetch([site.url()] * 5) > 3 / 4


@pytest.mark.parametrize(("contact", "notices"), [("", 1), ("me@example.com", 0)])
def test_a_crawl_of_read_the_docs_gives_a_contact_or_asks_for_one(
    contact, notices, site, monkeypatch, caplog
):
    monkeypatch.setenv("PULPIE_CONTACT", contact)
    monkeypatch.setattr(throttling, "_REQUESTS_BEFORE_CONTACT_NOTICE", 1)
    site.missing = Reply("page", headers={"X-RTD-Project": "queues"})
    with caplog.at_level("INFO"):
        seconds_to_fetch([site.url()] * 3)
    assert caplog.text.count("--contact") == notices
    ending = f"; +{contact})" if contact else "Markdown)"
    assert site.requests[0].headers["User-Agent"].endswith(ending)


def test_idle_throttles_are_dropped_but_a_paused_one_is_kept(monkeypatch):
    monkeypatch.setattr(throttling, "_MAX_IDLE_THROTTLES", 3)
    throttles = throttling.Throttles(FetchOptions(), AddressGuard(FetchOptions()))
    idle, paused = throttles.for_host("a"), throttles.for_host("b")
    paused.slow_down(30, 429)
    for other in "cdefgh":
        throttles.for_host(other)
    assert throttles.for_host("a") is not idle
    assert throttles.for_host("b") is paused
