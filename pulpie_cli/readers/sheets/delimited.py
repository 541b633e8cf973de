"""Read CSV and TSV, with the delimiter that gives most rows the same width."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import compress, islice

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.budget import CELL_BYTES, NODE_BYTES, SizeBudget
from pulpie_cli.readers.common.compose import compose_with_title
from pulpie_cli.readers.office.grid import SheetGrid
from pulpie_cli.readers.text import decode_data

# Those least likely inside a value come first and win a tie: `1,5;2,5` is two numbers.
_DELIMITERS = "\t;|,"
_EXCEL_SEP_LINE = re.compile(r'"?sep=([^"\n ])"?\n', re.IGNORECASE)
_NO_QUOTE = "\0"  # No decoded text holds a control character.
_SAMPLED_CHARS, _SAMPLED_ROWS = 200_000, 200
_MIN_SPLIT_SHARE = 0.3  # of the rows; with fewer, the file has one column

csv.field_size_limit(2**31 - 1)  # Otherwise a cell of over 131,072 characters is an error.


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    text = decode_data(resource)
    if sep_line := _EXCEL_SEP_LINE.match(text):
        delimiter, text = sep_line[1], text[sep_line.end() :]
    else:
        delimiter = _choose_delimiter(text[:_SAMPLED_CHARS])
    quote, warnings = '"', []
    if delimiter == "\t" and _is_unquoted_tsv(text):
        quote = _NO_QUOTE
    elif _has_unclosed_quote(text, delimiter):
        quote = _NO_QUOTE
        warnings.append("A quote opens and never closes, so all quotes are kept as text.")
    budget = SizeBudget(resource, options)
    _check_size(_parse_rows(text, delimiter, quote), budget)
    html = _render_table(_parse_rows(text, delimiter, quote), budget)
    return compose_with_title(html, resource, options, warnings=warnings, is_flat=True)


def _check_size(rows: Iterator[list[str]], budget: SizeBudget) -> None:
    """Refuse too many cells early: counting them takes a twentieth of the time of storing them."""
    size = 0
    for cells in filter(any, rows):
        size += NODE_BYTES + (len(cells) - cells.count("")) * CELL_BYTES
        budget.check(size)


def _render_table(rows: Iterator[list[str]], budget: SizeBudget) -> str:
    grid = SheetGrid(budget)
    for row, cells in enumerate(rows):
        for column, cell in compress(enumerate(cells), cells):
            grid.put(row, column, cell)
    return grid.render()


def _parse_rows(text: str, delimiter: str, quote: str = '"') -> Iterator[list[str]]:
    lines = io.StringIO(text)
    return csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True)


def _choose_delimiter(sample: str) -> str:
    """Return the delimiter that gives most rows the same width, or a tab for a single column."""

    def agreement(delimiter: str) -> float:
        """Return the share of rows that have the commonest width above 1."""
        rows = list(islice(filter(None, _parse_rows(sample, delimiter)), _SAMPLED_ROWS))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if widths.total() <= _MIN_SPLIT_SHARE * len(rows):
            return 0
        return max(widths.values()) / len(rows)

    best = max(_DELIMITERS, key=agreement)
    return best if agreement(best) else "\t"


def _is_unquoted_tsv(text: str) -> bool:
    """Return whether quotes in TSV are plain text, as in most TSV.

    Then all lines have the same number of tabs, and the quotes do not pair up within a line.
    """
    if '"' not in text:
        return False
    widths = Counter(line.count("\t") for line in io.StringIO(text) if line != "\n")
    if len(widths) > 1 or 0 in widths:
        return False
    rows = csv.reader(io.StringIO(text), delimiter="\t", strict=True)
    try:
        return sum(map(bool, rows)) < widths.total()
    except csv.Error:
        return True


def _has_unclosed_quote(text: str, delimiter: str) -> bool:
    """Return whether a quote never closes, in which case it swallows a row added at the end."""
    if '"' not in text:
        return False
    return deque(_parse_rows(f"{text}\nend", delimiter), maxlen=1)[0] != ["end"]
