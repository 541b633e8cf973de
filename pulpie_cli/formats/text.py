"""The words alone."""

from pulpie_cli.formats.base import Converted
from pulpie_cli.formats.content import is_markdown
from pulpie_cli.formats.markdown import Markdown
from pulpie_cli.text.blocks import markdown_to_text


class Text(Markdown):
    media_type = "text/plain"

    def body(self, markdown: str, page: Converted) -> str:
        if is_markdown(page, self.detail):
            return markdown_to_text(markdown)
        return markdown.removeprefix("# ") if self.detail == "minimal" else markdown
