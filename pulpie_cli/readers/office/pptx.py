"""Presentations: each slide under its title, then its speaker's notes."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.archive import DocumentArchive
from pulpie_cli.readers.common.compose import TITLE_TAG, alt_text_html, compose_with_title
from pulpie_cli.readers.common.elements import FALSE, TRUE, Element, number_of, tag_of, value_of
from pulpie_cli.readers.office import blocks
from pulpie_cli.readers.office.blocks import DEEPEST_ITEM, Block, Cell, Kind, Span
from pulpie_cli.readers.office.drawings import drawn
from pulpie_cli.readers.office.equations import equation
from pulpie_cli.readers.office.ooxml import Part, children, main_part, properties_of
from pulpie_cli.readers.office.slide_layouts import Layout, role_of
from pulpie_cli.readers.office.symbols import in_unicode

_SHAPES = ("sp", "grpSp", "pic", "graphicFrame")
_TITLES = ("title", "ctrTitle")
_COVER_PARTS = ("ctrTitle", "subTitle")
_FURNITURE = ("dt", "ftr", "hdr", "sldNum", "sldImg")
_SAME_ROW = 180_000  # Half a centimetre, in the file's units.


def read(resource: Resource, options: ExtractOptions, also: Include) -> Document:
    archive = DocumentArchive(resource, options)
    main = main_part(archive)
    layouts: dict[str, Layout] = {}
    slides = []
    for number, entry in enumerate(main.root.iterfind("{*}sldIdLst/{*}sldId"), 1):
        part = main.follow(entry)
        layout = part.related("slideLayout")
        if layout.name not in layouts:
            layouts[layout.name] = Layout(layout)
        slides.append(_Slide(part, layouts[layout.name], options).html(number))
    return compose_with_title("".join(slides), resource, options, properties_of(archive))


@dataclass(frozen=True, slots=True)
class _Slide:
    part: Part
    layout: Layout
    options: ExtractOptions

    def html(self, number: int) -> str:
        shapes = [
            shape
            for tree in self.part.root.iterfind("{*}cSld/{*}spTree")
            for shape in self._in_order(tree)
        ]
        title = next((shape for shape in shapes if role_of(shape) in _TITLES), None)
        lines = title.iterfind("{*}txBody/{*}p") if title is not None else ()
        heading = " ".join(blocks.inline(self._spans(line)) for line in lines)
        is_cover = number == 1 and any(role_of(shape) in _COVER_PARTS for shape in shapes)
        if not blocks.has_text(heading):
            heading, is_cover = f"Slide {number}", False
        if self.part.root.get("show") in FALSE:
            heading += " (hidden)"
        heading = f'<a id="{escape(self.part.name)}"></a>{heading}'
        body = "".join(blocks.html_of(self._shape(each)) for each in shapes if each is not title)
        opening = f"{TITLE_TAG}{heading}</h1>" if is_cover else f"<h2>{heading}</h2>"
        return opening + body + self._notes()

    def _notes(self) -> str:
        part = self.part.related("notesSlide")
        page = _Slide(part, Layout(Part(part.archive)), self.options)
        shapes = part.optional_root.iterfind(".//{*}sp")
        texts = (page._text(shape) for shape in shapes if role_of(shape) not in _FURNITURE)
        html = "".join(map(blocks.html_of, texts))
        return f"<blockquote><p><b>Notes</b></p>{html}</blockquote>" if html else ""

    def _in_order(self, group: Element) -> Iterator[Element]:
        """Placeholders are in their layout's order. Free shapes are in the order of drawing."""
        shapes = [
            shape
            for shape in children(group)
            if tag_of(shape) in _SHAPES
            and role_of(shape) not in _FURNITURE
            and value_of(shape.find("*/{*}cNvPr"), "hidden") not in TRUE
        ]
        for shape in shapes if all(map(role_of, shapes)) else self._by_place(shapes):
            yield from self._in_order(shape) if tag_of(shape) == "grpSp" else [shape]

    def _by_place(self, shapes: list[Element]) -> list[Element]:
        places = sorted((*self.layout.place(shape), index) for index, shape in enumerate(shapes))
        rows, row = [], None
        for top, left, index in places:
            row = top if row is None or top - row > _SAME_ROW else row
            rows.append((row, left, index))
        return [shapes[index] for *_, index in sorted(rows)]

    def _shape(self, shape: Element) -> list[Block]:
        if (table := shape.find("{*}graphic/{*}graphicData/{*}tbl")) is not None:
            return [self._table(table)]
        if tag_of(shape) == "pic":
            description = value_of(shape.find("*/{*}cNvPr"), "descr")
            spans = [Span(alt_text_html(description, self.options))]
            return [Block(Kind.TEXT, blocks.inline(blocks.linked(spans, self._click(shape))))]
        return self._text(shape) or drawn(shape, self.part)

    def _text(self, shape: Element) -> list[Block]:
        found: list[Block] = []
        counts: dict[int, int] = {}
        click = self._click(shape)
        for line in shape.iterfind("{*}txBody/{*}p"):
            spans = self._spans(line, click)
            if not any(blocks.has_text(span.html) for span in spans):
                found += [Block(Kind.CODE, "")] if found and found[-1].kind is Kind.CODE else []
                continue
            level = min(max(number_of(line.find("{*}pPr"), "lvl"), 0), DEEPEST_ITEM)
            bullet = self.layout.bullet(shape, line, level)
            previous = counts.get(level)
            counts = {outer: count for outer, count in counts.items() if outer < level}
            if bullet is not None and tag_of(bullet) == "buAutoNum":
                counts[level] = previous + 1 if previous else number_of(bullet, "startAt", 1)
            kind = Kind.TEXT if bullet is None else Kind.ITEM
            found.append(blocks.paragraph(kind, spans, level, counts.get(level)))
        return found

    def _spans(self, line: Element, click: str = "") -> list[Span]:
        spans: list[Span] = []
        previous = ""
        for node in children(line):
            tag, address = tag_of(node), self._address(node.find("{*}rPr/{*}hlinkClick")) or click
            if tag in ("r", "fld"):
                font = value_of(node.find("{*}rPr/{*}latin"), "typeface")
                text = in_unicode(node.findtext("{*}t") or "", font)
                span = Span(escape(text), _tags(node.find("{*}rPr")))
                if address and address == previous:
                    spans.insert(-1, span)
                else:
                    spans += blocks.linked([span], address)
            elif tag in ("br", "m"):
                spans.append(Span("<br>" if tag == "br" else "".join(map(equation, node))))
            previous = address if tag in ("r", "fld") else ""
        return spans

    def _click(self, shape: Element) -> str:
        """Where a click anywhere on the shape leads."""
        return self._address(shape.find("*/{*}cNvPr/{*}hlinkClick"))

    def _address(self, link: Element | None) -> str:
        target = self.part.target(link)
        return f"#{target}" if target in self.part.archive else target

    def _table(self, table: Element) -> Block:
        rows = [
            [
                Cell(
                    blocks.html_of(self._text(cell)),
                    number_of(cell, "gridSpan", 1),
                    number_of(cell, "rowSpan", 1),
                )
                for cell in row.iterfind("{*}tc")
                if cell.get("hMerge") not in TRUE and cell.get("vMerge") not in TRUE
            ]
            for row in table.iterfind("{*}tr")
        ]
        has_header = value_of(table.find("{*}tblPr"), "firstRow") not in FALSE
        return blocks.table(rows, has_header=has_header)


def _tags(properties: Element | None) -> tuple[str, ...]:
    if properties is None:
        return ()
    baseline = number_of(properties, "baseline")
    look = {
        "b": properties.get("b") in TRUE,
        "i": properties.get("i") in TRUE,
        "s": properties.get("strike", "noStrike") != "noStrike",
        "sup": baseline > 0,
        "sub": baseline < 0,
        "code": blocks.is_code_font(value_of(properties.find("{*}latin"), "typeface")),
    }
    return tuple(tag for tag, is_on in look.items() if is_on)
