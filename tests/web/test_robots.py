import pytest

from pulpie_cli.core.errors import HttpError, TooManyRedirects
from pulpie_cli.web.fetcher import Fetcher
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.robots import Robots
from tests.loopback import Reply, redirect


@pytest.fixture
def robots(site):
    with Fetcher(FetchOptions()) as fetcher:
        yield Robots(fetcher)


def text(body):
    return Reply(body, content_type="text/plain")


# Each is a file, the paths that it allows, and the paths that it forbids.
RULES = {
    "the longest match wins": ("User-agent: *\nDisallow: /a\nAllow: /a/b", "/a/b /b", "/a /a/c"),
    "allow wins a tie": ("User-agent: *\nDisallow: /a\nAllow: /a", "/a", ""),
    "wildcards": ("User-agent: *\nDisallow: /*.pdf$\nDisallow: /*?s=", "/a.pdfs", "/a.pdf /a?s=1"),
    "our group replaces the general one": (
        "User-agent: *\nDisallow: /\n\nUser-agent: Pulpie/1.0\nDisallow: /a",
        "/b",
        "/a",
    ),
    "our groups are merged": (
        "User-agent: pulpie\nDisallow: /a\nUser-agent: x\nUser-agent: pulpie\nDisallow: /b",
        "/c",
        "/a /b",
    ),
    "part of our name is not our name": ("User-agent: pie\nUser-agent: pul\nDisallow: /", "/a", ""),
    "an unknown line parts no group": (
        "User-agent: pulpie\nContent-Signal: search=yes\nUser-agent: x\nDisallow: /a",
        "/b",
        "/a",
    ),
    "a remark after the star": ("User-agent: * (all)\rDisallow: /a\r", "/b", "/a"),
    "percent-encoding": ("User-agent: *\nDisallow: /é\nDisallow: /%62", "/e", "/%C3%A9 /é /b"),
    "byte order mark and CRLF": ("\ufeffUser-agent: *\r\nDisallow: /a # no\r\n", "/b", "/a"),
    "UTF-16": ("User-agent: *\nDisallow: /a".encode("utf-16"), "/b", "/a"),
    "past 500 KiB": ("User-agent: *\nDisallow: /a\n" + "#\n" * 260_000 + "Disallow: /", "/b", "/a"),
}


@pytest.mark.parametrize("case", RULES)
def test_rules_follow_rfc_9309(case, site, robots):
    body, allowed, forbidden = RULES[case]
    site.pages["/robots.txt"] = text(body)
    paths = f"{allowed} {forbidden}".split()
    assert [path for path in paths if robots.allows(site.url(path))] == allowed.split()
    assert site.paths == ["/robots.txt"]


def test_delay_and_sitemaps_are_read_through_a_redirect(site, robots):
    site.pages = {
        "/robots.txt": redirect("/moved.txt"),
        "/moved.txt": text(
            "Sitemap: /a.xml\nUser-agent: *\nCrawl-delay: 1.5\n"
            "Sitemap: https://example.com/b.xml\nSitemap: file:///c.xml"
        ),
    }
    assert robots.crawl_delay(site.url()) == 1.5
    assert robots.sitemaps(site.url("/docs/")) == (site.url("/a.xml"), "https://example.com/b.xml")


@pytest.mark.parametrize("delay", ["soon", "-1", "nan", "inf"])
def test_an_invalid_crawl_delay_is_zero(delay, site, robots):
    site.pages["/robots.txt"] = text(f"User-agent: *\nCrawl-delay: {delay}")
    assert robots.crawl_delay(site.url()) == 0


@pytest.mark.parametrize("reply", [Reply(status=404), Reply(status=403), redirect("/robots.txt")])
def test_an_unavailable_file_allows_everything(reply, site, robots):
    site.pages["/robots.txt"] = reply
    assert robots.allows(site.url("/a"))


def test_a_low_redirect_limit_does_not_make_the_file_count_as_missing(site):
    site.pages["/robots.txt"] = redirect("/moved.txt")
    with Fetcher(FetchOptions(max_redirects=0)) as fetcher, pytest.raises(TooManyRedirects):
        Robots(fetcher).allows(site.url("/a"))


def test_an_old_file_is_read_again(site, robots, monkeypatch):
    monkeypatch.setattr("pulpie_cli.web.robots._MAX_AGE_SECONDS", -1)
    assert robots.allows(site.url("/a"))
    site.pages["/robots.txt"] = text("User-agent: *\nDisallow: /")
    assert not robots.allows(site.url("/a"))


@pytest.mark.parametrize("status", [429, 500, 501])
def test_an_unreachable_file_allows_nothing(status, site, robots):
    site.pages["/robots.txt"] = Reply(status=status)
    with pytest.raises(HttpError, match="--ignore-robots"):
        robots.allows(site.url("/a"))
