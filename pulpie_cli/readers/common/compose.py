"""A Document from HTML that a reader composed, so that one renderer writes every format."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.core.document import Document, Metadata, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.clean import clean_page
from pulpie_cli.readers.common.converters import as_raw, by_renderer
from pulpie_cli.readers.common.fragments import parsed_body
from pulpie_cli.readers.common.naming import name_of, title_of, web_address_of


def compose(
    html: str,
    resource: Resource,
    options: ExtractOptions,
    *,
    title: str = "",
    metadata: Metadata | None = None,
    warnings: Iterable[str] = (),
    is_flat: bool = False,
) -> Document:
    """All of `html` is content. `title` serves unless it starts with a heading of its own.

    `is_flat` says that no input can make it deep or costly, which takes longer to check than to
    parse.
    """
    body = _flat_body(html) if is_flat else parsed_body(html, options, name_of(resource))
    clean_page(body.parser)
    title, base_url = title or title_of(resource), web_address_of(resource)
    document = replace(
        by_renderer(body, options, source=resource.url, base_url=base_url, title=title),
        metadata={key: value for key, value in (metadata or {}).items() if value},
        warnings=tuple(warnings),
    )
    return as_raw(document, html) if options.detail == "raw" else document


def _flat_body(html: str) -> LexborNode:
    body = LexborHTMLParser(f"<body>{html}").body
    assert body is not None
    return body


def composed_page(
    url: str, title: str, body: str, said: Mapping[str, str], warnings: Iterable[str]
) -> Resource:
    """`said` are the page's meta tags, by name."""
    tags = "".join(
        f'<meta name="{name}" content="{escape(value)}">'
        for name, value in {"og:title": title, **said}.items()
        if value
    )
    html = f"<!doctype html><html><head><title>{escape(title)}</title>{tags}</head><body>{body}"
    return Resource(
        url,
        html.encode(errors="ignore"),
        "text/html; charset=utf-8",
        is_all_content=True,
        warnings=tuple(filter(None, warnings)),
    )
