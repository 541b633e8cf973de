"""Tables."""

from selectolax.lexbor import LexborNode


def is_data_table(table: LexborNode) -> bool:
    """Whether the table holds a grid of data, rather than the layout of a page."""
    return len(table.css("table, h1, h2, h3")) == 1 and len(table.css("tr")) > 1
