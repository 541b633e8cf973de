"""Redirects that a page makes with <meta http-equiv="refresh">."""

import re

from pulpie_cli.core.document import Resource
from pulpie_cli.web.limits import is_html

# A page that only redirects says so at its start.
_SCANNED_BYTES = 16 * 1024
_MENTION = re.compile(rb"""=\s*["']?refresh""")
_CONTENT = re.compile(r"\s*+(\d++)[\d.]*+[;,\s]++(?:url\s*+=)?(.*)", re.IGNORECASE | re.DOTALL)
# A delayed refresh is a redirect only on a page that says no more than "this has moved";
# on any other it is a reload or a session's timeout.
_LONGEST_DELAY_SECONDS = 30
_NOTICE_CHARS = 500


def refresh_location(resource: Resource) -> str | None:
    """Where the page sends its readers in place of showing them anything, as written."""
    start = resource.body[:_SCANNED_BYTES]
    if not (is_html(resource.content_type) and _MENTION.search(start.lower())):
        return None

    from selectolax.lexbor import LexborHTMLParser

    from pulpie_cli.text.decoding import decode

    html = decode(start, resource.content_type, resource.url)
    tree = LexborHTMLParser(html)
    meta = tree.css_first('meta[http-equiv="refresh" i]')
    if not (meta and (found := _CONTENT.fullmatch(meta.attributes.get("content") or ""))):
        return None
    delay, location = float(found[1]), found[2].strip().strip("\"'")
    is_fallback = meta.parent is not None and meta.parent.tag == "noscript"
    # In <noscript> it leads to "please enable JavaScript", unless a script goes there as well.
    if is_fallback and html.count(location) < 2:
        return None
    if delay == 0 and not is_fallback:
        return location
    tree.strip_tags(["script", "style"])
    is_notice = resource.body == start and len(" ".join(tree.text().split())) <= _NOTICE_CHARS
    return location if is_notice and delay <= _LONGEST_DELAY_SECONDS else None
