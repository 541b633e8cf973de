"""A page's metadata and structure as XML."""

from pulpie_cli.formats.base import Converted, Format
from pulpie_cli.formats.content import blocks_of
from pulpie_cli.formats.fields import as_texts, fields_of
from pulpie_cli.formats.tags import DECLARATION, branch, escaped, inline, leaf
from pulpie_cli.text import blocks
from pulpie_cli.text.blocks import InlineSpan, MarkdownBlock, group_by_link


class Xml(Format):
    media_type = "application/xml"

    @property
    def opening(self) -> str:
        return f"{DECLARATION}<pages>\n"

    def text(self, page: Converted) -> str:
        fields = "".join(
            leaf("field", escaped(text), name=key)
            for key, value in fields_of(page, self.options.fields).items()
            for text in as_texts(value)
        )
        content = branch("content", _blocks(blocks_of(page, self.detail)))
        return branch(
            "page", branch("metadata", fields) + content, source=page.source, title=page.title
        )

    @property
    def closing(self) -> str:
        return "</pages>\n"


def _blocks(children: list[MarkdownBlock]) -> str:
    return "".join(map(_block, children))


def _block(block: MarkdownBlock) -> str:
    match block:
        case blocks.Heading(level, spans):
            return leaf("heading", _spans(spans), level=level)
        case blocks.Paragraph(spans):
            return leaf("p", _spans(spans))
        case blocks.CodeBlock(text, language):
            return leaf("pre", escaped(text), language=language)
        case blocks.MathBlock(tex):
            return leaf("formula", escaped(tex))
        case blocks.BlockQuote(children):
            return branch("quote", _blocks(children))
        case blocks.ListBlock(items, start):
            listed = "".join(branch("item", _blocks(item)) for item in items)
            return branch("list", listed, start=start)
        case blocks.Table(header, rows):
            return branch("table", _row("header", header) + "".join(_row("row", r) for r in rows))
        case blocks.Footnote(label, children):
            return branch("note", _blocks(children), label=label)
        case blocks.ThematicBreak():
            return leaf("rule")
    return ""


def _row(name: str, cells: list[list[InlineSpan]]) -> str:
    return leaf(name, "".join(inline("cell", _spans(cell)) for cell in cells)) if cells else ""


def _spans(spans: list[InlineSpan]) -> str:
    runs = ((link, "".join(map(_span, run))) for link, run in group_by_link(spans))
    return "".join(inline("link", xml, href=link) if link else xml for link, xml in runs)


def _span(span: InlineSpan) -> str:
    match span.kind:
        case "break":
            return inline("br") + "\n"
        case "image":
            return inline("image", src=span.source, alt=span.text)
        case "note":
            return inline("noteref", label=span.text)
        case "formula":
            return inline("formula", escaped(span.text))
    xml = escaped(span.text)
    for style in sorted(span.styles):
        xml = inline(style, xml)
    return xml
