"""What a page says about itself in its head, and where it links."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.markdown.urls import Resolver
from pulpie_cli.text import one_line

_PLAIN_ORIGIN = re.compile(r"https?://[\w.:-]+(?:/|$)", re.ASCII)  # spares most links urlsplit
# JSON-LD is too often broken to be parsed.
_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)"')
_SUMMARY = re.compile(r'"(?:description|articleBody|text)"\s*:\s*"([^"\\]*(?:\\.[^"\\]*)*)"')


@dataclass(frozen=True, slots=True)
class Head:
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
    kinds: tuple[str, ...]
    """What it says it is, in Open Graph and JSON-LD: `article`, `Product`."""
    summary: str
    """The descriptions and text in its JSON-LD."""


def read_head(tree: LexborHTMLParser, url: str) -> Head:
    said: dict[str, str] = {}
    generators = []
    # The whole tree, since one stray element ends the head early.
    for node in tree.css("meta, title, base, link[rel=canonical]"):
        attributes = node.attributes
        if node.tag == "meta":
            name = (attributes.get("name") or attributes.get("property") or "").lower()
            said.setdefault(name, attributes.get("content") or "")
            if name == "generator":
                generators.append(attributes.get("content") or "")
        elif node.tag == "title":
            if node.parent is not None and node.parent.tag in ("head", "body"):
                said.setdefault("<title>", node.text())
        elif href := attributes.get("href"):
            said.setdefault(f"<{node.tag}>", href.strip())
    base_url = _join(url, said.get("<base>", "")) or _join("", url)
    language = tree.root.attributes.get("lang") if tree.root else ""
    structured = " ".join(node.text() for node in tree.css('script[type="application/ld+json"]'))
    return Head(
        url=url,
        base_url=base_url,
        title=one_line(said.get("<title>", "")),
        social_title=one_line(said.get("og:title") or said.get("twitter:title", "")),
        description=one_line(said.get("description") or said.get("og:description", "")),
        site_name=one_line(said.get("og:site_name", "")),
        generator=" ".join(generators),
        language=one_line(language or ""),
        canonical=_join(base_url, said.get("<link>", "")),
        kinds=(said.get("og:type", ""), *dict.fromkeys(_TYPE.findall(structured))),
        summary=" ".join(_SUMMARY.findall(structured)),
    )


def page_links(tree: LexborHTMLParser, base_url: str) -> tuple[str, ...]:
    """Each web address that the page links to, once, in page order and less its fragment."""
    written = (node.attrs.sget("href") for node in tree.css("a[href], area[href]"))
    targets = dict.fromkeys(href.partition("#")[0].strip() for href in written)
    targets |= dict.fromkeys(node.attrs.sget("src") for node in tree.css("frame[src]"))
    return tuple(filter(_is_web, dict.fromkeys(map(Resolver(base_url), targets))))


def _join(base_url: str, reference: str) -> str:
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
