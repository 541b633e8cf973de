"""Downloading, refreshing and pruning the images of a crawl."""

import re

import pytest

from pulpie_cli.web.ads import is_ad
from tests.crawler.sites import body, files, publish, run_crawl
from tests.loopback import Reply, page

PNG = b"\x89PNG\r\n\x1a\npixels"


@pytest.fixture
def image(site, out):
    """Crawl a site with its images, and return the path of the one that was downloaded."""
    html = '<p>A chart: <img alt="chart" src="/static/chart"> <img alt="x" src="/lost.png"></p>'
    site.pages["/docs/deep/a"] = page("A", html)
    site.pages["/static/chart"] = Reply(PNG, content_type="image/png")
    publish(site, ["deep/a"])
    assert run_crawl(site, out, images=True).statuses["/lost.png"] == "failed"
    return out / "deep" / re.search(r"!\[chart\]\((.*?)\)", body(out / "deep/a.md"))[1]


def test_pages_link_to_their_downloaded_images(site, out, image):
    assert image.read_bytes() == PNG and image.suffix == ".png"
    assert f"![x]({site.url('/lost.png')})" in body(out / "deep/a.md")


def test_a_failed_download_keeps_the_saved_image(site, out, image):
    before = files(out)
    for reply in (site.pages["/static/chart"], Reply(status=503), page("Maintenance")):
        site.pages["/static/chart"] = reply
        assert not run_crawl(site, out, images=True, prune=True).summary.changed
    assert files(out) == before


def test_an_image_is_updated_unless_it_was_edited(site, out, image):
    site.pages["/static/chart"] = Reply(PNG + b"!", content_type="image/png")
    assert run_crawl(site, out, images=True).summary.changed
    assert image.read_bytes() == PNG + b"!"
    image.write_bytes(b"mine")
    run_crawl(site, out, images=True)
    run_crawl(site, out, prune=True)
    assert image.read_bytes() == b"mine"


def test_an_unused_image_is_pruned(site, out, image):
    run_crawl(site, out, prune=True)
    assert not (out / "images").exists()
    assert site.url("/static/chart") in body(out / "deep/a.md")


def test_images_on_ad_hosts_are_not_requested(site, out, image):
    site.requests.clear()
    crawled = run_crawl(site, out, images=True, ad_host="127.0.0.1")
    assert "--allow-ads" in crawled.reasons["/static/chart"]
    assert "/static/chart" not in site.paths
    run_crawl(site, out, images=True, ad_host="127.0.0.1", allow_ads=True)
    assert "/static/chart" in site.paths


def test_the_list_of_ad_hosts_covers_subdomains():
    assert is_ad("https://ad.doubleclick.net/a")
    assert not is_ad("https://notdoubleclick.net/a")
