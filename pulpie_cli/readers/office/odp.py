"""Read OpenDocument presentations: each slide under its title, then its notes and comments."""

import re
from collections.abc import Iterator

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.archive import DocumentArchive
from pulpie_cli.readers.common.compose import compose_with_title
from pulpie_cli.readers.common.elements import Element, tag_of, text_of, value_of
from pulpie_cli.readers.office.blocks import has_text, render_blocks
from pulpie_cli.readers.office.comments import render_comments
from pulpie_cli.readers.office.odf import open_package, read_annotation
from pulpie_cli.readers.office.odf_text import OdfStyles, OdfTextReader
from pulpie_cli.readers.office.slide_order import EMU_PER_CM, ShapeBox, reading_order
from pulpie_cli.readers.office.slides import SlideContent

_NOT_SHAPES = ("notes", "annotation", "forms", "par", "seq", "animations", "title", "desc")
_BOILERPLATE = ("date-time", "footer", "header", "page-number", "page")
_MAX_ATTRIBUTE_CHARS = 100  # Searching a long run of digits takes quadratic time.
_LENGTH = re.compile(r"(-?\d{1,9}(?:\.\d+)?)(cm|mm|in|pt|pc|px)")
_CM_PER_UNIT = {"cm": 1, "mm": 0.1, "in": 2.54, "pt": 2.54 / 72, "pc": 2.54 / 6, "px": 2.54 / 96}

_Shape = tuple[ShapeBox, str]
"""A shape's place, and its HTML."""


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    archive, properties = open_package(resource, options)
    content = archive.parse_xml("content.xml")
    reader = _SlideReader(archive, options, content)
    pages = content.iterfind("{*}body/{*}presentation/{*}page")
    html = "".join(reader.read(page).render(number) for number, page in enumerate(pages, 1))
    return compose_with_title(html, resource, options, properties)


class _SlideReader:
    """Reads the slides of one presentation."""

    def __init__(self, archive: DocumentArchive, options: ExtractOptions, content: Element) -> None:
        self._budget = archive.budget
        self._styles = OdfStyles(archive.parse_optional_xml("styles.xml"), content)
        self._text = OdfTextReader(archive, options, self._styles)

    def read(self, page: Element) -> SlideContent:
        roles = {value_of(shape, "class"): shape for shape in reversed(page)}
        title = roles.get("title")
        lines = self._text.read_shape(title) if title is not None else []
        notes = (
            shape for parent in page.iterfind("{*}notes") for shape in self._read_shapes(parent)
        )
        comments = map(read_annotation, page.iterfind("{*}annotation"))
        style = value_of(page, "style-name")
        return SlideContent(
            anchor=value_of(page, "name"),
            title=" ".join(line.html for line in lines),
            body=_join_in_order(list(self._read_shapes(page, title))),
            notes=_join_in_order(list(notes)),
            comments=render_comments(comments, self._budget),
            is_cover="subtitle" in roles,
            is_hidden=self._styles.setting([style], "visibility", "drawing-page") == "hidden",
        )

    def _read_shapes(self, parent: Element, title: Element | None = None) -> Iterator[_Shape]:
        """Yield the shapes that have content. A group is one shape."""
        for node in parent:
            is_boilerplate = value_of(node, "class") in _BOILERPLATE
            is_hidden = value_of(node, "display") in ("none", "printer")
            if node is title or tag_of(node) in _NOT_SHAPES or is_boilerplate or is_hidden:
                continue
            if tag_of(node) in ("g", "a"):
                if members := list(self._read_shapes(node)):
                    yield _enclose([box for box, _ in members]), _join_in_order(members)
            elif has_text(html := render_blocks(self._text.read_shape(node))):
                yield self._measure(node), html

    def _measure(self, shape: Element) -> ShapeBox:
        sides = [_parse_lengths(value_of(shape, key)) for key in ("x", "y", "width", "height")]
        left, top, width, height = (next(iter(lengths), 0) for lengths in sides)
        if offset := _parse_lengths(value_of(shape, "transform").partition("translate")[2]):
            left, top = offset[0], offset[-1]  # A rotated shape has no x and y.
        line = shape.find(".//{*}p")
        sources = [] if line is None else [line.find("{*}span"), line, shape]
        styles = [value_of(source, "style-name") for source in sources]
        size = next(iter(_parse_lengths(self._styles.setting(styles, "font-size"))), 0)
        return ShapeBox(
            *(left, top, width, height),
            prominence=(size, self._styles.is_bold(styles)),
            text="\n".join(map(text_of, shape.iter("{*}p"))).strip(),
        )


def _join_in_order(shapes: list[_Shape]) -> str:
    return "".join(shapes[index][1] for index in reading_order([box for box, _ in shapes]))


def _enclose(boxes: list[ShapeBox]) -> ShapeBox:
    """Return the box around a group, which is as prominent as the most prominent member."""
    left, top = min(box.left for box in boxes), min(box.top for box in boxes)
    right = max(box.left + box.width for box in boxes)
    bottom = max(box.top + box.height for box in boxes)
    prominence, text = max(box.prominence for box in boxes), "\n".join(box.text for box in boxes)
    return ShapeBox(left, top, right - left, bottom - top, prominence, text.strip())


def _parse_lengths(text: str) -> list[int]:
    """Return the lengths in an attribute, in EMU."""
    lengths = _LENGTH.findall(text[:_MAX_ATTRIBUTE_CHARS])
    return [round(float(size) * _CM_PER_UNIT[unit] * EMU_PER_CM) for size, unit in lengths]
