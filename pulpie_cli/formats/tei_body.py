"""A page's blocks in TEI."""

import re
from urllib.parse import quote

from pulpie_cli.formats.tags import branch, escaped, inline, leaf
from pulpie_cli.text import blocks
from pulpie_cli.text.blocks import InlineSpan, MarkdownBlock, group_by_link

_NOT_IN_WORD = re.compile(r"[^\w+#.-]")
_NOT_IN_URI = re.compile(r"%(?![0-9A-Fa-f]{2})|[^\w%:/?@!$&'()*+,;=.~-]")
_IPV6_ORIGIN = re.compile(r"(?:https?://\[[0-9a-f:.]+\])?")


def body(children: list[MarkdownBlock]) -> str:
    """Each heading opens a div, within that of the heading above it."""
    lines: list[str] = []
    levels: list[int] = []
    for block in children:
        if isinstance(block, blocks.Heading):
            while levels and levels[-1] >= block.level:
                lines.append("</div>\n")
                levels.pop()
            lines.append("<div>\n" + leaf("head", _spans(block.spans)))
            levels.append(block.level)
        else:
            lines.append(_block(block))
    # A body must have some text, and notes and rules do not count.
    if all(
        isinstance(block, blocks.Footnote | blocks.ThematicBreak | blocks.AnchorTarget)
        for block in children
    ):
        lines.append(leaf("p"))
    return branch("body", "".join(lines) + "</div>\n" * len(levels))


def _blocks(children: list[MarkdownBlock]) -> str:
    return "".join(map(_block, children))


def _block(block: MarkdownBlock) -> str:
    match block:
        case blocks.Heading(_, spans):
            return leaf("label", _spans(spans), type="heading")
        case blocks.Paragraph(spans):
            return leaf("p", _spans(spans))
        case blocks.CodeBlock(text, language):
            return leaf("ab", escaped(text), type="code", subtype=_NOT_IN_WORD.sub("", language))
        case blocks.MathBlock(tex):
            return leaf("ab", _formula(tex), type="formula")
        case blocks.BlockQuote(children):
            return branch("quote", _blocks(children))
        case blocks.ListBlock(items, start):
            listed = "".join(
                branch("item", _blocks(item), n=None if start is None else start + index)
                for index, item in enumerate(items)
            )
            return branch("list", listed, rend="bulleted" if start is None else "numbered")
        case blocks.Table(header, rows) if header or rows:
            return branch("table", _row(header, role="label") + "".join(map(_row, rows)))
        case blocks.Footnote(label, children):
            return branch("note", _blocks(children), place="foot", n=label)
        case blocks.ThematicBreak():
            return leaf("milestone", unit="section", rend="rule")
        case blocks.Table():
            return leaf("p")
    return ""


def _row(cells: list[list[InlineSpan]], role: str = "") -> str:
    row = "".join(leaf("cell", _spans(cell)) for cell in cells)
    return row and branch("row", row, role=role)


def _formula(tex: str) -> str:
    return inline("formula", escaped(tex), notation="TeX")


def _spans(spans: list[InlineSpan]) -> str:
    runs = ((link, "".join(map(_span, run))) for link, run in group_by_link(spans))
    return "".join(inline("ref", xml, target=_uri(link)) if link else xml for link, xml in runs)


def _span(span: InlineSpan) -> str:
    text = escaped(span.text)
    match span.kind:
        case "break":
            return inline("lb") + "\n"
        case "image" if span.source:
            return inline("graphic", text and inline("desc", text), url=_uri(span.source))
        case "note":
            return inline("ref", text, type="note")
        case "formula":
            return _formula(span.text)
    return inline("hi", text, rend=" ".join(sorted(span.styles))) if span.styles else text


def _uri(address: str) -> str:
    """TEI's pointers are strict URIs, and a space would make two of one."""
    origin = _IPV6_ORIGIN.match(address)
    assert origin is not None
    parts = address[origin.end() :].split("#", 1)
    return origin[0] + "#".join(_NOT_IN_URI.sub(lambda mark: quote(mark[0]), p) for p in parts)
