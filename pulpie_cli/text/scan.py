"""Finding the links and headings of Markdown, and never those that only stand in its code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pulpie_cli.text.fences import LINE_PREFIX, spans_outside_fences
from pulpie_cli.text.layout import line_starts

_HEADING = re.compile(rf"^({LINE_PREFIX})#{{1,6}} +(.*)", re.MULTILINE)

_DESTINATION = r"<[^<>\n]*+>|(?:[^\s()\\]++|\\.|\((?:[^\s()\\]|\\.)*+\))++"
_DEFINITION = re.compile(rf"\]:\s*({_DESTINATION})")
_INLINE = r"""
    \\.
    | `(?P<ticks>`*+) (?: (?: [^`{line_end}]++ | (?!`(?P=ticks)(?!`))`++ )*+ `(?P=ticks) )?
    | <code>[^<]*+ | \$[^\s$`]++\$
    | \[
    | \] (?: \(\s*+ (?P<destination>{destination}) (?=\s*\)|\s+["'(]) )?
"""
# The renderer keeps a paragraph on one line; other writers wrap, even within a code span.
_IN_LINE = re.compile(_INLINE.format(line_end=r"\n", destination=_DESTINATION), re.VERBOSE)
_IN_BLOCK = re.compile(_INLINE.format(line_end="", destination=_DESTINATION), re.VERBOSE)


class Link(NamedTuple):
    """Where a link's destination stands."""

    start: int
    end: int
    is_image: bool = False


class HeadingLine(NamedTuple):
    start: int
    margin: str
    """The marks of the lists and quotes that it is in."""
    text: str


def rendered_headings(markdown: str) -> Iterator[HeadingLine]:
    """The headings of what our renderer wrote."""
    for start, end in spans_outside_fences(markdown):
        for found in _HEADING.finditer(markdown, start, end):
            yield HeadingLine(found.start(), found[1], found[2])


def rendered_links(markdown: str) -> Iterator[Link]:
    """The links of what our renderer wrote. It fences all code, so no parser is needed."""
    for start, end in spans_outside_fences(markdown):
        yield from _links(_IN_LINE, markdown, start, end)


def any_links(markdown: str) -> Iterator[Link]:
    """The links of anyone's Markdown, at many times the cost."""
    from pulpie_cli.text.parser import create_parser

    parser = create_parser()
    parser.options["inline_definitions"] = True
    lines = line_starts(markdown)
    done = 0
    for token in parser.disable(["inline", "text_join"]).parse(markdown):
        # The cells of a table's row all name the row's line.
        if token.type in ("inline", "definition") and token.map and token.map[0] >= done:
            start, end, done = lines[token.map[0]], lines[token.map[1]], token.map[1]
            if token.type == "inline":
                yield from _links(_IN_BLOCK, markdown, start, end)
            elif token.meta["label"][0] != "^" and (to := _DEFINITION.search(markdown, start, end)):
                yield Link(*to.span(1))


def _links(inline: re.Pattern[str], markdown: str, start: int, end: int) -> Iterator[Link]:
    opened: list[int] = []
    for token in inline.finditer(markdown, start, end):
        mark = markdown[token.start()]
        if mark == "[":
            opened.append(token.start())
        elif mark == "]" and opened:
            at = opened.pop()
            if token["destination"]:
                before = markdown[max(at - 2, 0) : at]
                yield Link(*token.span("destination"), before.endswith("!") and before != "\\!")
