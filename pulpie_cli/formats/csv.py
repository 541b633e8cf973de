"""A header, then a row for each page."""

import csv
import io
import re

from pulpie_cli.extract.metadata import FIELDS
from pulpie_cli.formats.base import Converted, Format
from pulpie_cli.formats.fields import as_texts, fields_of
from pulpie_cli.text.strings import strip_controls

# Some spreadsheets trim a cell first, and some take the full-width signs for the ordinary ones.
_STARTS_FORMULA = re.compile(r"\t|[\s\ufeff]*[=+\-@＝＋－＠]")


class Csv(Format):
    media_type = "text/csv"

    @property
    def _columns(self) -> list[str]:
        return list(dict.fromkeys(["source", *(self.options.fields or FIELDS), "markdown"]))

    @property
    def opening(self) -> str:
        return ",".join(self._columns) + "\n"

    def text(self, page: Converted) -> str:
        fields = {**fields_of(page), "markdown": page.markdown}
        row = io.StringIO()
        writer = csv.writer(row, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        writer.writerow(_cell(fields.get(column, "")) for column in self._columns)
        return row.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    text = strip_controls("; ".join(as_texts(value)))
    return f"'{text}" if _STARTS_FORMULA.match(text) else text
