"""Read Excel workbooks, streaming each sheet a row at a time."""

import re

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.archive import DocumentArchive
from pulpie_cli.readers.common.compose import compose_with_title
from pulpie_cli.readers.common.elements import TRUE, Element, number_of, tag_of, value_of
from pulpie_cli.readers.common.errors import damaged_error
from pulpie_cli.readers.office.number_formats import BUILT_IN_FORMATS, format_value
from pulpie_cli.readers.office.ooxml import PackagePart, is_on, open_main_part, read_core_properties
from pulpie_cli.readers.office.references import parse_cell_references, parse_column
from pulpie_cli.readers.sheets.workbook import Worksheet, render_workbook
from pulpie_cli.readers.sheets.xlsx_objects import (
    CellLookup,
    read_comments,
    read_drawings,
    read_people,
)

_CHARACTER_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_LINK_FORMULA = re.compile(r'HYPERLINK\("([^"]*)"\s*[,)]')


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    archive = DocumentArchive(resource, options)
    main = open_main_part(archive)
    entries = {entry: main.follow(entry) for entry in main.root.iterfind("{*}sheets/{*}sheet")}
    parts = {entry: part for entry, part in entries.items() if part.name}  # A macro has no part.
    archive.check_sheet_sizes(part.name for part in parts.values())
    workbook = _Workbook(main)
    sheets = {part: workbook.read_sheet(entry, part) for entry, part in parts.items()}
    lookup = CellLookup(sheets.values())
    for part, sheet in sheets.items():
        sheet.drawings = read_drawings(part, lookup)
    html = render_workbook(sheets.values())
    return compose_with_title(html, resource, options, read_core_properties(archive), is_flat=True)


class _Workbook:
    """The shared strings, styles and authors that a workbook's sheets refer to."""

    def __init__(self, part: PackagePart) -> None:
        self.part = part
        self._from_1904 = value_of(part.root.find("{*}workbookPr"), "date1904") in TRUE
        strings_part = part.find_related("sharedStrings").name
        self._strings: dict[str, str] = {}
        if strings_part in part.archive:
            part.archive.check_sheet_sizes([strings_part])
            items = part.archive.iter_elements(strings_part, "{*}si")
            self._strings = {str(index): _read_string(item) for index, item in enumerate(items)}
        styles = part.find_related("styles").optional_root
        codes = BUILT_IN_FORMATS | {
            number_of(node, "numFmtId"): node.get("formatCode", "")
            for node in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        formats = {str(n): node for n, node in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))}
        self._format_codes = {
            key: codes.get(number_of(node, "numFmtId"), "General") for key, node in formats.items()
        }
        fonts = enumerate(styles.iterfind("{*}fonts/{*}font"))
        bold = {index for index, font in fonts if is_on(font.find("{*}b"))}
        self._bold = {key for key, node in formats.items() if number_of(node, "fontId") in bold}
        self._people = read_people(part)

    def read_sheet(self, entry: Element, part: PackagePart) -> Worksheet:
        """Read the cells and comments of a sheet. `entry` is its element in the workbook."""
        grid, row = Worksheet(part.archive.budget), -1
        grid.name, grid.is_hidden = (
            entry.get("name", ""),
            entry.get("state", "visible") != "visible",
        )
        for node in part.archive.iter_elements(part.name, "{*}row", "{*}mergeCell", "{*}hyperlink"):
            if tag_of(node) == "row":
                row = number_of(node, "r", row + 2) - 1
                self._read_row(grid, row, node)
            elif corners := parse_cell_references(node.get("ref", "")):
                if tag_of(node) == "mergeCell":
                    grid.merge_down(*corners[0], corners[-1][0])
                elif url := part.resolve_target(node):
                    location = node.get("location")
                    grid.add_link(*corners[0], f"{url}#{location}" if location else url)
        for table in part.list_related("table"):
            grid.hints.corners.update(parse_cell_references(table.optional_root.get("ref", ""))[:1])
        read_comments(grid, part, self._people)
        return grid

    def _read_row(self, grid: Worksheet, row: int, cells: Element) -> None:
        column = -1
        for cell in cells:
            letters = cell.get("r", "").rstrip("0123456789")[:3]
            column = parse_column(letters) if letters else column + 1
            if len(cell) == 0:
                continue
            if cell.get("s") in self._bold:
                grid.hints.bold.add((row, column))
            children = {tag_of(child): child for child in cell}
            formula = (children["f"].text or "") if "f" in children else ""
            stored = children["v"].text if "v" in children else None
            if "is" in children:
                grid.put(row, column, _read_string(children["is"]))
            elif stored is not None:
                grid.put(row, column, self._format_cell(cell, stored))
            elif formula and cell.get("t") != "str":  # The file has no cached result.
                grid.put(row, column, f"={formula}")
            if formula and (link := _LINK_FORMULA.match(formula)):
                grid.add_link(row, column, link[1])

    def _format_cell(self, cell: Element, stored: str) -> str:
        match cell.get("t", "n"):
            case "s" if stored not in self._strings:
                raise damaged_error(self.part.archive.resource, "the text of a cell is missing")
            case "s":
                return self._strings[stored]
            case "n":
                code = self._format_codes.get(cell.get("s", "0"), "General")
                return format_value(stored, code, from_1904=self._from_1904)
            case "b":
                return "TRUE" if stored in TRUE else "FALSE"
            case "d":
                return stored.removesuffix("Z").removesuffix("T00:00:00").replace("T", " ")
        return _unescape(stored)


def _read_string(item: Element) -> str:
    """Return the text of a string's runs, without the phonetic guides of Japanese text."""
    runs = (node for node in item if tag_of(node) in ("t", "r"))
    return _unescape("".join(text.text or "" for run in runs for text in run.iter("{*}t")))


def _unescape(text: str) -> str:
    """Replace escapes such as `_x000D_`, with which Excel stores what XML cannot."""
    if "_x" not in text:
        return text
    text = _CHARACTER_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    # A character above U+FFFF is escaped as a surrogate pair.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
