"""The kind of a resource: what its bytes show, else what its header or its name says."""

import codecs
import re
from urllib.parse import urlsplit

from pulpie_cli.core.document import Resource
from pulpie_cli.readers.detection.signatures import (
    BINARY,
    FEEDS,
    NOTEBOOK,
    OLE,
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

_SNIFFED_BYTES = 2048
_UNTOLD = frozenset({"", BINARY, "binary/octet-stream", "*/*"})
_TABLES = ("text/csv", TSV)
_STRUCTURED = ("application/json", "application/jsonl", "application/xml", NOTEBOOK, *FEEDS)
_PACKAGED = re.compile(r"application/(vnd\.(openxml|oasis|ms-)|epub|msword)")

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
_FRAGMENT = re.compile(r"\s*<(!--|[a-z][a-z0-9-]*[\s/>])|[^#`\n]*</(a|b|p|div|span)>", re.I)
_INTERPRETER = re.compile(r"#!.*?\b(?:(python|ruby|perl)|(node)|(?:ba|da|z|k)?sh\b)")
_SCRIPT = re.compile(r"\s*(<\?php|#|package |use )")
_QUOTED = re.compile(r'"[^"]*"')
_FEWEST_SNIFFED_ROWS = 3
_CONTROL = re.compile("[\x01-\x06\x0e-\x1a]")
_MOST_CONTROLS = 0.03  # of a text's characters; random bytes have over twice that


def media_type(resource: Resource) -> str:
    declared = type_of_header(resource.content_type)
    named = type_of_name(resource.name or urlsplit(resource.url).path)
    if signed := type_of_bytes(resource.body):
        # A document that was cut short shows only its container. Its reader names the fault.
        meant = filter(_PACKAGED.match, (declared, named) if signed in (ZIP, OLE) else ())
        return next(meant, signed)
    start = _start_of(resource.body)
    if len(_CONTROL.findall(start)) > _MOST_CONTROLS * len(start) + 1:
        told = named if declared in _UNTOLD else declared
        return BINARY if not told or told.startswith("text/") else told
    if declared == "text/markdown" or resource.is_all_content:
        return declared or "text/html"
    return _type_of_text(resource.body, start, declared, named)


def _type_of_text(body: bytes, start: str, declared: str, named: str) -> str:
    told = _told(start, declared, named)
    if told in LANGUAGES or told == "text/markdown" or told == named == "text/plain":
        return told
    if shown := _shown_by_markup(body, start, told):
        return told if shown == "application/json" and told == NOTEBOOK else shown
    if told in _UNTOLD:
        return _guessed(start) or "text/plain"
    if told in (XLS, XLSX):  # Exports pass HTML and CSV off as Excel files.
        return _guessed(start) or told
    if told not in ("text/plain", TSV) and _is_delimited(start):
        return "text/csv"
    return _family(told)


def _told(start: str, declared: str, named: str) -> str:
    """The header, unless it says little or is a server's guess from the suffix."""
    if not named or (named in SERVER_SCRIPTS and not _SCRIPT.match(start)):
        return declared
    if declared in _UNTOLD or declared == "text/plain":
        return named
    # Servers give .ts as video, .rs as XML and .csv as Excel.
    is_believed = declared.startswith("text/") or declared in _STRUCTURED
    return named if (named in LANGUAGES or named in _TABLES) and not is_believed else declared


def _shown_by_markup(body: bytes, start: str, told: str) -> str:
    if _WHOLE_PAGE.match(start):
        return "text/html"
    if feed := _FEED.match(start):
        return "application/atom+xml" if feed["atom"] else "application/rss+xml"
    if xml := _XML.match(start):
        is_page = "<html" in start.lower() or (told == "text/html" and not xml["declaration"])
        return "text/html" if is_page else "application/xml"
    if not _JSON.match(start) or not body.rstrip(b"\0\r\n\t ").endswith((b"}", b"]")):
        return ""
    if _NOTEBOOK_START.match(start) and _NOTEBOOK.search(body):
        return NOTEBOOK
    return "application/feed+json" if _JSON_FEED.search(body) else "application/json"


def _guessed(start: str) -> str:
    if _FRAGMENT.match(start):
        return "text/html"
    if script := _INTERPRETER.match(start):
        return f"text/x-{script[1] or ('javascript' if script[2] else 'bash')}"
    return "text/csv" if _is_delimited(start) else ""


def _is_delimited(start: str) -> bool:
    """Whether every line has as many separators. In prose a space follows them."""
    lines = _QUOTED.sub("q", start).splitlines()
    lines = list(filter(None, lines if start.endswith("\n") else lines[:-1]))
    if len(lines) < _FEWEST_SNIFFED_ROWS or lines[0][0] in "#-* \t{[" or "<" in start:
        return False
    return any(
        len({line.count(mark) for line in lines}) == 1
        and mark in lines[0].rstrip(mark)
        and f"{mark} " not in lines[0]
        for mark in ",;\t"
    )


def _family(kind: str) -> str:
    """The general type that reads one like `application/ld+json` or `text/calendar`."""
    if kind in _STRUCTURED or kind in _TABLES or kind == "text/html":
        return kind
    if kind.endswith(("+json", "+xml")):
        return f"application/{kind.rpartition('+')[2]}"
    return "text/plain" if kind.startswith("text/") else kind


def _start_of(body: bytes) -> str:
    wide = body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    start = body[:_SNIFFED_BYTES].decode("utf-16" if wide else "utf-8-sig", "replace")
    return start.replace("\0", "")  # what UTF-16 with no mark has between its letters
