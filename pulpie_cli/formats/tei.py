"""Write pages as TEI P5: one page is a TEI element, and several are a teiCorpus."""

import re
from urllib.parse import quote

from pulpie_cli.core.document import Metadata
from pulpie_cli.formats.base import ConvertedPage, Formatter, field_to_strings, page_fields
from pulpie_cli.formats.xml import (
    XML_DECLARATION,
    branch,
    element,
    escape_xml,
    leaf,
    parse_page_blocks,
    start_tag,
)
from pulpie_cli.text import blocks
from pulpie_cli.text.blocks import InlineSpan, MarkdownBlock, group_by_link

NAMESPACE = "http://www.tei-c.org/ns/1.0"

_DATE = re.compile(r"[1-9]\d{3}-\d\d-\d\d", re.ASCII)
_LANGUAGE = re.compile(r"[a-z]{2,3}")
# The metadata keys for which TEI has an element. Every other key becomes a note.
_KEYS_WITH_ELEMENTS = frozenset(
    {"title", "source", "author", "site_name", "published"}
    | {"description", "language", "keywords", "categories"}
)
_NON_WORD_CHAR = re.compile(r"[^\w+#.-]")
_NON_URI_CHAR = re.compile(r"%(?![0-9A-Fa-f]{2})|[^\w%:/?@!$&'()*+,;=.~-]")
_IPV6_ORIGIN = re.compile(r"(?:https?://\[[0-9a-f:.]+\])?")


class TeiFormatter(Formatter):
    media_type = "application/tei+xml"

    @property
    def opening(self) -> str:
        if not self.many:
            return ""
        sources = leaf("p", "Each text names its own.")
        header = branch("teiHeader", _format_file_desc("Collected pages", {}, sources))
        return f"{XML_DECLARATION}{start_tag('teiCorpus', xmlns=NAMESPACE)}\n{header}"

    def format_page(self, page: ConvertedPage) -> str:
        fields = page_fields(page, self.options.fields)
        file_desc = _format_file_desc(page.title, fields, _format_bibl(page, fields))
        header = branch("teiHeader", file_desc + _format_profile_desc(fields))
        text = branch("text", _format_body(parse_page_blocks(page, self.detail)))
        tei = branch("TEI", header + text, xmlns=NAMESPACE)
        return tei if self.many else XML_DECLARATION + tei

    @property
    def closing(self) -> str:
        return "</teiCorpus>\n" if self.many else ""


def _format_file_desc(title: str, fields: Metadata, source: str) -> str:
    notes = "".join(
        _format_field("note", fields, key, type=key)
        for key in fields
        if key not in _KEYS_WITH_ELEMENTS
    )
    return branch(
        "fileDesc",
        branch("titleStmt", leaf("title", escape_xml(title)) + _format_authors(fields))
        + branch("publicationStmt", leaf("p", "Converted by pulpie."))
        + _optional_branch("notesStmt", notes)
        + branch("sourceDesc", source),
    )


def _format_bibl(page: ConvertedPage, fields: Metadata) -> str:
    date = str(fields.get("published", ""))
    return branch(
        "bibl",
        leaf("title", escape_xml(page.title))
        + _format_authors(fields)
        + _format_field("publisher", fields, "site_name")
        + _format_field("date", fields, "published", when=date if _DATE.fullmatch(date) else None)
        + (page.source and leaf("idno", escape_xml(page.source), type="URL")),
    )


def _format_profile_desc(fields: Metadata) -> str:
    language = str(fields.get("language", ""))
    usage = leaf("language", ident=language) if _LANGUAGE.fullmatch(language) else ""
    classes = "".join(
        _optional_branch("keywords", _format_field("term", fields, key), n=key)
        for key in ("keywords", "categories")
    )
    return _optional_branch(
        "profileDesc",
        _optional_branch("abstract", _format_field("p", fields, "description"))
        + _optional_branch("langUsage", usage)
        + _optional_branch("textClass", classes),
    )


def _format_authors(fields: Metadata) -> str:
    names = filter(None, str(fields.get("author", "")).split("; "))
    return "".join(leaf("author", escape_xml(name)) for name in names)


def _format_field(name: str, fields: Metadata, key: str, /, **attributes: object) -> str:
    """Return a `name` element for each value of the field `key`."""
    texts = field_to_strings(fields.get(key, ()))
    return "".join(leaf(name, escape_xml(text), **attributes) for text in texts)


def _optional_branch(name: str, content: str, /, **attributes: object) -> str:
    """Return an element that TEI allows to be absent but not empty, or "" if it has no content."""
    return content and branch(name, content, **attributes)


def _format_body(children: list[MarkdownBlock]) -> str:
    """Return the body element. Each heading opens a div inside the div of its parent heading."""
    lines: list[str] = []
    levels: list[int] = []
    for block in children:
        if isinstance(block, blocks.Heading):
            while levels and levels[-1] >= block.level:
                lines.append("</div>\n")
                levels.pop()
            lines.append("<div>\n" + leaf("head", _format_spans(block.spans)))
            levels.append(block.level)
        else:
            lines.append(_format_block(block))
    # TEI requires some text in a body, and notes and rules do not count.
    if all(
        isinstance(block, blocks.Footnote | blocks.ThematicBreak | blocks.AnchorTarget)
        for block in children
    ):
        lines.append(leaf("p"))
    return branch("body", "".join(lines) + "</div>\n" * len(levels))


def _format_blocks(children: list[MarkdownBlock]) -> str:
    return "".join(map(_format_block, children))


def _format_block(block: MarkdownBlock) -> str:
    match block:
        case blocks.Heading(_, spans):
            return leaf("label", _format_spans(spans), type="heading")
        case blocks.Paragraph(spans):
            return leaf("p", _format_spans(spans))
        case blocks.CodeBlock(text, language):
            subtype = _NON_WORD_CHAR.sub("", language)
            return leaf("ab", escape_xml(text), type="code", subtype=subtype)
        case blocks.MathBlock(tex):
            return leaf("ab", _format_formula(tex), type="formula")
        case blocks.BlockQuote(children):
            return branch("quote", _format_blocks(children))
        case blocks.ListBlock(items, start):
            items_xml = "".join(
                branch("item", _format_blocks(item), n=None if start is None else start + index)
                for index, item in enumerate(items)
            )
            return branch("list", items_xml, rend="bulleted" if start is None else "numbered")
        case blocks.Table(header, rows) if header or rows:
            rows_xml = "".join(map(_format_row, rows))
            return branch("table", _format_row(header, role="label") + rows_xml)
        case blocks.Footnote(label, children):
            return branch("note", _format_blocks(children), place="foot", n=label)
        case blocks.ThematicBreak():
            return leaf("milestone", unit="section", rend="rule")
        case blocks.Table():
            return leaf("p")
    return ""


def _format_row(cells: list[list[InlineSpan]], role: str = "") -> str:
    row = "".join(leaf("cell", _format_spans(cell)) for cell in cells)
    return row and branch("row", row, role=role)


def _format_formula(tex: str) -> str:
    return element("formula", escape_xml(tex), notation="TeX")


def _format_spans(spans: list[InlineSpan]) -> str:
    runs = ((link, "".join(map(_format_span, run))) for link, run in group_by_link(spans))
    return "".join(
        element("ref", xml, target=_to_strict_uri(link)) if link else xml for link, xml in runs
    )


def _format_span(span: InlineSpan) -> str:
    text = escape_xml(span.text)
    match span.kind:
        case "break":
            return element("lb") + "\n"
        case "image" if span.source:
            description = text and element("desc", text)
            return element("graphic", description, url=_to_strict_uri(span.source))
        case "note":
            return element("ref", text, type="note")
        case "formula":
            return _format_formula(span.text)
    return element("hi", text, rend=" ".join(sorted(span.styles))) if span.styles else text


def _to_strict_uri(url: str) -> str:
    """Percent-encode `url` for a TEI pointer, in which a space would separate two URIs."""
    origin = _IPV6_ORIGIN.match(url)
    assert origin is not None
    parts = url[origin.end() :].split("#", 1)
    return origin[0] + "#".join(
        _NON_URI_CHAR.sub(lambda match: quote(match[0]), part) for part in parts
    )
