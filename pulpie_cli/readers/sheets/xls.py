"""Legacy Excel workbooks, through xlrd."""

import io
from typing import Any

import xlrd

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.budget import SizeBudget
from pulpie_cli.readers.common.compose import compose_with_title
from pulpie_cli.readers.common.errors import damaged_error, encrypted_error
from pulpie_cli.readers.office.grid import Grid, workbook_html
from pulpie_cli.readers.sheets.numbers import BUILT_IN, shown

_LOCALE_DATES = (14, 22)
_POINTER_BYTES = 8


def read(resource: Resource, options: ExtractOptions, also: Include) -> Document:
    budget = SizeBudget(resource, options)
    try:
        book = xlrd.open_workbook(
            file_contents=resource.body or b"\0",  # Given nothing, it looks for a file.
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,  # Sectors that overlap, as some exporters write them.
        )
        html = workbook_html(_sheet(book, index, budget) for index in range(book.nsheets))
    except PulpieError:
        raise
    except Exception as error:  # On a damaged file, xlrd raises errors of every kind.
        if "encrypted" in str(error):
            raise encrypted_error(resource) from error
        raise damaged_error(resource, "it is not a whole Excel workbook") from error
    return compose_with_title(html, resource, options, is_flat=True)


def _sheet(book: Any, index: int, budget: SizeBudget) -> Grid:
    sheet = book.sheet_by_index(index)
    grid = Grid(budget)
    grid.set_name(sheet.name, is_hidden=bool(sheet.visibility))
    for row in range(sheet.nrows):
        kinds = sheet.row_types(row)
        budget.spend(len(kinds) * _POINTER_BYTES)
        for column, kind in enumerate(kinds):
            if kind not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                grid.put(row, column, _text(book, sheet.cell(row, column)))
    for top, below, left, _ in sheet.merged_cells:
        grid.merge(top, left, below - 1)
    for link in sheet.hyperlink_list:
        if link.type == "url":
            grid.link(link.frowx, link.fcolx, link.url_or_path)
    book.unload_sheet(index)
    return grid


def _text(book: Any, cell: Any) -> str:
    match cell.ctype:
        case xlrd.XL_CELL_NUMBER | xlrd.XL_CELL_DATE:
            key = book.xf_list[cell.xf_index].format_key
            own = book.format_map[key].format_str if key not in _LOCALE_DATES else None
            code = own or BUILT_IN.get(key, "General")
            return shown(cell.value, code, from_1904=bool(book.datemode))
        case xlrd.XL_CELL_BOOLEAN:
            return "TRUE" if cell.value else "FALSE"
        case xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    return str(cell.value)
