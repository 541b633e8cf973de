"""Read what a web page shows of the docs site that it belongs to."""

from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.core.document import Resource
from pulpie_cli.extract.recipes import find_recipe
from pulpie_cli.html.parse import parse_html
from pulpie_cli.text.decoding import decode


@dataclass(frozen=True, slots=True)
class DocsPage:
    url: str
    is_generated: bool
    """Whether it is a page of docs by a known generator."""
    sphinx_root: str
    """The URL of the top folder, if Sphinx built the site."""
    version: str
    """The version that its metadata states."""
    links: tuple[str, ...]
    text: str


def read_docs_page(resource: Resource, max_nesting: int) -> DocsPage:
    html = decode(resource.body, resource.content_type, resource.url)
    tree = parse_html(html, max_nesting=max_nesting, name=resource.url)

    def read_urls(selector: str) -> list[str]:
        urls = []
        for node in tree.css(selector):
            with suppress(ValueError):
                urls.append(urljoin(resource.url, node.attributes.get("href") or ""))
        return urls

    generator = _read_meta(tree, "generator")
    static = read_urls('link[href*="_static/"]')
    return DocsPage(
        resource.url,
        is_generated=find_recipe(tree, resource.url, generator)[0] is not None,
        sphinx_root=static[0].partition("_static/")[0] if static else "",
        version=_read_meta(tree, "docsearch:version") or _read_meta(tree, "docusaurus_version"),
        links=tuple(read_urls("a[href]")),
        text=tree.text(),
    )


def _read_meta(tree: LexborHTMLParser, name: str) -> str:
    node = tree.css_first(f'meta[name="{name}"]')
    return (node.attributes.get("content") or "") if node else ""
