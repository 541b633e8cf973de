"""Read OpenDocument spreadsheets, which store each cell's text as it was displayed."""

from collections.abc import Iterator
from html import escape

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.archive import DocumentArchive
from pulpie_cli.readers.common.compose import compose_with_title
from pulpie_cli.readers.common.elements import Element, number_of, tag_of, value_of
from pulpie_cli.readers.office.blocks import render_blocks
from pulpie_cli.readers.office.odf import (
    BOLD_WEIGHTS,
    open_object,
    open_package,
    read_annotation,
    render_whitespace,
)
from pulpie_cli.readers.office.odf_charts import read_odf_chart
from pulpie_cli.readers.sheets.workbook import Worksheet, render_workbook

_STREAMED_TAGS = ("{*}style", "{*}shapes", "{*}table-row", "{*}table")
_VALUE_ATTRIBUTES = ("value", "date-value", "time-value", "boolean-value", "string-value")


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    archive, properties = open_package(resource, options)
    archive.check_sheet_sizes(["content.xml"])
    html = render_workbook(_read_sheets(archive))
    return compose_with_title(html, resource, options, properties, is_flat=True)


def _read_sheets(archive: DocumentArchive) -> Iterator[Worksheet]:
    sheet, row = Worksheet(archive.budget), 0
    hidden_styles: set[str] = set()
    bold_styles: set[str] = set()
    for node in archive.iter_elements("content.xml", *_STREAMED_TAGS):
        if tag_of(node) == "table-row":
            height = number_of(node, "number-rows-repeated", 1)
            sheet.drawings += _read_drawings(archive, node)
            _read_row(sheet, range(row, row + height), node, bold_styles)
            row += height
        elif tag_of(node) == "shapes":
            sheet.drawings += _read_drawings(archive, node)
        elif tag_of(node) == "table":
            sheet.name = value_of(node, "name")
            sheet.is_hidden = value_of(node, "style-name") in hidden_styles
            yield sheet
            sheet, row = Worksheet(archive.budget), 0
        elif value_of(node.find("{*}table-properties"), "display") == "false":
            hidden_styles.add(value_of(node, "name"))
        elif value_of(node.find("{*}text-properties"), "font-weight") in BOLD_WEIGHTS:
            bold_styles.add(value_of(node, "name"))


def _read_row(sheet: Worksheet, rows: range, cells: Element, bold_styles: set[str]) -> None:
    """Put a row's cells into each of `rows`. Empty cells cost nothing, however often repeated."""
    left = 0
    for cell in cells:
        width = number_of(cell, "number-columns-repeated", 1)
        if width > 0 and tag_of(cell) == "table-cell" and (html := _render_cell(cell)):
            sheet.fill_range(rows, range(left, left + width), html)
            if rows and bold_styles and value_of(cell, "style-name") in bold_styles:
                sheet.hints.bold.update((rows.start, left + n) for n in range(width))
            if (height := number_of(cell, "number-rows-spanned", 1)) > 1:
                sheet.merge_down(rows.start, left, rows.start + height - 1)
        for annotation in cell.iterchildren("{*}annotation"):
            comment = read_annotation(annotation)
            sheet.add_comment(rows.start, left, comment.author, comment.text)
        left += width


def _read_drawings(archive: DocumentArchive, parent: Element) -> Iterator[str]:
    """Yield the HTML of the charts and text boxes that are anchored in a row or in the sheet."""
    for node in parent.iter("{*}object", "{*}text-box", "{*}custom-shape"):
        if tag_of(node) == "object":
            yield render_blocks(read_odf_chart(open_object(archive, node), archive.budget))
        else:
            yield from (f"<p>{_render_inline(line)}</p>" for line in node.iterchildren("{*}p"))


def _render_cell(cell: Element) -> str:
    """Return the HTML of a cell's displayed text, or else of its stored value."""
    if paragraphs := cell.findall("{*}p"):
        return "<br>".join(filter(None, (_render_inline(node).strip() for node in paragraphs)))
    return escape(next(filter(None, (value_of(cell, name) for name in _VALUE_ATTRIBUTES)), ""))


def _render_inline(node: Element) -> str:
    inner = "".join(_render_inline(child) + escape(child.tail or "") for child in node)
    html = render_whitespace(node) or escape(node.text or "") + inner
    return f'<a href="{escape(value_of(node, "href"))}">{html}</a>' if tag_of(node) == "a" else html
