"""Read the data of a chart in an OpenDocument file."""

from html import escape

from pulpie_cli.readers.common.budget import SizeBudget
from pulpie_cli.readers.common.elements import Element, number_of, text_of, value_of
from pulpie_cli.readers.office.blocks import OfficeBlock
from pulpie_cli.readers.office.charts import make_chart
from pulpie_cli.readers.office.grid import SheetGrid
from pulpie_cli.readers.office.number_formats import format_value


def read_odf_chart(root: Element, budget: SizeBudget) -> list[OfficeBlock]:
    """Return the titles and the data table of an embedded object, if it is a chart."""
    chart = root.find("{*}body/{*}chart/{*}chart")
    if chart is None:
        return []
    grid = SheetGrid(budget)
    for row, cells in enumerate(chart.iterfind("{*}table//{*}table-row")):
        left = 0
        for cell in cells:
            columns = range(left, left + max(number_of(cell, "number-columns-repeated", 1), 1))
            if html := _read_cell(cell):
                grid.fill_range(range(row, row + 1), columns, html)
            left = columns.stop
    axes = chart.iterfind("{*}plot-area/{*}axis")
    titles = {value_of(axis, "dimension"): _read_lines(axis.find("{*}title")) for axis in axes}
    if grid.rows and titles.get("x") and not grid.rows.get(0, {}).get(0):
        grid.put_html(0, 0, titles.pop("x"))
    details = [_read_lines(chart.find("{*}subtitle")), *titles.values()]
    return make_chart(_read_lines(chart.find("{*}title")), details, grid.render())


def _read_cell(cell: Element) -> str:
    if (value := value_of(cell, "value")) and value_of(cell, "value-type") == "float":
        return "" if value.lower() == "nan" else escape(format_value(value, "General"))
    return _read_lines(cell)


def _read_lines(parent: Element | None) -> str:
    lines = parent.iterfind(".//{*}p") if parent is not None else ()
    return escape(" ".join(map(text_of, lines)).strip())
