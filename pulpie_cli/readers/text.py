"""Markdown and plain text, which pass through."""

import re

from pulpie_cli.core.document import Also, Document, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.naming import title_of
from pulpie_cli.readers.common.text import decoded_text
from pulpie_cli.text.strings import one_line

_FRONTMATTER = re.compile(r"---\n(.*?\n)---\n", re.DOTALL)
_TITLE_FIELD = re.compile(r"^title:[ \t]*(\S.*)", re.MULTILINE)
_HEADING = re.compile(r"^# +(\S.*)|^(\w.*)\n={3,}$", re.MULTILINE)
_FENCE = re.compile(r"^(```|~~~)", re.MULTILINE)
_MARKUP = re.compile(r"[][*_`~<&#\\]")


def read(resource: Resource, options: ExtractOptions, also: Also) -> Document:
    text = decoded_text(resource)
    return Document(resource.url, _title(text) or title_of(resource), text, is_foreign=True)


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
