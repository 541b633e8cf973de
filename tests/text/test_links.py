from urllib.parse import urljoin

import pytest

from pulpie_cli.text.links import UrlResolver

BASE_URLS = [
    "https://example.com/docs/page.html",
    "https://example.com",
    "http://example.com/a/?q=1#f",
]
HREFS = """a a/ a/b ./a ../a ../../../a . .. a/.. / /a /a/../b //b.org //b.org/c/d
    ?x=1 a?x=/y/z #f a#f/g mailto:a@b.c %BC%EA"""


@pytest.mark.parametrize("base_url", BASE_URLS)
def test_urls_resolve_as_they_do_with_urljoin(base_url):
    resolve = UrlResolver(base_url)
    for href in HREFS.split():
        assert resolve(href) == urljoin(base_url.partition("#")[0], href), href
