"""Bulleted, numbered and task lists."""

import re
from collections.abc import Iterator
from itertools import groupby

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import attribute, leading_elements
from pulpie_cli.html.render.lettering import lettering_of, letters
from pulpie_cli.html.render.text import unmarked
from pulpie_cli.html.render.writer import Block, Kind, Writer, hang, join
from pulpie_cli.text.html_tags import HEADING_LEVELS
from pulpie_cli.text.marks import HEADING

_NUMBER = re.compile(r"\s*(\d{1,8})\s*")  # CommonMark takes nine digits.
_FIRST_MARKER = re.compile(r"\d*(.)")
# Only these may follow a paragraph with no blank line between.
_INTERRUPTING = ("- ", "* ", "1. ", "1) ")
_OPENS_BLOCK = re.compile(rf"```|\$\$|[>|{HEADING}]|[-*] |\d+[.)] |\[\^\w+\]:")
_NODES_BEFORE_HEADING = 10


def item_list(node: LexborNode, writer: Writer) -> bool:
    if not writer.can_nest:
        return False
    items = [child for child in node.iter() if child.tag == "li"]
    return _write_list(node, items, writer)


def role_list(node: LexborNode, writer: Writer) -> bool:
    """Plain boxes that ARIA roles make a list."""
    items = [child for child in node.iter() if attribute(child, "role") == "listitem"]
    if not items or not writer.can_nest:
        return False
    writer.overrides.update({child.mem_id: item for child in items})
    return _write_list(node, items, writer)


def _write_list(node: LexborNode, items: list[LexborNode], writer: Writer) -> bool:
    if node.tag != "ol" and items and all(map(_opens_with_heading, items)):
        # These are sections, and the page shows no bullets.
        writer.overrides.update({section.mem_id: unmarked for section in items})
        return False
    blocks = _adopt_strays(writer.nested(node, is_list=True))
    is_ordered = node.tag == "ol"
    blocks = list(_numbered(blocks, node)) if is_ordered else [Block(*b[:2]) for b in blocks]
    if is_ordered and (style := lettering_of(node)):
        # Markdown has no such lists, and the text may refer to an item by its letter.
        blocks = [_lettered(block, style) for block in blocks]
    for _, group in groupby(enumerate(blocks), lambda placed: _run(*placed)):
        run = [block for _, block in group]
        if run[0].kind is Kind.ITEM:
            add_list(writer, [block.text for block in run], run[0].number)
        else:
            writer.blocks += run
    return True


def item(node: LexborNode, writer: Writer) -> bool:
    if not writer.can_nest:
        return False
    text = item_text(writer.nested(node))
    if writer.in_list:
        writer.blocks.append(Block(Kind.ITEM, text, _number(node, "value")))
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
    writer: Writer, items: list[str], start: int | None = None, *, apart: bool = True
) -> None:
    """Write a list, numbered from `start` or else with bullets."""
    usual, other = "-*" if start is None else ".)"
    # Two lists in a row would read as one, unless their markers differ.
    previous = writer.blocks[-1] if writer.blocks else None
    match = _FIRST_MARKER.match(previous.text) if previous and previous.kind is Kind.LIST else None
    sign = other if apart and match and match[1] == usual else usual
    written = []
    for index, text in enumerate(filter(None, items)):
        marker = f"{'' if start is None else start + index}{sign} "
        written.append(marker + hang(text, " " * len(marker)))
    if written:
        is_loose = any("\n\n" in text for text in items)
        writer.add(Kind.LIST, ("\n\n" if is_loose else "\n").join(written))


def _opens_with_heading(node: LexborNode) -> bool:
    return any(
        inner.tag in HEADING_LEVELS for inner in leading_elements(node, _NODES_BEFORE_HEADING)
    )


def _number(node: LexborNode, name: str) -> int | None:
    match = _NUMBER.fullmatch(attribute(node, name))
    return int(match[1]) if match else None


def _numbered(blocks: list[Block], node: LexborNode) -> Iterator[Block]:
    """Give each item the number that the page shows. An empty one takes a number too."""
    step = -1 if "reversed" in node.attributes else 1
    number = _number(node, "start")
    if number is None:
        number = sum(block.kind is Kind.ITEM for block in blocks) if step < 0 else 1
    for block in blocks:
        if block.kind is Kind.ITEM:
            number = max(number, 0) if block.number is None else block.number
            block, number = block._replace(number=number), number + step
        if block.text:
            yield block


def _lettered(block: Block, style: str) -> Block:
    if block.number is None:
        return block
    gap = "\n\n" if _OPENS_BLOCK.match(block.text) else " "
    return Block(Kind.ITEM, f"{letters(block.number, style)}.{gap}{block.text}")


def _run(place: int, block: Block) -> tuple[Kind, int | None]:
    """A reader counts up from a list's first number, so each jump starts another list."""
    return block.kind, None if block.number is None else block.number - place


def _adopt_strays(blocks: list[Block]) -> list[Block]:
    """A list directly in a list, as editors write it, belongs to the item before it."""
    adopted: list[Block] = []
    for block in blocks:
        if block.kind is Kind.LIST and adopted and adopted[-1].kind is Kind.ITEM:
            adopted[-1] = adopted[-1]._replace(text=_attach(adopted[-1].text, block).lstrip())
        else:
            adopted.append(block)
    return adopted


def _attach(text: str, sublist: Block) -> str:
    return text + ("\n" if sublist.text.startswith(_INTERRUPTING) else "\n\n") + sublist.text
