"""Find the links and headings in Markdown, ignoring any that are inside code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pulpie_cli.text.fences import LINE_PREFIX, find_line, spans_outside_fences
from pulpie_cli.text.layout import line_starts

_HEADING = re.compile(rf"^({LINE_PREFIX})#{{1,6}} +(.*)", re.MULTILINE)

_DESTINATION = r"<[^<>\n]*+>|(?:[^\s()\\]++|\\.|\((?:[^\s()\\]|\\.)*+\))++"
_DEFINITION = re.compile(rf"\]:\s*({_DESTINATION})")
_INLINE = r"""
    \\.
    | `(?P<ticks>`*+) (?: (?: [^`{line_end}]++ | (?!`(?P=ticks)(?!`))`++ )*+ `(?P=ticks) )?
    | <code>[^<]*+ | <a\ id="[^"\n]*+ | \$[^\s$`]++\$
    | \[
    | \] (?: \(\s*+ (?P<destination>{destination}) (?=\s*\)|\s+["'(]) )?
"""
# The renderer keeps a paragraph on one line; other writers wrap, even within a code span.
_IN_LINE = re.compile(_INLINE.format(line_end=r"\n", destination=_DESTINATION), re.VERBOSE)
_IN_BLOCK = re.compile(_INLINE.format(line_end="", destination=_DESTINATION), re.VERBOSE)


class LinkSpan(NamedTuple):
    """The offsets of a link's destination."""

    start: int
    end: int
    is_image: bool = False


class HeadingLine(NamedTuple):
    """A heading, and the offset of its line."""

    start: int
    prefix: str
    """The markers and indentation of the lists and quotes that it is in."""
    text: str


def scan_rendered_headings(markdown: str) -> Iterator[HeadingLine]:
    """Yield the headings in Markdown that pulpie rendered."""
    for start, end in spans_outside_fences(markdown):
        position = start
        while match := find_line(_HEADING, markdown, position, end):
            yield HeadingLine(match.start(), match[1], match[2])
            position = match.end()


def scan_rendered_links(markdown: str) -> Iterator[LinkSpan]:
    """Yield the links in Markdown that pulpie rendered, which fences all of its code."""
    for start, end in spans_outside_fences(markdown):
        yield from _scan_inline(_IN_LINE, markdown, start, end)


def parse_links(markdown: str) -> Iterator[LinkSpan]:
    """Yield the links in any Markdown. This runs a parser, at many times the cost of a scan."""
    from pulpie_cli.text.parser import create_parser

    parser = create_parser()
    parser.options["inline_definitions"] = True
    lines = line_starts(markdown)
    next_line = 0
    for token in parser.disable(["inline", "text_join"]).parse(markdown):
        # The cells of a table's row all name the row's line.
        if token.type in ("inline", "definition") and token.map and token.map[0] >= next_line:
            start, end, next_line = lines[token.map[0]], lines[token.map[1]], token.map[1]
            if token.type == "inline":
                yield from _scan_inline(_IN_BLOCK, markdown, start, end)
            elif token.meta["label"][0] != "^" and (
                definition := _DEFINITION.search(markdown, start, end)
            ):
                yield LinkSpan(*definition.span(1))


def _scan_inline(
    inline: re.Pattern[str], markdown: str, start: int, end: int
) -> Iterator[LinkSpan]:
    opened: list[int] = []
    for token in inline.finditer(markdown, start, end):
        mark = markdown[token.start()]
        if mark == "[":
            opened.append(token.start())
        elif mark == "]" and opened:
            bracket = opened.pop()
            if token["destination"]:
                before = markdown[max(bracket - 2, 0) : bracket]
                yield LinkSpan(*token.span("destination"), before.endswith("!") and before != "\\!")
