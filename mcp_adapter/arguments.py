"""The tools' arguments: their descriptions, limits and conversions."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from pulpie_cli.core.document import Content, LocalFile
from pulpie_cli.core.errors import BadInput
from pulpie_cli.formats.window import Window
from pulpie_cli.library.confinement import resolve_under_roots
from pulpie_cli.readers.detection.suffixes import type_of_name
from pulpie_cli.text.strings import BYTES_PER_TOKEN

DEFAULT_CHARS = 40_000
MAX_CHARS = 100_000
# Codex cuts the middle out of a reply of over about 48,000 bytes, and a character may take four.
# This leaves room for the notes that follow the text, in a reply of under 40,000 bytes.
DEFAULT_TEXT_BYTES = 32_000
_MIN_CHARS = 100
_MIN_REPLY_CHARS = 500
MAX_URLS = 10
_MAX_PAGES = 10_000
_MAX_HITS = 25
_MAX_SECONDS = 600
_MAX_OFFSET = 2**31


def _clamp(low: int, high: int) -> AfterValidator:
    """Clamp a number, since a refusal would cost the agent a turn."""
    return AfterValidator(lambda number: max(low, min(number, high)))


def _as_list(value: object) -> object:
    """Accept a bare string, which agents often give for a list of one."""
    return [value] if value and isinstance(value, str) else value or []


# A string that is left out is "". For `str | None`, the SDK would parse a query of `null` as JSON.
Strings = Annotated[tuple[str, ...], BeforeValidator(_as_list)]

WebUrl = Annotated[str, Field(description="An http or https URL.")]
Directory = Annotated[
    str, Field(description="A folder's absolute path. Omit for the global library.")
]
Site = Annotated[str, Field(description="Only pages of this host, or of HOST/PATH.")]
SourceNames = Annotated[Strings, Field(description="Only these sources: NAME or NAME@VERSION.")]
ReplyChars = Annotated[
    int, _clamp(_MIN_REPLY_CHARS, MAX_CHARS), Field(description="Raise it to get more hits whole.")
]
Question = Annotated[str, Field(description="Return only the sections that answer this.")]
MaxChars = Annotated[
    int,
    _clamp(_MIN_CHARS, MAX_CHARS),
    Field(description="Above the default, some clients cut the reply. Prefer offset."),
]
Offset = Annotated[
    int, _clamp(0, _MAX_OFFSET), Field(description="To continue: as the last reply said.")
]
# 0 is all, as on the command line.
MaxPages = Annotated[int, AfterValidator(lambda pages: pages or _MAX_PAGES), _clamp(1, _MAX_PAGES)]
Limit = Annotated[int, _clamp(1, _MAX_HITS)]
Seconds = Annotated[int, _clamp(1, _MAX_SECONDS), Field(description="Time budget.")]
Globs = Annotated[Strings, Field(description="URL globs, such as */changelog/*.")]
Render = Annotated[bool, Field(description="Run the page's scripts, if content is missing.")]
Ocr = Annotated[bool, Field(description="Read the text of a scan or an image.")]


def make_window(max_chars: int, offset: int = 0, query: str = "", *, pages: int = 1) -> Window:
    """Return one page's share of a reply. Unless `max_chars` is raised, bytes are limited too."""
    max_tokens = DEFAULT_TEXT_BYTES // BYTES_PER_TOKEN // pages
    return Window(
        max_chars=max(max_chars // pages, _MIN_CHARS),
        max_tokens=max_tokens if max_chars <= DEFAULT_CHARS else None,
        offset=offset,
        query=query or None,
    )


def parse_source(
    content: str, content_type: str, path: str, roots: Sequence[Path], *, is_base64: bool
) -> Content | LocalFile:
    """Return the content, or the file if it is really inside one of `roots`."""
    if bool(content) == bool(path):
        raise BadInput("One of content and path is needed.", remedy="Give just one.")
    return (
        _make_content(content, content_type, is_base64)
        if content
        else LocalFile(resolve_under_roots(path, roots))
    )


def _make_content(content: str, content_type: str, is_base64: bool) -> Content:
    if "/" not in content_type:
        content_type = type_of_name(f"content.{content_type}")
    if is_base64:
        return Content(_decode_base64(content), content_type, name="content")
    # The text is already decoded, so no charset that it declares still holds.
    body = content.encode("utf-8-sig", "replace")
    return Content(body, content_type.partition(";")[0], name="content")


def _decode_base64(content: str) -> bytes:
    try:
        return base64.b64decode("".join(content.split()), validate=True)
    except ValueError as error:
        raise BadInput("content is not base64.", remedy="Encode it, or omit base64.") from error
