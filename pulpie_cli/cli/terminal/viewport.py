"""Scrolling and text search within a rendered page."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate
from urllib.parse import unquote

from rich.text import Text

from pulpie_cli.cli.terminal.markdown import TerminalRenderer
from pulpie_cli.text.blocks import parse_markdown

# What rendering may put between two words of a phrase: a link's number, a line break, a prefix.
_WORD_GAP = r"(?:\[\d+\])?[\s▌↪]+"
_LINES_ABOVE_MATCH = 2


class Viewport:
    """The visible part of a page, with the matches of the last search."""

    def __init__(self, markdown: str, width: int, height: int) -> None:
        self._blocks = parse_markdown(markdown)
        self._query = ""
        self.height = height
        self.top = 0
        """The index of the first visible line."""
        self._render(width)

    @property
    def percent(self) -> int:
        """How far down the page the last visible line is."""
        return min(100, 100 * (self.top + self.height) // max(1, len(self._lines)))

    def visible_lines(self) -> list[Text]:
        """Return exactly `height` lines, with the matches highlighted."""
        stop = min(self.top + self.height, len(self._lines))
        lines = [self._highlight_matches(index) for index in range(self.top, stop)]
        return lines + [Text()] * (self.height - len(lines))

    def resize(self, width: int, height: int) -> None:
        """Change the size, keeping the same block at the top."""
        self.height = height
        if width != self._width:
            starts = self._renderer.block_starts
            block = bisect_right(starts, self.top) - 1
            line_in_block = (self.top - starts[block]) if starts else 0
            self._render(width)
            bounds = [*self._renderer.block_starts, len(self._lines)]
            self.top = max(0, min(bounds[block] + line_in_block, bounds[block + 1] - 1))

    def scroll(self, lines: int) -> None:
        """Scroll down, or up if `lines` is negative."""
        # A jump to an anchor may already have gone past the last full screen.
        max_top = max(self.top, len(self._lines) - self.height)
        self.top = max(0, min(self.top + lines, max_top))

    def find_anchor(self, fragment: str) -> int | None:
        """Return the line that a URL fragment points to, or None if the page lacks it."""
        anchors = self._renderer.anchor_lines
        return anchors.get(unquote(fragment), anchors.get(fragment)) if fragment else 0

    def search(self, query: str) -> str:
        """Go to the first match at or below the top line, and return a message for the user."""
        self._find_matches(query)
        return self._go_to_match(bisect_left(self._matches, (self._line_offsets[self.top], 0)))

    def search_again(self, step: int) -> str:
        """Go to the next (1) or previous (-1) match, and return a message for the user."""
        return self._go_to_match(self._current_match + step)

    def _render(self, width: int) -> None:
        self._width = width
        self._renderer = TerminalRenderer(width)
        self._lines = list(self._renderer.render(self._blocks))
        self._line_offsets = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self.links = self._renderer.links
        self._find_matches(self._query)

    def _find_matches(self, query: str) -> None:
        self._query, self._current_match = query, -1
        self._matches: list[tuple[int, int]] = []
        if words := query.split():
            pattern = re.compile(_WORD_GAP.join(map(re.escape, words)), re.IGNORECASE)
            text = "\n".join(line.plain for line in self._lines)
            self._matches = [match.span() for match in pattern.finditer(text)]

    def _go_to_match(self, index: int) -> str:
        if not self._matches:
            return f"Not found: {self._query}" if self._query else "Press / to find text."
        self._current_match = index = index % len(self._matches)
        line = bisect_right(self._line_offsets, self._matches[index][0]) - 1
        if not self.top <= line < self.top + self.height:
            self.top = max(0, line - min(_LINES_ABOVE_MATCH, self.height - 1))
        return f"Match {index + 1} of {len(self._matches)}; n for the next, N to go back."

    def _highlight_matches(self, line_index: int) -> Text:
        line = self._lines[line_index].copy()
        line_start, line_end = self._line_offsets[line_index : line_index + 2]
        first = bisect_right(self._matches, line_start, key=lambda match: match[1])
        for index in range(first, bisect_left(self._matches, (line_end, 0))):
            start, end = self._matches[index]
            style = "reverse bold yellow" if index == self._current_match else "reverse"
            line.stylize(style, max(0, start - line_start), end - line_start)
        return line
