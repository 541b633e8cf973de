"""Join the blocks that a column break or a page break split in two."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from pulpie_cli.readers.pdf.layout import markers
from pulpie_cli.readers.pdf.layout.lines import join_words
from pulpie_cli.readers.pdf.layout.paragraphs import is_same_size
from pulpie_cli.readers.pdf.model import BlockType, Cell, Column, TextBlock, TextLine

_MAX_FLOATS = 60  # tables, captions and labels between the halves of a paragraph
_FLUSH_TOLERANCE = 0.4  # points
_LINE_PITCH = 1.2  # ems
_MAX_SIDEBAR_WIDTH = 0.4  # of the width of the text beside it
_PROSE = (BlockType.PARAGRAPH, BlockType.LIST_ITEM)


def join_across_breaks(columns: Iterable[list[TextBlock]], body_size: float) -> list[TextBlock]:
    """Return the blocks of all columns as one list, with each split block joined."""
    blocks: list[TextBlock] = []
    for column in filter(None, columns):
        if blocks and _try_join(blocks[-1], column[0]):
            del column[0]
        elif blocks:
            _join_past_floats(blocks, column, body_size)
        blocks += column
    return blocks


def _try_join(last: TextBlock, block: TextBlock) -> bool:
    """Append `block` to `last` if it is a continuation, and return whether it was."""
    if last.kind is block.kind is BlockType.TABLE:
        return _try_join_tables(last, block)
    if last.kind is block.kind is BlockType.CODE:
        last.lines += _move_below(last, block)
        return True
    if not _continues_paragraph(last, block):
        return False
    last.lines += block.lines
    last.is_last_line_full = block.is_last_line_full
    return True


def _continues_paragraph(last: TextBlock, block: TextBlock) -> bool:
    end, start = last.lines[-1], block.lines[0]
    is_prose = last.kind in _PROSE and block.kind is BlockType.PARAGRAPH
    if not (is_prose and is_same_size(end, start)):
        return False
    if not last.is_last_line_full or markers.is_bold(end) != markers.is_bold(start):
        return False
    ends_sentence = markers.SENTENCE_END.search(end.text)
    if start.text[0].islower() and not (ends_sentence and start.words[0].font.is_mono):
        return True
    if _is_caption(block) or _is_caption(last):
        return False
    if _either_is_sidebar(last.column, block.column):
        return False
    if not ends_sentence:
        return len(last.lines) > 1 or len(block.lines) > 1
    # In justified text, a paragraph seldom ends just at the margin.
    is_flush = len(last.lines) > 1 and abs(last.lines[-2].x1 - end.x1) < _FLUSH_TOLERANCE
    return is_flush and block.indent < 1 and not end.text.endswith(":")


def _either_is_sidebar(column: Column, other: Column) -> bool:
    narrow, wide = sorted((column.right - column.left, other.right - other.left))
    return column.layer is other.layer and narrow < _MAX_SIDEBAR_WIDTH * wide


def _join_past_floats(blocks: list[TextBlock], column: list[TextBlock], body_size: float) -> None:
    """Join a paragraph that a table or a figure interrupts at the bottom or top of a column."""
    before = blocks[: -_MAX_FLOATS - 1 : -1]
    # A part of the document may be in a smaller font than the body.
    nearest = next((block.lines[0].size for block in before if _is_running_text(block, 0)), 0)
    for size in (body_size, nearest):
        last, continuation = _skip_floats(before, size), _skip_floats(column[:_MAX_FLOATS], size)
        if not (last and continuation) or markers.SENTENCE_END.search(last.lines[-1].text):
            continue
        if continuation.lines[0].text[:1].islower() and _try_join(last, continuation):
            column.remove(continuation)
            return


def _skip_floats(blocks: list[TextBlock], body_size: float) -> TextBlock | None:
    """Return the first block that is not a float. Code and labels before a caption are floats."""
    lead = list(takewhile(lambda block: not _is_running_text(block, body_size), blocks))
    captions = [index for index, block in enumerate(lead) if _is_caption(block)]
    after = blocks[captions[-1] :] if captions else blocks
    return next((block for block in after if not _is_float(block, body_size)), None)


def _is_running_text(block: TextBlock, body_size: float) -> bool:
    is_long = len(block.lines) > 1 or block.is_last_line_full
    return block.kind in _PROSE and is_long and not _is_float(block, body_size)


def _is_caption(block: TextBlock) -> bool:
    return bool(markers.CAPTION.match(block.lines[0].text))


def _is_float(block: TextBlock, body_size: float) -> bool:
    return (
        block.kind is BlockType.TABLE or _is_caption(block) or block.lines[0].size < body_size - 1
    )


def _move_below(last: TextBlock, block: TextBlock) -> list[TextLine]:
    """Return the lines of `block` moved to just below `last`, with the same indentation."""
    dx = last.column.left - block.column.left
    dy = last.lines[-1].y + _LINE_PITCH * block.lines[0].size - block.lines[0].y
    return [
        replace(
            line,
            x0=line.x0 + dx,
            y=line.y + dy,
            words=[replace(word, x0=word.x0 + dx, x1=word.x1 + dx) for word in line.words],
        )
        for line in block.lines
    ]


def _try_join_tables(last: TextBlock, block: TextBlock) -> bool:
    """Append the rows of a continued table, without its repeated header."""
    rows, more = last.lines[0].rows, block.lines[0].rows
    if len(rows[0]) != len(more[0]):
        return False
    if _row_text(rows[0]) == _row_text(more[0]):
        more = more[1:]
    elif _is_bold_row(more[0]) and not _is_bold_row(rows[-1]):
        return False
    rows += more
    return True


def _row_text(row: list[Cell]) -> list[list[str]]:
    return [[join_words(line) for line in cell] for cell in row]


def _is_bold_row(row: list[Cell]) -> bool:
    return all(word.font.is_bold for cell in row for line in cell for word in line)
