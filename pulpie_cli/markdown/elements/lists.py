"""Bulleted, numbered and task lists."""

import re
from collections.abc import Iterator
from itertools import count, groupby, repeat

from selectolax.lexbor import LexborNode

from pulpie_cli.markdown.elements.text import unmarked
from pulpie_cli.markdown.nodes import attribute, opening
from pulpie_cli.markdown.tags import HEADING_LEVELS
from pulpie_cli.markdown.writer import Block, Kind, Writer, join

_NUMBER = re.compile(r"\s*(\d{1,8})\s*")  # CommonMark takes nine digits.
_FIRST_MARKER = re.compile(r"\d*(.)")
# Only these may follow a paragraph with no blank line between.
_INTERRUPTING = ("- ", "* ", "1. ", "1) ")
_NODES_BEFORE_HEADING = 10
_LINE_START = re.compile(r"\n(?=[^\n])")


def item_list(node: LexborNode, writer: Writer) -> bool:
    if not writer.can_nest:
        return False
    items = [child for child in node.iter() if child.tag == "li"]
    if node.tag == "ul" and items and all(map(_opens_with_heading, items)):
        # These are sections, and the page shows no bullets.
        writer.overrides.update({section.mem_id: unmarked for section in items})
        return False
    blocks = writer.nested(node, is_list=True)
    numbers = _numbers(node, items) if node.tag == "ol" else None
    for are_items, group in groupby(_adopt_strays(blocks), lambda block: block.kind is Kind.ITEM):
        if are_items:
            add_list(writer, [block.text for block in group], numbers)
        else:
            writer.blocks += group
    return True


def item(node: LexborNode, writer: Writer) -> bool:
    if not writer.can_nest:
        return False
    if text := item_text(writer.nested(node)):
        if writer.in_list:
            writer.add(Kind.ITEM, text)
        else:
            add_list(writer, [text], apart=False)
    return True


def checkbox(node: LexborNode, writer: Writer) -> bool:
    """`tidy` leaves only the boxes of task lists."""
    if attribute(node, "type") == "checkbox":
        writer.line.pieces.append("☑ " if "checked" in node.attributes else "☐ ")
    return True


def item_text(blocks: list[Block]) -> str:
    if len(blocks) == 2 and blocks[0].kind is Kind.PARAGRAPH and blocks[1].kind is Kind.LIST:
        text = _attach(blocks[0].text, blocks[1])
    else:
        text = join(blocks)
    if text.startswith(("☑ ", "☐ ")):
        return ("[x]" if text[0] == "☑" else "[ ]") + text[1:]
    return text


def add_list(
    writer: Writer, items: list[str], numbers: Iterator[int] | None = None, *, apart: bool = True
) -> None:
    usual, other = ".)" if numbers else "-*"
    # Two lists in a row would read as one, unless their markers differ.
    previous = writer.blocks[-1] if writer.blocks else None
    match = _FIRST_MARKER.match(previous.text) if previous and previous.kind is Kind.LIST else None
    sign = other if apart and match and match[1] == usual else usual
    markers = (f"{max(number, 0)}{sign} " for number in numbers) if numbers else repeat(f"{sign} ")
    written = [
        marker + _LINE_START.sub("\n" + " " * len(marker), text) if "\n" in text else marker + text
        for text, marker in zip(items, markers, strict=False)
    ]
    is_loose = any("\n\n" in text for text in items)
    writer.add(Kind.LIST, ("\n\n" if is_loose else "\n").join(written))


def _opens_with_heading(node: LexborNode) -> bool:
    return any(inner.tag in HEADING_LEVELS for inner in opening(node, _NODES_BEFORE_HEADING))


def _numbers(node: LexborNode, items: list[LexborNode]) -> Iterator[int]:
    given = (attribute(items[0], "value") if items else "") or attribute(node, "start")
    start = _NUMBER.fullmatch(given)
    if "reversed" in node.attributes:
        return count(int(start[1]) if start else len(items), -1)
    return count(int(start[1]) if start else 1)


def _adopt_strays(blocks: list[Block]) -> list[Block]:
    """A list directly in a list, as editors write it, belongs to the item before it."""
    adopted: list[Block] = []
    for block in blocks:
        if block.kind is Kind.LIST and adopted and adopted[-1].kind is Kind.ITEM:
            adopted[-1] = Block(Kind.ITEM, _attach(adopted[-1].text, block))
        else:
            adopted.append(block)
    return adopted


def _attach(text: str, sublist: Block) -> str:
    return text + ("\n" if sublist.text.startswith(_INTERRUPTING) else "\n\n") + sublist.text
