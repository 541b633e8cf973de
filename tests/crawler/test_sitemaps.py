import gzip

import pytest

from pulpie_cli.core.document import Resource
from pulpie_cli.sources.crawl import sitemaps
from pulpie_cli.sources.crawl.editions import EditionFilter
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.sources.crawl.sitemaps import read_sitemap
from tests.crawler.sites import Crawled, pages, publish, sitemap
from tests.loopback import Reply, page

SITEMAPS = {
    "bare ampersand": ("<urlset><url><loc>/a?x=1&copy=2</loc>", ["/a?x=1&copy=2"]),
    "entity": ("<urlset><loc> /a?x=1&amp;y=2 </loc></urlset>", ["/a?x=1&y=2"]),
    "cdata": ("<urlset><loc><![CDATA[/a?x&amp;y]]></loc></urlset>", ["/a?x&amp;y"]),
    "prefixes": ("<s:urlset><s:loc>/a</s:loc><image:loc>/b.png</image:loc>", ["/a"]),
    "comment": ("<urlset><!-- <loc>/a</loc> --><loc>/b</loc>", ["/b"]),
    "warning first": ("Notice: oops\n<urlset><loc>/a</loc>", ["/a"]),
    "too long an address": (f"<urlset><loc>/{'a' * 2048}</loc><loc>/b</loc>", ["/b"]),
    "text": ("\ufeffhttps://example.com/a?x&amp;\r\n", ["https://example.com/a?x&amp;"]),
    "rss": ('<?xml version="1.0"?>\n<rss><item><link>/a?x&amp;y</link></item></rss>', ["/a?x&y"]),
    "atom": (
        '<feed><link href="/f" rel="self"/><link rel="alternate" href="/a"/><link href="/b"/>',
        ["/a", "/b"],
    ),
    "a web page": ('<html><link href="/a.css">\nhttps://example.com/a\n</html>', []),
}


@pytest.mark.parametrize("case", SITEMAPS)
def test_every_form_is_read_even_if_broken(case):
    written, urls = SITEMAPS[case]
    read = read_sitemap(Resource("", written.encode(), ""))
    assert (read.entries, read.is_index) == (urls, False)


REFUSED = {
    "entities": (b'<!DOCTYPE x [<!ENTITY e "boom">]><loc>/docs/&e;</loc>', "declares XML entities"),
    "a gigabyte": (gzip.compress(bytes(1_000_000)) * 1000, "unpacks to over 50 MiB"),
    "half a gzip": (gzip.compress(b"<loc>/docs/b</loc>")[:-9], "is damaged"),
    "entries": (b"<loc>/docs/b</loc>" * 100_001, "has over 100,000 entries"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_sitemap_past_a_limit_is_refused_and_links_still_serve(case, site, out, caplog):
    publish(site, ["a"])
    written, reason = REFUSED[case]
    site.pages["/sitemap.xml"] = Reply(written, content_type="application/xml")
    assert Crawled(site, out).summary.counts == {"added": 2}
    assert pages(out) == {"home.md", "a.md"}
    assert f"{site.url('/sitemap.xml')} {reason}" in caplog.text


@pytest.mark.parametrize(("max_pages", "is_cut"), [(4, True), (5, False), (0, False)])
def test_many_entries_are_read_only_for_a_crawl_that_may_keep_them(
    site, out, caplog, monkeypatch, max_pages, is_cut
):
    monkeypatch.setattr(sitemaps, "_DEFAULT_MAX_URLS", 4)
    publish(site, ["a"])
    site.pages["/sitemap.xml"] = "<sitemapindex><loc>/1.xml</loc><loc>/2.xml</loc>"
    site.pages["/1.xml"] = sitemap("/shop/1", "/shop/2")
    site.pages["/2.xml"] = sitemap("/docs/b")
    site.pages["/docs/b"] = page("B")
    Crawled(site, out, max_pages=max_pages)
    assert pages(out) - {"home.md", "a.md"} == (set() if is_cut else {"b.md"})
    assert ("too much in its sitemaps" in caplog.text) == is_cut


def test_an_edition_is_looked_for_only_near_the_top():
    editions = EditionFilter("https://example.com/", "", "/", CrawlOptions())
    near, far = (f"https://example.com/{'a/' * depth}" for depth in (5, 6))
    for folder in near, far:
        editions.add_url(f"{folder}page")
        editions.add_url(f"{folder}v1/page")
    assert "another version" in editions.skip_reason(f"{near}v1/page")
    assert editions.skip_reason(f"{far}v1/page") == ""
