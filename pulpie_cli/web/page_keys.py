"""When two URLs are one page."""

import re
from functools import lru_cache
from urllib.parse import quote, unquote_to_bytes, urlsplit

from pulpie_cli.core.errors import PulpieError
from pulpie_cli.web.urls import parse_url, route_of

_TRACKING = re.compile(
    r"(utm_\w+|(g|fb|ms|d|y|tw|tt)cl(k)?id|[gw]braid|mc_[ce]id|_g[al]|_hs(enc|mi)|igshid|mkt_tok"
    r"|ref_src|phpsessid|jsessionid)(=|$)",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
_UNRESERVED = re.compile(r"[\w/.~-]*", re.ASCII)
# Most links, whose path needs no change. A sitemap may have a million.
_PLAIN_URL = re.compile(r"(https?://[\w.:-]+)(/[\w/.~-]*)", re.ASCII)
_INDEX_FILES = ("/index.html", "/index.htm")
_PAGE_SUFFIX = re.compile(r"(?<=[^/])(\.([sx]?html?|mdx?|markdown|php|aspx?|jsp))+$", re.IGNORECASE)
_MARKDOWN_SUFFIXES = (".md", ".mdx", ".markdown")


def clean(url: str) -> str:
    """The URL to ask for, less its tracking parameters; empty if it is not web.

    Its fragment stays only if it is the route to a page of an app, as in `/docs/#/guide`.
    """
    try:
        if (plain := _PLAIN_URL.fullmatch(url)) and "/." not in plain[2]:
            return _clean_origin(plain[1]) + plain[2]
        address, _, query = parse_url(url).url.partition("?")
    except PulpieError:
        return ""
    query = "&".join(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
    return _SESSION_IN_PATH.sub("", address) + (query and f"?{query}") + route_of(url)


@lru_cache
def _clean_origin(origin: str) -> str:
    return parse_url(origin).origin


def parts_of(url: str) -> tuple[str, str, str]:
    """The origin, path and query of a clean URL. The path of `/docs/#/guide` is `/docs/guide`."""
    address, _, query = url.partition("?")
    slash = address.find("/", len("https://"))
    path, _, route = address[slash:].partition("#")
    return address[:slash], stem_of(path) + route.removeprefix("!") if route else path, query


def site_of(url: str) -> str:
    """The host less `www.`, with any port."""
    return urlsplit(url).netloc.removeprefix("www.")


def key_of(url: str) -> str:
    """What all spellings of a clean URL share, whatever its scheme, `www.` or `index.html`."""
    origin, path, query = parts_of(url)
    site = origin.partition("://")[2].removeprefix("www.")
    if not _UNRESERVED.fullmatch(path):
        path = "/".join(quote(unquote_to_bytes(segment), safe="") for segment in path.split("/"))
    if path.endswith(_INDEX_FILES):
        path = path[: path.rindex("/") + 1]
    if query:
        path += "?" + "&".join(sorted(query.split("&"), key=lambda pair: pair.partition("=")[0]))
    return site + path


def page_key(source: str) -> str:
    """`key_of` for any `source` that a file may give."""
    url = clean(source)
    return key_of(url) if url else source


def stem_of(path: str) -> str:
    """What `/a`, `/a/`, `/a.html`, `/a.md` and `/a/index.php` share: `/a`."""
    return _PAGE_SUFFIX.sub("", path).removesuffix("/index").rstrip("/")


def is_markdown(path: str) -> bool:
    return path.lower().endswith(_MARKDOWN_SUFFIXES)
