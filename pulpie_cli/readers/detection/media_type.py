"""Detect a resource's media type: from its bytes, else from its header or its name."""

import re
from urllib.parse import urlsplit

from pulpie_cli.core.document import Resource
from pulpie_cli.readers.detection.signatures import (
    BINARY,
    FEEDS,
    MHTML,
    NOTEBOOK,
    OLE,
    OPENAPI,
    TSV,
    XLS,
    XLSX,
    ZIP,
    type_of_bytes,
)
from pulpie_cli.readers.detection.suffixes import (
    LANGUAGES,
    SERVER_SCRIPTS,
    type_of_header,
    type_of_name,
)
from pulpie_cli.text.decoding import decode

_SNIFFED_BYTES = 2048
_UNKNOWN_TYPES = frozenset({"", BINARY, "binary/octet-stream", "*/*"})
_MARKUP_TYPES = ("text/markdown", "text/mdx", "text/x-rst")
_TABLE_TYPES = ("text/csv", TSV)
_JSON_BASED_TYPES = ("application/jsonl", NOTEBOOK)
_STRUCTURED_TYPES = ("application/json", "application/xml", *_JSON_BASED_TYPES, *FEEDS)
_CONTAINER_DOCUMENT_TYPE = re.compile(r"application/(vnd\.(openxml|oasis|ms-)|epub|msword)")

_PROLOG = r"\s*(?:(?:<\?[^>]*>|<!--.*?-->)\s*)*+"
_WHOLE_PAGE = re.compile(rf"{_PROLOG}<(!doctype html|html)\b", re.I | re.S)
_FEED = re.compile(
    rf"{_PROLOG}(?:<!DOCTYPE[^>[]*(?:\[.*?\]\s*)?>\s*)?"
    r"<(?:rss\s|rss>|rdf:RDF\b[^>]*purl\.org/rss/1\.0|(?P<atom>(?:\w+:)?feed\b[^>]*/(?i:atom)))",
    re.S,
)
_XML = re.compile(r"\s*<((?P<declaration>\?xml\s)|(?!html|div|p\b|svg|math)[\w:.-]+\s[^>]*xmlns)")
_JSON = re.compile(r'\s*(\{\s*"[^"\n]*"\s*:|\[\s*(\{\s*"|\[|("[^"\n]*"|-?[\d.]+)\s*,))')
_JSON_FEED = re.compile(rb'"version"\s*:\s*"https?:\\?/\\?/jsonfeed\.org')
_NOTEBOOK = re.compile(rb'"nbformat"\s*:\s*\d')
_NOTEBOOK_START = re.compile(r'\s*\{\s*"(cells|metadata|nbformat\w*)"')
_OPENAPI_KEY = r"""(?:openapi["']?\s*:\s*["']?3|swagger["']?\s*:\s*["']?2)\b"""
_OPENAPI = re.compile(_OPENAPI_KEY)
_OPENAPI_START = re.compile(rf"(?:(?:#.*|---)?\r?\n)*+{_OPENAPI_KEY}")
_MIME_HEADERS = re.compile(rb"(?:\xef\xbb\xbf)?\s*+((?:[\w-]++:.*+\n(?:[ \t].*+\n)*+)++)\r?\n")
_MAX_MIME_HEADER_BYTES = 16_384  # They hold the page's address and title.
_MIME_PAGE = re.compile(rb"^content-type:\s*+(?:multipart/related|(text/html))", re.I | re.M)
_MAIL_HEADER = re.compile(rb"^(?:to|received):", re.I | re.M)
_FRAGMENT = re.compile(r"\s*<(!--|[a-z][a-z0-9-]*[\s/>])|[^#`\n]*</(a|b|p|div|span)>", re.I)
_SHEBANG = re.compile(r"#!.*?\b(?:(python|ruby|perl)|(node)|(?:ba|da|z|k)?sh\b)")
_SCRIPT_SOURCE = re.compile(r"\s*(<\?php|#|package |use )")
_QUOTED = re.compile(r'"[^"]*"')
_MIN_SNIFFED_ROWS = 3
_CONTROL = re.compile("[\x00-\x06\x0e-\x1a]")
_MAX_CONTROL_SHARE = 0.03  # Random bytes have over twice this share.


def media_type(resource: Resource) -> str:
    """Return the canonical media type of `resource`."""
    header_type = type_of_header(resource.content_type)
    name_type = type_of_name(resource.name or urlsplit(resource.url).path)
    if signature_type := type_of_bytes(resource.body):
        # A truncated document is detected only as its container. Its reader reports the damage.
        claimed_types = (header_type, name_type) if signature_type in (ZIP, OLE) else ()
        return next(filter(_CONTAINER_DOCUMENT_TYPE.match, claimed_types), signature_type)
    start = decode(resource.body[:_SNIFFED_BYTES], resource.content_type)
    if _is_binary(start):
        claimed = name_type if header_type in _UNKNOWN_TYPES else header_type
        return BINARY if not claimed or claimed.startswith("text/") else claimed
    if name_type == "text/mdx" and header_type == "text/markdown":
        return name_type
    if header_type == "text/markdown" or resource.is_all_content:
        return header_type or "text/html"
    text_type = _type_of_text(resource.body, start, header_type, name_type)
    return OPENAPI if _is_openapi(resource.body, start, text_type) else text_type


def _is_openapi(body: bytes, start: str, text_type: str) -> bool:
    """Return whether JSON or YAML has the key that states a version of OpenAPI or Swagger."""
    if text_type in ("application/json", "text/x-yaml") or text_type.endswith("+yaml"):
        # Where keys are sorted, it comes late.
        return bool(_OPENAPI.search(start) or _OPENAPI.search(body.decode("latin-1")))
    return text_type == "text/plain" and bool(_OPENAPI_START.match(start))


def _is_binary(start: str) -> bool:
    start = start.rstrip("\0")  # Text is sometimes padded to a block size.
    return len(_CONTROL.findall(start)) > _MAX_CONTROL_SHARE * len(start) + 1


def _type_of_text(body: bytes, start: str, header_type: str, name_type: str) -> str:
    """Return the type of a text whose first characters are `start`."""
    claimed = _claimed_type(start, header_type, name_type)
    if claimed in LANGUAGES or claimed in _MARKUP_TYPES or claimed == name_type == "text/plain":
        return claimed
    if sniffed := _sniff_markup(body, start, claimed):
        is_more_specific = sniffed == "application/json" and claimed in _JSON_BASED_TYPES
        return claimed if is_more_specific else sniffed
    if claimed in _UNKNOWN_TYPES:
        return _sniff_unlabelled(start) or "text/plain"
    if claimed in (XLS, XLSX):  # Exports pass HTML and CSV off as Excel files.
        return _sniff_unlabelled(start) or claimed
    if claimed not in ("text/plain", TSV) and _is_delimited(start):
        return "text/csv"
    return _generic_type(claimed)


def _claimed_type(start: str, header_type: str, name_type: str) -> str:
    """Return the header's type, or the name's if the header is vague or a server's bad guess."""
    if not name_type or (name_type in SERVER_SCRIPTS and not _SCRIPT_SOURCE.match(start)):
        return header_type
    if header_type in _UNKNOWN_TYPES or header_type == "text/plain":
        return name_type
    # Servers label .ts as video, .rs as XML and .csv as Excel.
    is_plausible = header_type.startswith("text/") or header_type in _STRUCTURED_TYPES
    is_source_or_table = name_type in LANGUAGES or name_type in _TABLE_TYPES
    return name_type if is_source_or_table and not is_plausible else header_type


def _sniff_markup(body: bytes, start: str, claimed: str) -> str:
    """Return the type of a whole page, a feed, XML, a notebook or JSON, or "" for other text."""
    if _WHOLE_PAGE.match(start):
        return "text/html"
    if _is_mhtml(body):
        return MHTML
    if feed := _FEED.match(start):
        return "application/atom+xml" if feed["atom"] else "application/rss+xml"
    if xml := _XML.match(start):
        is_page = "<html" in start.lower() or (claimed == "text/html" and not xml["declaration"])
        return "text/html" if is_page else "application/xml"
    if not _JSON.match(start) or not body.rstrip(b"\0\r\n\t ").endswith((b"}", b"]")):
        return ""
    if _NOTEBOOK_START.match(start) and _NOTEBOOK.search(body):
        return NOTEBOOK
    return "application/feed+json" if _JSON_FEED.search(body) else "application/json"


def _is_mhtml(body: bytes) -> bool:
    """Return whether the text starts with the MIME headers of a saved page, and not of a mail."""
    headers = _MIME_HEADERS.match(body, 0, _MAX_MIME_HEADER_BYTES)
    if not headers or not (page := _MIME_PAGE.search(headers[1])):
        return False
    is_mime = not page[1] or b"mime-version:" in headers[1].lower()
    return is_mime and not _MAIL_HEADER.search(headers[1])


def _sniff_unlabelled(start: str) -> str:
    """Return the type of an HTML fragment, a script or a table, or "" for other text."""
    if _FRAGMENT.match(start):
        return "text/html"
    if script := _SHEBANG.match(start):
        return f"text/x-{script[1] or ('javascript' if script[2] else 'bash')}"
    return "text/csv" if _is_delimited(start) else ""


def _is_delimited(start: str) -> bool:
    """Return whether every line has equally many separators. In prose, a space follows them."""
    lines = _QUOTED.sub("q", start).splitlines()
    lines = list(filter(None, lines if start.endswith("\n") else lines[:-1]))
    if len(lines) < _MIN_SNIFFED_ROWS or lines[0][0] in "#-* \t{[" or "<" in start:
        return False
    return any(
        len({line.count(separator) for line in lines}) == 1
        and separator in lines[0].rstrip(separator)
        and f"{separator} " not in lines[0]
        for separator in ",;\t"
    )


def _generic_type(kind: str) -> str:
    """Return the type whose reader takes one such as `application/ld+json` or `text/calendar`."""
    if kind in _STRUCTURED_TYPES or kind in _TABLE_TYPES or kind == "text/html":
        return kind
    if kind.endswith(("+json", "+xml")):
        return f"application/{kind.rpartition('+')[2]}"
    return "text/plain" if kind.startswith("text/") else kind
