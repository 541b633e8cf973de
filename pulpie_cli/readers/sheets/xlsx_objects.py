"""Read what floats over an XLSX sheet's cells: comments, charts and text boxes."""

from collections.abc import Iterable
from html import escape

from pulpie_cli.readers.common.budget import NODE_BYTES
from pulpie_cli.readers.common.elements import Element, number_of, text_of
from pulpie_cli.readers.office.blocks import render_blocks
from pulpie_cli.readers.office.charts import MAX_REPEATED_POINTS, read_graphic_frame
from pulpie_cli.readers.office.ooxml import PackagePart, read_drawing_lines, resolved_children
from pulpie_cli.readers.office.references import parse_cell_references
from pulpie_cli.readers.sheets.workbook import Worksheet


def read_people(workbook: PackagePart) -> dict[str, str]:
    """Return the name of each author of threaded comments, by id."""
    people = workbook.find_related("person").optional_root
    return {person.get("id", ""): person.get("displayName", "") for person in people}


def read_comments(sheet: Worksheet, part: PackagePart, people: dict[str, str]) -> None:
    """Add a sheet's threaded comments, and its notes, which are the older kind."""
    threaded = set()
    for node in part.find_related("threadedComment").optional_root:
        for cell in parse_cell_references(node.get("ref", ""))[:1]:
            threaded.add(cell)
            author = people.get(node.get("personId", ""), "")
            sheet.add_comment(*cell, author, node.findtext("{*}text") or "")
    notes = part.find_related("comments").optional_root
    authors = dict(enumerate(map(text_of, notes.iterfind("{*}authors/{*}author"))))
    for node in notes.iterfind("{*}commentList/{*}comment"):
        for cell in parse_cell_references(node.get("ref", ""))[:1]:
            if cell not in threaded:  # Excel copies each thread into a note, for older programs.
                text = "".join(map(text_of, node.iterfind("{*}text//{*}t")))
                sheet.add_comment(*cell, authors.get(number_of(node, "authorId"), ""), text)


class CellLookup:
    """Looks up the cells that a chart plots, for a file that stores no copy of them."""

    def __init__(self, sheets: Iterable[Worksheet]) -> None:
        self._sheets = {s.name.casefold(): (s, max(s.rows, default=-1)) for s in sheets}

    def __call__(self, formula: str) -> dict[int, str] | None:
        """Return the HTML of a range's cells by position, or None if it is not in the workbook.

        A range that is too long to repeat is cut one cell past that limit.
        """
        name, _, cells = formula.rpartition("!")
        found = self._sheets.get(name.strip("'").replace("''", "'").casefold())
        if found is None or not (corners := parse_cell_references(cells)):
            return None
        (sheet, last_row), (top, left), (bottom, right) = found, corners[0], corners[-1]
        rows = range(top, min(bottom, last_row) + 1)[: MAX_REPEATED_POINTS + 1]
        columns = range(left, right + 1)[: MAX_REPEATED_POINTS + 1]
        lines = [[sheet.rows.get(row, {}).get(column, "") for column in columns] for row in rows]
        sheet.budget.spend(sum(NODE_BYTES + len(html) for line in lines for html in line))
        if top == bottom and lines:
            return dict(enumerate(lines[0]))
        return {index: " ".join(filter(None, line)) for index, line in enumerate(lines)}


def read_drawings(part: PackagePart, lookup: CellLookup) -> list[str]:
    """Return the HTML of a sheet's charts and text boxes, from top to bottom."""
    drawing = part.find_related("drawing")
    found = []
    for anchor in sorted(resolved_children(drawing.optional_root), key=_position):
        for child in resolved_children(anchor):
            for frame in child.iter("{*}graphicFrame"):
                found.append(render_blocks(read_graphic_frame(frame, drawing, lookup)))
            for box in child.iter("{*}txBody"):
                found += (f"<p>{escape(line)}</p>" for line in read_drawing_lines(box))
    return found


def _position(anchor: Element) -> list[tuple[int, str]]:
    """Return the row and column of a drawing's corner, as digits that sort like numbers."""
    numbers = (anchor.findtext(f"{{*}}from/{{*}}{axis}") or "" for axis in ("row", "col"))
    return [(len(digits), digits) for digits in numbers]
