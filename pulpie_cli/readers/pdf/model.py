"""The parts of a page, from words up to blocks. Lengths are in points, and y grows downward."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

Point = tuple[float, float]
Color = tuple[int, int, int]

_HALF_X_HEIGHT = 0.3  # ems above the baseline


@dataclass(slots=True, eq=False)
class Font:
    """The traits of a font that affect the Markdown. Fonts are compared by identity."""

    is_bold: bool = False
    is_italic: bool = False
    is_mono: bool = False
    is_field_value: bool = False
    """Whether this is the font of something that was entered in a form."""


class Paint(NamedTuple):
    """How a word or a shape is painted."""

    graphic: int
    """PDFium's handle of the page object that draws it."""
    color: Color | None
    """None if it is transparent, or not painted."""


@dataclass(slots=True, eq=False)
class Word:
    """A run of characters in one style, with no space between them."""

    text: str
    x0: float
    x1: float
    y: float
    """The baseline."""
    size: float
    font: Font
    has_space_before: bool = True
    paint: Paint = Paint(0, (0, 0, 0))
    link: str = ""
    is_struck: bool = False
    script: str = ""
    """`sup` for a superscript, `sub` for a subscript, and otherwise empty."""
    footnote: int = 0
    """The number of the footnote that this word refers to, or 0."""


class Rect(NamedTuple):
    """An axis-aligned rectangle."""

    x0: float
    y0: float
    x1: float
    y1: float

    def overlaps(self, other: "Rect") -> bool:
        return (
            self.x0 < other.x1 and other.x0 < self.x1 and self.y0 < other.y1 and other.y0 < self.y1
        )

    def rotate(self, turns: int) -> "Rect":
        """Return this rectangle, given in the file's coordinates, as `rotate_point` maps it."""
        if not turns and self.x0 <= self.x1 and self.y0 <= self.y1:  # Nearly always.
            return Rect(self.x0, -self.y1, self.x1, -self.y0)
        x0, y0 = rotate_point(self.x0, self.y0, turns)
        x1, y1 = rotate_point(self.x1, self.y1, turns)
        return Rect(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


def rotate_point(x: float, y: float, turns: int) -> Point:
    """Map a point of the file (y upward) to coordinates in which rotated text is upright.

    `turns` is the rotation of the text, in quarter turns anticlockwise.
    """
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turns]


Cell = list[list[Word]]
"""A table cell: the words of each of its lines."""


@dataclass(slots=True, eq=False)
class TextLine:
    """The words on one baseline, or a whole table that takes the place of a line."""

    words: list[Word]
    x0: float
    x1: float
    y: float
    size: float
    order: int
    """The position of this line in the page's content stream."""
    text: str = ""
    last_order: int = 0
    """The position of its last fragment, if it was joined from several."""
    rows: list[list[Cell]] = field(default_factory=list)
    """The rows of a table, which has no `words`. Empty for a line of text."""

    def fraction_where(self, predicate: Callable[[Word], object]) -> float:
        """Return the fraction of the line's characters that are in words matching `predicate`."""
        total = sum(len(word.text) for word in self.words)
        return sum(len(word.text) for word in self.words if predicate(word)) / (total or 1)


@dataclass(slots=True, eq=False)
class TextLayer:
    """The text of one page that runs in one direction, rotated upright."""

    page: int
    """The page's index, from 0."""
    box: Rect
    words: list[Word]
    """In the order of the content stream."""
    rules: list[Rect] = field(default_factory=list)
    dots: list[Rect] = field(default_factory=list)
    """Small drawings, which may be bullets."""
    lines: list[TextLine] = field(default_factory=list)
    """Line fragments, which have no wide gap in them, and ruled tables."""


@dataclass(slots=True, eq=False)
class Column:
    """Lines that are read from top to bottom."""

    lines: list[TextLine]
    left: float
    right: float
    layer: TextLayer
    is_full_width: bool


class BlockType(Enum):
    PARAGRAPH = auto()
    HEADING = auto()
    LIST_ITEM = auto()
    TOC_ENTRY = auto()
    """An entry of a table of contents or an index."""
    CODE = auto()
    TABLE = auto()


@dataclass(slots=True, eq=False)
class TextBlock:
    """Consecutive lines that form one paragraph, heading, list item, code block or table."""

    kind: BlockType
    lines: list[TextLine]
    column: Column
    """The column in which the block starts."""
    level: int = 0
    """The level of a heading."""
    is_last_line_full: bool = False
    """Whether the last line nearly reaches the margin, so that the text may continue."""

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def indent(self) -> float:
        return self.lines[0].x0 - self.column.left


class FieldValue(NamedTuple):
    """What was entered in a field of a form."""

    box: Rect
    text: str
    is_check_box: bool = False


class Bookmark(NamedTuple):
    """An entry of the file's outline."""

    title: str
    depth: int
    page: int


def midline(text: Word | TextLine) -> float:
    """Return the y that passes through the middle of the lower-case letters."""
    return text.y - _HALF_X_HEIGHT * text.size


def weighted_mode(weighted: Iterable[tuple[float, int]], default: float = 0) -> float:
    """Return the value whose weights have the greatest sum."""
    totals: dict[float, int] = {}
    for value, weight in weighted:
        totals[value] = totals.get(value, 0) + weight
    return max(totals, key=totals.__getitem__, default=default)
