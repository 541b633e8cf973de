"""The kind of a resource: what its bytes show, else what its header or its name says."""

import codecs
import re
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from pulpie_cli.document import Resource

_SNIFFED_BYTES = 2048
_SIGNATURES = {
    b"%PDF-": "application/pdf",
    b"PK\x03\x04": "application/zip",
    b"\x1f\x8b": "application/gzip",
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF87a": "image/gif",
    b"GIF89a": "image/gif",
}
_SUFFIXES = {
    **dict.fromkeys([".html", ".htm", ".xhtml"], "text/html"),
    **dict.fromkeys([".md", ".markdown", ".mdx"], "text/markdown"),
    ".txt": "text/plain",
}
_UNTOLD = frozenset({"", "application/octet-stream", "binary/octet-stream", "*/*"})
_WHOLE_PAGE = re.compile(
    r"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*+<(!doctype html|html)\b", re.I | re.S
)
_FRAGMENT = re.compile(r"\s*<(!--|[a-z][a-z0-9-]*[\s/>])|[^#`\n]*</(a|b|p|div|span)>", re.I)
_CONTROL = re.compile("[\x01-\x06\x0e-\x1a]")
_MOST_CONTROLS = 0.03  # of a text's characters; random bytes have over twice that


def media_type(resource: Resource) -> str:
    for signature, kind in _SIGNATURES.items():
        if resource.body.startswith(signature):
            return kind
    declared = resource.content_type.partition(";")[0].strip().lower()
    start = _start_of(resource.body)
    if len(_CONTROL.findall(start)) > _MOST_CONTROLS * len(start) + 1:
        return (
            "application/octet-stream" if declared.startswith("text/") or not declared else declared
        )
    if declared in ("text/html", "text/markdown"):
        return declared
    named = type_of_name(urlsplit(resource.url).path)
    if _WHOLE_PAGE.match(start) and named in ("", "text/html"):
        return "text/html"
    if declared not in _UNTOLD:
        return declared
    if named:
        return named
    return "text/html" if _FRAGMENT.match(start) else "text/plain"


def type_of_name(name: str) -> str:
    """The type that a file name suggests, or nothing."""
    return _SUFFIXES.get(PurePosixPath(name).suffix.lower(), "")


def _start_of(body: bytes) -> str:
    wide = body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    start = body[:_SNIFFED_BYTES].decode("utf-16" if wide else "utf-8-sig", "replace")
    return start.replace("\0", "")  # what UTF-16 with no mark has between its letters
