import json
import os
from email.utils import parsedate_to_datetime

import pytest

from pulpie_cli import get
from pulpie_cli.core.errors import HttpError, LibraryError
from pulpie_cli.web.cache import forget_urls
from pulpie_cli.web.fetcher import Fetcher
from pulpie_cli.web.options import FetchOptions
from tests.loopback import Reply, page, redirect

MONDAY = "Mon, 05 Jan 2026 09:00:00 GMT"
TUESDAY = "Tue, 06 Jan 2026 09:00:00 GMT"


def versioned(body, validator="ETag", condition="If-None-Match", version='"1"'):
    def serve(handler):
        if handler.headers[condition] == version:
            return Reply(status=304, headers={validator: version})
        return Reply(body, content_type="text/markdown", headers={validator: version})

    return serve


@pytest.mark.parametrize(
    "how", [("ETag", "If-None-Match", 'W/"1"'), ("Last-Modified", "If-Modified-Since", MONDAY)]
)
def test_a_second_fetch_is_conditional(how, site, fetch):
    site.pages["/"] = versioned("text", *how)
    assert fetch(site.url()) == fetch(site.url())
    assert [request.headers[how[1]] for request in site.requests] == [None, how[2]]


def dated(body, date, *, repeats_date):
    """Serve a file as servers do that answer 304 to its date and to any later one."""

    def serve(handler):
        since, headers = handler.headers["If-Modified-Since"], {"Last-Modified": date}
        if since and parsedate_to_datetime(since) >= parsedate_to_datetime(date):
            return Reply(status=304, headers=headers if repeats_date else {})
        serve.downloads += handler.command == "GET"
        return Reply(body, headers=headers)

    serve.downloads = 0
    return serve


@pytest.mark.parametrize("repeats_date", [True, False])
def test_a_restored_page_is_seen_though_it_is_older(repeats_date, site, fetch):
    site.pages["/"] = dated("notice", TUESDAY, repeats_date=repeats_date)
    fetch(site.url())
    site.pages["/"] = restored = dated("restored", MONDAY, repeats_date=repeats_date)
    assert [fetch(site.url()).body for _ in range(3)] == [b"restored"] * 3
    assert restored.downloads == 1


def files_holding(text, home):
    return [file.name for file in home.glob("cache/http/*") if text in file.read_bytes()]


def test_a_forgotten_page_leaves_no_text_even_while_the_cache_is_in_use(site, home):
    site.pages["/other"] = "public"
    with Fetcher(FetchOptions()) as fetcher:
        fetcher.fetch(site.url("/other"))
        for accept, repeats in [("text/html", 50_000), ("text/html", 3), ("text/markdown", 9000)]:
            site.pages["/a/?utm_source=x"] = "secret " * repeats
            fetcher.fetch(site.url("/a/?utm_source=x"), accept=accept)
        assert files_holding(b"secret", home)
        forget_urls([site.url("/a/index.html"), "notes/file.md"])
        assert files_holding(b"secret", home) == []
    assert files_holding(b"public", home)


def test_a_pages_frames_and_api_responses_are_forgotten_with_it(site, home):
    topic = {"slug": "a", "post_stream": {"posts": [{"id": 1, "cooked": "<p>A secret post."}]}}
    site.pages = {
        "/": page("Queues", '<iframe src="/frame"></iframe>'),
        "/frame": "<p>A secret that is shown in a frame.</p>",
        "/t/a/7": '<meta name="generator" content="Discourse 3">',
        "/t/7.json": json.dumps(topic),
    }
    pages = [get(site.url(path)) for path in ("/", "/t/a/7")]
    assert all("secret" in each.markdown for each in pages)
    forget_urls(each.source for each in pages)
    assert files_holding(b"secret", home) == []


def test_forgetting_removes_the_cache_of_an_earlier_release(home):
    (home / "cache/http").mkdir(parents=True)
    (home / "cache/http/replies-2.db").write_text("secret")
    forget_urls(["https://example.com/"])
    assert list(home.glob("cache/http/*")) == []


def test_a_failure_to_forget_is_reported(site, fetch, home):
    site.pages["/"] = "text"
    fetch(site.url())
    next(home.rglob("*.db")).write_bytes(b"damage" * 5000)
    with pytest.raises(LibraryError, match=r"Cannot erase.*Delete"):
        forget_urls([site.url()])


def test_a_changed_page_replaces_the_cached_one(site, fetch):
    site.pages["/"] = versioned("old")
    fetch(site.url())
    site.pages["/"] = versioned("new", version='"2"')
    assert fetch(site.url()).body == b"new"
    assert fetch(site.url(), cache_ttl=100).body == b"new"


def test_a_304_updates_the_stored_headers(site, fetch):
    etag, private = {"ETag": '"2"'}, {"Cache-Control": "no-store"}
    for reply in (versioned("text"), Reply("", 304, headers=etag), Reply("", 304, headers=private)):
        site.pages["/"] = reply
        assert fetch(site.url()).body == b"text"
    site.pages["/"] = "text"
    fetch(site.url())
    assert [each.headers["If-None-Match"] for each in site.requests] == [None, '"1"', '"2"', None]


def test_a_body_that_was_damaged_on_the_disk_is_not_served(site, fetch, home):
    site.pages["/"] = versioned("the true text")
    fetch(site.url())
    for file in home.glob("cache/http/*"):
        file.write_bytes(file.read_bytes().replace(b"true", b"fake"))
    assert fetch(site.url()).body == b"the true text"


def test_last_modified_is_ignored_when_it_equals_the_date_header(site, fetch):
    def serve(handler):
        handler.date_time_string = lambda: MONDAY
        return Reply("text", headers={"Last-Modified": MONDAY})

    site.pages["/"] = serve
    fetch(site.url())
    fetch(site.url())
    assert site.requests[1].headers["If-Modified-Since"] is None


def test_a_fresh_response_is_reused_unless_the_caller_revalidates(site):
    site.pages = {"/old": redirect("/", 301), "/": "text"}
    with Fetcher(FetchOptions(cache_ttl=100)) as fetcher:
        assert fetcher.fetch(site.url("/old")) == fetcher.fetch(site.url("/old"))
        assert site.paths == ["/old", "/"]
        fetcher.fetch(site.url(), revalidate=True)
    assert site.paths == ["/old", "/", "/"]


def test_no_cache_neither_reads_nor_writes(site, fetch, home):
    site.pages["/"] = versioned("text")
    fetch(site.url(), no_cache=True)
    assert list(home.iterdir()) == []
    fetch(site.url())
    fetch(site.url(), no_cache=True, cache_ttl=100)
    assert [request.headers["If-None-Match"] for request in site.requests] == [None] * 3


def test_no_store_is_obeyed(site, fetch):
    site.pages["/"] = Reply("text", headers={"Cache-Control": "private, no-store"})
    assert fetch(site.url()).is_no_store
    fetch(site.url(), cache_ttl=100)
    assert len(site.requests) == 2


def test_a_304_can_mark_a_resource_no_store(site, fetch):
    site.pages["/"] = versioned("text")
    assert not fetch(site.url()).is_no_store
    site.pages["/"] = Reply(status=304, headers={"Cache-Control": "No-Store"})
    assert fetch(site.url()).is_no_store


def test_a_page_that_is_gone_leaves_the_cache(site, fetch):
    site.pages["/"] = "text"
    fetch(site.url())
    del site.pages["/"]
    for ttl in (0, 100):
        with pytest.raises(HttpError):
            fetch(site.url(), cache_ttl=ttl)


def test_responses_are_cached_separately_for_each_credential(site, fetch):
    site.pages["/"] = lambda handler: f"for {handler.headers['Cookie']}"
    for _ in range(2):
        assert fetch(site.url(), cache_ttl=100, cookie=("u=a",)).body == b"for u=a"
        assert fetch(site.url(), cache_ttl=100, cookie=("u=b",)).body == b"for u=b"
        assert fetch(site.url(), cache_ttl=100).body == b"for None"
    assert len(site.requests) == 3


def test_the_oldest_responses_are_evicted(site, fetch, home):
    site.pages = {f"/{n}": Reply(os.urandom(200_000)) for n in range(12)}
    for path in site.pages:
        fetch(site.url(path), max_cache_mb=1)
    assert sum(file.stat().st_size for file in home.rglob("*.db*")) <= 1_000_000
    site.requests.clear()
    fetch(site.url("/11"), cache_ttl=100)
    fetch(site.url("/0"), cache_ttl=100)
    assert site.paths == ["/0"]


def test_a_damaged_cache_is_replaced(site, fetch, home, caplog):
    site.pages["/"] = "text"
    fetch(site.url())
    next(home.rglob("*.db")).write_bytes(b"damage" * 5000)
    for _ in range(3):
        assert fetch(site.url(), cache_ttl=100).body == b"text"
    assert len(site.requests) == 3
    assert caplog.text.count("without the cache") == 1


def test_fetching_works_when_the_cache_cannot_be_created(site, fetch, home):
    (home / "cache").write_text("a file in the folder's place")
    site.pages["/"] = "text"
    assert fetch(site.url()).body == b"text"
