import gzip
import socket
import subprocess
import sys
import threading
import time
import zlib

import pytest

from pulpie_cli.core.document import Redirect
from pulpie_cli.core.errors import (
    BadInput,
    ConnectionFailed,
    FetchFailed,
    FetchTimeout,
    HttpError,
    TooLarge,
    TooManyRedirects,
)
from pulpie_cli.web.fetcher import Fetcher
from pulpie_cli.web.options import FetchOptions
from tests.loopback import Reply, redirect
from tests.web.faults import GZIP, OK, close_on_reuse, endless_response, raw_response

PAGE = b"<html>%s</html>" % b" ".join(b"%d" % number for number in range(5000))
GZIPPED = gzip.compress(PAGE)


def test_a_page_arrives_with_its_type_and_final_url(site, fetch):
    site.pages = {
        "/old": redirect("/docs/new", 301),
        "/docs/new": redirect("newer/?a=1#part"),
        "/docs/newer/?a=1": Reply(gzip.compress(b"text"), content_type="text/plain", headers=GZIP),
    }
    resource = fetch(site.url("/old"))
    assert (resource.body, resource.content_type) == (b"text", "text/plain")
    assert resource.url == site.url("/docs/newer/?a=1")
    assert resource.redirects == (
        Redirect(site.url("/old"), 301),
        Redirect(site.url("/docs/new"), 302),
    )
    assert [hop.is_permanent for hop in resource.redirects] == [True, False]


def test_a_request_identifies_pulpie_and_prefers_markdown(site, fetch):
    site.pages["/"] = "page"
    fetch(site.url())
    fetch(site.url(), prefer_markdown=True, user_agent="mine/1")
    usual, changed = (request.headers for request in site.requests)
    assert usual["User-Agent"].startswith("pulpie/")
    assert changed["Accept"].startswith("text/markdown,")
    assert changed["User-Agent"] == "mine/1"
    assert "markdown" not in usual["Accept"]


@pytest.mark.parametrize(("location", "path"), [("é".encode(), "/%C3%A9"), (b"\xe9", "/%E9")])
def test_a_location_keeps_its_bytes(location, path, site, fetch):
    site.pages = {"/": redirect(location.decode("latin-1"), 301), path: "found"}
    assert fetch(site.url()).body == b"found"
    assert fetch(site.url(), cache_ttl=100).body == b"found"


def test_the_caller_can_stop_a_redirect_before_it_is_followed(site):
    site.pages["/"] = redirect("/login")

    def on_redirect(hop, url):
        raise LookupError(f"{hop.status} {url}")

    with Fetcher(FetchOptions()) as fetcher, pytest.raises(LookupError, match=r"302 .*/login"):
        fetcher.fetch(site.url(), on_redirect=on_redirect)
    assert site.paths == ["/"]


def test_ten_redirects_are_followed_and_no_more(site, fetch):
    site.pages = {f"/{n}": redirect(f"/{n + 1}") for n in range(11)} | {"/11": "end"}
    assert fetch(site.url("/1")).body == b"end"
    with pytest.raises(TooManyRedirects, match="--max-redirects"):
        fetch(site.url("/0"))


def test_a_meta_refresh_keeps_the_ampersands_of_its_query(site, fetch):
    site.pages["/"] = '<meta http-equiv="refresh" content="0; url=/?a&amp;b&region=eu">'
    site.missing = "new page"
    assert fetch(site.url()).url == site.url("/?a&b&region=eu")


ARTICLE = "<p>" + "Words worth reading. " * 50
REFRESHES = {
    "at once": ('<meta http-equiv="Refresh" content="0;URL=\'new\'">' + ARTICLE, True),
    "without url=": ("<meta content='0; new' http-equiv=refresh>", True),
    "late, on a notice": ('<meta http-equiv="refresh" content="5; url=new">Moved.', True),
    "late, on an article": ('<meta http-equiv="refresh" content="5; url=new">' + ARTICLE, False),
    "a reload": ('<meta http-equiv="refresh" content="0">', False),
    "to itself": ('<meta http-equiv="refresh" content="0; url=/#top">', False),
    "to an app": ('<meta http-equiv="refresh" content="0; url=app://open">', False),
    "in a comment": ('<!-- <meta http-equiv="refresh" content="0; url=new"> -->', False),
    "in a textarea": ('<textarea><meta http-equiv=refresh content="0; new"></textarea>', False),
    "after a noscript": (
        "<noscript></noscript><![x]><meta http-equiv=refresh content=0;new>",
        True,
    ),
    "only in noscript": (
        '<noscript><meta http-equiv="refresh" content="0; url=new"></noscript>',
        False,
    ),
    "in noscript and in a script": (
        '<noscript><meta http-equiv="refresh" content="0; url=new"></noscript>'
        '<script>location.replace("new")</script>',
        True,
    ),
}


@pytest.mark.parametrize("case", REFRESHES)
def test_a_meta_refresh_is_followed_when_it_is_a_redirect(case, site, fetch):
    html, is_followed = REFRESHES[case]
    site.pages = {"/": html, "/new": "new page"}
    assert fetch(site.url()).url == site.url("/new" if is_followed else "/")


FAULTS = {
    "missing": (Reply(status=404), HttpError, "404 Not Found. Check the address", 1),
    "login": (Reply(status=401), HttpError, "401 Unauthorized.*--header", 1),
    "outage": (Reply(status=503), HttpError, "503 Service Unavailable.*again later", 3),
    "unknown status": (Reply(status=999), HttpError, "answered 999", 1),
    "redirect to nowhere": (Reply(status=302), HttpError, "302 Found", 1),
    "redirect to nonsense": (redirect("http://[x/"), FetchFailed, "not a valid URL", 1),
    "hung up": (lambda handler: None, ConnectionFailed, "disconnected", 3),
    "cut short": (
        raw_response(OK + b"Content-Length: 9\r\n\r\nabc"),
        ConnectionFailed,
        "disconnected",
        3,
    ),
    "cut in a chunk": (
        raw_response(OK + b"Transfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n"),
        ConnectionFailed,
        "disconnected",
        3,
    ),
    "not http": (raw_response(b"SSH-2.0\r\n"), FetchFailed, "valid HTTP", 1),
    "not gzip": (Reply("plain", headers=GZIP), FetchFailed, "not compressed", 1),
    "half a gzip": (Reply(GZIPPED[:-30], headers=GZIP), ConnectionFailed, "disconnected", 3),
    "longer than it says": (
        raw_response(OK + b"Content-Length: 2\r\n\r\nabc"),
        FetchFailed,
        "more than",
        1,
    ),
    "a part": (
        Reply("a", 206, headers={"Content-Range": "bytes 0-0/9"}),
        FetchFailed,
        "only part",
        1,
    ),
}


@pytest.mark.parametrize("case", FAULTS)
def test_a_failure_is_explained_and_retried_only_if_temporary(case, site, fetch):
    site.pages["/"], kind, message, attempts = FAULTS[case]
    with pytest.raises(kind, match=message) as raised:
        fetch(site.url().replace("//", "//me:secret@"))
    assert site.url() in str(raised.value)
    assert len(site.requests) == attempts


def encoded(body, coding):
    return Reply(body, headers={"Content-Encoding": coding})


UNUSUAL_RESPONSES = {
    "early hints": raw_response(
        b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + OK + b"\r\n" + PAGE
    ),
    "a length in characters": raw_response(
        OK + b"Content-Length: %d\r\n\r\n" % (len(PAGE) - 20) + PAGE
    ),
    "a line end too many": raw_response(
        OK + b"Content-Length: %d\r\n\r\n" % len(PAGE) + PAGE + b"\r\n"
    ),
    "one range that covers the body": Reply(
        PAGE, 206, headers={"Content-Range": f"bytes 0-{len(PAGE) - 1}/{len(PAGE)}"}
    ),
    "gzip twice": encoded(gzip.compress(GZIPPED), "gzip, GZIP"),
    "gzip in members": encoded(gzip.compress(PAGE[:9]) + gzip.compress(PAGE[9:]), "x-gzip"),
    "junk after gzip": encoded(GZIPPED + b"junk", "gzip"),
    "deflate": encoded(zlib.compress(PAGE), "deflate"),
    "bare deflate": encoded(zlib.compress(PAGE, wbits=-15), "deflate"),
    "a charset as the content encoding": encoded(PAGE, "utf-8"),
}


@pytest.mark.parametrize("case", UNUSUAL_RESPONSES)
def test_an_unusual_response_is_read_completely(case, site, fetch):
    site.pages["/"] = UNUSUAL_RESPONSES[case]
    assert fetch(site.url()).body == PAGE


def test_a_retry_can_succeed(site, fetch):
    replies = iter([None, Reply(status=502), "at last"])
    site.pages["/"] = lambda handler: next(replies)
    assert fetch(site.url()).body == b"at last"


@pytest.mark.parametrize("start", [b"", OK + b"X-Slow: ", OK + b"\r\n"])
@pytest.mark.parametrize("served", ["site", "secure_site"])
def test_the_timeout_covers_a_response_that_trickles(start, served, request, fetch, ca_cert):
    site = request.getfixturevalue(served)
    site.pages["/"] = endless_response(start)
    with pytest.raises(FetchTimeout, match=r"within 0\.2 s.*--timeout"):
        fetch(site.url(), timeout=0.2, retries=0, ca_cert=ca_cert)


@pytest.mark.parametrize(("options", "attempts"), [({}, 1), ({"retries": 1}, 2)])
def test_a_timeout_is_retried_only_when_asked(site, fetch, options, attempts):
    site.pages["/"] = lambda request: time.sleep(1)
    with pytest.raises(FetchTimeout):
        fetch(site.url(), timeout=0.3, **options)
    assert len(site.requests) == attempts


def test_the_timeout_covers_the_dns_lookup(fetch, dns):
    answered = threading.Event()
    dns["slow.example"] = lambda: answered.wait() and []
    with pytest.raises(FetchTimeout):
        fetch("http://slow.example/", timeout=0.05, retries=0)
    answered.set()


def test_an_unknown_host_is_named(fetch):
    with pytest.raises(FetchFailed, match=r"Cannot resolve the host nowhere\.example"):
        fetch("https://nowhere.example/")


def test_a_closed_port_is_named(fetch):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        origin = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        with pytest.raises(ConnectionFailed, match=f"Cannot connect to {origin}: .*refused"):
            fetch(origin, allow_private=True)


def test_a_certificate_is_checked_unless_the_user_says_otherwise(secure_site, fetch, ca_cert):
    with pytest.raises(FetchFailed, match=r"certificate .* not trusted.*--ca-cert"):
        fetch(secure_site.url())
    assert fetch(secure_site.url(), ca_cert=ca_cert).body == b"secure"
    assert fetch(secure_site.url(), insecure=True).body == b"secure"


def test_a_certificate_for_another_host_is_not_trusted(secure_site, fetch, ca_cert, dns):
    dns["other.example"] = ["127.0.0.1"]
    with pytest.raises(FetchFailed, match="Hostname mismatch"):
        fetch(f"https://other.example:{secure_site.port}/", ca_cert=ca_cert)


def test_the_ca_bundle_can_come_from_the_environment(secure_site, fetch, ca_cert, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(ca_cert))
    assert fetch(secure_site.url()).body == b"secure"


def test_an_unreadable_ca_cert_is_bad_input(secure_site, fetch, tmp_path):
    with pytest.raises(BadInput, match="--ca-cert"):
        fetch(secure_site.url(), ca_cert=tmp_path / "none.pem")


def test_https_to_a_plain_port_says_so(site, fetch):
    with pytest.raises(FetchFailed, match="speaks https"):
        fetch(site.url().replace("http:", "https:"), timeout=2, retries=0)


OVERSIZED = {
    "by its header": raw_response(
        OK + b"Content-Type: text/html\r\nContent-Length: 9999999999\r\n\r\n"
    ),
    "after decompression": Reply(gzip.compress(bytes(30_000_000)), headers=GZIP),
}


@pytest.mark.parametrize("case", OVERSIZED)
def test_a_page_past_the_limit_is_refused(case, site, fetch):
    site.pages["/"] = OVERSIZED[case]
    with pytest.raises(TooLarge, match=r"larger than 20 MB.*--max-html-mb"):
        fetch(site.url())


def test_a_document_has_a_limit_of_its_own(site, fetch):
    site.pages["/"] = Reply(bytes(2000), content_type="application/pdf")
    assert len(fetch(site.url(), max_html_mb=0.001).body) == 2000
    with pytest.raises(TooLarge, match="--max-document-mb"):
        fetch(site.url(), max_document_mb=0.001)


def test_the_body_of_a_redirect_is_not_read(site, fetch):
    site.pages = {
        "/": endless_response(b"HTTP/1.1 302 Found\r\nLocation: /new\r\n\r\n"),
        "/new": "new",
    }
    assert fetch(site.url()).body == b"new"


def test_one_connection_serves_pages_redirects_and_errors(site):
    peers = set()

    def serve(reply):
        return lambda handler: peers.add(handler.client_address) or reply

    site.pages = {"/": serve(redirect("/a")), "/a": serve("a"), "/b": serve(Reply("no", 404))}
    with Fetcher(FetchOptions()) as fetcher:
        with pytest.raises(HttpError):
            fetcher.fetch(site.url("/b"))
        fetcher.fetch(site.url())
        fetcher.fetch(site.url())
    assert len(peers) == 1


@pytest.mark.parametrize("served", ["site", "secure_site"])
def test_a_stale_keep_alive_connection_costs_no_retry(served, request, ca_cert):
    site = request.getfixturevalue(served)
    site.pages["/"] = close_on_reuse()
    with Fetcher(FetchOptions(retries=0, ca_cert=ca_cert)) as fetcher:
        assert [fetcher.fetch(site.url()).body for _ in range(3)] == [b"whole"] * 3
    assert len(site.requests) == 5


def test_a_post_on_a_stale_connection_is_not_repeated_without_retries(site):
    site.pages["/"] = close_on_reuse()
    with Fetcher(FetchOptions(retries=0)) as fetcher:
        fetcher.fetch(site.url())
        with pytest.raises(ConnectionFailed, match="disconnected"):
            fetcher.fetch(site.url(), body=b"once")
    assert len(site.requests) == 2


def test_a_request_repeated_on_a_new_connection_keeps_its_deadline(site):
    site.pages["/"] = close_on_reuse(pause=1.2)
    with Fetcher(FetchOptions(timeout=2)) as fetcher:
        fetcher.fetch(site.url())
        with pytest.raises(FetchTimeout):
            fetcher.fetch(site.url())


def test_a_fetcher_that_fetches_nothing_imports_nothing_heavy():
    script = (
        "import sys, pulpie_cli.text.decoding, pulpie_cli.web.fetcher as web\n"
        "web.Fetcher(web.FetchOptions(), trusted_urls=['http://a.io']).close()\n"
        "print({'requests', 'urllib3', 'sqlite3', 'ssl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_a_post_carries_its_body_and_is_not_redirected(site):
    def echo(request):
        return request.rfile.read(int(request.headers["Content-Length"])).decode()

    site.pages |= {"/echo": echo, "/moved": redirect("/echo", 307)}
    with Fetcher(FetchOptions()) as fetcher:
        assert fetcher.fetch(site.url("/echo"), body=b"sent").body == b"sent"
        with pytest.raises(HttpError, match="307"):
            fetcher.fetch(site.url("/moved"), body=b"")


def test_the_headers_of_one_fetch_stay_with_its_origin(site, other_site):
    site.pages["/"], other_site.pages["/"] = redirect(other_site.url()), "there"
    with Fetcher(FetchOptions()) as fetcher:
        fetcher.fetch(site.url(), headers={"x-key": "a"})
    assert [each.requests[0].headers["X-Key"] for each in (site, other_site)] == ["a", None]
