"""What a page says about itself in its head, and where it links."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.text.links import Resolver
from pulpie_cli.text.strings import one_line

_PLAIN_ORIGIN = re.compile(r"https?://[\w.:-]+(?:/|$)", re.ASCII)  # spares most links urlsplit
# JSON-LD is too often broken to be parsed.
_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)"')
_SUMMARY = re.compile(r'"(?:description|articleBody|text)"\s*:\s*"([^"\\]*(?:\\.[^"\\]*)*)"')
_LONGEST_BASE = 2000  # It is written again in each relative link.
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")


@dataclass(frozen=True, slots=True)
class PageHead:
    url: str
    base_url: str
    """What the page's links are relative to; empty when unknown."""
    title: str
    social_title: str
    description: str
    site_name: str
    generator: str
    language: str
    canonical: str
    declared_types: tuple[str, ...]
    """What it says it is, in Open Graph and JSON-LD: `article`, `Product`."""
    json_ld_text: str
    """The descriptions and text in its JSON-LD."""
    metas: Mapping[str, Sequence[str]]
    """The contents of its `meta` elements, by their names in lower case."""
    feeds: tuple[str, ...]
    """Their addresses, as written."""
    json_ld: tuple[str, ...]
    """Its JSON-LD scripts."""

    def meta(self, *names: str) -> list[str]:
        """What the `meta` elements with these names say, in the order of the names."""
        contents = (content for name in names for content in self.metas.get(name, ()))
        return list(filter(None, map(one_line, contents)))


def read_head(tree: LexborHTMLParser, url: str) -> PageHead:
    # The whole tree, since one stray element ends the head early.
    metas = _metas(tree)
    links = [node.attributes for node in tree.tags("link")]
    titles = (n for n in tree.tags("title") if n.parent and n.parent.tag in ("head", "body"))
    bases = (node.attributes.get("href") for node in tree.tags("base"))
    base = next((href for href in bases if href and len(href) <= _LONGEST_BASE), "")
    base_url = resolve_web_url(url, base) or resolve_web_url("", url)
    canonicals = (link.get("href") for link in links if _relation(link) == "canonical")
    language = tree.root.attributes.get("lang") if tree.root else ""
    linked_data = tuple(
        node.text_lexbor()
        for node in tree.tags("script")
        if (node.attributes.get("type") or "").lower().startswith("application/ld+json")
    )
    structured = " ".join(linked_data)

    def said(name: str) -> str:
        return metas[name][0] if name in metas else ""

    return PageHead(
        url=url,
        base_url=base_url,
        title=one_line(next((title.text() for title in titles), "")),
        social_title=one_line(said("og:title") or said("twitter:title")),
        description=one_line(said("description") or said("og:description")),
        site_name=one_line(said("og:site_name")),
        generator=" ".join(metas.get("generator", ())),
        language=one_line(language or ""),
        canonical=resolve_web_url(base_url, next(filter(None, canonicals), "")),
        declared_types=(said("og:type"), *dict.fromkeys(_TYPE.findall(structured))),
        json_ld_text=" ".join(_SUMMARY.findall(structured)),
        metas=metas,
        feeds=tuple(link.get("href") or "" for link in links if _is_feed(link)),
        json_ld=linked_data,
    )


def _metas(tree: LexborHTMLParser) -> dict[str, list[str]]:
    metas: dict[str, list[str]] = {}
    for node in tree.tags("meta"):
        get = node.attributes.get
        # One element may have two: name="image" property="og:image".
        for name in {get("name"), get("property") or get("http-equiv")}:
            if name:
                metas.setdefault(name.lower(), []).append(get("content") or "")
    return metas


def _relation(link: Mapping[str, str | None]) -> str:
    return (link.get("rel") or "").lower()


def _is_feed(link: Mapping[str, str | None]) -> bool:
    return (link.get("type") or "").lower() in _FEED_TYPES and "alternate" in _relation(link)


def find_page_links(tree: LexborHTMLParser, base_url: str) -> tuple[str, ...]:
    """Each web address that the page links to, once, in page order and less its fragment."""
    written = (node.attrs.sget("href") for node in tree.css("a[href], area[href]"))
    targets = dict.fromkeys(href.partition("#")[0].strip() for href in written)
    targets |= dict.fromkeys(node.attrs.sget("src") for node in tree.css("frame[src]"))
    return tuple(filter(_is_web, dict.fromkeys(map(Resolver(base_url), targets))))


def resolve_web_url(base_url: str, reference: str) -> str:
    """The web address that `reference` names, or nothing."""
    url = Resolver(base_url)(reference)
    return url if _is_web(url) else ""


def _is_web(url: str) -> bool:
    if _PLAIN_ORIGIN.match(url):
        return True
    try:
        return urlsplit(url).scheme in ("http", "https")
    except ValueError:
        return False
