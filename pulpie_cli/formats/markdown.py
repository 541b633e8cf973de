"""Markdown as it is, with frontmatter if that is asked for."""

from pulpie_cli.formats.base import Converted, Format


class Markdown(Format):
    media_type = "text/markdown"
    separator = "\n"

    def text(self, page: Converted) -> str:
        if not self.options.asks_for_metadata:
            return self.body(page.markdown, page)

        from pulpie_cli.formats.fields import fields_of
        from pulpie_cli.formats.frontmatter import frontmatter
        from pulpie_cli.text.frontmatter import partition_frontmatter

        _, markdown = partition_frontmatter(page.markdown)
        return frontmatter(fields_of(page, self.options.fields)) + self.body(markdown, page)

    def body(self, markdown: str, page: Converted) -> str:
        return markdown
