"""Read PowerPoint presentations: each slide under its title, then its notes and comments."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.archive import DocumentArchive
from pulpie_cli.readers.common.compose import alt_text_html, compose_with_title
from pulpie_cli.readers.common.elements import (
    FALSE,
    TRUE,
    Element,
    number_of,
    tag_of,
    value_of,
)
from pulpie_cli.readers.office import blocks
from pulpie_cli.readers.office.blocks import (
    MAX_LIST_LEVEL,
    HtmlSpan,
    OfficeBlock,
    OfficeCell,
    ParagraphKind,
)
from pulpie_cli.readers.office.charts import read_graphic_frame
from pulpie_cli.readers.office.comments import ReviewComment, render_comments
from pulpie_cli.readers.office.equations import render_equation
from pulpie_cli.readers.office.ooxml import (
    PackagePart,
    open_main_part,
    read_core_properties,
    read_drawing_lines,
    resolved_children,
    symbols_to_unicode,
)
from pulpie_cli.readers.office.slide_order import ShapeBox, reading_order
from pulpie_cli.readers.office.slides import SlideContent

_SHAPES = ("sp", "grpSp", "pic", "graphicFrame")
_TITLES = ("title", "ctrTitle")
_COVER_PARTS = ("ctrTitle", "subTitle")
_BOILERPLATE = ("dt", "ftr", "hdr", "sldNum", "sldImg")  # date, footer, header and so on
_DEFAULT_FONT_SIZE = 1800  # hundredths of a point
_BULLETS = ("buNone", "buAutoNum", "buChar", "buBlip")
_BODIES = ("body", "obj")


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    archive = DocumentArchive(resource, options)
    main = open_main_part(archive)
    layouts: dict[str, _SlideLayout] = {}
    authors = {
        author.get("id", ""): author.get("name", "")
        for kind in ("commentAuthors", "authors")
        for author in main.find_related(kind).optional_root
    }
    slides = []
    for number, entry in enumerate(main.root.iterfind("{*}sldIdLst/{*}sldId"), 1):
        part = main.follow(entry)
        layout = part.find_related("slideLayout")
        if layout.name not in layouts:
            layouts[layout.name] = _SlideLayout(layout)
        slides.append(_Slide(part, layouts[layout.name], options).read(authors).render(number))
    return compose_with_title("".join(slides), resource, options, read_core_properties(archive))


class _SlideLayout:
    """The positions and bullets that placeholders inherit from a layout and its master."""

    def __init__(self, part: PackagePart) -> None:
        master = part.find_related("slideMaster").optional_root
        shapes = [
            shape for shape in part.optional_root.iterfind(".//{*}sp") if _placeholder_type(shape)
        ]
        self._by_index = {value_of(_find_placeholder(shape), "idx"): shape for shape in shapes}
        self._by_role = {_placeholder_type(shape): shape for shape in reversed(shapes)}
        self._masters = {_placeholder_type(shape): shape for shape in master.iterfind(".//{*}sp")}
        self._body_style = master.find("{*}txStyles/{*}bodyStyle")

    def measure(self, shape: Element) -> ShapeBox:
        """Return where a shape is, and how its text starts."""
        chain = self._inheritance_chain(shape)
        frames = (source.find(path) for source in chain for path in ("*/{*}xfrm", "{*}xfrm"))
        frame = next((frame for frame in frames if frame is not None), shape)
        offset, extent = frame.find("{*}off"), frame.find("{*}ext")
        line = shape.find(".//{*}txBody/{*}p/{*}r/..")
        styles = [] if line is None else [line.find("{*}r/{*}rPr"), line.find("{*}pPr/{*}defRPr")]
        styles += [source.find("{*}txBody/{*}lstStyle/{*}lvl1pPr/{*}defRPr") for source in chain]
        size = next(filter(None, (number_of(style, "sz") for style in styles)), _DEFAULT_FONT_SIZE)
        weight = next(filter(None, (value_of(style, "b") for style in styles)), "")
        return ShapeBox(
            *(number_of(offset, "x"), number_of(offset, "y")),
            *(number_of(extent, "cx"), number_of(extent, "cy")),
            prominence=(size, weight in TRUE),
            text="\n".join(read_drawing_lines(shape)),
        )

    def find_bullet(self, shape: Element, paragraph: Element, level: int) -> Element | None:
        """Return the `buChar` or `buAutoNum` that marks a paragraph, if any does."""
        lists = [source.find("{*}txBody/{*}lstStyle") for source in self._inheritance_chain(shape)]
        lists += [self._body_style] if _placeholder_type(shape) in _BODIES else []
        inherited = (
            source.find(f"{{*}}lvl{level + 1}pPr") for source in lists if source is not None
        )
        for properties in (paragraph.find("{*}pPr"), *inherited):
            for node in properties if properties is not None else ():
                if tag_of(node) in _BULLETS:
                    return None if tag_of(node) == "buNone" else node
        return None

    def _inheritance_chain(self, shape: Element) -> list[Element]:
        """Return a shape, then its placeholders in the layout and in the master."""
        if not (role := _placeholder_type(shape)):
            return [shape]
        index = value_of(_find_placeholder(shape), "idx")
        in_layout = self._by_index.get(index, self._by_role.get(role))
        in_master = self._masters.get("body" if role in _BODIES else role)
        return [source for source in (shape, in_layout, in_master) if source is not None]


@dataclass(frozen=True, slots=True)
class _Slide:
    """Reads one slide, or its notes page."""

    part: PackagePart
    layout: _SlideLayout
    options: ExtractOptions

    def read(self, authors: dict[str, str]) -> SlideContent:
        """Read the slide. `authors` has the name of each author of comments, by id."""
        trees = self.part.root.findall("{*}cSld/{*}spTree")
        shapes = [shape for tree in trees for shape in _find_all_shapes(tree)]
        title = next((shape for shape in shapes if _placeholder_type(shape) in _TITLES), None)
        lines = title.iterfind("{*}txBody/{*}p") if title is not None else ()
        return SlideContent(
            anchor=self.part.name,
            title=" ".join(blocks.render_spans(self._read_spans(line)) for line in lines),
            body="".join(self._render_group(tree, title) for tree in trees),
            notes=self._render_notes(),
            comments=render_comments(self._read_comments(authors), self.part.archive.budget),
            is_cover=any(_placeholder_type(shape) in _COVER_PARTS for shape in shapes),
            is_hidden=self.part.root.get("show") in FALSE,
        )

    def _read_comments(self, authors: dict[str, str]) -> Iterator[ReviewComment]:
        """Yield the comments and their replies, of the older kind and of the threaded one."""
        for part in self.part.list_related("comments"):
            for node in part.optional_root.iter("{*}cm", "{*}reply"):
                lines = read_drawing_lines(node.find("{*}txBody"))
                text = node.findtext("{*}text") or "\n".join(lines)
                yield ReviewComment(authors.get(node.get("authorId", ""), ""), text)

    def _render_notes(self) -> str:
        part = self.part.find_related("notesSlide")
        page = _Slide(part, _SlideLayout(PackagePart(part.archive)), self.options)
        shapes = part.optional_root.iterfind(".//{*}sp")
        texts = (
            page._read_text(shape)
            for shape in shapes
            if _placeholder_type(shape) not in _BOILERPLATE
        )
        return "".join(map(blocks.render_blocks, texts))

    def _render_group(self, group: Element, title: Element | None) -> str:
        """Return the HTML of a group's shapes, other than the title, in reading order.

        A file lists placeholders in their layout's order, but free shapes in the order in which
        they are drawn, so those are sorted by position.
        """
        shapes = []
        for shape in _find_shapes(group):
            if tag_of(shape) == "grpSp":
                shapes.append((shape, self._render_group(shape, title)))
            elif shape is not title:
                shapes.append((shape, blocks.render_blocks(self._read_shape(shape))))
        shapes = [(shape, html) for shape, html in shapes if blocks.has_text(html)]
        if all(_placeholder_type(shape) for shape, _ in shapes):
            return "".join(html for _, html in shapes)
        order = reading_order([self.layout.measure(shape) for shape, _ in shapes])
        return "".join(shapes[index][1] for index in order)

    def _read_shape(self, shape: Element) -> list[OfficeBlock]:
        if (table := shape.find("{*}graphic/{*}graphicData/{*}tbl")) is not None:
            return [self._read_table(table)]
        if tag_of(shape) == "pic":
            description = value_of(shape.find("*/{*}cNvPr"), "descr")
            spans = [HtmlSpan(alt_text_html(description, self.options))]
            html = blocks.render_spans(blocks.wrap_in_link(spans, self._shape_url(shape)))
            return [OfficeBlock(ParagraphKind.TEXT, html)]
        return self._read_text(shape) or read_graphic_frame(shape, self.part)

    def _read_text(self, shape: Element) -> list[OfficeBlock]:
        found: list[OfficeBlock] = []
        counts: dict[int, int] = {}
        shape_url = self._shape_url(shape)
        for paragraph in shape.iterfind("{*}txBody/{*}p"):
            spans = self._read_spans(paragraph, shape_url)
            if not any(blocks.has_text(span.html) for span in spans):
                if found and found[-1].kind is ParagraphKind.CODE:  # A blank line of code.
                    found.append(OfficeBlock(ParagraphKind.CODE, ""))
                continue
            level = min(max(number_of(paragraph.find("{*}pPr"), "lvl"), 0), MAX_LIST_LEVEL)
            bullet = self.layout.find_bullet(shape, paragraph, level)
            previous = counts.get(level)
            counts = {outer: count for outer, count in counts.items() if outer < level}
            if bullet is not None and tag_of(bullet) == "buAutoNum":
                counts[level] = previous + 1 if previous else number_of(bullet, "startAt", 1)
            kind = ParagraphKind.TEXT if bullet is None else ParagraphKind.LIST_ITEM
            found.append(blocks.make_paragraph(kind, spans, level, counts.get(level)))
        return found

    def _read_spans(self, paragraph: Element, shape_url: str = "") -> list[HtmlSpan]:
        spans: list[HtmlSpan] = []
        previous_url = ""
        for node in resolved_children(paragraph):
            tag, url = tag_of(node), self._link_url(node.find("{*}rPr/{*}hlinkClick")) or shape_url
            if tag in ("r", "fld"):
                font = value_of(node.find("{*}rPr/{*}latin"), "typeface")
                text = symbols_to_unicode(node.findtext("{*}t") or "", font)
                span = HtmlSpan(escape(text), _run_tags(node.find("{*}rPr")))
                if url and url == previous_url:
                    spans.insert(-1, span)
                else:
                    spans += blocks.wrap_in_link([span], url)
            elif tag == "br":
                spans.append(HtmlSpan("<br>"))
            elif tag == "m":
                spans.append(HtmlSpan("".join(map(render_equation, node))))
            previous_url = url if tag in ("r", "fld") else ""
        return spans

    def _shape_url(self, shape: Element) -> str:
        """Return the URL that a click anywhere on the shape opens."""
        return self._link_url(shape.find("*/{*}cNvPr/{*}hlinkClick"))

    def _link_url(self, link: Element | None) -> str:
        target = self.part.resolve_target(link)
        return f"#{target}" if target in self.part.archive else target

    def _read_table(self, table: Element) -> OfficeBlock:
        rows = [
            [
                OfficeCell(
                    blocks.render_blocks(self._read_text(cell)),
                    number_of(cell, "gridSpan", 1),
                    number_of(cell, "rowSpan", 1),
                )
                for cell in row.iterfind("{*}tc")
                if cell.get("hMerge") not in TRUE and cell.get("vMerge") not in TRUE
            ]
            for row in table.iterfind("{*}tr")
        ]
        has_header = value_of(table.find("{*}tblPr"), "firstRow") not in FALSE
        return blocks.make_table(rows, has_header=has_header)


def _find_shapes(group: Element) -> list[Element]:
    """Return the shapes and groups in a group, without the hidden ones and the boilerplate."""
    return [
        shape
        for shape in resolved_children(group)
        if tag_of(shape) in _SHAPES
        and _placeholder_type(shape) not in _BOILERPLATE
        and value_of(shape.find("*/{*}cNvPr"), "hidden") not in TRUE
    ]


def _find_all_shapes(group: Element) -> Iterator[Element]:
    for shape in _find_shapes(group):
        yield from _find_all_shapes(shape) if tag_of(shape) == "grpSp" else [shape]


def _run_tags(properties: Element | None) -> tuple[str, ...]:
    if properties is None:
        return ()
    baseline = number_of(properties, "baseline")
    formatting = {
        "b": properties.get("b") in TRUE,
        "i": properties.get("i") in TRUE,
        "s": properties.get("strike", "noStrike") != "noStrike",
        "sup": baseline > 0,
        "sub": baseline < 0,
        "code": blocks.is_code_font(value_of(properties.find("{*}latin"), "typeface")),
    }
    return tuple(tag for tag, is_on in formatting.items() if is_on)


def _find_placeholder(shape: Element) -> Element | None:
    return shape.find("*/{*}nvPr/{*}ph")


def _placeholder_type(shape: Element) -> str:
    """Return a placeholder's type, such as `title`, or an empty string for any other shape."""
    placeholder = _find_placeholder(shape)
    return "" if placeholder is None else placeholder.get("type", "obj")
