"""Run the steps of layout analysis, from the words of all pages to the document's blocks.

Besides positions, the steps use the order of the content stream. A column is drawn whole before the
next, and a table cell by cell, which tells the two apart and shows where a row ends.
"""

from collections.abc import Sequence

from pulpie_cli.readers.pdf.layout.aligned_tables import extract_aligned_tables
from pulpie_cli.readers.pdf.layout.breaks import join_across_breaks
from pulpie_cli.readers.pdf.layout.columns import find_columns
from pulpie_cli.readers.pdf.layout.footnotes import extract_footnotes
from pulpie_cli.readers.pdf.layout.headings import mark_headings
from pulpie_cli.readers.pdf.layout.line_numbers import remove_line_numbers
from pulpie_cli.readers.pdf.layout.lines import (
    add_drawn_bullets,
    add_drawn_underscores,
    group_fragments,
    repair_listings,
)
from pulpie_cli.readers.pdf.layout.margins import remove_headers_and_footers
from pulpie_cli.readers.pdf.layout.markers import punctuate_list_numbers
from pulpie_cli.readers.pdf.layout.paragraphs import LineSpacing, group_blocks
from pulpie_cli.readers.pdf.layout.ruled_tables import extract_ruled_tables
from pulpie_cli.readers.pdf.model import Bookmark, TextBlock, TextLayer, TextLine, weighted_mode

# Prose counts for more towards the body's font size, or tables and labels might outweigh it.
_PROSE_WEIGHT = 5
_MIN_WORDS_IN_PROSE = 8  # per line


def analyze_layout(
    layers: Sequence[TextLayer], bookmarks: Sequence[Bookmark]
) -> tuple[list[TextBlock], list[list[TextLine]]]:
    """Return the blocks in reading order, and the lines of each footnote."""
    for layer in layers:
        add_drawn_underscores(layer.words, layer.rules)
        layer.lines = group_fragments(layer.words)
        add_drawn_bullets(layer.lines, layer.dots)
    body_size = _find_body_size([line for layer in layers for line in layer.lines])
    for layer in layers:
        extract_ruled_tables(layer)
    remove_line_numbers(layers)
    remove_headers_and_footers(layers, body_size)
    pages = find_columns(layers)
    footnotes: list[list[TextLine]] = []
    for page in pages:
        extract_footnotes(page, body_size, footnotes)
    columns = [column for page in pages for column in page]
    for column in columns:
        repair_listings(column)
        punctuate_list_numbers(column)
        extract_aligned_tables(column)
    spacing = LineSpacing(columns, body_size)
    blocks = join_across_breaks((group_blocks(column, spacing) for column in columns), body_size)
    mark_headings(blocks, bookmarks, body_size)
    return blocks, footnotes


def _find_body_size(lines: list[TextLine]) -> float:
    return weighted_mode(
        (line.size, len(line.text) * (_PROSE_WEIGHT if _is_prose(line) else 1)) for line in lines
    )


def _is_prose(line: TextLine) -> bool:
    return len(line.words) >= _MIN_WORDS_IN_PROSE and not line.words[0].font.is_mono
