"""Group the lines of a column into paragraphs, list items and code blocks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from pulpie_cli.readers.pdf.characters import RIGHT_TO_LEFT
from pulpie_cli.readers.pdf.layout import markers
from pulpie_cli.readers.pdf.model import BlockType, Column, TextBlock, TextLine

# In ems.
_MAX_CODE_PITCH = 4.0
_MIN_INDENT = 0.6
MAX_FIRST_LINE_INDENT = 5.0
_MIN_SPARE_ROOM = 1.0
_FLUSH_TOLERANCE = 0.15
_MIN_TAB = 2.5

_SIZE_TOLERANCE = 0.06  # of the font size
_CODE_SIZE_TOLERANCE = 0.2
_MIN_RAGGED_LINE = 0.6  # of the column's width

# In ems. A pitch is the distance from one baseline to the next.
_DEFAULT_PITCH = 1.25
_MIN_PITCH = 0.9
_MAX_PITCH = 2.5
_LOOSE_PITCH = 1.7  # If a font size usually has a wider pitch, its lines may all stand alone.
_MIN_PARAGRAPH_GAP = 0.17
_MAX_GAP_FOR_SCRIPT = 0.45

_MID_SENTENCE_WEIGHT = 5  # A line that starts in mid-sentence is strong evidence of the pitch.
_MIN_WORDS_IN_LONG_LINE = 6
_MIN_FULL_LINE = 0.8  # of the column's width


class LineSpacing:
    """The distance between the lines of a paragraph, learned for each font size."""

    def __init__(self, columns: Sequence[Column], body_size: float) -> None:
        seen: defaultdict[float, Counter[float]] = defaultdict(Counter)
        for column in columns:
            for last, line in pairwise(column.lines):
                if pitch := _paragraph_pitch(last, line, column=column):
                    seen[line.size][pitch] += _MID_SENTENCE_WEIGHT if line.text[:1].islower() else 1
        self._pitches = {
            size: pitch
            for size, counts in seen.items()
            for pitch, weight in counts.most_common(1)
            if pitch < _LOOSE_PITCH or weight >= _MID_SENTENCE_WEIGHT
        }
        self._default_pitch = max(self._pitches.get(body_size, 0), _DEFAULT_PITCH)

    def split_runs(self, column: Column) -> Iterator[list[TextLine]]:
        """Yield the runs of lines that have no extra space between them."""
        lines, start, loose = column.lines, 0, set(_find_loose_lines(column))
        for index, (last, line) in enumerate(pairwise(lines), 1):
            if last.rows or line.rows or not (line in loose or self._is_tight(last, line)):
                yield lines[start:index]
                start = index
        if lines:
            yield lines[start:]

    def _is_tight(self, last: TextLine, line: TextLine) -> bool:
        size = max(last.size, line.size)
        extra = (line.y - last.y) / size - self._pitches.get(size, self._default_pitch)
        if extra <= _MIN_PARAGRAPH_GAP:
            return True
        # Browsers make room for superscripts and subscripts.
        has_script = any(word.script for word in (*last.words, *line.words[1:]))
        return (
            has_script
            and extra <= _MAX_GAP_FOR_SCRIPT
            and not markers.SENTENCE_END.search(last.text)
        )


def _paragraph_pitch(last: TextLine, line: TextLine, *, column: Column) -> float:
    """Return the pitch of two lines if they may be in one paragraph, and otherwise 0."""
    pitch = (line.y - last.y) / line.size
    is_full = last.x1 > column.left + _MIN_FULL_LINE * (column.right - column.left)
    is_plausible = line.size == last.size and is_full and _MIN_PITCH < pitch < _MAX_PITCH
    return round(pitch, 2) if is_plausible else 0


def _find_loose_lines(column: Column) -> Iterator[TextLine]:
    """Yield the lines of paragraphs with their own pitch, which a break in mid-sentence reveals."""
    pairs = pairwise(column.lines)
    for pitch, run in groupby(pairs, lambda pair: _paragraph_pitch(*pair, column=column)):
        line_pairs = list(run)
        if pitch and any(_breaks_sentence(*pair) for pair in line_pairs):
            yield from (line for _, line in line_pairs)


def _breaks_sentence(last: TextLine, line: TextLine) -> bool:
    if len(last.words) < _MIN_WORDS_IN_LONG_LINE or not line.words or abs(line.x0 - last.x0) > 1:
        return False
    font = line.words[0].font
    is_prose = font is last.words[-1].font and not font.is_mono
    is_cut = last.text[-1].isalpha() or last.text[-1] in ",،-"
    may_continue = line.text[0].islower() or bool(RIGHT_TO_LEFT.match(line.text))  # It has no case.
    return is_prose and is_cut and may_continue and not markers.list_marker(line)


def group_blocks(column: Column, spacing: LineSpacing) -> list[TextBlock]:
    """Return the blocks of one column. Headings are still paragraphs at this stage."""
    blocks: list[TextBlock] = []
    for run in spacing.split_runs(column):
        right = _find_right_margin(run, column)
        for line in run:
            block = blocks[-1] if blocks else None
            if block and _continues_block(block, line, right, is_tight=line is not run[0]):
                block.lines.append(line)
                if block.kind is BlockType.PARAGRAPH and markers.find_leader(line):
                    block.kind = BlockType.TOC_ENTRY
            else:
                blocks.append(block := TextBlock(_classify_line(line, column), [line], column))
            block.is_last_line_full = line.x1 > column.left + _MIN_FULL_LINE * (right - column.left)
    return blocks


def _find_right_margin(run: list[TextLine], column: Column) -> float:
    """Return the right margin of a run of lines. A quotation or an abstract has its own."""
    ends = sorted((line.x1 for line in run), reverse=True)
    is_justified = len(ends) > 2 and ends[0] - ends[1] < _FLUSH_TOLERANCE * run[0].size
    width = column.right - column.left
    is_long = (
        ends[0] - column.left > (_MIN_RAGGED_LINE / 2 if is_justified else _MIN_FULL_LINE) * width
    )
    return min(ends[0], column.right) if is_long and len(run) > 1 else column.right


def _classify_line(line: TextLine, column: Column) -> BlockType:
    if line.rows:
        return BlockType.TABLE
    is_at_edge = line.x1 > column.right - line.size
    if markers.find_leader(line) or (is_at_edge and markers.ends_in_page_number(line)):
        return BlockType.TOC_ENTRY
    if markers.is_code(line):
        return BlockType.CODE
    return BlockType.LIST_ITEM if markers.list_marker(line) else BlockType.PARAGRAPH


def is_same_size(last: TextLine, line: TextLine) -> bool:
    """Return whether two lines have the same font size, or a word of one has the other's.

    Inline code is often smaller than its sentence, and may be most of a line.
    """
    if abs(last.size - line.size) <= _SIZE_TOLERANCE * line.size:
        return True
    return any(word.size == last.size for word in line.words) or any(
        word.size == line.size and not word.script for word in last.words
    )


def _continues_block(block: TextBlock, line: TextLine, right: float, *, is_tight: bool) -> bool:
    last = block.lines[-1]
    if line.rows or block.kind in (BlockType.TABLE, BlockType.TOC_ENTRY):
        return False
    if block.kind is BlockType.CODE:
        return _continues_code(block, line, right, is_tight=is_tight)
    if not is_tight or not (is_same_size(last, line) or markers.is_code(line)):
        return False
    has_room = _has_room(last, line, right) or (
        markers.ends_in_label(last) and line.text[0].isupper()
    )
    if _starts_item(block, line, has_room) or not _is_aligned(block, line, has_room):
        return False
    if markers.is_code(line):
        return not has_room and not last.text.endswith(":")
    if _is_next_term(block, line) or (_has_tab(last) and _has_tab(line)):
        return False
    if markers.is_bold(last) != markers.is_bold(line):
        is_heading = len(block.lines) == 1 and markers.is_bold(last) and not line.text[0].islower()
        if is_heading or (has_room and not line.text[0].islower()):
            return False
    return not has_room or _is_mid_sentence(block, line, right)


def _continues_code(block: TextBlock, line: TextLine, right: float, *, is_tight: bool) -> bool:
    """Return whether a line continues a block of code, which may turn out to be a paragraph."""
    last = block.lines[-1]
    if markers.is_code(line):
        is_near = line.y - last.y < _MAX_CODE_PITCH * line.size
        return is_near and abs(last.size - line.size) < _CODE_SIZE_TOLERANCE * line.size
    if is_tight and len(block.lines) == 1 and not _has_room(last, line, right):
        block.kind = BlockType.PARAGRAPH  # It is prose whose first line is all inline code.
        return True
    # A comment may be in the body's font.
    is_within = line.x0 >= block.lines[0].x0 - 1 and line.x1 < right - line.size
    return is_tight and is_within and line.words[0].font.is_mono


def _has_room(last: TextLine, line: TextLine, right: float) -> bool:
    """Return whether the first word of `line` would have fitted on the line before."""
    end = next((a.x1 for a, b in pairwise(line.words) if b.has_space_before), line.x1)
    width = end - line.x0 if line.text[0] < "\u2e80" else line.size  # CJK breaks anywhere.
    return last.x1 + width + _MIN_SPARE_ROOM * line.size < right


def _starts_item(block: TextBlock, line: TextLine, has_room: bool) -> bool:
    marker = markers.list_marker(line)
    if not marker or marker in markers.BULLETS:
        return bool(marker)
    last = block.lines[-1]
    if block.kind is BlockType.LIST_ITEM:
        return (
            has_room
            or abs(line.x0 - markers.text_start(block.lines[0])) > 1
            or last.text[-1] in ".:;"
        )
    return (
        has_room
        or last.text.endswith(":")
        or (abs(line.x0 - last.x0) > _MIN_INDENT * line.size and len(block.lines) > 1)
    )


def _is_aligned(block: TextBlock, line: TextLine, has_room: bool) -> bool:
    """Return whether a line starts where the block's next line should."""
    last = block.lines[-1]
    offset = (line.x0 - last.x0) / line.size
    is_centered = abs((line.x0 + line.x1) - (last.x0 + last.x1)) < line.size
    if abs(offset) < _MIN_INDENT or (abs(line.x1 - last.x1) < _FLUSH_TOLERANCE and is_centered):
        return True
    ends_sentence = bool(markers.SENTENCE_END.search(last.text))
    if len(block.lines) > 1:
        return not ends_sentence and (is_centered or (line.text[0].islower() and not has_room))
    if offset < 0:  # The first line was indented.
        return not (block.kind is BlockType.LIST_ITEM and ends_sentence) and (
            offset > -MAX_FIRST_LINE_INDENT or not ends_sentence
        )
    is_hanging = any(abs(word.x0 - line.x0) < 1 for word in last.words[1:])
    return is_hanging or not (ends_sentence or has_room) or (is_centered and not ends_sentence)


def _is_mid_sentence(block: TextBlock, line: TextLine, right: float) -> bool:
    """Return whether a sentence continues after a short line, as beside an image or in a title."""
    last, left = block.lines[-1], block.column.left
    if markers.SENTENCE_END.search(last.text):
        return False
    is_long = (
        last.x1 - left > _MIN_RAGGED_LINE * (right - left)
        or len(last.words) >= _MIN_WORDS_IN_LONG_LINE
    )
    return last.text.endswith("-") or (is_long and line.text[0].islower())


def _is_next_term(block: TextBlock, line: TextLine) -> bool:
    """Return whether a line starts the next term of a definition list, in the same bold font."""
    first, font = block.lines[0], line.words[0].font
    is_alike = font.is_bold and font is first.words[0].font and abs(first.x0 - line.x0) < 1
    return is_alike and not markers.is_bold(line) and block.lines[-1].text.endswith(".")


def _has_tab(line: TextLine) -> bool:
    return any(b.x0 - a.x1 > _MIN_TAB * line.size for a, b in pairwise(line.words))
