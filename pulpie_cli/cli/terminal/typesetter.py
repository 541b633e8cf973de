"""Blocks as lines of styled text. Nothing of a page is ever read as Rich's markup."""

from collections.abc import Callable, Iterator
from functools import partial

from rich.text import Text

from pulpie_cli.cli.terminal import tables
from pulpie_cli.cli.terminal.code import highlighted
from pulpie_cli.cli.terminal.inline import Links
from pulpie_cli.cli.terminal.wrapping import indented, wrapped
from pulpie_cli.text import blocks
from pulpie_cli.text.blocks import MarkdownBlock
from pulpie_cli.text.slugs import Slugger

# Longer lines of prose are hard to read. Tables and code take the whole width.
_WIDEST_PROSE = 100
# Blocks are not indented any further once their lines are this short.
_NARROWEST = 12
_HEADING_STYLES = {1: "bold magenta", 2: "bold green"}


class Typesetter:
    """Sets one page at one width. Its attributes fill as `lines` is read."""

    def __init__(self, width: int, *, clickable: bool = False) -> None:
        self.links = Links(clickable=clickable)
        self.targets: dict[str, int] = {}
        """The line that each fragment leads to."""
        self.starts: list[int] = []
        """The line on which each block starts. There are as many at any width."""
        self._width = max(width, _NARROWEST)
        self._slugger = Slugger()
        self._count = 0

    def lines(self, page: list[MarkdownBlock]) -> Iterator[Text]:
        for line in self._blocks(page, self._width):
            self._count += 1
            yield line

    def _blocks(
        self, children: list[MarkdownBlock], width: int, *, tight: bool = False
    ) -> Iterator[Text]:
        needs_gap = False
        for block in children:
            if needs_gap and not (tight and isinstance(block, blocks.ListBlock)):
                yield Text()
            needs_gap = not isinstance(block, blocks.AnchorTarget)
            self.starts.append(self._count)
            yield from self._block(block, width)

    def _block(self, block: MarkdownBlock, width: int) -> Iterator[Text]:
        match block:
            case blocks.AnchorTarget(name):
                self.targets[name] = self._count
            case blocks.Heading():
                yield from self._heading(block, width)
            case blocks.Paragraph(spans):
                yield from wrapped(self.links.text(spans), min(width, _WIDEST_PROSE))
            case blocks.CodeBlock(code, language):
                yield from _code(highlighted(code, language), width)
            case blocks.MathBlock(tex):
                yield from _code(highlighted(tex, "tex"), width)
            case blocks.BlockQuote(children):
                bar = Text("▌ ", "blue")
                yield from _beside(bar, bar, width, lambda room: self._blocks(children, room))
            case blocks.Footnote(label, children):
                mark = Text(f"[^{label}] ", "magenta")
                yield from _beside(mark, None, width, lambda room: self._blocks(children, room))
            case blocks.ListBlock():
                yield from self._items(block, width)
            case blocks.Table(header, rows, alignments):
                cells = [[self.links.text(cell) for cell in row] for row in [header, *rows]]
                yield from tables.drawn(cells[0], cells[1:], alignments, width)
            case blocks.ThematicBreak():
                yield Text("─" * min(width, _WIDEST_PROSE), "dim")

    def _heading(self, heading: blocks.Heading, width: int) -> Iterator[Text]:
        words = "".join(span.plain for span in heading.spans if span.kind != "image")
        self.targets.setdefault(self._slugger(words), self._count)
        # The marks stay, since they show the level even with no colour, and a pager can seek them.
        text = Text.assemble(("#" * heading.level + " ", "dim"), self.links.text(heading.spans))
        text.stylize_before(_HEADING_STYLES.get(heading.level, "bold"))
        yield from wrapped(text, width)

    def _items(self, listed: blocks.ListBlock, width: int) -> Iterator[Text]:
        last = (listed.start or 0) + len(listed.items) - 1
        is_loose = any(map(_has_gaps, listed.items))
        for index, item in enumerate(listed.items):
            if index and is_loose:
                yield Text()
            number = f"{(listed.start or 0) + index:>{len(str(last))}}. "
            marker = Text("• " if listed.start is None else number, "blue")
            content = partial(self._blocks, item, tight=not is_loose)
            yield from _beside(marker, None, width, content)


def _has_gaps(item: list[MarkdownBlock]) -> bool:
    return sum(not isinstance(block, blocks.ListBlock) for block in item) > 1


def _beside(
    first: Text, rest: Text | None, width: int, content: Callable[[int], Iterator[Text]]
) -> Iterator[Text]:
    """`content`, in the room that a margin leaves. With too little, the margin goes above it."""
    if width - first.cell_len >= _NARROWEST:
        yield from indented(content(width - first.cell_len), first, rest)
    else:
        yield from wrapped(first, width)
        yield from content(width)


def _code(lines: list[Text], width: int) -> Iterator[Text]:
    for line in lines:
        yield from indented(wrapped(line, width - 2), Text("  "), Text("↪ ", "dim"))
