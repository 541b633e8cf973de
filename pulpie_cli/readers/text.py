"""Read Markdown and plain text, which pass through, and decode text for the other readers."""

import re

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.errors import empty_file_error
from pulpie_cli.readers.common.naming import default_title
from pulpie_cli.readers.detection.suffixes import type_of_header
from pulpie_cli.text.fences import text_before_fence, unwrap_fence
from pulpie_cli.text.strings import one_line, strip_controls

_FRONTMATTER = re.compile(r"---\n(.*?\n)---\n", re.DOTALL)
_TITLE_FIELD = re.compile(r"^title:[ \t]*(\S.*)", re.MULTILINE)
_TOP_HEADING = re.compile(r"^# +(\S.*)|^(\w.*)\n={3,}$", re.MULTILINE)
_MARKUP_CHAR = re.compile(r"[][*_`~<&#\\]")
_ANSI_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    text = _normalize(resource.text())
    if is_served_markdown(resource) and options.detail != "raw":
        from pulpie_cli.readers.served_markdown import clean_served_markdown

        text = clean_served_markdown(text, resource.url)
    text = _reject_blank(text, resource)
    title = _find_title(text) or default_title(resource)
    return Document(resource.url, title, text, is_passthrough=True)


def is_served_markdown(resource: Resource) -> bool:
    """Tell whether a site itself called this Markdown, as it does when that stands for a page."""
    is_from_site = resource.url.startswith(("http://", "https://")) and not resource.is_all_content
    return is_from_site and type_of_header(resource.content_type) == "text/markdown"


def decode_text(resource: Resource) -> str:
    """Return the normalized text of a file. Raise EmptyPage if it is blank."""
    return _reject_blank(_normalize(resource.text()), resource)


def decode_data(resource: Resource) -> str:
    """Return the normalized text of a data or source file, without a fence from pasting.

    Raise EmptyPage if it is blank.
    """
    return _reject_blank(unwrap_fence(_normalize(resource.text())), resource)


def strip_ansi_escapes(text: str) -> str:
    return _ANSI_ESCAPE.sub("", text)


def heading_to_title(heading: str) -> str:
    """Return the text of a Markdown heading, without its emphasis, links and badges."""
    if not _MARKUP_CHAR.search(heading):
        return one_line(heading)
    from pulpie_cli.text.blocks import markdown_to_text

    return one_line(markdown_to_text(f"# {heading}"))


def _find_title(text: str) -> str:
    """Return the title in the frontmatter, else the first level-1 heading, else ""."""
    if frontmatter := _FRONTMATTER.match(text):
        if field := _TITLE_FIELD.search(frontmatter[1]):
            return one_line(field[1]).strip("\"'")
        text = text[frontmatter.end() :]
    # After the first fence, a line that starts with # may be a comment.
    heading = _TOP_HEADING.search(text_before_fence(text))
    return heading_to_title(heading[1] or heading[2]) if heading else ""


def _normalize(text: str) -> str:
    """Return `text` with LF line endings, and without colour codes or control characters."""
    return strip_controls(re.sub("\r\n?", "\n", strip_ansi_escapes(text)))


def _reject_blank(text: str, resource: Resource) -> str:
    if not text.strip():
        raise empty_file_error(resource)
    return text
