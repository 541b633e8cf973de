"""A page or a frame, as Chromium is given it."""

from contextlib import suppress

from pulpie_cli.text.decoding import decode
from pulpie_cli.web.limits import is_html
from pulpie_cli.web.reply import Relayed

# Enough to hold a <meta charset>.
_HEAD_BYTES = 4096


def as_document(response: Relayed) -> Relayed:
    """HTML is shown, not downloaded, and UTF-8 is read as such, as it is without the browser."""
    kind = response.header("Content-Type") or "text/html"
    if not is_html(kind):
        return response
    if _is_utf8(response.body, kind):
        kind = f"{kind.partition(';')[0]}; charset=utf-8"
    replaced = ("content-type", "content-disposition")
    others = (pair for pair in response.headers if pair[0].lower() not in replaced)
    return response._replace(headers=(("Content-Type", kind), *others))


def _is_utf8(body: bytes, kind: str) -> bool:
    if body.isascii():
        # Its scripts take the page's charset, so one that is declared must stand.
        return b"charset" not in (kind.encode(errors="ignore") + body[:_HEAD_BYTES]).lower()
    with suppress(UnicodeDecodeError):
        return body.decode() == decode(body, kind)
    return False
