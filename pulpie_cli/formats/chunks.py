"""One JSON object a line for each section, for a search index or a model's context."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from pulpie_cli.formats.base import Converted, Format
from pulpie_cli.formats.fields import picked
from pulpie_cli.formats.json import as_json
from pulpie_cli.formats.window import Window, cut_to_window
from pulpie_cli.text.layout import Layout, OutlineHeading
from pulpie_cli.text.strings import estimate_tokens

# A page as chunks: all of its text, a section at a time, each within a budget of tokens.


class Chunk(NamedTuple):
    path: tuple[str, ...]
    """The headings that it is under, outermost first."""
    text: str


def chunks(markdown: str, max_tokens: int) -> Iterator[Chunk]:
    layout, window = Layout(markdown), Window(max_tokens=max_tokens)
    for path, start, stop in _sections(layout):
        while start < stop:
            text, end = cut_to_window(layout, start, stop, window)
            if layout.is_in_list(start):
                text = _outdented(text, is_line_broken=markdown[start - 1 : start] == " ")
            if text.strip():
                yield Chunk(path, text.strip("\n"))
            start = end


def _sections(layout: Layout) -> Iterator[tuple[tuple[str, ...], int, int]]:
    """A heading with no text of its own goes with the next section."""
    above: list[OutlineHeading] = []
    start = text_start = 0
    for heading in layout.section_headings:
        if layout.markdown[text_start : heading.start].strip():
            yield tuple(each.text for each in above), start, heading.start
            start = heading.start
        above = [*(each for each in above if each.level < heading.level), heading]
        text_start = heading.end
    yield tuple(each.text for each in above), start, len(layout.markdown)


def _outdented(text: str, *, is_line_broken: bool) -> str:
    """Parted from the items that they were in, indented lines would read as code."""
    lines, margin = text.split("\n"), len(text)
    for index, line in enumerate(lines):
        if line.strip() and (index or not is_line_broken):
            margin = min(margin, len(line) - len(line.lstrip(" ")))
            lines[index] = line[margin:]
    return "\n".join(lines)


# Many embedding models read no more than this.
DEFAULT_MAX_TOKENS = 512


class Chunks(Format):
    media_type = "application/x-ndjson"

    @property
    def page_window(self) -> Window:
        return replace(self.window, max_tokens=None)

    def text(self, page: Converted) -> str:
        metadata = picked(page.metadata, self.options.fields)
        more = {"metadata": metadata} if self.options.asks_for_metadata else {}
        found = chunks(page.markdown, self.window.max_tokens or DEFAULT_MAX_TOKENS)
        return "".join(
            as_json(
                {
                    "input": page.input,
                    "source": page.source,
                    "title": page.title,
                    "heading": " > ".join(chunk.path) or page.title,
                    "index": index,
                    "text": chunk.text,
                    "tokens": estimate_tokens(chunk.text),
                    **more,
                }
            )
            for index, chunk in enumerate(found)
        )
