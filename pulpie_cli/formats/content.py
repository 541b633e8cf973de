"""What a page's `markdown` holds. It may be plain text or HTML, which must be left as it is."""

import re

from pulpie_cli.extract.options import Detail
from pulpie_cli.formats.base import NOT_MARKDOWN, Converted
from pulpie_cli.text.blocks import (
    CodeBlock,
    Heading,
    InlineSpan,
    MarkdownBlock,
    Paragraph,
    parse_markdown,
)

_TEXT_FILE = re.compile(r"[^?#]*\.txt(?:[?#]|$)", re.IGNORECASE)
_BLANK_LINES = re.compile(r"\n{2,}")


def is_markdown(page: Converted, detail: Detail) -> bool:
    # An llms.txt is Markdown, and starts with its title.
    is_text_file = _TEXT_FILE.match(page.source) and not page.markdown.startswith("# ")
    return detail not in NOT_MARKDOWN and not is_text_file


def blocks_of(page: Converted, detail: Detail) -> list[MarkdownBlock]:
    if is_markdown(page, detail):
        return parse_markdown(page.markdown)
    if detail == "raw":
        return [CodeBlock(page.markdown.removesuffix("\n"), "")]
    text = page.markdown.removeprefix(f"# {page.title}\n")
    title = [] if text == page.markdown else [Heading(1, [InlineSpan(page.title)])]
    parts = _BLANK_LINES.split(text.strip("\n"))
    return [*title, *(Paragraph([InlineSpan(part)]) for part in parts if part)]
