"""Write pages as CSV: a header, then a row for each page."""

import csv
import io
import re

from pulpie_cli.extract.metadata import FIELDS
from pulpie_cli.formats.base import ConvertedPage, Formatter, field_to_strings, page_fields
from pulpie_cli.text.strings import strip_controls

# Some spreadsheets trim a cell first, and some treat full-width signs as the ordinary ones.
_FORMULA_START = re.compile(r"\t|[\s\ufeff]*[=+\-@＝＋－＠]")


class CsvFormatter(Formatter):
    media_type = "text/csv"

    @property
    def _columns(self) -> list[str]:
        return list(dict.fromkeys(["source", *(self.options.fields or FIELDS), "markdown"]))

    @property
    def opening(self) -> str:
        return ",".join(self._columns) + "\n"

    def format_page(self, page: ConvertedPage) -> str:
        fields = {**page_fields(page), "markdown": page.markdown}
        row = io.StringIO()
        writer = csv.writer(row, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        writer.writerow(_format_cell(fields.get(column, "")) for column in self._columns)
        return row.getvalue()


def _format_cell(value: object) -> object:
    """Return a number as it is, and anything else as text that cannot run as a formula."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    text = strip_controls("; ".join(field_to_strings(value)))
    return f"'{text}" if _FORMULA_START.match(text) else text
