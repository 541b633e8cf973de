"""Read OpenDocument spreadsheets, which store each cell's text as it was displayed."""

from collections.abc import Iterator
from html import escape

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.archive import DocumentArchive
from pulpie_cli.readers.common.compose import compose_with_title
from pulpie_cli.readers.common.elements import Element, number_of, tag_of, value_of
from pulpie_cli.readers.office.grid import SheetGrid, render_workbook
from pulpie_cli.readers.office.odf import open_package, render_whitespace

_VALUE_ATTRIBUTES = ("value", "date-value", "time-value", "boolean-value", "string-value")


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    archive, properties = open_package(resource, options)
    archive.check_sheet_sizes(["content.xml"])
    html = render_workbook(_read_sheets(archive))
    return compose_with_title(html, resource, options, properties, is_flat=True)


def _read_sheets(archive: DocumentArchive) -> Iterator[SheetGrid]:
    grid, row = SheetGrid(archive.budget), 0
    hidden_styles = set()
    for node in archive.iter_elements("content.xml", "{*}style", "{*}table-row", "{*}table"):
        if tag_of(node) == "table-row":
            height = number_of(node, "number-rows-repeated", 1)
            _read_row(grid, range(row, row + height), node)
            row += height
        elif tag_of(node) == "table":
            is_hidden = value_of(node, "style-name") in hidden_styles
            grid.set_name(value_of(node, "name"), is_hidden=is_hidden)
            yield grid
            grid, row = SheetGrid(archive.budget), 0
        elif value_of(node.find("{*}table-properties"), "display") == "false":
            hidden_styles.add(value_of(node, "name"))


def _read_row(grid: SheetGrid, rows: range, cells: Element) -> None:
    """Put a row's cells into each of `rows`. Empty cells cost nothing, however often repeated."""
    left = 0
    for cell in cells:
        width = number_of(cell, "number-columns-repeated", 1)
        if width > 0 and tag_of(cell) == "table-cell" and (html := _render_cell(cell)):
            grid.fill_range(rows, range(left, left + width), html)
            if (height := number_of(cell, "number-rows-spanned", 1)) > 1:
                grid.merge_down(rows.start, left, rows.start + height - 1)
        left += width


def _render_cell(cell: Element) -> str:
    """Return the HTML of a cell's displayed text, or else of its stored value."""
    if paragraphs := cell.findall("{*}p"):
        return "<br>".join(filter(None, (_render_inline(node).strip() for node in paragraphs)))
    return escape(next(filter(None, (value_of(cell, name) for name in _VALUE_ATTRIBUTES)), ""))


def _render_inline(node: Element) -> str:
    inner = "".join(_render_inline(child) + escape(child.tail or "") for child in node)
    html = render_whitespace(node) or escape(node.text or "") + inner
    return f'<a href="{escape(value_of(node, "href"))}">{html}</a>' if tag_of(node) == "a" else html
