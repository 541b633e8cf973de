"""Write a page's metadata and structure as XML that is well formed whatever the text."""

import re
from html import escape

from pulpie_cli.extract.options import Detail
from pulpie_cli.formats.base import (
    ConvertedPage,
    Formatter,
    field_to_strings,
    is_markdown,
    page_fields,
)
from pulpie_cli.text import blocks
from pulpie_cli.text.blocks import InlineSpan, MarkdownBlock, group_by_link, parse_markdown
from pulpie_cli.text.strings import strip_controls

XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'

_BLANK_LINES = re.compile(r"\n{2,}")


class XmlFormatter(Formatter):
    media_type = "application/xml"

    @property
    def opening(self) -> str:
        return f"{XML_DECLARATION}<pages>\n"

    def format_page(self, page: ConvertedPage) -> str:
        fields = "".join(
            leaf("field", escape_xml(text), name=key)
            for key, value in page_fields(page, self.options.fields).items()
            for text in field_to_strings(value)
        )
        content = branch("content", _format_blocks(parse_page_blocks(page, self.detail)))
        return branch(
            "page", branch("metadata", fields) + content, source=page.source, title=page.title
        )

    @property
    def closing(self) -> str:
        return "</pages>\n"


def parse_page_blocks(page: ConvertedPage, detail: Detail) -> list[MarkdownBlock]:
    """Parse a page into blocks. Raw HTML becomes one code block, and plain text paragraphs."""
    if is_markdown(page, detail):
        return parse_markdown(page.markdown)
    if detail == "raw":
        return [blocks.CodeBlock(page.markdown.removesuffix("\n"), "")]
    text = page.markdown.removeprefix(f"# {page.title}\n")
    title = [] if text == page.markdown else [blocks.Heading(1, [InlineSpan(page.title)])]
    parts = _BLANK_LINES.split(text.strip("\n"))
    return [*title, *(blocks.Paragraph([InlineSpan(part)]) for part in parts if part)]


def _format_blocks(children: list[MarkdownBlock]) -> str:
    return "".join(map(_format_block, children))


def _format_block(block: MarkdownBlock) -> str:
    match block:
        case blocks.Heading(level, spans):
            return leaf("heading", _format_spans(spans), level=level)
        case blocks.Paragraph(spans):
            return leaf("p", _format_spans(spans))
        case blocks.CodeBlock(text, language):
            return leaf("pre", escape_xml(text), language=language)
        case blocks.MathBlock(tex):
            return leaf("formula", escape_xml(tex))
        case blocks.BlockQuote(children):
            return branch("quote", _format_blocks(children))
        case blocks.ListBlock(items, start):
            items_xml = "".join(branch("item", _format_blocks(item)) for item in items)
            return branch("list", items_xml, start=start)
        case blocks.Table(header, rows):
            rows_xml = "".join(_format_row("row", row) for row in rows)
            return branch("table", _format_row("header", header) + rows_xml)
        case blocks.Footnote(label, children):
            return branch("note", _format_blocks(children), label=label)
        case blocks.ThematicBreak():
            return leaf("rule")
    return ""


def _format_row(name: str, cells: list[list[InlineSpan]]) -> str:
    cells_xml = "".join(element("cell", _format_spans(cell)) for cell in cells)
    return cells_xml and leaf(name, cells_xml)


def _format_spans(spans: list[InlineSpan]) -> str:
    runs = ((link, "".join(map(_format_span, run))) for link, run in group_by_link(spans))
    return "".join(element("link", xml, href=link) if link else xml for link, xml in runs)


def _format_span(span: InlineSpan) -> str:
    match span.kind:
        case "break":
            return element("br") + "\n"
        case "image":
            return element("image", src=span.source, alt=span.text)
        case "note":
            return element("noteref", label=span.text)
        case "formula":
            return element("formula", escape_xml(span.text))
    xml = escape_xml(span.text)
    for style in sorted(span.styles):
        xml = element(style, xml)
    return xml


# Element builders, which TEI uses too.


def escape_xml(text: str, *, quote: bool = False) -> str:
    """Escape `text`, and drop the characters that XML cannot represent at all."""
    return escape(strip_controls(text).replace("\ufffe", "").replace("\uffff", ""), quote)


def start_tag(name: str, /, **attributes: object) -> str:
    """Return a start tag, without the attributes that are None or empty."""
    present = {key: value for key, value in attributes.items() if value not in (None, "")}
    pairs = (f' {key}="{escape_xml(str(value), quote=True)}"' for key, value in present.items())
    return f"<{name}{''.join(pairs)}>"


def element(name: str, content: str = "", /, **attributes: object) -> str:
    """Return an inline element around `content`, which is already XML."""
    tag = start_tag(name, **attributes)
    return f"{tag}{content}</{name}>" if content else f"{tag[:-1]}/>"


def leaf(name: str, content: str = "", /, **attributes: object) -> str:
    """Return an element that holds inline content and ends its line."""
    return element(name, content, **attributes) + "\n"


def branch(name: str, content: str, /, **attributes: object) -> str:
    """Return an element whose children, `content`, are on lines of their own."""
    return leaf(name, content and f"\n{content}", **attributes)
