"""Read what a page declares in its head, and find its links."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.text.links import UrlResolver
from pulpie_cli.text.strings import one_line

# A fast path, so that most links need no urlsplit.
_PLAIN_ORIGIN = re.compile(r"https?://[\w.:-]+(?:/|$)", re.ASCII)
# JSON-LD is searched and not parsed here, since it is often invalid.
_JSON_LD_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)"')
_JSON_LD_TEXT = re.compile(r'"(?:description|articleBody|text)"\s*:\s*"([^"\\]*(?:\\.[^"\\]*)*)"')
_MAX_BASE_CHARS = 2000  # The base URL is repeated in every relative link.
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")


@dataclass(frozen=True, slots=True)
class PageHead:
    """What a page declares about itself. A missing value is empty."""

    url: str
    base_url: str
    """The URL that the page's links are relative to."""
    title: str
    social_title: str
    """The title for Open Graph or Twitter."""
    description: str
    site_name: str
    generator: str
    language: str
    canonical: str
    declared_types: tuple[str, ...]
    """The Open Graph type, then the JSON-LD types, such as `article` and `Product`."""
    json_ld_text: str
    """The descriptions and text in the JSON-LD."""
    metas: Mapping[str, Sequence[str]]
    """The contents of the `meta` elements, by their names in lower case."""
    feeds: tuple[str, ...]
    """The URLs of the feeds, not yet resolved."""
    json_ld: tuple[str, ...]
    """The text of each JSON-LD script."""

    def meta(self, *names: str) -> list[str]:
        """Return the contents of the `meta` elements with these names, in that order."""
        contents = (content for name in names for content in self.metas.get(name, ()))
        return list(filter(None, map(one_line, contents)))


def read_head(tree: LexborHTMLParser, url: str) -> PageHead:
    """Read the head. The whole tree is searched, since a stray element ends the head early."""
    metas = _read_metas(tree)
    links = [node.attributes for node in tree.tags("link")]
    titles = (n for n in tree.tags("title") if n.parent and n.parent.tag in ("head", "body"))
    bases = (node.attributes.get("href") for node in tree.tags("base"))
    base = next((href for href in bases if href and len(href) <= _MAX_BASE_CHARS), "")
    base_url = resolve_web_url(url, base) or resolve_web_url("", url)
    canonicals = (link.get("href") for link in links if _rel(link) == "canonical")
    language = tree.root.attributes.get("lang") if tree.root else ""
    json_ld = tuple(
        node.text_lexbor()
        for node in tree.tags("script")
        if (node.attributes.get("type") or "").lower().startswith("application/ld+json")
    )
    json_ld_source = " ".join(json_ld)

    def first_meta(name: str) -> str:
        return metas[name][0] if name in metas else ""

    return PageHead(
        url=url,
        base_url=base_url,
        title=one_line(next((title.text() for title in titles), "")),
        social_title=one_line(first_meta("og:title") or first_meta("twitter:title")),
        description=one_line(first_meta("description") or first_meta("og:description")),
        site_name=one_line(first_meta("og:site_name")),
        generator=" ".join(metas.get("generator", ())),
        language=one_line(language or ""),
        canonical=resolve_web_url(base_url, next(filter(None, canonicals), "")),
        declared_types=(
            first_meta("og:type"),
            *dict.fromkeys(_JSON_LD_TYPE.findall(json_ld_source)),
        ),
        json_ld_text=" ".join(_JSON_LD_TEXT.findall(json_ld_source)),
        metas=metas,
        feeds=tuple(link.get("href") or "" for link in links if _is_feed(link)),
        json_ld=json_ld,
    )


def _read_metas(tree: LexborHTMLParser) -> dict[str, list[str]]:
    metas: dict[str, list[str]] = {}
    for node in tree.tags("meta"):
        get = node.attributes.get
        # One element may have two names: name="image" property="og:image".
        for name in {get("name"), get("property") or get("http-equiv")}:
            if name:
                metas.setdefault(name.lower(), []).append(get("content") or "")
    return metas


def _rel(link: Mapping[str, str | None]) -> str:
    return (link.get("rel") or "").lower()


def _is_feed(link: Mapping[str, str | None]) -> bool:
    return (link.get("type") or "").lower() in _FEED_TYPES and "alternate" in _rel(link)


def find_page_links(tree: LexborHTMLParser, base_url: str) -> tuple[str, ...]:
    """Return each http or https URL that the page links to, once and without its fragment."""
    hrefs = (node.attrs.sget("href") for node in tree.css(":any-link"))
    targets = dict.fromkeys(href.partition("#")[0].strip() for href in hrefs)
    if tree.body is None:
        targets |= dict.fromkeys(node.attrs.sget("src") for node in tree.css("frame[src]"))
    return tuple(filter(_is_web_url, dict.fromkeys(map(UrlResolver(base_url), targets))))


def resolve_web_url(base_url: str, reference: str) -> str:
    """Return `reference` as an absolute http or https URL, or "" if it is not one."""
    url = UrlResolver(base_url)(reference)
    return url if _is_web_url(url) else ""


def _is_web_url(url: str) -> bool:
    if _PLAIN_ORIGIN.match(url):
        return True
    try:
        return urlsplit(url).scheme in ("http", "https")
    except ValueError:
        return False
