"""What a page is made of, from words up to blocks. Lengths are in points, and y grows downward."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

Point = tuple[float, float]

_MID_LETTER = 0.3  # ems above the baseline


@dataclass(slots=True, eq=False)
class Font:
    is_bold: bool = False
    is_italic: bool = False
    is_mono: bool = False


@dataclass(slots=True, eq=False)
class Word:
    """Characters in one style, with no space between them."""

    text: str
    x0: float
    x1: float
    y: float
    """The baseline."""
    size: float
    font: Font
    is_spaced: bool = True
    """Whether a space comes before it."""
    link: str = ""
    shift: str = ""
    """`sup` or `sub`, if it is off its line's baseline."""
    note: int = 0
    """The number of the footnote that it refers to."""


class Box(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float

    def turned(self, turns: int) -> "Box":
        (x0, y0), (x1, y1) = upright(self.x0, self.y0, turns), upright(self.x1, self.y1, turns)
        return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


def upright(x: float, y: float, turns: int) -> Point:
    """A point of the file (y upward), as seen by a reader of text that is turned anticlockwise."""
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turns]


Cell = list[list[Word]]
"""The lines of a table's cell."""


@dataclass(slots=True, eq=False)
class Line:
    """Words on one baseline, or a whole table in the place of a line."""

    words: list[Word]
    x0: float
    x1: float
    y: float
    size: float
    order: int
    """Where the file has it among the page's text."""
    text: str = ""
    last_order: int = 0
    """Of its last part, if it was joined from several."""
    rows: list[list[Cell]] = field(default_factory=list)

    def share(self, has: Callable[[Word], object]) -> float:
        """The part of its characters that are in such words."""
        total = sum(len(word.text) for word in self.words)
        return sum(len(word.text) for word in self.words if has(word)) / (total or 1)


@dataclass(slots=True, eq=False)
class Sheet:
    """The text of a page that runs in one direction, turned upright."""

    page: int
    """Counted from 0."""
    box: Box
    words: list[Word]
    """In the file's order."""
    rules: list[Box] = field(default_factory=list)
    dots: list[Box] = field(default_factory=list)
    """Small drawings, which may be bullets."""
    lines: list[Line] = field(default_factory=list)
    """Stretches of text with no wide gap in them, and ruled tables."""


@dataclass(slots=True, eq=False)
class Column:
    """Lines that are read from top to bottom."""

    lines: list[Line]
    left: float
    right: float
    sheet: Sheet
    is_whole_width: bool


class Kind(Enum):
    PARAGRAPH = auto()
    HEADING = auto()
    ITEM = auto()
    ENTRY = auto()
    """Of a table of contents or an index."""
    CODE = auto()
    TABLE = auto()


@dataclass(slots=True, eq=False)
class Block:
    kind: Kind
    lines: list[Line]
    column: Column
    """Where it starts."""
    level: int = 0
    """Of a heading."""
    is_open: bool = False
    """Whether its last line is full, so that more may follow."""

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def indent(self) -> float:
        return self.lines[0].x0 - self.column.left


class Bookmark(NamedTuple):
    """An entry of the file's outline."""

    title: str
    depth: int
    page: int


def middle_of(text: Word | Line) -> float:
    """The height that passes through its small letters."""
    return text.y - _MID_LETTER * text.size


def commonest(weighted: Iterable[tuple[float, int]], default: float = 0) -> float:
    """The value whose weights have the greatest sum."""
    totals: dict[float, int] = {}
    for value, weight in weighted:
        totals[value] = totals.get(value, 0) + weight
    return max(totals, key=totals.__getitem__, default=default)
