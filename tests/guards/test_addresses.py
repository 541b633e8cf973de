"""Each way that a site can lead pulpie to another, with the guard up and with it lifted.

The second half shows that the way is real, and that no credential takes it.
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
from pulpie_cli.commands.browse import Session
from tests.crawler.sites import sitemap
from tests.loopback import Reply, Site, page, redirect
from tests.readers.samples import read_parts, zip_parts


@pytest.fixture
def far():
    with Site() as served:
        served.missing = page("Far")
        yield served


def by_get(url, fetch, folder):
    get(url, fetch=fetch)


def by_save(url, fetch, folder):
    save(url, directory=folder, fetch=fetch)


def by_list(url, fetch, folder):
    (folder / "urls.txt").write_text(url)
    list(get_many([InputList(folder / "urls.txt")], fetch=fetch))


def by_crawl(url, fetch, folder):
    list(crawl(url, directory=folder, fetch=fetch, options=CrawlOptions(images=True, jobs=1)))


def by_sync(url, fetch, folder, more=""):
    source = f"name: a, url: '{url}', directory: a, jobs: 1{more}"
    (folder / "pulpie.yaml").write_text(f"sources: [{{{source}}}]")
    list(sync(file=folder / "pulpie.yaml", fetch=fetch))


def by_single_page(url, fetch, folder):
    by_sync(url, fetch, folder, ", single_page: true")


def by_browsing(url, fetch, folder):
    with Session(fetch, ExtractOptions()) as session:
        session.start(url)


def text(body):
    return Reply(body, content_type="text/plain")


def feed(url):
    entry = f"<item><title>Post</title><link>{url}</link></item>"
    return Reply(f'<rss version="2.0"><channel>{entry}</channel></rss>', content_type="text/xml")


class Way(NamedTuple):
    command: object
    path: str
    reply: object
    """Given the far site's URL, what the near one has at `path`."""
    start: str = "/"


COMMANDS = (by_get, by_save, by_list, by_crawl, by_sync, by_single_page, by_browsing)
WAYS = {
    **{f"a redirect, {command.__name__}": Way(command, "/", redirect) for command in COMMANDS},
    "robots.txt": Way(by_crawl, "/robots.txt", redirect),
    "robots.txt's sitemap": Way(by_crawl, "/robots.txt", lambda url: text(f"Sitemap: {url}")),
    "a sitemap": Way(by_crawl, "/sitemap.xml", redirect),
    "a sitemap index": Way(
        by_crawl, "/sitemap.xml", lambda url: Reply(sitemap(url).body.replace("urlset", "sitemap"))
    ),
    "llms.txt": Way(by_crawl, "/llms.txt", redirect),
    "an image": Way(by_crawl, "/", lambda url: page("Home", f"<p><img alt=Plan src={url}>")),
    "an image's redirect": Way(by_crawl, "/plan.png", redirect),
    "a feed's article": Way(by_crawl, "/", feed),
    "a forum's API": Way(by_get, "/t/7.json", redirect, start="/t/queues/7"),
}


@pytest.mark.parametrize("case", WAYS)
def test_a_site_leads_neither_past_the_guard_nor_with_credentials(case, near, far, tmp_path):
    way = WAYS[case]
    near.pages["/"] = page("Home", "<p><img alt=Plan src=/plan.png>")
    near.pages["/t/queues/7"] = page("Queues", '<meta name="generator" content="Discourse 3">')
    near.pages[way.path] = way.reply(far.url("/far"))

    def follow(*allowed):
        hosts = tuple(f"127.0.0.1:{site.port}" for site in allowed)
        fetch = FetchOptions(allow_host=hosts, header="X-Key: k", cookie="c=1", retries=0)
        (folder := tmp_path / str(len(allowed))).mkdir()
        with suppress(PulpieError):
            way.command(near.url(way.start).replace("//", "//me:pw@"), fetch, folder)

    def credentials(site):
        names = ("X-Key", "Cookie", "Authorization")
        return {sum(name in request.headers for name in names) for request in site.requests}

    follow(near)
    assert way.path in near.paths and far.paths == []
    follow(near, far)
    assert "/far" in far.paths
    assert (credentials(near), credentials(far)) == ({3}, {0})


@pytest.mark.parametrize("command", COMMANDS)
def test_an_address_that_is_named_is_guarded_too(command, far, tmp_path):
    with suppress(PulpieError):
        command(far.url(), FetchOptions(), tmp_path)
    assert far.paths == []


def test_a_link_that_is_followed_in_the_terminal_is_guarded(near, far):
    near.pages["/"] = page("Home")
    with Session(FetchOptions(allow_host=f"127.0.0.1:{near.port}"), ExtractOptions()) as session:
        session.start(near.url())
        with pytest.raises(PulpieError, match="loopback"):
            session.visit(Url(far.url()))
    assert far.paths == []


ROOTS = {
    "a.xml": '<a xmlns:x="http://www.w3.org/2001/XInclude">&far;<x:include href="{url}"/></a>',
    "a.rss": '<rss version="2.0"><channel><item><title>&far;</title></item></channel></rss>',
    "a.xhtml": '<html xmlns="http://www.w3.org/1999/xhtml"><body><p>&far;</p></body></html>',
    "a.docx": "<a>&far;</a>",
}


@pytest.mark.parametrize("name", [*ROOTS, "only an address.rss"])
def test_no_parser_fetches_what_a_document_refers_to(name, far):
    url = far.url()
    doctype = f'<?xml version="1.0"?>\n<!DOCTYPE a SYSTEM "{url}" [\n<!ENTITY far SYSTEM "{url}">]>'
    body = (doctype + ROOTS[name].format(url=url) if name in ROOTS else url).encode()
    if name.endswith(".docx"):
        body = zip_parts(read_parts("report.docx") | {"word/document.xml": body})
    with suppress(PulpieError):
        get(Content(body, name=name), fetch=FetchOptions(allow_private=True))
    assert far.paths == []
