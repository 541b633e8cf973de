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
        above = sum(
            len(_TARGET.sub("", text)) for kind, text in blocks[:place] if kind is not Kind.RULE
        )
        if _is_title(heading, title, above, levels):
            return index, place
    return None


def _is_title(heading: Heading, title: str, above: int, levels: list[int]) -> bool:
    """`above` is the length of the text before the heading; `levels` are those of all headings."""
    words, named = _words(heading.text), _words(title)
    is_alone = levels.count(heading.level) == 1
    if heading.level == 1:
        shared = set(words.split()) & set(named.split())
        return is_alone or not title or 2 * len(shared) >= len(set(words.split()))
    if above > _MOST_TEXT_ABOVE_TITLE or 1 in levels:
        return False
    is_top = heading.level == min(levels)
    return words == named or (is_top and (named.startswith(words) or (is_alone and not above)))


def _words(text: str) -> str:
    return f" {_NOT_WORD.sub(' ', text.casefold()).strip()} "
