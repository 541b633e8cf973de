"""The part of a page that is on the screen."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate
from urllib.parse import unquote

from rich.text import Text

from pulpie_cli.cli.terminal.typesetter import Typesetter
from pulpie_cli.text.blocks import parse_markdown

# What may stand between two words of a phrase: a link's number, a line's end, a margin.
_BETWEEN_WORDS = r"(?:\[\d+\])?[\s▌↪]+"
_LINES_ABOVE_MATCH = 2


class View:
    def __init__(self, markdown: str, width: int, height: int) -> None:
        self._blocks = parse_markdown(markdown)
        self._sought = ""
        self.height = height
        self.top = 0
        self._set(width)

    def _set(self, width: int) -> None:
        self._width = width
        self._typesetter = Typesetter(width)
        self._lines = list(self._typesetter.lines(self._blocks))
        self._offsets = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self.links = self._typesetter.links.addresses
        self._match(self._sought)

    def resize(self, width: int, height: int) -> None:
        """The block at the top stays there."""
        self.height = height
        if width != self._width:
            starts = self._typesetter.starts
            block = bisect_right(starts, self.top) - 1
            within = (self.top - starts[block]) if starts else 0
            self._set(width)
            bounds = [*self._typesetter.starts, len(self._lines)]
            self.top = max(0, min(bounds[block] + within, bounds[block + 1] - 1))

    def scroll(self, lines: int) -> None:
        """A jump to a fragment may have gone past the last full screen; this goes no further."""
        furthest = max(self.top, len(self._lines) - self.height)
        self.top = max(0, min(self.top + lines, furthest))

    def line_of(self, fragment: str) -> int | None:
        """Where a URL's fragment leads, if the page has it."""
        targets = self._typesetter.targets
        return targets.get(unquote(fragment), targets.get(fragment)) if fragment else 0

    @property
    def percent(self) -> int:
        return min(100, 100 * (self.top + self.height) // max(1, len(self._lines)))

    def find(self, sought: str) -> str:
        """Go to the first match from the top of the screen on. Returns what to tell the user."""
        self._match(sought)
        return self._go_to(bisect_left(self._matches, (self._offsets[self.top], 0)))

    def find_next(self, step: int) -> str:
        return self._go_to(self._current + step)

    def _match(self, sought: str) -> None:
        self._sought, self._current = sought, -1
        self._matches: list[tuple[int, int]] = []
        if words := sought.split():
            pattern = re.compile(_BETWEEN_WORDS.join(map(re.escape, words)), re.IGNORECASE)
            text = "\n".join(line.plain for line in self._lines)
            self._matches = [found.span() for found in pattern.finditer(text)]

    def _go_to(self, match: int) -> str:
        if not self._matches:
            return f"Not found: {self._sought}" if self._sought else "Press / to find text."
        self._current = match % len(self._matches)
        line = bisect_right(self._offsets, self._matches[self._current][0]) - 1
        if not self.top <= line < self.top + self.height:
            self.top = max(0, line - min(_LINES_ABOVE_MATCH, self.height - 1))
        return f"Match {self._current + 1} of {len(self._matches)}; n for the next, N to go back."

    def visible(self) -> list[Text]:
        """Exactly `height` lines."""
        stop = min(self.top + self.height, len(self._lines))
        lines = [self._marked(index) for index in range(self.top, stop)]
        return lines + [Text()] * (self.height - len(lines))

    def _marked(self, index: int) -> Text:
        line, (start, stop) = self._lines[index].copy(), self._offsets[index : index + 2]
        first = bisect_right(self._matches, start, key=lambda match: match[1])
        for at in range(first, bisect_left(self._matches, (stop, 0))):
            left, right = self._matches[at]
            style = "reverse bold yellow" if at == self._current else "reverse"
            line.stylize(style, max(0, left - start), right - start)
        return line
