"""The text of a file, with LF line ends and no control characters."""

import re

from pulpie_cli.core.document import Resource
from pulpie_cli.readers.common.refusals import empty_file
from pulpie_cli.text.strings import strip_controls

_PASTED = re.compile(r"\s*+```\w*\n(.*\n)```\s*", re.DOTALL)
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def decoded_text(resource: Resource) -> str:
    return _as_lines(resource.text(), resource)


def decoded_data(resource: Resource) -> str:
    """Less what pasting adds: colour codes or a code fence."""
    text = _as_lines(without_colours(resource.text()), resource)
    pasted = _PASTED.fullmatch(text)
    return pasted[1] if pasted else text


def without_colours(text: str) -> str:
    return _COLOUR.sub("", text)


def _as_lines(text: str, resource: Resource) -> str:
    text = strip_controls(re.sub("\r\n?", "\n", text))
    if not text.strip():
        raise empty_file(resource)
    return text
