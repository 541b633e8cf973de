"""RSS, Atom and JSON Feed: each entry under its title, with its date and link."""

from dataclasses import replace
from html import escape
from urllib.parse import unquote

from pulpie_cli.core.document import Also, Document, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.compose import compose
from pulpie_cli.readers.common.fragments import byline, contained, link
from pulpie_cli.readers.common.naming import (
    WEB_SCHEMES,
    name_of,
    primary_language,
    title_of,
    web_address_of,
)
from pulpie_cli.readers.feed import json_feed, xml_feed
from pulpie_cli.readers.feed.entries import Entry
from pulpie_cli.text.links import Resolver
from pulpie_cli.text.strings import one_line


def read(resource: Resource, options: ExtractOptions, also: Also) -> Document:
    text, name = resource.text().lstrip(), name_of(resource)
    feed = (json_feed if text.startswith("{") else xml_feed).parse(text, name)
    resolve = Resolver(web_address_of(resource))
    entries = [_resolved(entry, resolve) for entry in feed.entries[: options.max_entries]]
    title = one_line(feed.title) or title_of(resource)
    sections = "".join(_section(entry, options, name) for entry in entries)
    document = compose(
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
    if Also.LINKS not in also:
        return document
    pages = (entry.url.partition("#")[0] for entry in entries if entry.url.startswith(WEB_SCHEMES))
    return replace(document, links=tuple(dict.fromkeys(pages)))


def _resolved(entry: Entry, resolve: Resolver) -> Entry:
    url = resolve(entry.url)
    return replace(entry, url=url, base_url=resolve(entry.base_url) or url)


def _section(entry: Entry, options: ExtractOptions, name: str) -> str:
    heading = link(entry.url, one_line(entry.title) or "Untitled")
    files = (link(url, _file_name(url)) for url in entry.attachments if url)
    body = contained(entry.body, options, name=name, top_heading=3, base_url=entry.base_url)
    return f"<h2>{heading}</h2>{byline(entry.author, entry.date, *files)}{body}"


def _file_name(url: str) -> str:
    return unquote(url.partition("?")[0].rpartition("/")[2])
