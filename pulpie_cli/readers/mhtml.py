"""Read a page that was saved as one MIME file, as browsers, Word and Confluence do."""

import codecs
import re
from contextlib import suppress
from dataclasses import replace
from email import message_from_bytes
from email.errors import CloseBoundaryNotFoundDefect
from email.message import Message
from email.policy import Compat32
from urllib.parse import urljoin, urlsplit

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.core.errors import EmptyPage
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.dom import Node, Tree
from pulpie_cli.html.nodes import attribute
from pulpie_cli.html.parse import parse_page
from pulpie_cli.readers import html as html_reader
from pulpie_cli.readers.common.budget import CELL_BYTES, PAGE_BYTES, SizeBudget
from pulpie_cli.readers.common.compose import replace_embedded_images
from pulpie_cli.readers.common.errors import damaged_error, empty_file_error
from pulpie_cli.readers.common.naming import WEB_SCHEMES, name_of
from pulpie_cli.text.decoding import decode
from pulpie_cli.web.urls import without_userinfo

# The MIME parser compares each line with the boundary of every container around it.
_CONTAINER = re.compile(rb"[\r\n]content-type:\s*+(?:multipart|message)/", re.IGNORECASE)
_MAX_CONTAINERS = 10
_MAX_HEADER_CHARS = 4000  # Splitting a header's parameters takes quadratic time.
_MAX_HEADERS = 100  # Each is looked at whenever its part is used.
_START = re.compile(r';\s*start="?<?([^\s";>]+)', re.IGNORECASE)
_MAX_FRAME_DEPTH = 3
_SHADOW_ROOT = re.compile(r"(?<=<template )shadowmode=")  # Chromium's own spelling
_END_OF_PAGE = re.compile(r"</(?:body|html)>", re.IGNORECASE)


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    saved = MhtmlArchive(resource, options, SizeBudget(resource, options))
    page = replace(
        resource,
        url=saved.url or resource.url,
        body=(saved.parse().html or "").encode(errors="replace"),
        content_type="text/html; charset=utf-8",
        is_all_content=not saved.is_from_browser,
    )
    try:
        return replace(html_reader.read(page, options, include), source=resource.url)
    except EmptyPage as error:
        if error.needs_javascript:  # The scripts of a saved page are never run.
            raise empty_file_error(resource) from error
        raise


class _ShortHeaders(Compat32):
    """A policy that gives each header as plain text of limited length."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value[:_MAX_HEADER_CHARS].encode(errors="surrogateescape").decode(errors="replace")


class MhtmlArchive:
    """The parts of an MHTML file: a page, and its frames, style sheets and images."""

    def __init__(self, resource: Resource, options: ExtractOptions, budget: SizeBudget) -> None:
        self._resource, self._options, self._budget = resource, options, budget
        self._texts: dict[Message, str] = {}
        message = _parse_message(resource, budget)
        parts = [part for part in message.walk() if not part.is_multipart()]
        self._parts = {name: part for part in reversed(parts) for name in _names_of(part)}
        self._pages = [part for part in parts if part.get_content_type() == "text/html"]
        if not self._pages:
            raise damaged_error(resource, "it holds no web page")
        start = _START.search(message.get("Content-Type", ""))
        named = self._parts.get(f"cid:{start[1]}") if start else None
        self._root = named if named is not None and named in self._pages else self._pages[0]
        is_cut = any(isinstance(flaw, CloseBoundaryNotFoundDefect) for flaw in message.defects)
        if is_cut and self._root is parts[-1] and not _END_OF_PAGE.search(self._text(self._root)):
            raise damaged_error(resource, "it is cut short")
        location = _location_of(self._root)
        is_on_web = location.startswith(WEB_SCHEMES) and _host_of(location)
        self.url = without_userinfo(location) if is_on_web else ""
        """The address that the page was saved from, if that is on the web."""
        self.is_from_browser = bool(self.url) or "Snapshot-Content-Location" in message

    def parse(self) -> Tree:
        """Return the page, with its own frames and style sheets back in place."""
        tree = self._parse(self._root, depth=0)
        if tree.body is None:  # A frameset, which is also how Excel saves its sheets.
            pages = (self._parse(page, depth=1) for page in self._pages if page is not self._root)
            bodies = (f"<div>{page.body.inner_html}</div>" for page in pages if page.body)
            tree = self._parse_html(f"{tree.head.html if tree.head else ''}{''.join(bodies)}")
        if not self.url and tree.body:
            replace_embedded_images(tree.body, self._options)
        return tree

    def _parse(self, page: Message, depth: int) -> Tree:
        tree = self._parse_html(_SHADOW_ROOT.sub("shadowrootmode=", self._text(page)))
        # Chromium moves each `style` element into a part of its own.
        for link in tree.css('link[href^="cid:"]') if depth == 0 else ():
            if (sheet := self._parts.get(attribute(link, "href"))) is not None:
                style = tree.create_node("style")
                style.attrs["media"] = attribute(link, "media")
                style.insert_child(self._text(sheet).replace("</", r"<\/"))
                link.replace_with(style)
        for frame in tree.tags("iframe") if depth < _MAX_FRAME_DEPTH else ():
            source = self._find_frame(frame, page)
            if source is not None and (body := self._parse(source, depth + 1).body):
                box = tree.create_node("div")
                box.inner_html = body.inner_html or ""
                for name in {"hidden", "style", "class", "id"}.intersection(frame.attributes):
                    box.attrs[name] = attribute(frame, name)
                frame.replace_with(box)
        return tree

    def _find_frame(self, frame: Node, page: Message) -> Message | None:
        """Return the part that a frame shows. One from another site gets its address back."""
        source = None
        with suppress(ValueError):
            source = self._parts.get(urljoin(_location_of(page), attribute(frame, "src")))
        if source is None or source is page or source.get_content_type() != "text/html":
            return None
        if _host_of(_location_of(source)) in ("", _host_of(_location_of(page))):
            return source
        frame.attrs["src"] = _location_of(source)
        return None

    def _parse_html(self, html: str) -> Tree:
        self._budget.spend(html.count("<") * CELL_BYTES + PAGE_BYTES)
        return parse_page(html, max_nesting=self._options.max_nesting, name=name_of(self._resource))

    def _text(self, part: Message) -> str:
        if part not in self._texts:
            content = part.get_payload(decode=True)
            assert isinstance(content, bytes)
            self._texts[part] = decode(content, part.get("Content-Type", ""))
        self._budget.spend(len(self._texts[part]))  # A part may be used many times.
        return self._texts[part]


def _parse_message(resource: Resource, budget: SizeBudget) -> Message:
    body = resource.body.removeprefix(codecs.BOM_UTF8).lstrip()
    budget.spend(max(body.count(b"\n"), body.count(b"\r")) * CELL_BYTES)
    if len(_CONTAINER.findall(body)) > _MAX_CONTAINERS:
        raise damaged_error(resource, "its parts are nested too deeply")
    try:
        message = message_from_bytes(body, policy=_ShortHeaders())
    except (TypeError, ValueError) as error:  # Raised for some parameters in RFC 2231's syntax.
        raise damaged_error(resource, "its headers are not valid MIME") from error
    if any(len(part) > _MAX_HEADERS for part in message.walk()):
        raise damaged_error(resource, f"a part has over {_MAX_HEADERS} headers")
    return message


def _location_of(part: Message) -> str:
    return "".join(part.get("Content-Location", "").split())


def _names_of(part: Message) -> list[str]:
    """Return the URLs by which a page can refer to a part."""
    content_id = part.get("Content-ID", "").strip("<> ")
    return list(filter(None, (_location_of(part), content_id and f"cid:{content_id}")))


def _host_of(url: str) -> str:
    with suppress(ValueError):
        return urlsplit(url).hostname or ""
    return ""
