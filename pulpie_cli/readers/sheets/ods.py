"""OpenDocument spreadsheets, which keep each cell's text as it was shown."""

from collections.abc import Iterator
from html import escape

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.archive import DocumentArchive
from pulpie_cli.readers.common.compose import compose_with_title
from pulpie_cli.readers.common.elements import Element, number_of, tag_of, value_of
from pulpie_cli.readers.office.grid import Grid, workbook_html
from pulpie_cli.readers.office.odf import opened, white_space

_STORED = ("value", "date-value", "time-value", "boolean-value", "string-value")


def read(resource: Resource, options: ExtractOptions, also: Include) -> Document:
    archive, properties = opened(resource, options)
    archive.check_sheet_sizes(["content.xml"])
    return compose_with_title(
        workbook_html(_sheets(archive)), resource, options, properties, is_flat=True
    )


def _sheets(archive: DocumentArchive) -> Iterator[Grid]:
    grid, row = Grid(archive.budget), 0
    hiding = set()
    for node in archive.iter_elements("content.xml", "{*}style", "{*}table-row", "{*}table"):
        if tag_of(node) == "table-row":
            height = number_of(node, "number-rows-repeated", 1)
            _fill(grid, range(row, row + height), node)
            row += height
        elif tag_of(node) == "table":
            grid.set_name(value_of(node, "name"), is_hidden=value_of(node, "style-name") in hiding)
            yield grid
            grid, row = Grid(archive.budget), 0
        elif value_of(node.find("{*}table-properties"), "display") == "false":
            hiding.add(value_of(node, "name"))


def _fill(grid: Grid, rows: range, cells: Element) -> None:
    """An empty cell that is repeated a million times costs nothing."""
    left = 0
    for cell in cells:
        width = number_of(cell, "number-columns-repeated", 1)
        if width > 0 and tag_of(cell) == "table-cell" and (html := _content(cell)):
            grid.repeat(rows, range(left, left + width), html)
            if (height := number_of(cell, "number-rows-spanned", 1)) > 1:
                grid.merge(rows.start, left, rows.start + height - 1)
        left += width


def _content(cell: Element) -> str:
    if lines := cell.findall("{*}p"):
        return "<br>".join(filter(None, (_html(line).strip() for line in lines)))
    return escape(next(filter(None, (value_of(cell, name) for name in _STORED)), ""))


def _html(node: Element) -> str:
    inner = "".join(_html(child) + escape(child.tail or "") for child in node)
    html = white_space(node) or escape(node.text or "") + inner
    return f'<a href="{escape(value_of(node, "href"))}">{html}</a>' if tag_of(node) == "a" else html
