"""Giving the page its one top heading, and every other heading its level."""

import re
from dataclasses import dataclass

from pulpie_cli.core.document import Anchor
from pulpie_cli.html.render.headings import close_safely
from pulpie_cli.html.render.writer import Block, Heading, Kind, join
from pulpie_cli.text.escaping import escape
from pulpie_cli.text.marks import BLANK, HEADING
from pulpie_cli.text.strings import one_line

UNTITLED = "Untitled"
_DEEPEST = 6
_MOST_TEXT_ABOVE_TITLE = 300  # Room for a date, a byline and a category.
_HEADINGS_TRIED = 3
_TARGET = re.compile(r"\]\([^()]*\)")
_NOT_WORD = re.compile(r"\W+")


@dataclass(frozen=True, slots=True)
class Rendered:
    markdown: str
    title: str
    """The text of the first line's heading."""
    anchors: tuple[Anchor, ...]


def assemble(blocks: list[Block], headings: list[Heading], title: str) -> Rendered:
    """The page under its own title if it shows one, else under `title`."""
    title = one_line(title) or UNTITLED
    if found := _own_title(blocks, headings, title):
        top, first_line = headings.pop(found[0]), blocks.pop(found[1]).text.replace(HEADING, "#")
        title, anchors = _plain_text(top), [Anchor(0, name) for name in top.ids]
    else:
        first_line, anchors = f"# {close_safely(escape(title))}", []

    start, *rests = "\n\n".join(filter(None, (first_line, join(blocks)))).split(HEADING)
    written = [start]
    line, shift = start.count("\n"), 0
    for heading, rest in zip(headings, rests, strict=True):
        shift = shift or heading.level == 1
        written += "#" * min(heading.level + shift, _DEEPEST), rest
        if not heading.is_nested:  # An anchor's line would break the list or quote around it.
            anchors += [Anchor(line, name) for name in heading.ids]
        line += rest.count("\n")
    return Rendered("".join(written) + "\n", title, tuple(anchors))


def _own_title(blocks: list[Block], headings: list[Heading], title: str) -> tuple[int, int] | None:
    """Where the page's title is, among the headings and among the blocks."""
    candidates = [index for index, heading in enumerate(headings) if not heading.is_nested]
    places = [index for index, block in enumerate(blocks) if block.kind is Kind.HEADING]
    levels = [heading.level for heading in headings]
    for index, place in list(zip(candidates, places, strict=True))[:_HEADINGS_TRIED]:
        heading = headings[index]
        if heading.is_definition or not _plain_text(heading):
            continue
        above = sum(
            len(_TARGET.sub("", text)) for kind, text, _ in blocks[:place] if kind is not Kind.RULE
        )
        if _is_title(heading, title, above, levels):
            return index, place
    return None


def _plain_text(heading: Heading) -> str:
    pieces = (
        " " if inner.tag in ("br", "div", "p") else inner.text_content or ""
        for inner in heading.node.traverse(include_text=True)
    )
    return one_line("".join(pieces)).strip(BLANK)


def _is_title(heading: Heading, title: str, above: int, levels: list[int]) -> bool:
    """`above` is the length of the text before the heading; `levels` are those of all headings."""
    words, named = _words(_plain_text(heading)), _words(title)
    is_alone = levels.count(heading.level) == 1
    if heading.level == 1:
        shared = set(words.split()) & set(named.split())
        return is_alone or 2 * len(shared) >= len(set(words.split()))
    if above > _MOST_TEXT_ABOVE_TITLE or 1 in levels:
        return False
    is_top = heading.level == min(levels)
    return words == named or (is_top and (named.startswith(words) or (is_alone and not above)))


def _words(text: str) -> str:
    return f" {_NOT_WORD.sub(' ', text.casefold()).strip()} "
