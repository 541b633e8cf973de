"""Frames: one of the page's own origin is put in its place, and any other becomes a link."""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from html import escape
from itertools import count, islice, takewhile
from typing import NamedTuple
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.core.document import Redirect, Resource
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.parse import parse_page
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.detection.suffixes import type_of_name
from pulpie_cli.text.html_tags import format_start_tag
from pulpie_cli.text.links import Resolver
from pulpie_cli.web.ads import is_ad
from pulpie_cli.web.fetcher import HTML_FIRST
from pulpie_cli.web.options import BYTES_PER_MB, FetchOptions
from pulpie_cli.web.urls import parse_url

# Finding the frames in a page's text, so that a page with none to change is parsed just once.

Attributes = dict[str, str]

# Each is parsed by itself, which is slow. Any more are left as they are written.
_MOST_TAGS = 1000

# As in HTML, a quote counts only after `=`. This cannot fail, so no text is scanned twice.
_TAG_REST = r"""(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?)*+>?"""
_NAME_END = r"(?=[\s/>])"
_INERT = "script|style|textarea|title|template|noscript|noframes"
_SPECIAL = rf"!--|(?i:{_INERT}|i?frame|/?frameset|base){_NAME_END}"
# Other tags are matched too, since an attribute may hold the text of a frame: a run at a time,
# as each match costs more than the scanning. So would ignoring case throughout.
_PARTS = re.compile(
    r"<(?:!--.*?(?:-->|\Z)"
    rf"|(?P<inert>(?i:{_INERT})){_NAME_END}(?:[^<]++|<(?!/(?i:(?P=inert))))*+"
    rf"|(?P<iframe>(?i:iframe){_NAME_END}{_TAG_REST})(?:(?<=[\s\"']/>)|.*?(?i:</iframe\s*>|\Z))"
    rf"|(?P<frame>(?i:frame){_NAME_END}{_TAG_REST})"
    rf"|(?P<set>/?)(?i:frameset){_NAME_END}{_TAG_REST}"
    rf"|(?P<base>(?i:base){_NAME_END}{_TAG_REST})"
    rf"|[a-zA-Z]{_TAG_REST}(?:[^<]*+<(?!{_SPECIAL})(?:[a-zA-Z]{_TAG_REST})?+){{0,200}}+)",
    re.DOTALL,
)
_FRAME = re.compile(r"</?[iI]?(?i:frame)")
_BASE = re.compile(r"<[bB](?i:ase)\s")


def replace_frames(html: str, stand_in: Callable[[Attributes], str]) -> str:
    """Where `stand_in` gives nothing, an iframe stays as it is. A frameset becomes a div."""
    seen = count()

    def change(part: re.Match[str]) -> str:
        match part.lastgroup:
            case "iframe" if next(seen) < _MOST_TAGS:
                return stand_in(_attributes(part["iframe"])) or part[0]
            case "frame" if next(seen) < _MOST_TAGS:
                return stand_in(_attributes(part["frame"]))
            case "set":
                return f"<{part['set']}div>"
        return part[0]

    pieces, copied = [], 0
    for part in _parts_through(html, _FRAME):
        if part.lastgroup in ("iframe", "frame", "set"):
            pieces += [html[copied : part.start()], change(part)]
            copied = part.end()
    return "".join([*pieces, html[copied:]])


def _parts_through(html: str, sign: re.Pattern[str]) -> Iterator[re.Match[str]]:
    """The parts as far as the last place where `sign` is, which is often early."""
    last = max((found.start() for found in sign.finditer(html)), default=-1)
    return takewhile(lambda part: part.start() <= last, _PARTS.finditer(html))


def base_href(html: str) -> str:
    bases = (_attributes(part["base"]) for part in _parts_through(html, _BASE) if part["base"])
    return next((base["href"] for base in islice(bases, _MOST_TAGS) if "href" in base), "")


def _attributes(tag: str) -> Attributes:
    """Of a start tag less its `<`. The name is changed, as a `frame` parses only in a frameset."""
    node = LexborHTMLParser(f"<x-{tag}").css_first("body > *")
    return {name: value or "" for name, value in node.attributes.items()} if node else {}


Fetch = Callable[..., Resource]
"""Takes what Fetcher.fetch does."""

_MOST_LEVELS = 3
_MOST_FRAMES = 20

_HIDING = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?<!-)(width|height)\s*:\s*[01](px)?\s*(;|$)"
)
_NO_SIZE = ("0", "1", "0px", "1px")
_ADDRESSES = ("href", "src", "poster", "data-src", "data-original", "data-lazy-src")
_IN_SET = re.compile(r"(?:^|(?<=,))(\s*)([^\s,]+)")


class _Elsewhere(PulpieError):
    """A frame redirects to another origin."""


class _Place(NamedTuple):
    base_url: str
    above: tuple[str, ...]
    """The addresses of the document and those around it."""


def with_frames(
    page: Resource, fetch: Fetch | None, limits: FetchOptions, options: ExtractOptions
) -> Resource:
    """With no `fetch`, only the frames that the page itself holds, as `srcdoc`, are put in."""
    frames, html = _Frames(page.url, fetch, limits, options), page.text()
    whole = frames.placed(html, page.url, ())
    if whole == html:
        return page
    return replace(
        page,
        body=whole.encode(errors="replace"),
        content_type="text/html; charset=utf-8",
        warnings=(*page.warnings, *dict.fromkeys(frames.warnings)),
    )


class _Frames:
    def __init__(
        self, url: str, fetch: Fetch | None, limits: FetchOptions, options: ExtractOptions
    ) -> None:
        self.warnings: list[str] = []
        self._origin = _origin(url)
        self._fetch = fetch
        self._options = options
        self._left = _MOST_FRAMES
        self._room = limits.max_html_mb * BYTES_PER_MB
        self._deadline = time.monotonic() + limits.timeout

    def placed(self, html: str, url: str, above: tuple[str, ...]) -> str:
        place = _Place(_base_of(html, url), (*above, url.partition("#")[0]))
        return replace_frames(html, partial(self._frame, place=place))

    def _frame(self, attributes: Attributes, place: _Place) -> str:
        """What stands for a frame; nothing to leave it as it is."""
        if _is_hidden(attributes):
            return ""
        written = attributes.get("src", "")
        if not written or written.startswith(("about:", "data:")):
            written = attributes.get("data-src", "")
        url = Resolver(place.base_url)(written)
        if content := self._content(attributes.get("srcdoc", ""), url, place):
            # Its id and class stay, so that selectors and recipes still find it.
            kept = [(name, attributes[name]) for name in ("id", "class") if name in attributes]
            return f"{format_start_tag('div', kept)}{content}</div>"
        if not url or "srcdoc" in attributes or (_origin(url) and is_ad(url)):
            return ""
        title = attributes.get("title") or attributes.get("aria-label") or _label(url)
        return (
            format_start_tag("iframe", (attributes | {"src": url, "title": title}).items())
            + "</iframe>"
        )

    def _content(self, html: str, url: str, place: _Place) -> str:
        if len(place.above) > _MOST_LEVELS or not (html or self._is_own(url, place)):
            return ""
        self._left -= 1
        if self._left < 0 or self._room < 0 or time.monotonic() > self._deadline:
            self.warnings.append("Not every frame is included: they are too many, large or slow.")
            return ""
        try:
            html, url = (html, place.base_url) if html else self._fetched(url)
            self._room -= len(html)
            return self._body(self.placed(html, url, place.above), _base_of(html, url), url)
        except _Elsewhere:
            return ""
        except PulpieError as error:
            self.warnings.append(f"A frame is left as a link: {error.cause}")
            return ""

    def _is_own(self, url: str, place: _Place) -> bool:
        is_new = url.partition("#")[0] not in place.above
        is_near = bool(self._fetch and self._origin) and _origin(url) == self._origin
        return (
            is_new
            and is_near
            and type_of_name(urlsplit(url).path) in ("", "text/html", "text/plain")
        )

    def _fetched(self, url: str) -> tuple[str, str]:
        def allow(hop: Redirect, target: str) -> None:
            if _origin(target) != self._origin:
                raise _Elsewhere(f"{url} leads to another site.", remedy="Get it by itself.")

        assert self._fetch
        frame = self._fetch(url, accept=HTML_FIRST, allow=allow)
        kind = media_type(frame)
        if kind == "text/plain":
            return f"<pre>{escape(frame.text())}</pre>", frame.url
        return (frame.text() if kind == "text/html" else ""), frame.url

    def _body(self, html: str, base_url: str, name: str) -> str:
        """With absolute addresses; nothing if it has neither text nor pictures."""
        body = parse_page(html, max_nesting=self._options.max_nesting, name=name).body
        if body is None:
            return ""
        body.strip_tags(["script", "style", "noscript", "title", "base", "meta", "link"])
        resolve = Resolver(base_url)
        for node in body.css(",".join(f"[{name}]" for name in (*_ADDRESSES, "srcset"))):
            for key, value in node.attributes.items():
                if value and key in _ADDRESSES and not value.startswith(("#", "data:")):
                    node.attrs[key] = resolve(value)
                elif value and key == "srcset":
                    node.attrs[key] = _IN_SET.sub(lambda url: url[1] + resolve(url[2]), value)
        is_empty = not body.text(strip=True) and body.css_first("img, iframe") is None
        return "" if is_empty else body.inner_html or ""


def _base_of(html: str, url: str) -> str:
    url = url if _origin(url) else ""
    return Resolver(url)(base_href(html)) or url


def _is_hidden(attributes: Attributes) -> bool:
    has_no_size = any(attributes.get(side) in _NO_SIZE for side in ("width", "height"))
    is_styled_away = _HIDING.search(attributes.get("style", "").lower()) is not None
    return "hidden" in attributes or has_no_size or is_styled_away


def _origin(url: str) -> str:
    try:
        return parse_url(url).origin
    except PulpieError:
        return ""


def _label(url: str) -> str:
    return url.partition("://")[2].partition("?")[0].removeprefix("www.").rstrip("/") or url
