"""From content to a Document's text: by our renderer, by html2text, or as raw HTML."""

from dataclasses import replace

from selectolax.lexbor import LexborNode

from pulpie_cli.core.document import Document
from pulpie_cli.core.errors import require_extra
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.render import render_markdown
from pulpie_cli.readers.finish import described, shape_of
from pulpie_cli.text.strings import strip_controls


def by_renderer(
    content: LexborNode, options: ExtractOptions, *, source: str, base_url: str, title: str
) -> Document:
    """`title` serves unless the content starts with a heading of its own."""
    rendered = render_markdown(content, base_url=base_url, title=title, shape=shape_of(options))
    return Document(source, rendered.title, rendered.markdown, anchors=rendered.anchors)


def by_html2text(document: Document, content: LexborNode, base_url: str) -> Document:
    require_extra("html2text", "html2text", "--converter html2text")
    from html2text import HTML2Text

    converter = HTML2Text(baseurl=base_url, bodywidth=0)
    return _in_other_words(document, converter.handle(content.html or ""))


def as_raw(document: Document, html: str) -> Document:
    """The HTML in place of the Markdown. The metadata is still that of the content."""
    return _in_other_words(described(document), html.replace("\r\n", "\n").replace("\r", "\n"))


def _in_other_words(document: Document, text: str) -> Document:
    text = strip_controls(text).strip() + "\n"
    return replace(document, markdown=text, anchors=(), is_foreign=True)
