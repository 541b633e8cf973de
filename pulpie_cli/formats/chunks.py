"""Write each section of a page as a line of JSON, for a search index or a model's context."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from pulpie_cli.formats.base import ConvertedPage, Formatter, select_fields
from pulpie_cli.formats.json import to_json_line
from pulpie_cli.formats.window import Window, cut_to_window
from pulpie_cli.text.layout import Layout, OutlineHeading
from pulpie_cli.text.strings import estimate_tokens

DEFAULT_MAX_TOKENS = 512  # Many embedding models read no more than this.


class ChunksFormatter(Formatter):
    media_type = "application/x-ndjson"

    @property
    def page_window(self) -> Window:
        """The window without its token limit, which applies to each chunk and not to the page."""
        return replace(self.window, max_tokens=None)

    def format_page(self, page: ConvertedPage) -> str:
        metadata = select_fields(page.metadata, self.options.fields)
        optional_keys = {"metadata": metadata} if self.options.asks_for_metadata else {}
        chunks = split_into_chunks(page.markdown, self.window.max_tokens or DEFAULT_MAX_TOKENS)
        return "".join(
            to_json_line(
                {
                    "input": page.input,
                    "source": page.source,
                    "title": page.title,
                    "heading": " > ".join(chunk.path) or page.title,
                    "index": index,
                    "text": chunk.text,
                    "tokens": estimate_tokens(chunk.text),
                    **optional_keys,
                }
            )
            for index, chunk in enumerate(chunks)
        )


class Chunk(NamedTuple):
    path: tuple[str, ...]
    """The headings that the text is under, outermost first."""
    text: str


def split_into_chunks(markdown: str, max_tokens: int) -> Iterator[Chunk]:
    """Yield all of the text, a section at a time. A section over `max_tokens` is split."""
    layout, window = Layout(markdown), Window(max_tokens=max_tokens)
    for path, start, stop in _iter_sections(layout):
        while start < stop:
            text, end = cut_to_window(layout, start, stop, window)
            if layout.is_in_list(start):
                text = _dedent(text, starts_mid_line=markdown[start - 1 : start] == " ")
            if text.strip():
                yield Chunk(path, text.strip("\n"))
            start = end


def _iter_sections(layout: Layout) -> Iterator[tuple[tuple[str, ...], int, int]]:
    """Yield each section's heading path, start and end. A heading with no text joins the next."""
    path: list[OutlineHeading] = []
    start = text_start = 0
    for heading in layout.section_headings:
        if layout.markdown[text_start : heading.start].strip():
            yield tuple(parent.text for parent in path), start, heading.start
            start = heading.start
        path = [*(parent for parent in path if parent.level < heading.level), heading]
        text_start = heading.end
    yield tuple(parent.text for parent in path), start, len(layout.markdown)


def _dedent(text: str, *, starts_mid_line: bool) -> str:
    """Remove the indentation of lines cut off from their list item, which would read as code."""
    lines, margin = text.split("\n"), len(text)
    for index, line in enumerate(lines):
        if line.strip() and (index or not starts_mid_line):
            margin = min(margin, len(line) - len(line.lstrip(" ")))
            lines[index] = line[margin:]
    return "\n".join(lines)
