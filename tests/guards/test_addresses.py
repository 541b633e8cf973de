"""Test each route by which one site can lead pulpie to another.

With only the first site allowed, the second must get no request. With both allowed it must get one,
which proves that the route exists, and that request must carry no credentials.
"""

from contextlib import suppress
from typing import NamedTuple

import pytest

from pulpie_cli import (
    Content,
    CrawlOptions,
    ExtractOptions,
    FetchOptions,
    InputList,
    PulpieError,
    Url,
    crawl,
    get,
    get_many,
    save,
    sync,
)
from pulpie_cli.commands.browse import BrowseSession
from tests.crawler.sites import sitemap
from tests.loopback import Reply, Site, page, redirect
from tests.readers.samples import read_parts, zip_parts


@pytest.fixture
def other_site():
    with Site() as served:
        served.missing = page("Far")
        yield served


def run_get(url, fetch, folder):
    get(url, fetch=fetch)


def run_save(url, fetch, folder):
    save(url, directory=folder, fetch=fetch)


def run_list(url, fetch, folder):
    (folder / "urls.txt").write_text(url)
    list(get_many([InputList(folder / "urls.txt")], fetch=fetch))


def run_crawl(url, fetch, folder):
    list(crawl(url, directory=folder, fetch=fetch, options=CrawlOptions(images=True, jobs=1)))


def run_sync(url, fetch, folder, extra_yaml=""):
    source = f"name: a, url: '{url}', directory: a, jobs: 1{extra_yaml}"
    (folder / "pulpie.yaml").write_text(f"sources: [{{{source}}}]")
    list(sync(file=folder / "pulpie.yaml", fetch=fetch))


def run_single_page_sync(url, fetch, folder):
    run_sync(url, fetch, folder, ", single_page: true")


def run_browse(url, fetch, folder):
    with BrowseSession(fetch, ExtractOptions()) as session:
        session.start(url)


def text(body):
    return Reply(body, content_type="text/plain")


def feed(url):
    entry = f"<item><title>Post</title><link>{url}</link></item>"
    return Reply(f'<rss version="2.0"><channel>{entry}</channel></rss>', content_type="text/xml")


class Route(NamedTuple):
    command: object
    path: str
    reply: object
    """A function from the other site's URL to what the named site serves at `path`."""
    start: str = "/"


COMMANDS = (run_get, run_save, run_list, run_crawl, run_sync, run_single_page_sync, run_browse)
ROUTES = {
    **{f"a redirect, {command.__name__}": Route(command, "/", redirect) for command in COMMANDS},
    "robots.txt": Route(run_crawl, "/robots.txt", redirect),
    "robots.txt's sitemap": Route(run_crawl, "/robots.txt", lambda url: text(f"Sitemap: {url}")),
    "a sitemap": Route(run_crawl, "/sitemap.xml", redirect),
    "a sitemap index": Route(
        run_crawl, "/sitemap.xml", lambda url: Reply(sitemap(url).body.replace("urlset", "sitemap"))
    ),
    "llms.txt": Route(run_crawl, "/llms.txt", redirect),
    "an image": Route(run_crawl, "/", lambda url: page("Home", f"<p><img alt=Plan src={url}>")),
    "an image's redirect": Route(run_crawl, "/plan.png", redirect),
    "a feed's article": Route(run_crawl, "/", feed),
    "a forum's API": Route(run_get, "/t/7.json", redirect, start="/t/queues/7"),
}


@pytest.mark.parametrize("case", ROUTES)
def test_no_route_bypasses_the_guard_or_leaks_credentials(case, named_site, other_site, tmp_path):
    route = ROUTES[case]
    named_site.pages["/"] = page("Home", "<p><img alt=Plan src=/plan.png>")
    named_site.pages["/t/queues/7"] = page(
        "Queues", '<meta name="generator" content="Discourse 3">'
    )
    named_site.pages[route.path] = route.reply(other_site.url("/far"))

    def follow(*allowed):
        hosts = tuple(f"127.0.0.1:{site.port}" for site in allowed)
        fetch = FetchOptions(allow_host=hosts, header="X-Key: k", cookie="c=1", retries=0)
        (folder := tmp_path / str(len(allowed))).mkdir()
        with suppress(PulpieError):
            route.command(named_site.url(route.start).replace("//", "//me:pw@"), fetch, folder)

    def credentials(site):
        names = ("X-Key", "Cookie", "Authorization")
        return {sum(name in request.headers for name in names) for request in site.requests}

    follow(named_site)
    assert route.path in named_site.paths and other_site.paths == []
    follow(named_site, other_site)
    assert "/far" in other_site.paths
    assert (credentials(named_site), credentials(other_site)) == ({3}, {0})


@pytest.mark.parametrize("command", COMMANDS)
def test_a_url_that_the_user_gives_is_guarded_too(command, other_site, tmp_path):
    with suppress(PulpieError):
        command(other_site.url(), FetchOptions(), tmp_path)
    assert other_site.paths == []


def test_a_link_that_is_followed_in_the_terminal_is_guarded(named_site, other_site):
    named_site.pages["/"] = page("Home")
    with BrowseSession(
        FetchOptions(allow_host=f"127.0.0.1:{named_site.port}"), ExtractOptions()
    ) as session:
        session.start(named_site.url())
        with pytest.raises(PulpieError, match="loopback"):
            session.visit(Url(other_site.url()))
    assert other_site.paths == []


XML_DOCUMENTS = {
    "a.xml": '<a xmlns:x="http://www.w3.org/2001/XInclude">&far;<x:include href="{url}"/></a>',
    "a.rss": '<rss version="2.0"><channel><item><title>&far;</title></item></channel></rss>',
    "a.xhtml": '<html xmlns="http://www.w3.org/1999/xhtml"><body><p>&far;</p></body></html>',
    "a.docx": "<a>&far;</a>",
}


@pytest.mark.parametrize("name", [*XML_DOCUMENTS, "only an address.rss"])
def test_no_parser_fetches_what_a_document_refers_to(name, other_site):
    url = other_site.url()
    doctype = f'<?xml version="1.0"?>\n<!DOCTYPE a SYSTEM "{url}" [\n<!ENTITY far SYSTEM "{url}">]>'
    body = (
        doctype + XML_DOCUMENTS[name].format(url=url) if name in XML_DOCUMENTS else url
    ).encode()
    if name.endswith(".docx"):
        body = zip_parts(read_parts("report.docx") | {"word/document.xml": body})
    with suppress(PulpieError):
        get(Content(body, name=name), fetch=FetchOptions(allow_private=True))
    assert other_site.paths == []
