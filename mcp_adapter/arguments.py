"""The tools' arguments: what an agent is told of each, and how its value is tamed."""

import base64
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from pulpie_cli.core import settings
from pulpie_cli.core.document import Content, LocalFile
from pulpie_cli.core.errors import BadInput
from pulpie_cli.readers.detection.suffixes import type_of_name

DEFAULT_CHARS = 40_000
MOST_CHARS = 100_000
FEWEST_CHARS = 100
MOST_URLS = 10
_MOST_PAGES = 10_000
_MOST_HITS = 25
_SHARES = ("\\\\", "\\??\\")
_MOST_SECONDS = 600
_LARGEST_OFFSET = 2**31


def _within(least: int, most: int) -> AfterValidator:
    """Clamp, where a refusal would cost the agent a turn."""
    return AfterValidator(lambda number: max(least, min(number, most)))


def _as_list(value: object) -> object:
    """Agents often give a list of one as a bare text."""
    return [value] if value and isinstance(value, str) else value or []


# A text that is left out is "". For `str | None`, the SDK would parse a query of `null` as JSON.
Texts = Annotated[tuple[str, ...], BeforeValidator(_as_list)]

WebUrl = Annotated[str, Field(description="An http or https URL.")]
Directory = Annotated[
    str, Field(description="A folder's absolute path. Omit for the global library.")
]
Site = Annotated[str, Field(description="Only pages of this host.")]
Question = Annotated[str, Field(description="Return only the sections that answer this.")]
MaxChars = Annotated[int, _within(FEWEST_CHARS, MOST_CHARS)]
Offset = Annotated[
    int, _within(0, _LARGEST_OFFSET), Field(description="To go on: as the last reply said.")
]
# 0 is all, as on the command line.
MaxPages = Annotated[
    int, AfterValidator(lambda pages: pages or _MOST_PAGES), _within(1, _MOST_PAGES)
]
Limit = Annotated[int, _within(1, _MOST_HITS)]
Seconds = Annotated[int, _within(1, _MOST_SECONDS), Field(description="Time budget.")]
Globs = Annotated[Texts, Field(description="URL globs, such as */changelog/*.")]
Render = Annotated[bool, Field(description="Run the page's scripts, if content is missing.")]
Ocr = Annotated[bool, Field(description="Read the text of a scan or an image.")]


def absolute(directory: str) -> Path | None:
    """A server's working folder is rarely the agent's, so a relative path would mislead."""
    check_local(PurePath(directory), [settings.library_dir()])
    return _absolute("directory", directory) if directory else None


def check_local(path: PurePath, chosen: Sequence[PurePath]) -> None:
    """On Windows, merely to look at a share signs in to its host. `chosen` are the user's own."""
    if str(path).startswith(_SHARES) and not any(map(path.is_relative_to, chosen)):
        raise BadInput(f"{path} is a network path.", remedy="Give one that starts with a drive.")


def given_source(
    content: str, content_type: str, path: str, roots: Sequence[Path], *, is_base64: bool
) -> Content | LocalFile:
    """The content, or the file if it is really inside one of `roots`."""
    if bool(content) == bool(path):
        raise BadInput("One of content and path is needed.", remedy="Give just one.")
    return _content(content, content_type, is_base64) if content else _file(path, roots)


def _content(content: str, content_type: str, is_base64: bool) -> Content:
    if "/" not in content_type:
        content_type = type_of_name(f"content.{content_type}")
    if is_base64:
        return Content(_decoded(content), content_type, name="content")
    # The text is already decoded, so no charset that it declares still holds.
    body = content.encode("utf-8-sig", "replace")
    return Content(body, content_type.partition(";")[0], name="content")


def _file(path: str, roots: Sequence[Path]) -> LocalFile:
    check_local(PurePath(path), roots)
    written = _absolute("path", path)
    real = written.resolve() if roots else written
    if not any(real.is_relative_to(root.resolve()) for root in roots):
        raise BadInput(
            f"{path} is not in a folder that this server may read.",
            remedy="Pass it as content, or ask the user to start pulpie mcp with --root.",
        )
    return LocalFile(real)


def _decoded(content: str) -> bytes:
    try:
        return base64.b64decode("".join(content.split()), validate=True)
    except ValueError as error:
        raise BadInput("content is not base64.", remedy="Encode it, or omit base64.") from error


def _absolute(name: str, written: str) -> Path:
    with suppress(RuntimeError):  # a ~ that names nobody
        if "\0" not in written and (path := Path(written).expanduser()).is_absolute():
            return path
    raise BadInput(f"{name} is {written!r}.", remedy="Give an absolute path.")
