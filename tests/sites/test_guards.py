"""A site's API on another host is another origin, so it is guarded and gets no credentials."""

from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from pulpie_cli import PulpieError

URLS = (
    "https://news.ycombinator.com/item?id=1",
    "https://redd.it/b1",
    "https://github.com/a/b/blob/main/c.py",
    f"https://gist.github.com/{'a' * 32}",
    "https://youtu.be/abcdefghijk",
)


@pytest.mark.parametrize("url", URLS)
def test_api_requests_pass_the_address_guard_and_carry_no_credentials(web, url):
    def cross_origin_requests(**fetch):
        web.requests.clear()
        with suppress(PulpieError):
            web.get(url.replace("//", "//me:pw@"), {"header": "X-Key: k", "cookie": "c=1", **fetch})
        return [
            request for request in web.requests if request.headers["Host"] != urlsplit(url).hostname
        ]

    assert cross_origin_requests(allow_private=False, allow_host=urlsplit(url).hostname) == []
    assert (others := cross_origin_requests())
    assert not any({"X-Key", "Cookie", "Authorization"} & set(each.headers) for each in others)
