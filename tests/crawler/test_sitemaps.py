"""Parsing sitemaps, and the limits on their size."""

import gzip

import pytest

from pulpie_cli.core.document import Resource
from pulpie_cli.sources.crawl import sitemaps
from pulpie_cli.sources.crawl.editions import EditionFilter
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.sources.crawl.sitemaps import read_sitemap
from tests.crawler.sites import pages, publish, run_crawl, sitemap
from tests.loopback import Reply, page

SITEMAPS = {
    "bare ampersand": ("<urlset><url><loc>/a?x=1&copy=2</loc>", ["/a?x=1&copy=2"]),
    "entity": ("<urlset><loc> /a?x=1&amp;y=2 </loc></urlset>", ["/a?x=1&y=2"]),
    "cdata": ("<urlset><loc><![CDATA[/a?x&amp;y]]></loc></urlset>", ["/a?x&amp;y"]),
    "prefixes": ("<s:urlset><s:loc>/a</s:loc><image:loc>/b.png</image:loc>", ["/a"]),
    "comment": ("<urlset><!-- <loc>/a</loc> --><loc>/b</loc>", ["/b"]),
    "warning first": ("Notice: oops\n<urlset><loc>/a</loc>", ["/a"]),
    "overlong URL": (f"<urlset><loc>/{'a' * 2048}</loc><loc>/b</loc>", ["/b"]),
    "text": ("\ufeffhttps://example.com/a?x&amp;\r\n", ["https://example.com/a?x&amp;"]),
    "rss": ('<?xml version="1.0"?>\n<rss><item><link>/a?x&amp;y</link></item></rss>', ["/a?x&y"]),
    "atom": (
        '<feed><link href="/f" rel="self"/><link rel="alternate" href="/a"/><link href="/b"/>',
        ["/a", "/b"],
    ),
    "a web page": ('<html><link href="/a.css">\nhttps://example.com/a\n</html>', []),
}


@pytest.mark.parametrize("case", SITEMAPS)
def test_every_format_is_parsed_even_if_malformed(case):
    content, urls = SITEMAPS[case]
    parsed = read_sitemap(Resource("", content.encode(), ""))
    assert (parsed.entries, parsed.is_index) == (urls, False)


REFUSED = {
    "entities": (b'<!DOCTYPE x [<!ENTITY e "boom">]><loc>/docs/&e;</loc>', "declares XML entities"),
    "a gigabyte": (gzip.compress(bytes(1_000_000)) * 1000, "unpacks to over 50 MiB"),
    "truncated gzip": (gzip.compress(b"<loc>/docs/b</loc>")[:-9], "is damaged"),
    "entries": (b"<loc>/docs/b</loc>" * 100_001, "has over 100,000 entries"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_sitemap_over_a_limit_is_refused_and_links_are_still_followed(case, site, out, caplog):
    publish(site, ["a"])
    content, reason = REFUSED[case]
    site.pages["/sitemap.xml"] = Reply(content, content_type="application/xml")
    assert run_crawl(site, out).summary.counts == {"added": 2}
    assert pages(out) == {"home.md", "a.md"}
    assert f"{site.url('/sitemap.xml')} {reason}" in caplog.text


@pytest.mark.parametrize(("max_pages", "is_truncated"), [(4, True), (5, False), (0, False)])
def test_the_entry_limit_grows_with_max_pages(
    site, out, caplog, monkeypatch, max_pages, is_truncated
):
    monkeypatch.setattr(sitemaps, "_DEFAULT_MAX_URLS", 4)
    publish(site, ["a"])
    site.pages["/sitemap.xml"] = "<sitemapindex><loc>/1.xml</loc><loc>/2.xml</loc>"
    site.pages["/1.xml"] = sitemap("/shop/1", "/shop/2")
    site.pages["/2.xml"] = sitemap("/docs/b")
    site.pages["/docs/b"] = page("B")
    run_crawl(site, out, max_pages=max_pages)
    assert pages(out) - {"home.md", "a.md"} == (set() if is_truncated else {"b.md"})
    assert ("too much in its sitemaps" in caplog.text) == is_truncated


def test_an_edition_is_detected_only_in_the_first_path_segments():
    editions = EditionFilter("https://example.com/", "", "/", CrawlOptions())
    near, far = (f"https://example.com/{'a/' * depth}" for depth in (5, 6))
    for folder in near, far:
        editions.add_url(f"{folder}page")
        editions.add_url(f"{folder}v1/page")
    assert "another version" in editions.skip_reason(f"{near}v1/page")
    assert editions.skip_reason(f"{far}v1/page") == ""
