"""Directives for tables: `table`, `list-table` and `csv-table`."""

import csv
import io
import re
import textwrap
from collections.abc import Sequence

from pulpie_cli.readers.rst.syntax import Directive
from pulpie_cli.readers.rst.translator import DirectiveRule, Translator, bold_line_html

_BULLET = re.compile(r"^[-*+](?: |$)", re.MULTILINE)
_DELIMITERS = {"tab": "\t", "space": " "}


def table_html(rows: Sequence[Sequence[str]], header_rows: int) -> str:
    """Return a table of cells that are HTML."""
    written = []
    for number, row in enumerate(rows):
        tag = "th" if number < header_rows else "td"
        written.append(f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in row)}</tr>")
    return f"<table>{''.join(written)}</table>"


def _caption(directive: Directive, page: Translator) -> str:
    title = page.inline(directive.argument)
    page.close_labels(title)
    return bold_line_html(title)


def _table(directive: Directive, page: Translator) -> str:
    return _caption(directive, page) + page.blocks(directive.content)


def _list_table(directive: Directive, page: Translator) -> str:
    caption = _caption(directive, page)
    rows = [_split_items(row) for row in _split_items(directive.content)]
    if not rows or not all(rows):
        return caption + page.blocks(directive.content)
    cells = [[page.blocks(cell) for cell in row] for row in rows]
    return caption + table_html(cells, directive.number("header-rows"))


def _split_items(text: str) -> list[str]:
    """Return the text of each item of a bulleted list, in reST or Markdown."""
    items = _BULLET.split(textwrap.dedent(text))[1:]
    return [textwrap.dedent(f"  {item}").strip("\n") for item in items]


def _csv_table(directive: Directive, page: Translator) -> str:
    caption, options, text = _caption(directive, page), directive.options, directive.content
    if "file" in options:
        file = page.read_file(options["file"])
        text = file[1] if file else ""
    delimiter = _DELIMITERS.get(options.get("delim", ""), options.get("delim", ","))
    try:
        header = _read_rows(options.get("header", "").replace("\n", " "), ",", '"')
        rows = _read_rows(textwrap.dedent(text), delimiter, options.get("quote", '"'))
    except (csv.Error, TypeError, ValueError):
        return caption + page.blocks(text)
    cells = [[page.blocks(cell.strip()) for cell in row] for row in header + rows]
    return caption + table_html(cells, len(header) + directive.number("header-rows"))


def _read_rows(text: str, delimiter: str, quote: str) -> list[list[str]]:
    lines = io.StringIO(text, newline="")
    rows = csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True)
    return [row for row in rows if row]


TABLE_DIRECTIVES: dict[str, DirectiveRule] = {
    "csv-table": _csv_table,
    "list-table": _list_table,
    "flat-table": _list_table,
    "table": _table,
}
