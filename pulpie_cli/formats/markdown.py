"""Write pages as Markdown or as plain text, with YAML frontmatter if it is asked for.

These are the usual formats, so what only some runs need is imported on first use.
"""

import math

from pulpie_cli.core.document import Metadata
from pulpie_cli.formats.base import (
    NON_MARKDOWN_DETAILS,
    ConvertedPage,
    Formatter,
    is_markdown,
    page_fields,
)
from pulpie_cli.text.frontmatter import partition_frontmatter
from pulpie_cli.text.layout import close_last_block
from pulpie_cli.text.strings import strip_controls


class MarkdownFormatter(Formatter):
    media_type = "text/markdown"
    separator = "\n"

    def format_page(self, page: ConvertedPage) -> str:
        if not self.options.asks_for_metadata:
            return self._format_body(page.markdown, page)
        _, markdown = partition_frontmatter(page.markdown)
        frontmatter = _format_frontmatter(page_fields(page, self.options.fields))
        return frontmatter + self._format_body(markdown, page)

    def _format_body(self, markdown: str, page: ConvertedPage) -> str:
        # Only web pages have an engine, and the renderer leaves nothing open in those.
        may_be_open = not page.engine and self.detail not in NON_MARKDOWN_DETAILS
        return close_last_block(markdown) if self.many and may_be_open else markdown


class TextFormatter(MarkdownFormatter):
    media_type = "text/plain"

    def _format_body(self, markdown: str, page: ConvertedPage) -> str:
        from pulpie_cli.text.blocks import markdown_to_text

        if is_markdown(page, self.detail):
            return markdown_to_text(markdown)
        text = markdown.removeprefix("# ") if self.detail == "minimal" else markdown
        return f"{text}\n" if self.many and not text.endswith("\n") else text


def _format_frontmatter(fields: Metadata) -> str:
    lines = "".join(f"{key}: {_format_yaml_value(value)}\n" for key, value in fields.items())
    return f"---\n{lines}---\n\n"


def _format_yaml_value(value: object) -> str:
    """Return a value on one line. Strings are quoted, since a bare `no` is false in YAML."""
    import yaml

    if isinstance(value, tuple):
        return f"[{', '.join(map(_format_yaml_value, value))}]"
    if isinstance(value, str):
        text = strip_controls(value)
        return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=math.inf).strip()
    return yaml.safe_dump(value).partition("\n")[0]
