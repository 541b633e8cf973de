"""Normalize URLs, and tell when two of them are the same page."""

import re
from functools import lru_cache
from urllib.parse import quote, unquote_to_bytes, urlsplit

from pulpie_cli.core.errors import PulpieError
from pulpie_cli.web.query_parameters import remove_session_ids
from pulpie_cli.web.urls import app_route, parse_url

_TRACKING = re.compile(
    r"(utm_\w+|(g|fb|ms|d|y|tw|tt)cl(k)?id|[gw]braid|mc_[ce]id|_hs(enc|mi)|igshid|mkt_tok"
    r"|ref_src)(=|$)",
    re.IGNORECASE,
)
_UNRESERVED = re.compile(r"[\w/.~-]*", re.ASCII)
# Most links, whose path needs no change. A sitemap may have a million.
_PLAIN_URL = re.compile(r"(https?://[\w.:-]+)(/[\w/.~-]*)", re.ASCII)
_INDEX_FILES = ("/index.html", "/index.htm")
_PAGE_SUFFIX = re.compile(r"(?<=[^/])(\.([sx]?html?|mdx?|markdown|php|aspx?|jsp))+$", re.IGNORECASE)
_MARKDOWN_SUFFIXES = (".md", ".mdx", ".markdown")


def normalize_url(url: str) -> str:
    """Return the URL to request, without tracking parameters; empty if it is no web address.

    Its fragment stays only if it is the route to a page of an app, as in `/docs/#/guide`.
    """
    try:
        if (plain := _PLAIN_URL.fullmatch(url)) and "/." not in plain[2]:
            return _normalize_origin(plain[1]) + plain[2]
        address, _, query = remove_session_ids(parse_url(url).url).partition("?")
    except PulpieError:
        return ""
    query = "&".join(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
    return address + (query and f"?{query}") + app_route(url)


@lru_cache
def _normalize_origin(origin: str) -> str:
    return parse_url(origin).origin


def split_url(url: str) -> tuple[str, str, str]:
    """Return the origin, path and query of a normalized URL. `/docs/#/a` has the path `/docs/a`."""
    address, _, query = url.partition("?")
    slash = address.find("/", len("https://"))
    path, _, route = address[slash:].partition("#")
    return address[:slash], page_stem(path) + route.removeprefix("!") if route else path, query


def site_of(url: str) -> str:
    """Return the host and any port, without `www.`."""
    return urlsplit(url).netloc.removeprefix("www.")


def url_key(url: str) -> str:
    """Return a key for a normalized URL that ignores its scheme, `www.` and `index.html`."""
    origin, path, query = split_url(url)
    site = origin.partition("://")[2].removeprefix("www.")
    if not _UNRESERVED.fullmatch(path):
        path = "/".join(quote(unquote_to_bytes(segment), safe="") for segment in path.split("/"))
    if path.endswith(_INDEX_FILES):
        path = path[: path.rindex("/") + 1]
    if query:
        path += "?" + "&".join(sorted(query.split("&"), key=lambda pair: pair.partition("=")[0]))
    return site + path


def source_key(source: str) -> str:
    """Return the `url_key` of a saved page's source, or the source if it is no web address."""
    url = normalize_url(source)
    return url_key(url) if url else source


def page_stem(path: str) -> str:
    """Return `/a` for each of `/a`, `/a/`, `/a.html`, `/a.md` and `/a/index.php`."""
    return _PAGE_SUFFIX.sub("", path).removesuffix("/index").rstrip("/")


def is_markdown(path: str) -> bool:
    """Tell whether a path has a Markdown suffix."""
    return path.lower().endswith(_MARKDOWN_SUFFIXES)
