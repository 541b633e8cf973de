"""Fetch from the sites that are better read through their API than from their HTML.

Every page passes through here, so a site's module is imported only after a cheap check matches.
"""

import importlib
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import PulpieError, require_extra
from pulpie_cli.extract.options import ExtractOptions, keeps_whole_page
from pulpie_cli.web.fetcher import HTML_FIRST, Fetcher
from pulpie_cli.web.urls import parse_url

SiteLoader = Callable[[Fetcher, ExtractOptions], Resource]

# Each key is a module of this package with `fetch(url_match, fetcher, options) -> Resource`.
_URL_PATTERNS = {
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
_DISCOURSE_TOPIC_URL = (
    r"(?P<forum>[^?]+?)/t/(?:(?!\d+/)[^/?]+/)?(?P<id>\d+)(?:/\d+|/last)?/?(?:\?.*)?"
)
_DISCOURSE_GENERATOR = b'content="Discourse '
_REDDIT_LOGIN_URL = r"https?://(?:\w+\.)?reddit\.com/(?:account/)?login\b"


def may_use_apis(options: ExtractOptions) -> bool:
    """Return whether APIs may be used. They are not when an option refers to the page's HTML."""
    return not (options.drop or options.no_recipes or keeps_whole_page(options))


def loader_for_url(url: str) -> SiteLoader | None:
    """Return the loader that replaces an ordinary fetch of `url`, if its site has one."""
    if not any(host in url.lower() for host in _KNOWN_HOSTS):
        return None
    normalized_url = parse_url(url).url
    for name, pattern in _URL_PATTERNS.items():
        if match := re.fullmatch(pattern, normalized_url):
            return partial(_fetch_from_api, name, match, None)
    return None


def loader_for_page(page: Resource) -> SiteLoader | None:
    """Return the loader for a site that shows only after a fetch: Discourse, or a short link."""
    if (
        "/t/" in page.url
        and _DISCOURSE_GENERATOR in page.body
        and (match := re.fullmatch(_DISCOURSE_TOPIC_URL, page.url))
    ):
        return partial(_fetch_from_api, "discourse", match, page)
    return loader_for_url(page.url) if page.redirects else None


def may_be_forum_topic(url: str) -> bool:
    """Tell whether `url` is shaped like a Discourse topic, which only its HTML can confirm."""
    return "/t/" in url and bool(re.fullmatch(_DISCOURSE_TOPIC_URL, url.partition("#")[0]))


def check_not_login(page: Resource) -> None:
    """Raise Interstitial if Reddit redirected to its login, which is too long to look like one."""
    if page.redirects and re.match(_REDDIT_LOGIN_URL, page.url):
        from pulpie_cli.sources.sites.reddit import login_error

        raise login_error(page.redirects[0].url)


def _fetch_from_api(
    name: str,
    url_match: re.Match[str],
    page: Resource | None,
    fetcher: Fetcher,
    options: ExtractOptions,
) -> Resource:
    """Fetch through the site module `name`. If its API fails, return the page with a warning."""
    if name == "youtube":
        require_extra("youtube", "youtube_transcript_api", f"{url_match[0]} is a video, which")
    site = importlib.import_module(f"{__name__}.{name}")
    try:
        resource: Resource = site.fetch(url_match, fetcher, options)
    except PulpieError as failure:
        if name == "reddit":  # It has tried the HTML itself, which is most often a login page.
            raise
        page = page or fetcher.fetch(url_match[0], accept=HTML_FIRST)
        return replace(page, warnings=(f"{failure.cause} Read the page's HTML instead.",))
    return replace(resource, redirects=page.redirects) if page else resource
