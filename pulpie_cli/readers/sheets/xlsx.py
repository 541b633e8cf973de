"""Excel workbooks, a row at a time."""

import re
from functools import lru_cache, reduce

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.archive import DocumentArchive
from pulpie_cli.readers.common.compose import compose_with_title
from pulpie_cli.readers.common.elements import TRUE, Element, number_of, tag_of, value_of
from pulpie_cli.readers.common.errors import damaged_error
from pulpie_cli.readers.office.grid import Grid, workbook_html
from pulpie_cli.readers.office.ooxml import Part, main_part, properties_of
from pulpie_cli.readers.sheets.numbers import BUILT_IN, shown

_CELL = re.compile(r"([A-Z]{1,3})([0-9]{1,7})")
_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")
_LINK_FORMULA = re.compile(r'HYPERLINK\("([^"]*)"\s*[,)]')


def read(resource: Resource, options: ExtractOptions, also: Include) -> Document:
    archive = DocumentArchive(resource, options)
    main = main_part(archive)
    entries = main.root.findall("{*}sheets/{*}sheet")
    archive.check_sheet_sizes(filter(None, map(main.target, entries)))
    sheets = map(_Workbook(main).sheet, entries)
    html = workbook_html(sheets)
    return compose_with_title(html, resource, options, properties_of(archive), is_flat=True)


class _Workbook:
    def __init__(self, part: Part) -> None:
        self.part = part
        self._from_1904 = value_of(part.root.find("{*}workbookPr"), "date1904") in TRUE
        shared = part.related("sharedStrings").name
        self._strings: dict[str, str] = {}
        if shared in part.archive:
            part.archive.check_sheet_sizes([shared])
            items = part.archive.iter_elements(shared, "{*}si")
            self._strings = {str(index): _string(item) for index, item in enumerate(items)}
        styles = part.related("styles").optional_root
        codes = BUILT_IN | {
            number_of(node, "numFmtId"): node.get("formatCode", "")
            for node in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        self._codes = {
            str(index): codes.get(number_of(style, "numFmtId"), "General")
            for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        }

    def sheet(self, entry: Element) -> Grid:
        part = self.part.follow(entry)
        grid, row = Grid(part.archive.budget), 0
        grid.set_name(entry.get("name", ""), is_hidden=entry.get("state", "visible") != "visible")
        if not part.name:  # A module of macros.
            return grid
        for node in part.archive.iter_elements(part.name, "{*}row", "{*}mergeCell", "{*}hyperlink"):
            if tag_of(node) == "row":
                row = number_of(node, "r", row + 1)
                self._fill(grid, row, node)
            elif corners := _CELL.findall(node.get("ref", "")):
                top, column, bottom = int(corners[0][1]), _column(corners[0][0]), corners[-1][1]
                if tag_of(node) == "mergeCell":
                    grid.merge(top, column, int(bottom))
                elif address := part.target(node):
                    place = node.get("location")
                    grid.link(top, column, f"{address}#{place}" if place else address)
        return grid

    def _fill(self, grid: Grid, row: int, cells: Element) -> None:
        column = 0
        for cell in cells:
            column = _column(cell.get("r", "").rstrip("0123456789")[:3]) or column + 1
            if len(cell) == 0:
                continue
            parts = {tag_of(child): child for child in cell}
            formula = (parts["f"].text or "") if "f" in parts else ""
            stored = parts["v"].text if "v" in parts else None
            if "is" in parts:
                grid.put(row, column, _string(parts["is"]))
            elif stored is not None:
                grid.put(row, column, self._text(cell, stored))
            elif formula and cell.get("t") != "str":  # No program has worked it out yet.
                grid.put(row, column, f"={formula}")
            if formula and (link := _LINK_FORMULA.match(formula)):
                grid.link(row, column, link[1])

    def _text(self, cell: Element, stored: str) -> str:
        match cell.get("t", "n"):
            case "s" if stored not in self._strings:
                raise damaged_error(self.part.archive.resource, "the text of a cell is missing")
            case "s":
                return self._strings[stored]
            case "n":
                code = self._codes.get(cell.get("s", "0"), "General")
                return shown(stored, code, from_1904=self._from_1904)
            case "b":
                return "TRUE" if stored in TRUE else "FALSE"
            case "d":
                return stored.removesuffix("Z").removesuffix("T00:00:00").replace("T", " ")
        return _unescaped(stored)


@lru_cache(maxsize=1024)
def _column(letters: str) -> int:
    return reduce(lambda number, letter: number * 26 + ord(letter) - ord("A") + 1, letters, 0)


def _string(item: Element) -> str:
    """Its runs, less the readings that Japanese text carries."""
    runs = (node for node in item if tag_of(node) in ("t", "r"))
    return _unescaped("".join(text.text or "" for run in runs for text in run.iter("{*}t")))


def _unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    text = _ESCAPED.sub(lambda escaped: chr(int(escaped[1], 16)), text)
    # A character beyond the first 65,536 is escaped as two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
