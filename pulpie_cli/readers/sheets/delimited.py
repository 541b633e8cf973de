"""CSV and TSV, with whichever separator the rows agree on."""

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
from pulpie_cli.readers.office.grid import Grid
from pulpie_cli.readers.text import decode_data

# The least likely inside a value come first, and win a tie: `1,5;2,5` is two numbers.
_SEPARATORS = "\t;|,"
_EXCEL_HINT = re.compile(r'"?sep=([^"\n ])"?\n', re.IGNORECASE)
_NO_QUOTE = "\0"  # No decoded text holds a control character.
_SAMPLED_CHARS, _SAMPLED_ROWS = 200_000, 200
_FEWEST_SPLIT = 0.3  # Of the rows. With fewer, the file has one column.

csv.field_size_limit(2**31 - 1)  # Else a cell of over 131,072 characters is an error.


def read(resource: Resource, options: ExtractOptions, also: Include) -> Document:
    text = decode_data(resource)
    if hint := _EXCEL_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    else:
        separator = _separator(text[:_SAMPLED_CHARS])
    quote, warnings = '"', []
    if separator == "\t" and _is_unquoted_tsv(text):
        quote = _NO_QUOTE
    elif _has_unclosed_quote(text, separator):
        quote = _NO_QUOTE
        warnings.append("A quote opens and never closes, so all quotes are kept as text.")
    budget = SizeBudget(resource, options)
    _foresee(_rows(text, separator, quote), budget)
    html = _table(_rows(text, separator, quote), budget)
    return compose_with_title(html, resource, options, warnings=warnings, is_flat=True)


def _foresee(rows: Iterator[list[str]], budget: SizeBudget) -> None:
    """Counting the cells takes a twentieth of the time of keeping them."""
    size = 0
    for cells in filter(any, rows):
        size += NODE_BYTES + (len(cells) - cells.count("")) * CELL_BYTES
        budget.check(size)


def _table(rows: Iterator[list[str]], budget: SizeBudget) -> str:
    grid = Grid(budget)
    for row, cells in enumerate(rows):
        for column, cell in compress(enumerate(cells), cells):
            grid.put(row, column, cell)
    return grid.html()


def _rows(text: str, separator: str, quote: str = '"') -> Iterator[list[str]]:
    lines = io.StringIO(text)
    return csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)


def _separator(sample: str) -> str:
    def agreement(separator: str) -> float:
        widths = Counter(map(len, islice(filter(None, _rows(sample, separator)), _SAMPLED_ROWS)))
        split = [count for width, count in widths.items() if width > 1]
        return max(split) / widths.total() if sum(split) > _FEWEST_SPLIT * widths.total() else 0

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) else "\t"


def _is_unquoted_tsv(text: str) -> bool:
    """Most TSV has no quoting. Then its lines are equally wide, and its quotes do not pair up."""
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


def _has_unclosed_quote(text: str, separator: str) -> bool:
    """Then the last value would swallow the rest of the file, and a row that is added to it."""
    if '"' not in text:
        return False
    return deque(_rows(f"{text}\nend", separator), maxlen=1)[0] != ["end"]
