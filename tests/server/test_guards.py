"""Each route and tool that takes a URL applies the address guard, and reveals no credential."""

import logging

import pytest

from tests.crawler.sites import files
from tests.loopback import Site, page, redirect
from tests.server.helpers import HOUR, advance_time, create_share, mcp_client

ROUTES = (("GET", "/api"), ("POST", "/api/library"), ("POST", "/api/shares"))
TOOLS = ("fetch_markdown", "save_markdown", "crawl_docs")


@pytest.fixture
def private():
    with Site() as served:
        served.missing = page("Private")
        yield served


def test_every_route_and_tool_is_guarded(server, source, private):
    source.pages["/inward"] = redirect(private.url())
    with mcp_client(server) as call:
        for url in (private.url(), source.url("/inward")):
            for method, path in ROUTES:
                assert server.call(method, path, url=url).status_code == 403, path
            for tool in TOOLS:
                assert "loopback" in call(tool, url=url, fails=True), tool
            assert "loopback" in call("fetch_many", urls=[url, source.url("/install")])
    assert private.paths == []


def test_a_share_link_is_guarded_each_time_that_it_is_refreshed(server, source, private):
    link = create_share(server, url=source.url("/retries"))
    source.pages["/retries"] = redirect(private.url())
    advance_time(HOUR + 1)
    assert server.get(link).text.startswith("# Retries")
    assert (source.paths, private.paths) == (["/retries"] * 2, [])


def test_no_credential_is_in_a_reply_a_file_or_the_log(start, source, home, caplog):
    caplog.set_level(logging.DEBUG, "pulpie_cli")
    credentials = {"header": "X-Key: s3cret", "cookie": "c=s3cret", "only_host": "127.0.0.1"}
    server, outputs = start(fetch=credentials), []
    good, gone = (source.url(path).replace("//", "//me:s3cret@") for path in ("/retries", "/gone"))
    for url in (good, gone):
        responses = [server.call(method, path, url=url) for method, path in ROUTES]
        responses += [server.post(path, url=url, data=page("Upload")) for _, path in ROUTES]
        outputs += [(response.text, response.headers) for response in responses]
    with mcp_client(server) as call:
        outputs += [
            call(tool, url=url, fails=url == gone) for tool in TOOLS for url in (good, gone)
        ]
        outputs += [call("fetch_many", urls=[good, gone])]
        outputs += [call("read_saved", page=good), call("read_saved", page=f"{good}x", fails=True)]
    outputs += [server.get(create_share(server, url=source.url("/install"))).text, caplog.text]
    assert [output for output in outputs if "s3cret" in str(output)] == []
    assert [name for name, data in files(home).items() if b"s3cret" in data] == []
    assert {request.headers["X-Key"] for request in source.requests} == {"s3cret"}
