"""OpenDocument text, as LibreOffice writes it, with every tracked change accepted."""

import re
from collections.abc import Iterator
from html import escape

from lxml import etree

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.fragments import footnote_reference_html, footnotes_html
from pulpie_cli.readers.common.archive import DocumentArchive
from pulpie_cli.readers.common.compose import alt_text_html, compose_with_title
from pulpie_cli.readers.common.elements import TRUE, Element, number_of, tag_of, value_of
from pulpie_cli.readers.office import blocks
from pulpie_cli.readers.office.blocks import HIDDEN, Block, Cell, Kind, Span
from pulpie_cli.readers.office.numerals import LONGEST_LABEL
from pulpie_cli.readers.office.odf import opened, white_space
from pulpie_cli.readers.office.odt_styles import Styles

_UNSHOWN = re.compile(r"tracked-changes|annotation|forms|.*-source|.*-decls")
_ROW_GROUPS = ("table-header-rows", "table-rows", "table-row-group")
_SPACES = re.compile(r"[ \t\r\n]+")
_MOST_REPEATS = 64


def read(resource: Resource, options: ExtractOptions, also: Include) -> Document:
    archive, properties = opened(resource, options)
    content = archive.parse_xml("content.xml")
    text = _Text(archive, options, Styles(archive.parse_optional_xml("styles.xml"), content))
    found = [block for body in content.iterfind("{*}body") for block in text.blocks(body)]
    html = blocks.html_of(blocks.with_title(found)) + footnotes_html(text.notes)
    return compose_with_title(html, resource, options, properties)


class _Text:
    def __init__(self, archive: DocumentArchive, options: ExtractOptions, styles: Styles) -> None:
        self._archive, self._options, self._styles = archive, options, styles
        self.notes: list[str] = []
        self._last_numbers: dict[tuple[str, int], int] = {}

    def blocks(self, holder: Element, list_style: str = "", level: int = 0) -> list[Block]:
        found = []
        for node in holder:
            tag = tag_of(node)
            if tag in ("p", "h"):
                found += self._paragraph(node)
            elif tag == "list":
                found += self._list(node, value_of(node, "style-name") or list_style, level)
            elif tag == "table":
                found.append(self._table(node))
            elif not _UNSHOWN.fullmatch(tag):
                found += self.blocks(node, list_style, level)
        return found

    def _paragraph(self, node: Element) -> list[Block]:
        floating: list[Block] = []
        style = value_of(node, "style-name")
        kind = Kind.HEADING if tag_of(node) == "h" else self._styles.kind(style)
        tags = () if kind is Kind.HEADING else self._styles.direct_tags(style)
        spans = self._spans(node, tags, floating)
        level = number_of(node, "outline-level", 1)
        if kind is Kind.HEADING and spans and value_of(node, "is-list-header") != "true":
            spans.insert(0, Span(escape(self._styles.next_label(level)[:LONGEST_LABEL])))
        return [blocks.paragraph(kind, spans, level), *floating]

    def _list(self, node: Element, style: str, level: int) -> list[Block]:
        number = self._styles.first_number(style, level)
        if number is not None and _continues(node):
            number = self._last_numbers.get((style, level), number - 1) + 1
        found = []
        for item in node:
            inner = self.blocks(item, style, level + 1)
            if inner and inner[0].kind is Kind.TEXT and tag_of(item) == "list-item":
                if number is not None:
                    number = number_of(item, "start-value", number)
                    self._last_numbers[style, level] = number
                found.append(Block(Kind.ITEM, inner.pop(0).html, level, number))
                number = None if number is None else number + 1
            for block in inner:
                is_more = block.kind is Kind.TEXT
                found.append(Block(Kind.MORE_OF_ITEM, block.html, level) if is_more else block)
        return found

    def _table(self, node: Element) -> Block:
        rows = [self._row(row) for row in _rows(node)]
        return blocks.table(rows, has_header=True)

    def _row(self, row: Element) -> list[Cell]:
        cells = []
        for cell in row.iterfind("{*}table-cell"):
            html = blocks.html_of(self.blocks(cell))
            spans = (number_of(cell, f"number-{way}-spanned", 1) for way in ("columns", "rows"))
            repeats = min(number_of(cell, "number-columns-repeated", 1), _MOST_REPEATS)
            self._archive.budget.spend(len(html) * repeats)
            cells += [Cell(html, *spans)] * repeats
        return cells

    def _spans(self, node: Element, tags: tuple[str, ...], floating: list[Block]) -> list[Span]:
        spans = [Span(escape(_SPACES.sub(" ", node.text or "")), tags)]
        for child in node:
            spans += self._inline(child, tags, floating)
            spans.append(Span(escape(_SPACES.sub(" ", child.tail or "")), tags))
        return [span for span in spans if span.html and HIDDEN not in span.tags]

    def _inline(self, node: Element, tags: tuple[str, ...], floating: list[Block]) -> list[Span]:
        match tag_of(node):
            case "s" | "tab" | "line-break":
                return [Span(white_space(node), tags)]
            case "a":
                return blocks.linked(self._spans(node, tags, floating), value_of(node, "href"))
            case "bookmark" | "bookmark-start":
                return [blocks.bookmark(node)]
            case "note":
                self.notes.append(blocks.html_of(self.blocks(node)))
                return [Span(footnote_reference_html(len(self.notes)))]
            case "frame" | "custom-shape" | "g":
                floating += self.blocks(node)
                description = node.findtext("{*}desc") or node.findtext("{*}title") or ""
                return [Span(self._formula(node) or alt_text_html(description, self._options))]
            case "annotation" | "ruby-text":
                return []
        own = self._styles.tags(value_of(node, "style-name"))
        return self._spans(node, tuple(dict.fromkeys(tags + own)), floating)

    def _formula(self, frame: Element) -> str:
        """It is a document of its own inside this one, in MathML."""
        folder = value_of(frame.find("{*}object"), "href").removeprefix("./").rstrip("/")
        root = self._archive.parse_optional_xml(f"{folder}/content.xml")
        if tag_of(root) != "math":
            return ""
        line = frame.getparent()
        is_alone = line is not None and not "".join(line.xpath("text()")).strip()  # type: ignore[arg-type]
        root.set("display", "block" if is_alone else "inline")
        return etree.tostring(root, encoding="unicode")


def _continues(listed: Element) -> bool:
    """Whether its numbers go on from those of an earlier list."""
    return value_of(listed, "continue-numbering") in TRUE or bool(value_of(listed, "continue-list"))


def _rows(holder: Element) -> Iterator[Element]:
    for node in holder:
        if tag_of(node) == "table-row":
            yield node
        elif tag_of(node) in _ROW_GROUPS:
            yield from _rows(node)
