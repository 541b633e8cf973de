"""Markdown and plain text, which pass through."""

import re

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.errors import empty_file_error
from pulpie_cli.readers.common.naming import default_title
from pulpie_cli.text.strings import one_line, strip_controls

_FRONTMATTER = re.compile(r"---\n(.*?\n)---\n", re.DOTALL)
_TITLE_FIELD = re.compile(r"^title:[ \t]*(\S.*)", re.MULTILINE)
_HEADING = re.compile(r"^# +(\S.*)|^(\w.*)\n={3,}$", re.MULTILINE)
_FENCE = re.compile(r"^(```|~~~)", re.MULTILINE)
_MARKUP = re.compile(r"[][*_`~<&#\\]")


def read(resource: Resource, options: ExtractOptions, also: Include) -> Document:
    text = decode_text(resource)
    return Document(resource.url, _title(text) or default_title(resource), text, is_foreign=True)


def heading_words(heading: str) -> str:
    """A title from the Markdown of a heading, less its emphasis, links and badges."""
    if not _MARKUP.search(heading):
        return one_line(heading)
    from pulpie_cli.text.blocks import markdown_to_text

    return one_line(markdown_to_text(f"# {heading}"))


def _title(text: str) -> str:
    if frontmatter := _FRONTMATTER.match(text):
        if field := _TITLE_FIELD.search(frontmatter[1]):
            return one_line(field[1]).strip("\"'")
        text = text[frontmatter.end() :]
    # Past the first fence, a line that starts with # may be a comment.
    heading = _HEADING.search(_FENCE.split(text, maxsplit=1)[0])
    return heading_words(heading[1] or heading[2]) if heading else ""


# MERGED: The text of a file, with LF line ends and no control characters.


_PASTED = re.compile(r"\s*+```\w*\n(.*\n)```\s*", re.DOTALL)
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def decode_text(resource: Resource) -> str:
    return _as_lines(resource.text(), resource)


def decode_data(resource: Resource) -> str:
    """Less what pasting adds: colour codes or a code fence."""
    text = _as_lines(strip_ansi_escapes(resource.text()), resource)
    pasted = _PASTED.fullmatch(text)
    return pasted[1] if pasted else text


def strip_ansi_escapes(text: str) -> str:
    return _COLOUR.sub("", text)


def _as_lines(text: str, resource: Resource) -> str:
    text = strip_controls(re.sub("\r\n?", "\n", text))
    if not text.strip():
        raise empty_file_error(resource)
    return text
