"""The cookies that sites set, and those in the user's cookie file."""

import pytest

from pulpie_cli import crawl
from pulpie_cli.core.errors import BadInput
from pulpie_cli.web.fetcher import Fetcher
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.transport import cookies as cookie_jars
from tests.loopback import Reply, page, redirect
from tests.web.test_credentials import headers_for


def set_cookie(cookie):
    return Reply("page", headers={"Set-Cookie": cookie})


def test_a_cookie_that_a_redirect_sets_comes_back_to_that_origin_alone(site, other_site, fetch):
    def gate(handler):
        if handler.headers["Cookie"] == "seen=1":
            return redirect(other_site.url())
        return Reply(status=302, headers={"Location": "/", "Set-Cookie": "seen=1; Path=/"})

    site.pages["/"], other_site.pages["/"] = gate, "inside"
    assert fetch(site.url()).body == b"inside"
    assert other_site.requests[0].headers["Cookie"] is None


@pytest.mark.parametrize("through_session", [False, True])
@pytest.mark.parametrize(
    ("attributes", "host", "path", "is_sent"),
    [
        ("", "a.io", "/docs", True),
        ("", "docs.a.io", "/", False),
        ("; Domain=a.io", "docs.a.io", "/", True),
        ("; Domain=b.io", "b.io", "/", False),
        ("; Path=/docs", "a.io", "/docs/a", True),
        ("; Path=/docs", "a.io", "/blog", False),
        ("; Secure", "a.io", "/", False),
        ("; Max-Age=0", "a.io", "/", False),
    ],
)
def test_a_cookie_lasts_for_the_run(attributes, host, path, is_sent, through_session, site, dns):
    dns |= {"a.io": ["127.0.0.1"], host: ["127.0.0.1"]}
    site.pages["/login"], site.missing = set_cookie(f"id=1{attributes}"), "page"
    with Fetcher(FetchOptions()) as fetcher:
        get = fetcher.session.get if through_session else fetcher.fetch
        get(f"http://a.io:{site.port}/login")
        get(f"http://{host}:{site.port}{path}")
    assert site.requests[1].headers["Cookie"] == ("id=1" if is_sent else None)


def test_a_site_can_renew_a_cookie_that_the_user_gave(site):
    site.pages["/"] = set_cookie("id=new")
    with Fetcher(FetchOptions(cookie="id=old; theme=dark"), trusted_urls=[site.url()]) as fetcher:
        fetcher.fetch(site.url())
        fetcher.fetch(site.url())
    assert site.requests[1].headers["Cookie"] == "theme=dark; id=new"


def test_a_full_jar_drops_its_oldest_cookies(site, monkeypatch):
    monkeypatch.setattr(cookie_jars, "_MAX_COOKIES", 2)
    site.missing = lambda handler: set_cookie(f"{handler.path[1:]}=1")
    with Fetcher(FetchOptions()) as fetcher:
        for name in "abcd":
            fetcher.fetch(site.url(f"/{name}"))
    assert site.requests[-1].headers["Cookie"] == "b=1; c=1"


@pytest.mark.parametrize(("vary", "date"), [("", "Monday"), ("Cookie", None)])
def test_a_response_to_a_sites_cookie_is_revalidated_and_kept_apart(vary, date, site, fetch):
    headers = {"Last-Modified": "Monday", "Vary": vary}
    site.pages["/"] = lambda handler: Reply(f"for {handler.headers['Cookie']}", headers=headers)
    for visitor in ("id=1", "id=2"):
        site.pages["/login"] = Reply(status=302, headers={"Location": "/", "Set-Cookie": visitor})
        assert fetch(site.url("/login"), cache_ttl=100).text() == f"for {visitor}"
    assert site.requests[-1].headers["If-Modified-Since"] == date
    assert fetch(site.url(), cache_ttl=100).body == b"for None"


def serve_docs_that_need_a_cookie(site, attributes=""):
    """The start page sets a new session each time that it is sent, but not with a 304."""
    sessions = []

    def start(handler):
        if handler.headers["If-None-Match"]:
            return Reply(status=304)
        sessions.append(f"session=t0ken{len(sessions)}")
        headers = {"ETag": '"1"', "Set-Cookie": f"{sessions[-1]}; Path=/{attributes}"}
        return Reply(page("Home", links=["/docs/queues"]), headers=headers)

    def inner(handler):
        is_known = handler.headers["Cookie"] in sessions[-1:]
        return page("Queues") if is_known else "<p>Cookies are required.</p>"

    site.pages = {"/docs/": start, "/docs/queues": inner}


@pytest.mark.parametrize(
    ("host", "domain"),
    [
        ("docs.a.io", ""),
        ("docs.a.io", ".a.io"),
        ("127.0.0.1",) * 2,
        ("localhost",) * 2,
        ("wiki",) * 2,
    ],
)
def test_each_crawl_gets_and_sends_the_start_pages_cookie(host, domain, site, dns, home, tmp_path):
    dns[host] = ["127.0.0.1"]
    serve_docs_that_need_a_cookie(site, domain and f"; Domain={domain}")
    for folder in (tmp_path / "first", tmp_path / "second"):
        list(crawl(f"http://{host}:{site.port}/docs/", directory=folder))
        assert "explains Queues" in (folder / "queues.md").read_text()
    files = [file for root in (home, tmp_path) for file in root.rglob("*") if file.is_file()]
    assert [file for file in files if b"t0ken" in file.read_bytes()] == []


def test_a_fresh_copy_replaces_neither_a_cookie_nor_the_page_that_needs_it(site, fetch):
    serve_docs_that_need_a_cookie(site)
    assert "Cookies are required" in fetch(site.url("/docs/queues")).text()
    for _ in range(2):
        with Fetcher(FetchOptions(cache_ttl=100)) as fetcher:
            fetcher.fetch(site.url("/docs/"))
            assert "explains Queues" in fetcher.fetch(site.url("/docs/queues")).text()


COOKIE_FILE = """\
# Saved by an extension, without the usual first line

.a.io\tTRUE\t/\tFALSE\t0\twide\t1
#HttpOnly_docs.a.io\tFALSE\t/guide\tTRUE\t99999999999\tnarrow\t2
docs.a.io\tFALSE\t/\tFALSE\t1\texpired\t3
a.io\tFALSE\t/\tFALSE\t0\tempty
a.io\ttrue\t/odd\tfalse\t99999999999.5\tno_dot\t5\textra
.a.io\tFALSE\t/odd\tFALSE\t-1\tdot\t6
localhost \tFALSE\t/ \tFALSE\t\tlocal \t7
::1\tFALSE\t/\tFALSE\t0\tsix\t8
b.io\tTRUE\t/\tFALSE\t0\tforeign\t4
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("url", "cookies"),
    [
        ("https://docs.a.io/guide/a", "narrow=2; wide=1"),
        ("https://docs.a.io/guides", "wide=1"),
        ("http://docs.a.io/guide", "wide=1"),
        ("https://a.io/", "wide=1; empty="),
        ("http://docs.a.io/odd", "no_dot=5; wide=1"),
        ("http://a.io/odd", "no_dot=5; dot=6; wide=1; empty="),
        ("http://localhost:8000/", "local=7"),
        ("http://[::1]:8000/", "six=8"),
    ],
)
def test_a_cookie_file_gives_the_cookies_that_fit(url, cookies, encoding, tmp_path):
    path = tmp_path / "cookies.txt"
    path.write_text(COOKIE_FILE, encoding, newline="\r\n")
    assert headers_for(url, given=url, cookie_file=path) == {"Cookie": cookies}
    assert headers_for("https://b.io/", given=url, cookie_file=path) == {}


@pytest.mark.parametrize(
    "line", ['[{"name": "a", "value": "secret"}]', "a.io\tFALSE\t/\tFALSE\t0\ta\0\tsecret"]
)
def test_a_line_that_is_not_a_cookie_is_reported_by_its_number(line, tmp_path):
    path = tmp_path / "cookies.json"
    path.write_text(f"\n{line}")
    with pytest.raises(BadInput, match=r"cookies\.json, line 2 is not a cookie"):
        Fetcher(FetchOptions(cookie_file=path))
