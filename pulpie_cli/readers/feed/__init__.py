"""RSS, Atom and JSON Feed: each entry under its title, with its date and link."""

from dataclasses import replace
from html import escape
from urllib.parse import unquote

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.fragments import byline_html, isolate_html, link_html
from pulpie_cli.readers.common.compose import compose_document
from pulpie_cli.readers.common.naming import (
    WEB_SCHEMES,
    base_url_of,
    default_title,
    name_of,
    primary_language,
)
from pulpie_cli.readers.feed import json_feed, xml_feed
from pulpie_cli.readers.feed.entries import Entry
from pulpie_cli.text.links import Resolver
from pulpie_cli.text.strings import one_line


def read(resource: Resource, options: ExtractOptions, also: Include) -> Document:
    text, name = resource.text().lstrip(), name_of(resource)
    feed = (json_feed if text.startswith("{") else xml_feed).parse(text, name)
    resolve = Resolver(base_url_of(resource))
    entries = [_resolved(entry, resolve) for entry in feed.entries[: options.max_entries]]
    title = one_line(feed.title) or default_title(resource)
    sections = "".join(_section(entry, options, name) for entry in entries)
    document = compose_document(
        f"<h1>{escape(title)}</h1><p>{escape(feed.description)}</p>{sections}",
        resource,
        options,
        title=title,
        metadata={
            "page_type": "feed",
            "description": one_line(feed.description),
            "language": primary_language(feed.language),
        },
        warnings=feed.warnings if entries else ["The feed has no entries."],
    )
    if Include.LINKS not in also:
        return document
    pages = (entry.url.partition("#")[0] for entry in entries if entry.url.startswith(WEB_SCHEMES))
    return replace(document, links=tuple(dict.fromkeys(pages)))


def _resolved(entry: Entry, resolve: Resolver) -> Entry:
    url = resolve(entry.url)
    return replace(entry, url=url, base_url=resolve(entry.base_url) or url)


def _section(entry: Entry, options: ExtractOptions, name: str) -> str:
    heading = link_html(entry.url, one_line(entry.title) or "Untitled")
    files = (link_html(url, _file_name(url)) for url in entry.attachments if url)
    body = isolate_html(
        entry.body,
        max_nesting=options.max_nesting,
        name=name,
        top_heading=3,
        base_url=entry.base_url,
    )
    return f"<h2>{heading}</h2>{byline_html(entry.author, entry.date, *files)}{body}"


def _file_name(url: str) -> str:
    return unquote(url.partition("?")[0].rpartition("/")[2])
