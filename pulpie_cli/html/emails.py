"""Undo Cloudflare's email protection, as its script does in a browser.

It hides whatever looks like an address, even `tool@1.2`, under a key that changes on each request.
"""

from html import unescape

from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.html.nodes import attribute, detach
from pulpie_cli.text.strings import one_line

_LINK_PREFIX = "/cdn-cgi/l/email-protection#"
_TEXT_ATTRIBUTE = "data-cfemail"


def has_protected_emails(html: str) -> bool:
    return _TEXT_ATTRIBUTE in html or _LINK_PREFIX in html


def decode_emails(tree: LexborHTMLParser) -> None:
    """Restore each protected address, as text or as a `mailto:` link, whichever it was."""
    for link in tree.css(f'a[href*="{_LINK_PREFIX}"]'):
        if address := _decode(attribute(link, "href").partition(_LINK_PREFIX)[2]):
            # What was encoded is the attribute's source, so a query has `&amp;` in it.
            link.attrs["href"] = f"mailto:{address.replace('&amp;', '&')}"
        else:
            del link.attrs["href"]
    for placeholder in tree.css(f"[{_TEXT_ATTRIBUTE}]"):
        if address := _decode(attribute(placeholder, _TEXT_ATTRIBUTE)):
            placeholder.insert_before(unescape(address))
            detach(placeholder)


def _decode(digits: str) -> str:
    """Return the text of hexadecimal bytes XORed with the first of them, or "" if invalid."""
    try:
        key, *scrambled = bytes.fromhex(digits)
    except ValueError:
        return ""
    return one_line(bytes(byte ^ key for byte in scrambled).decode(errors="replace"))
