"""Write pages as Markdown or as plain text, with YAML frontmatter if it is asked for.

These are the usual formats, so what only some runs need is imported on first use.
"""

import math

from pulpie_cli.core.document import Metadata
from pulpie_cli.formats.base import ConvertedPage, Formatter, is_markdown, page_fields
from pulpie_cli.text.frontmatter import partition_frontmatter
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
        return markdown


class TextFormatter(MarkdownFormatter):
    media_type = "text/plain"

    def _format_body(self, markdown: str, page: ConvertedPage) -> str:
        from pulpie_cli.text.blocks import markdown_to_text

        if is_markdown(page, self.detail):
            return markdown_to_text(markdown)
        return markdown.removeprefix("# ") if self.detail == "minimal" else markdown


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
