"""`Fetcher.session`, used as another library would use it."""

import gzip

import pytest
from requests.adapters import HTTPAdapter

from pulpie_cli.core.errors import FetchFailed, FetchTimeout, Refused, TooLarge
from pulpie_cli.web.fetcher import Fetcher
from pulpie_cli.web.options import FetchOptions
from tests.loopback import Reply, redirect
from tests.web.faults import GZIP, OK, endless_response


@pytest.fixture
def session(site):
    with Fetcher(FetchOptions(header="X-User: secret"), trusted_urls=[site.url()]) as fetcher:
        yield fetcher.session


def test_it_follows_redirects_and_reads_bodies_as_any_session_does(site, session):
    packed = Reply(gzip.compress(b'{"a": 1}'), content_type="application/json", headers=GZIP)
    site.pages = {
        "/": endless_response(b"HTTP/1.1 302 Found\r\nLocation: /new\r\n\r\n"),
        "/new": packed,
    }
    response = session.get(site.url(), cookies={"a": "1"})
    assert (response.url, response.json()) == (site.url("/new"), {"a": 1})
    assert b"".join(session.get(site.url(), stream=True).iter_content(3)) == b'{"a": 1}'
    headers = site.requests[0].headers
    assert (headers["User-Agent"][:7], headers["Cookie"]) == ("pulpie/", "a=1")
    assert headers["X-User"] is None


@pytest.mark.parametrize("host", ["127.0.0.1", "a.io"])
def test_the_guard_holds_whatever_the_caller_configures(host, site, other_site, dns):
    dns["a.io"] = ["127.0.0.1"]
    forbidden = f"http://{host}:{other_site.port}/"
    site.pages["/"] = redirect(forbidden)
    options = FetchOptions(allow_private=False, allow_host=f"127.0.0.1:{site.port}")
    with Fetcher(options) as fetcher:
        fetcher.session.mount("http://", HTTPAdapter())
        for url in (forbidden, site.url()):
            with pytest.raises(Refused, match="loopback"):
                fetcher.session.get(url, proxies={"http": other_site.origin})
    assert (site.paths, other_site.paths) == (["/"], [])


def test_a_redirect_to_a_file_is_refused(site, session, tmp_path):
    site.pages["/"] = redirect(tmp_path.as_uri())
    with pytest.raises(Refused, match="not an http or https URL"):
        session.get(site.url())


def test_the_caller_cannot_turn_off_certificate_checks(secure_site, session):
    with pytest.raises(FetchFailed, match="not trusted"):
        session.get(secure_site.url(), verify=False)


def test_the_callers_headers_stay_with_their_origin(site, other_site, session):
    site.pages = {"/": redirect("/same"), "/same": redirect(other_site.url())}
    other_site.pages["/"] = "there"
    session.get(site.url(), headers={"X-Key": "k", "Accept": "text/plain"}, auth=("me", "pw"))
    same, other = site.requests[1].headers, other_site.requests[0].headers
    assert (same["X-Key"], same["Authorization"]) == ("k", "Basic bWU6cHc=")
    assert (other["X-Key"], other["Authorization"], other["Accept"]) == (None, None, "text/plain")


def test_the_limits_on_size_and_time_hold(site):
    site.pages["/large"] = Reply(gzip.compress(bytes(2_000_000)), headers=GZIP)
    site.pages["/slow"] = endless_response(OK + b"\r\n")
    with Fetcher(FetchOptions(max_html_mb=1, timeout=1)) as fetcher:
        with pytest.raises(TooLarge):
            fetcher.session.get(site.url("/large"), stream=True).iter_content(1024)
        with pytest.raises(FetchTimeout):
            fetcher.session.get(site.url("/slow"), timeout=None)


def test_a_library_that_changes_and_closes_it_does_not_disturb_the_fetcher(site):
    site.pages["/"] = "page"
    with Fetcher(FetchOptions()) as fetcher:
        with fetcher.session as session:
            session.headers["X-Library"] = "1"
        assert fetcher.fetch(site.url()).body == b"page"
    assert site.requests[0].headers["X-Library"] is None
