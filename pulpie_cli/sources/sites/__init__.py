"""Sites that are better read through their API.

Every page passes through here, so a site's module is imported only once a cheap test has hit.
"""

import importlib
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.options import ExtractOptions, keeps_whole_page
from pulpie_cli.web.fetcher import HTML_FIRST, Fetcher
from pulpie_cli.web.urls import parse_url

Site = Callable[[Fetcher, ExtractOptions], Resource]

# Each is a module of this package with `fetch(address, fetcher, options) -> Resource`, where
# `address` is the match of the whole URL.
_ADDRESSES = {
    "hacker_news": r"https?://news\.ycombinator\.com/item\?(?:.*&)?id=(?P<id>\d+)(?:&.*)?",
    "reddit": (
        r"https?://(?:(?P<host>\w+\.)?reddit\.com(?:/(?:r|u|user)/[^/?]+)?/(?:comments|gallery)"
        r"|redd\.it)/(?P<id>[a-z0-9]+)(?:/[^/?.]*(?:/(?P<comment>[a-z0-9]+))?)?/?(?:\?.*)?"
    ),
    "github": (
        r"https?://(?:(?:www\.)?github\.com/(?P<repository>[^/?]+/[^/?]+)/blob/(?P<file>[^?]+/[^?]+)"
        r"|gist\.github\.com/(?:[\w-]+/)?(?P<gist>[0-9a-f]{20,32})/?)(?:\?.*)?"
    ),
    "youtube": (
        r"https?://(?:(?:(?:www|m|music)\.)?youtube(?:-nocookie)?\.com/"
        r"(?:watch/?\?(?:.*&)?v=|shorts/|live/|embed/(?!videoseries))|youtu\.be/)"
        r"(?P<id>[\w-]{11})(?:[/?&].*)?"
    ),
}
_KNOWN_HOSTS = ("ycombinator.com", "reddit.com", "redd.it", "github.com", "youtu")
# Discourse runs on any host, perhaps in a folder. A slug is never a bare number.
_TOPIC = r"(?P<forum>[^?]+?)/t/(?:(?!\d+/)[^/?]+/)?(?P<id>\d+)(?:/\d+|/last)?/?(?:\?.*)?"
_DISCOURSE = b'content="Discourse '


def wanted(options: ExtractOptions) -> bool:
    """False when the options speak of the page's own HTML."""
    return not (options.drop or options.no_recipes or keeps_whole_page(options))


def claim(url: str) -> Site | None:
    """What gets `url` in place of an ordinary fetch. If the API fails, it gives the page."""
    if not any(host in url.lower() for host in _KNOWN_HOSTS):
        return None
    address = parse_url(url).url
    for name, pattern in _ADDRESSES.items():
        if found := re.fullmatch(pattern, address):
            return partial(_fetch, name, found, None)
    return None


def recognise(page: Resource) -> Site | None:
    """As `claim`, for what only shows once fetched: a forum's software, or a short link's end."""
    if "/t/" in page.url and _DISCOURSE in page.body and (found := re.fullmatch(_TOPIC, page.url)):
        return partial(_fetch, "discourse", found, page)
    return claim(page.url) if page.redirects else None


def _fetch(
    name: str,
    address: re.Match[str],
    page: Resource | None,
    fetcher: Fetcher,
    options: ExtractOptions,
) -> Resource:
    site = importlib.import_module(f"{__name__}.{name}")
    try:
        resource: Resource = site.fetch(address, fetcher, options)
    except PulpieError as failure:
        page = page or fetcher.fetch(address[0], accept=HTML_FIRST)
        return replace(page, warnings=(f"{failure.cause} Read the page's HTML instead.",))
    return replace(resource, redirects=page.redirects) if page else resource
