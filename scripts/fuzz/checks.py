"""What must hold of every conversion."""

import json
from typing import Any

from pulpie_cli.core.document import Also, Document, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.registry import Reader, read
from pulpie_cli.text.strings import strip_controls

URL = "https://example.com/docs/page"

_VARIATIONS: tuple[dict[str, Any], ...] = (
    {},
    {"detail": "minimal"},
    {"detail": "structured"},
    {"detail": "full"},
    {"detail": "raw"},
    {"no_links": True, "no_images": True, "dedupe": True},
    {"precision": True, "no_comments": True},
    {"recall": True, "no_recipes": True},
)
# A small archive limit keeps a legitimate bomb from looking like a hang.
_OPTIONS = [ExtractOptions(engine="builtin", max_archive_mb=5, **each) for each in _VARIATIONS]
_GATHERED = (Also.METADATA | Also.LINKS, Also.EXPLANATION, Also.NOTHING)


def converted(resource: Resource, choice: int, reader: Reader = read) -> Document:
    """Read a resource under the options that a byte picks, and check the result."""
    options, also = _OPTIONS[choice % len(_OPTIONS)], _GATHERED[choice % len(_GATHERED)]
    document = reader(resource, options, also)
    is_clean(document.markdown)
    is_one_line(document.title)
    for line in (*document.warnings, *document.explanation):
        is_clean(line)
    for value in document.metadata.values():
        is_clean("".join(value) if isinstance(value, tuple) else str(value))
    json.dumps(dict(document.metadata), allow_nan=False)
    if not document.is_foreign:
        assert document.markdown.startswith("# "), "no title"
        lines = document.markdown.split("\n")
        assert all("#" in lines[anchor.line] for anchor in document.anchors), "a stray anchor"
    return document


def is_clean(text: str) -> None:
    assert strip_controls(text) == text, f"a control character in {text[:2000]!r}"


def is_one_line(text: str) -> None:
    is_clean(text)
    assert "\n" not in text, f"a line break in {text!r}"
