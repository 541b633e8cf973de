"""Giving the page its one top heading, and every other heading its level."""

import re
from dataclasses import dataclass

from pulpie_cli.document import Anchor
from pulpie_cli.markdown.elements.headings import close_safely
from pulpie_cli.markdown.escaping import escape
from pulpie_cli.markdown.marks import HEADING
from pulpie_cli.markdown.writer import Block, Heading, Kind, join
from pulpie_cli.text import one_line

UNTITLED = "Untitled"
_DEEPEST = 6
_MOST_TEXT_ABOVE_TITLE = 300  # Room for a date, a byline and a category.
_HEADINGS_TRIED = 3
_TARGET = re.compile(r"\]\([^)]*\)")
_NOT_WORD = re.compile(r"\W+")


@dataclass(frozen=True, slots=True)
class Rendered:
    markdown: str
    title: str
    """The text of the first line's heading."""
    anchors: tuple[Anchor, ...]


def assemble(blocks: list[Block], headings: list[Heading], title: str) -> Rendered:
    """The page under its own title if it shows one, else under `title`."""
    title = one_line(title)
    if found := _own_title(blocks, headings, title):
        top, top_block = headings.pop(found[0]), blocks.pop(found[1])
    else:
        top = Heading(1, title or UNTITLED, [], is_definition=False, is_nested=False)
        top_block = Block(Kind.HEADING, f"{HEADING} {close_safely(escape(top.text))}")

    text = "\n\n".join(filter(None, (top_block.text, join(blocks))))
    written: list[str] = []
    anchors: list[Anchor] = []
    line = shift = 0
    for heading, rest in zip([top, *headings], text.split(HEADING)[1:], strict=True):
        if heading is not top and heading.level == 1:
            shift = 1
        written += "#" * (1 if heading is top else min(heading.level + shift, _DEEPEST)), rest
        if not heading.is_nested:  # An anchor's line would break the list or quote around it.
            anchors += [Anchor(line, name) for name in heading.ids]
        line += rest.count("\n")
    return Rendered("".join(written) + "\n", top.text, tuple(anchors))


def _own_title(blocks: list[Block], headings: list[Heading], title: str) -> tuple[int, int] | None:
    """Where the page's title is, among the headings and among the blocks."""
    candidates = [index for index, heading in enumerate(headings) if not heading.is_nested]
    places = [index for index, block in enumerate(blocks) if block.kind is Kind.HEADING]
    levels = [heading.level for heading in headings]
    for index, place in list(zip(candidates, places, strict=True))[:_HEADINGS_TRIED]:
        heading = headings[index]
        if heading.is_definition or not heading.text:
            continue
        above = sum(len(_TARGET.sub("", block.text)) for block in blocks[:place])
        leads = above <= _MOST_TEXT_ABOVE_TITLE
        is_top, is_alone = heading.level == min(levels), levels.count(heading.level) == 1
        words, named = _words(heading.text), _words(title)
        if heading.level == 1:
            is_title = leads or is_alone or words in named
        else:
            echoes = named.startswith(words) or not title
            is_title = leads and (
                words == named or (is_top and (echoes or (is_alone and not above)))
            )
        if is_title:
            return index, place
    return None


def _words(text: str) -> str:
    return f" {_NOT_WORD.sub(' ', text.casefold()).strip()} "
