"""Read legacy Excel workbooks with xlrd."""

import io
from contextlib import suppress
from typing import Any

import xlrd

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.budget import SizeBudget
from pulpie_cli.readers.common.compose import compose_with_title
from pulpie_cli.readers.common.errors import damaged_error, encrypted_error
from pulpie_cli.readers.office.number_formats import BUILT_IN_FORMATS, format_value
from pulpie_cli.readers.sheets.workbook import Worksheet, render_workbook

_LOCALE_DATE_FORMATS = (14, 22)  # These follow the viewer's locale, and are written as ISO 8601.
_BOLD_WEIGHT = 600
_POINTER_BYTES = 8  # What xlrd keeps for each cell, even an empty one.


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    budget = SizeBudget(resource, options)
    try:
        book = xlrd.open_workbook(
            file_contents=resource.body or b"\0",  # Given no bytes, xlrd opens a file.
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,  # Some exporters write overlapping sectors.
        )
        html = render_workbook(_read_sheet(book, index, budget) for index in range(book.nsheets))
    except PulpieError:
        raise
    except Exception as error:  # On a damaged file, xlrd raises errors of every kind.
        if "encrypted" in str(error):
            raise encrypted_error(resource) from error
        raise damaged_error(resource, "it is not a whole Excel workbook") from error
    return compose_with_title(html, resource, options, is_flat=True)


def _read_sheet(book: Any, index: int, budget: SizeBudget) -> Worksheet:
    sheet = book.sheet_by_index(index)
    grid = Worksheet(budget)
    grid.name, grid.is_hidden = sheet.name, bool(sheet.visibility)
    for row in range(sheet.nrows):
        cell_types = sheet.row_types(row)
        budget.spend(len(cell_types) * _POINTER_BYTES)
        for column, cell_type in enumerate(cell_types):
            if cell_type not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                cell = sheet.cell(row, column)
                grid.put(row, column, _format_cell(book, cell))
                if _is_bold(book, cell):
                    grid.hints.bold.add((row, column))
    for top, row_after, left, _ in sheet.merged_cells:
        grid.merge_down(top, left, row_after - 1)
    for link in sheet.hyperlink_list:
        if link.type == "url":
            grid.add_link(link.frowx, link.fcolx, link.url_or_path)
    for (row, column), note in sheet.cell_note_map.items():
        grid.add_comment(row, column, note.author, note.text)
    book.unload_sheet(index)
    return grid


def _is_bold(book: Any, cell: Any) -> bool:
    with suppress(IndexError):  # Some exporters refer to styles that they do not write.
        return bool(book.font_list[book.xf_list[cell.xf_index].font_index].weight >= _BOLD_WEIGHT)
    return False


def _format_cell(book: Any, cell: Any) -> str:
    match cell.ctype:
        case xlrd.XL_CELL_NUMBER | xlrd.XL_CELL_DATE:
            key = book.xf_list[cell.xf_index].format_key
            declared = book.format_map[key].format_str if key not in _LOCALE_DATE_FORMATS else None
            code = declared or BUILT_IN_FORMATS.get(key, "General")
            return format_value(cell.value, code, from_1904=bool(book.datemode))
        case xlrd.XL_CELL_BOOLEAN:
            return "TRUE" if cell.value else "FALSE"
        case xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    return str(cell.value)
