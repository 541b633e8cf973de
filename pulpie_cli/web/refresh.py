"""Detect the redirects that a page makes with <meta http-equiv="refresh">."""

import re
from html.parser import HTMLParser

from pulpie_cli.core.document import Resource
from pulpie_cli.web.limits import is_html

# A page that only redirects says so near its start.
_MAX_SCANNED_LENGTH = 16 * 1024
_REFRESH_HINT = re.compile(rb"""=\s*["']?refresh""")
_CONTENT = re.compile(r"\s*+(\d++)[\d.]*+[;,\s]++(?:url\s*+=)?(.*)", re.IGNORECASE | re.DOTALL)
# HTMLParser would read the `&reg` of `?a=1&region=eu` as an entity.
_BARE_AMPERSAND = re.compile(r"&(?!#|\w+;)")
# A delayed refresh is a redirect only on a page that says no more than "this has moved".
# On any other page it is a reload or a session timeout.
_MAX_DELAY_SECONDS = 30
_MAX_NOTICE_CHARS = 500


def find_refresh_location(resource: Resource) -> str | None:
    """Return the URL, as written, that a meta refresh redirects to, or None."""
    head = resource.body[:_MAX_SCANNED_LENGTH]
    if not (is_html(resource.content_type) and _REFRESH_HINT.search(head.lower())):
        return None
    html = resource.text()[:_MAX_SCANNED_LENGTH]
    page = _RefreshParser()
    page.feed(_BARE_AMPERSAND.sub("&amp;", html))
    page.close()
    if not (match := _CONTENT.fullmatch(page.content or "")):
        return None
    delay, location = float(match[1]), match[2].strip().strip("\"'")
    # In <noscript> it leads to "please enable JavaScript", unless a script goes there as well.
    if page.is_in_noscript and html.count(location) < 2:
        return None
    if delay == 0 and not page.is_in_noscript:
        return location
    is_notice = resource.body == head and len(" ".join(page.text.split())) <= _MAX_NOTICE_CHARS
    return location if is_notice and delay <= _MAX_DELAY_SECONDS else None


class _RefreshParser(HTMLParser):
    """Collects the `content` of a page's first meta refresh, and the page's text."""

    # A tag inside any of these has no effect.
    CDATA_CONTENT_ELEMENTS = (  # type: ignore[misc]
        *("script", "style", "template", "textarea", "title"),
        *("iframe", "noembed", "noframes", "xmp"),
    )

    def __init__(self) -> None:
        super().__init__()
        self.content: str | None = None
        self.is_in_noscript = False
        self.text = ""
        self._open_tag = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._open_tag = tag
        if self.content is not None:
            return
        attributes = dict(reversed(attrs))  # Of repeated attributes, the first counts.
        if tag == "noscript":
            self.is_in_noscript = True
        elif tag == "meta" and (attributes.get("http-equiv") or "").lower() == "refresh":
            self.content = attributes.get("content") or ""

    def handle_endtag(self, tag: str) -> None:
        self._open_tag = ""
        if tag == "noscript" and self.content is None:
            self.is_in_noscript = False

    def handle_data(self, data: str) -> None:
        if self._open_tag not in ("script", "style", "template"):
            self.text += data

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """Read `<![...>` as a comment, as browsers do. HTMLParser raises on an unknown one."""
        return self.parse_bogus_comment(i)
