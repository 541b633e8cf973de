"""Read and write references to a sheet's cells, such as `B2`. Rows and columns count from 0."""

import re
from functools import lru_cache, reduce
from string import ascii_uppercase

from pulpie_cli.readers.office.grid import Cell

_CELL_REFERENCE = re.compile(r"([A-Z]{1,3})\$?([0-9]{1,7})")


def parse_cell_references(text: str) -> list[Cell]:
    """Return the cell of a reference, or the corners of a range such as `$A$1:$B$4`."""
    return [(int(row) - 1, parse_column(letters)) for letters, row in _CELL_REFERENCE.findall(text)]


@lru_cache(maxsize=1024)
def parse_column(letters: str) -> int:
    """Return the index of a column such as `AB`."""
    return reduce(lambda number, letter: number * 26 + ord(letter) - ord("A") + 1, letters, 0) - 1


def format_cell_reference(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        column, digit = divmod(column, len(ascii_uppercase))
        letters, column = ascii_uppercase[digit] + letters, column - 1
    return f"{letters}{row + 1}"
