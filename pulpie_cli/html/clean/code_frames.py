"""What stands around a code block and is no part of it: line numbers, a toolbar, a second copy."""

import re
from collections.abc import Iterator
from itertools import pairwise

from selectolax.lexbor import LexborNode

from pulpie_cli.html.clean.languages import KNOWN, synonyms
from pulpie_cli.html.nodes import (
    ancestors,
    attribute,
    child_elements,
    classes,
    create_element,
    detach,
    next_sibling,
    previous_sibling,
    short_text,
)
from pulpie_cli.text.html_tags import name_set

BOX_TAGS = name_set("div figure span header figcaption")

_WRAPPERS_TRIED = 3
_GUTTER_TAGS = name_set("td div span pre ul ol code")
_GUTTER_NAME = re.compile(r"gutter|line-?n|\bgl\b|^lines$", re.IGNORECASE)
_LINE_NUMBER = re.compile(r"\d{1,9}")
_NODES_A_NUMBER = 6
_CELLS_IN_NUMBERED_ROW = 2
_TOOLBAR_WORDS = name_set("copy copied copied! code to clipboard")
_NODES_IN_TOOLBAR = 30
_CELL_PROMPT = re.compile(r"(?:In|Out)? ?\[[\d ]*\]:")
_THEME_WRAPPERS = 2
_DARK = re.compile(r"dark(?!:hidden)")


def remove_gutter(block: LexborNode) -> None:
    """Remove the box beside the block that counts its lines."""
    lines = block.text_lexbor().strip("\n").count("\n") + 1
    for sides in _surroundings(block):
        if gutter := next((side for side in sides if _counts(side, lines)), None):
            detach(gutter)
            return


def remove_prompt(prompt: LexborNode) -> None:
    """A notebook numbers each cell, as `In [1]:`."""
    if _CELL_PROMPT.fullmatch(short_text(prompt, _NODES_IN_TOOLBAR) or ""):
        detach(prompt)


def uncode_file_name(box: LexborNode) -> None:
    """Quarto sets the name above a block in a `pre` of its own."""
    if box.parent is not None and (name := short_text(box, _NODES_IN_TOOLBAR)):
        box.insert_before(create_element(box, "p", name))
        detach(box)


def remove_toolbar(block: LexborNode, language: str) -> str:
    """Remove "Copy" and the language's name from around the block, and return the language."""
    for sides in _surroundings(block):
        for side in sides:
            words = _label_words(side)
            rest = words - _TOOLBAR_WORDS
            if not language and len(rest) == 1 and rest <= KNOWN:
                (language,) = rest
            if words - {"code"} and (rest <= synonyms(language) or "lang" in classes(side)):
                detach(side)
        if any(side.tag not in BOX_TAGS and side.tag != "button" for side in sides):
            break  # This is the text around the block's frame.
    return language


def remove_dark_copies(blocks: list[LexborNode]) -> None:
    """A page may hold each block twice, once for either colour scheme."""
    known: dict[int, bool] = {}
    for first, second in pairwise(blocks):
        if first.text_lexbor() == second.text_lexbor():
            dark = [block for block in (first, second) if _is_dark(block, known)]
            if len(dark) == 1:
                detach(dark[0])


def remove_line_numbers(block: LexborNode) -> None:
    """Remove the cells that start the block's rows, if all they do is count them."""
    rows = [child_elements(row) for row in block.css("tr, .token-line")]
    if not rows or any(len(cells) != _CELLS_IN_NUMBERED_ROW for cells in rows):
        return
    numbers = [short_text(number, _NODES_A_NUMBER) or "" for number, _ in rows]
    is_code = "token" in classes(rows[0][0])
    if not is_code and all(map(_LINE_NUMBER.fullmatch, numbers)) and _counts_up(numbers):
        for number, _ in rows:
            detach(number)


def _counts_up(numbers: list[str]) -> bool:
    return all(int(number) == int(numbers[0]) + step for step, number in enumerate(numbers))


def _surroundings(block: LexborNode) -> Iterator[list[LexborNode]]:
    """The neighbours of the block, then those of each of its wrappers."""
    for box in (block, *ancestors(block, _WRAPPERS_TRIED)):
        yield list(filter(None, (previous_sibling(box), next_sibling(box))))


def _counts(node: LexborNode, lines: int) -> bool:
    if node.tag not in _GUTTER_TAGS:
        return False
    if not _LINE_NUMBER.match(short_text(node, _NODES_A_NUMBER * (lines + 2)) or ""):
        return False
    numbers = node.text(separator=" ").split()
    if not all(map(_LINE_NUMBER.fullmatch, numbers)) or len(numbers) > lines + 1:
        return False
    listing = node.css_first("pre")
    if any(_GUTTER_NAME.search(attribute(box, "class")) for box in (node, listing or node)):
        return True  # It may number only some of the lines.
    if len(numbers) < lines - 1 or not _counts_up(numbers):
        return False
    # Output that happens to count, in a block of its own, has the same shape as a gutter.
    return node.tag == "td" if listing is not None else len(numbers) > 1


def _label_words(node: LexborNode) -> set[str]:
    text = short_text(node, _NODES_IN_TOOLBAR) if node.tag in BOX_TAGS else None
    if not text or node.css_first("pre, img, a, label") is not None:
        return set()
    return {word.removesuffix("copy") or word for word in text.lower().split()}


def _is_dark(block: LexborNode, known: dict[int, bool]) -> bool:
    boxes = (block, *ancestors(block, _THEME_WRAPPERS))
    for box in boxes:
        if box.mem_id not in known:
            theme = attribute(box, "class") + attribute(box, "data-theme")
            known[box.mem_id] = _DARK.search(theme) is not None
    return any(known[box.mem_id] for box in boxes)
