"""Inline the frames of a page's own origin, and turn all other frames into links."""

import re
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from html import escape
from typing import NamedTuple
from urllib.parse import urlsplit

from pulpie_cli.core.document import Redirect, Resource
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.frames import Attributes, base_href, frame_body_html, replace_frames
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.detection.suffixes import type_of_name
from pulpie_cli.text.html_tags import format_start_tag
from pulpie_cli.text.links import UrlResolver
from pulpie_cli.web.ads import is_ad
from pulpie_cli.web.fetcher import HTML_FIRST
from pulpie_cli.web.options import BYTES_PER_MB, FetchOptions
from pulpie_cli.web.urls import parse_url

Fetch = Callable[..., Resource]
"""A function with the signature of Fetcher.fetch."""

_MAX_DEPTH = 3
_MAX_FRAMES = 20
_INLINED_TYPES = ("", "text/html", "text/plain")  # By the URL's suffix, if it has a known one.

_HIDING_STYLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?<!-)(width|height)\s*:\s*[01](px)?\s*(;|$)"
)
_INVISIBLE_SIZES = ("0", "1", "0px", "1px")


class _CrossOriginRedirect(PulpieError):
    """A frame redirects to another origin."""


class _FrameParent(NamedTuple):
    """The document that holds a frame."""

    base_url: str
    ancestor_urls: tuple[str, ...]
    """The URLs of the document and of the documents that frame it."""


def inline_frames(
    page: Resource, fetch: Fetch | None, limits: FetchOptions, options: ExtractOptions
) -> Resource:
    """Return `page` with its frames inlined. With no `fetch`, only `srcdoc` frames are."""
    inliner, html = _FrameInliner(page.url, fetch, limits, options), page.text()
    inlined = inliner.inline(html, page.url, ())
    if inlined == html:
        return page
    return replace(
        page,
        body=inlined.encode(errors="replace"),
        content_type="text/html; charset=utf-8",
        warnings=(*page.warnings, *dict.fromkeys(inliner.warnings)),
    )


class _FrameInliner:
    """Inlines one page's frames, within limits on their depth, number, total size and time."""

    def __init__(
        self, url: str, fetch: Fetch | None, limits: FetchOptions, options: ExtractOptions
    ) -> None:
        self.warnings: list[str] = []
        self._origin = _origin(url)
        self._fetch = fetch
        self._options = options
        self._remaining_frames = _MAX_FRAMES
        self._remaining_chars = limits.max_html_mb * BYTES_PER_MB
        self._deadline = time.monotonic() + limits.timeout

    def inline(self, html: str, url: str, ancestor_urls: tuple[str, ...]) -> str:
        """Return `html`, the document at `url`, with its frames replaced."""
        parent = _FrameParent(_base_url(html, url), (*ancestor_urls, url.partition("#")[0]))
        return replace_frames(html, partial(self._replacement_for, parent=parent))

    def _replacement_for(self, attributes: Attributes, parent: _FrameParent) -> str:
        """Return the HTML that replaces a frame, or "" to leave it as it is."""
        if _is_hidden(attributes):
            return ""
        src = attributes.get("src", "")
        if not src or src.startswith(("about:", "data:")):
            src = attributes.get("data-src", "")
        url = UrlResolver(parent.base_url)(src)
        if content := self._load_content(attributes.get("srcdoc", ""), url, parent):
            # Its id and class stay, so that selectors and recipes still find it.
            kept = [(name, attributes[name]) for name in ("id", "class") if name in attributes]
            return f"{format_start_tag('div', kept)}{content}</div>"
        if not url or "srcdoc" in attributes or (_origin(url) and is_ad(url)):
            return ""
        title = attributes.get("title") or attributes.get("aria-label") or _label_from_url(url)
        start_tag = format_start_tag("iframe", (attributes | {"src": url, "title": title}).items())
        return f"{start_tag}</iframe>"

    def _load_content(self, html: str, url: str, parent: _FrameParent) -> str:
        """Return a frame's content, from `html` (its srcdoc) or `url`, or "" if it has none."""
        if len(parent.ancestor_urls) > _MAX_DEPTH or not (html or self._should_fetch(url, parent)):
            return ""
        self._remaining_frames -= 1
        is_over_limit = self._remaining_frames < 0 or self._remaining_chars < 0
        if is_over_limit or time.monotonic() > self._deadline:
            self.warnings.append("Not every frame is included: they are too many, large or slow.")
            return ""
        try:
            html, url = (html, parent.base_url) if html else self._fetch_html(url)
            self._remaining_chars -= len(html)
            inlined, base_url = self.inline(html, url, parent.ancestor_urls), _base_url(html, url)
            return frame_body_html(
                inlined, base_url, max_nesting=self._options.max_nesting, name=url
            )
        except _CrossOriginRedirect:
            return ""
        except PulpieError as error:
            self.warnings.append(f"A frame is left as a link: {error.cause}")
            return ""

    def _should_fetch(self, url: str, parent: _FrameParent) -> bool:
        is_new = url.partition("#")[0] not in parent.ancestor_urls
        is_same_origin = bool(self._fetch and self._origin) and _origin(url) == self._origin
        return is_new and is_same_origin and type_of_name(urlsplit(url).path) in _INLINED_TYPES

    def _fetch_html(self, url: str) -> tuple[str, str]:
        """Return a frame as HTML, which is "" for other types of file, and its final URL."""

        def on_redirect(hop: Redirect, target: str) -> None:
            if _origin(target) != self._origin:
                raise _CrossOriginRedirect(
                    f"{url} leads to another site.", remedy="Get it by itself."
                )

        assert self._fetch
        frame = self._fetch(url, accept=HTML_FIRST, on_redirect=on_redirect)
        kind = media_type(frame)
        if kind == "text/plain":
            return f"<pre>{escape(frame.text())}</pre>", frame.url
        return (frame.text() if kind == "text/html" else ""), frame.url


def _base_url(html: str, url: str) -> str:
    url = url if _origin(url) else ""
    return UrlResolver(url)(base_href(html)) or url


def _is_hidden(attributes: Attributes) -> bool:
    has_no_size = any(attributes.get(side) in _INVISIBLE_SIZES for side in ("width", "height"))
    is_hidden_by_style = _HIDING_STYLE.search(attributes.get("style", "").lower()) is not None
    return "hidden" in attributes or has_no_size or is_hidden_by_style


def _origin(url: str) -> str:
    try:
        return parse_url(url).origin
    except PulpieError:
        return ""


def _label_from_url(url: str) -> str:
    return url.partition("://")[2].partition("?")[0].removeprefix("www.").rstrip("/") or url
