"""The invariants that every conversion must meet."""

import json
from typing import Any

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.registry import Reader, read
from pulpie_cli.text.strings import strip_controls

URL = "https://example.com/docs/page"

_OPTION_SETS: tuple[dict[str, Any], ...] = (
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
_OPTIONS = [
    ExtractOptions(engine="builtin", max_archive_mb=5, **overrides) for overrides in _OPTION_SETS
]
_INCLUDE_FLAGS = (Include.METADATA | Include.LINKS, Include.EXPLANATION, Include.NOTHING)


def check_conversion(resource: Resource, choice: int, reader: Reader = read) -> Document:
    """Read a resource under the options that a byte picks, and check the result."""
    options = _OPTIONS[choice % len(_OPTIONS)]
    include = _INCLUDE_FLAGS[choice % len(_INCLUDE_FLAGS)]
    document = reader(resource, options, include)
    assert_no_controls(document.markdown)
    assert_one_line(document.title)
    for line in (*document.warnings, *document.explanation):
        assert_no_controls(line)
    for value in document.metadata.values():
        assert_no_controls("".join(value) if isinstance(value, tuple) else str(value))
    json.dumps(dict(document.metadata), allow_nan=False)
    if not document.is_passthrough:
        assert document.markdown.startswith("# "), "no title"
        lines = document.markdown.split("\n")
        assert all(0 <= anchor.line < len(lines) - 1 for anchor in document.anchors), (
            "a stray anchor"
        )
    return document


def assert_no_controls(text: str) -> None:
    assert strip_controls(text) == text, f"a control character in {text[:2000]!r}"


def assert_one_line(text: str) -> None:
    assert_no_controls(text)
    assert "\n" not in text, f"a line break in {text!r}"
