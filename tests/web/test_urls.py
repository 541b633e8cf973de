import random

import pytest
from urllib3.util import parse_url as parse_as_urllib3

from pulpie_cli.core.errors import BadInput, PulpieError, Refused
from pulpie_cli.web.urls import parse_url, without_userinfo

SPELLINGS = {
    "HTTP://Example.COM:80": "http://example.com/",
    " https://example.com:443/a#part ": "https://example.com/a",
    "https://user:secret@example.com:8443/?q=1": "https://example.com:8443/?q=1",
    "https://Bücher.example/é x?ü": "https://xn--bcher-kva.example/%C3%A9%20x?%C3%BC",
    "https://example.com/100%/a%20b%E9": "https://example.com/100%25/a%20b%E9",
    "https://example.com\\@other.example/a\\b?c\\d": "https://example.com/@other.example/a/b?c%5Cd",
    "http://2130706433/": "http://127.0.0.1/",
    "http://0x7f.1/": "http://127.0.0.1/",
    "http://0177.0.0.01./": "http://127.0.0.1/",
    "http://%31%32%37.0.0.1/": "http://127.0.0.1/",
    "http://①②⑦。0。0。1/": "http://127.0.0.1/",
    "http://0/": "http://0.0.0.0/",
    "http://[0:0::0001]:81/": "http://[::1]:81/",
}


@pytest.mark.parametrize("written", SPELLINGS)
def test_a_url_is_normalized(written):
    assert parse_url(written).url == SPELLINGS[written]


@pytest.mark.parametrize("url", ["file:///etc/hosts", "ftp://example.com/", "data:,x", "a.html"])
def test_only_http_and_https_are_taken(url):
    with pytest.raises(Refused, match="not an http or https URL"):
        parse_url(url)


@pytest.mark.parametrize(
    "url",
    [
        "http://",
        "http://a b/",
        "http://a:x/",
        "http://a:70000/",
        "http://[::1",
        "http://1.2.3.999",
        "http://[::1%25a]",
    ],
)
def test_a_malformed_url_is_bad_input(url):
    with pytest.raises(BadInput, match="not a valid URL"):
        parse_url(url)


USERINFO = {
    "https://me:secret@example.com/a@b": "https://example.com/a@b",
    "https://me:se@cret@example.com/": "https://example.com/",
    "https://me:se/cr#et@example.com/": "https://example.com/",
    "ftp://token@example.com": "ftp://example.com",
    "https://example.com:8443/@me": "https://example.com:8443/@me",
    "http://[::1]/@me": "http://[::1]/@me",
    "notes/me@example.com.html": "notes/me@example.com.html",
}


@pytest.mark.parametrize("url", USERINFO)
def test_userinfo_is_removed_and_nothing_else(url):
    assert without_userinfo(url) == USERINFO[url]


def test_urllib3_parses_the_same_host_that_is_checked():
    pieces = [*"@:/\\#?%.[] \t\n。", "a.example", "127.0.0.1", "::1", "%2f", "%40", "80", "é"]
    choose, accepted = random.Random(0), 0
    for _ in range(5000):
        try:
            target = parse_url("http://" + "".join(choose.choices(pieces, k=choose.randint(1, 6))))
        except PulpieError:
            continue
        theirs = parse_as_urllib3(target.url)
        assert (theirs.auth, theirs.host.strip("[]")) == (None, target.host)
        assert (theirs.port or 80) == target.port
        assert parse_url(target.url) == target
        accepted += 1
    assert accepted > 500


@pytest.mark.parametrize(
    ("written", "path"),
    [
        ("/a/../b", "/b"),
        ("/a/%2E%2e/b/./", "/b/"),
        ("/../a/b/..", "/a/"),
        ("/a/..b?/../", "/a/..b?/../"),
    ],
)
def test_dot_segments_are_resolved_in_an_absolute_url(written, path):
    assert parse_url(f"http://example.com{written}").path == path
