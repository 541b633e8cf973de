"""Emphasis, breaks and the other small things inside running text."""

import re
from functools import partial
from itertools import islice

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import attribute, normalized_text, short_text, tag_ids
from pulpie_cli.html.render.writer import Kind, Writer
from pulpie_cli.text.html_tags import HEADING_LEVELS
from pulpie_cli.text.marks import (
    BREAK,
    CODE,
    EMPHASIS,
    LINK,
    STRIKE,
    STRONG,
    SUBSCRIPT,
    SUPERSCRIPT,
)

# Editors such as Google Docs wrap whole documents in a <b> that is not bold.
_NOT_BOLD = re.compile(r"font-weight\s*:\s*(?:normal|400)")
_BOXES = tag_ids("a span label time")
_HEADINGS = tag_ids(" ".join(HEADING_LEVELS))
_WORDS_TOUCH = re.compile(r"[a-z][A-Z\d$€£]|\d[A-Z$€£]")
_ITEM = re.compile(r"\b(?:item|tag|chip|pill)\b")
_SPACED_ROW = re.compile(r"(?:^|\s)(?:gap|space-x|justify-between)\b")  # Tailwind, Bootstrap
_NODES_BEFORE_TEXT = 5


def strong(node: LexborNode, writer: Writer) -> bool:
    if CODE in writer.line.spans or _NOT_BOLD.search(attribute(node, "style")):
        return False
    return writer.span(node, STRONG)


def emphasis(node: LexborNode, writer: Writer) -> bool:
    return CODE not in writer.line.spans and writer.span(node, EMPHASIS)


def strike(node: LexborNode, writer: Writer) -> bool:
    return writer.span(node, STRIKE)


def superscript(node: LexborNode, writer: Writer) -> bool:
    return writer.span(node, SUPERSCRIPT)


def subscript(node: LexborNode, writer: Writer) -> bool:
    return writer.span(node, SUBSCRIPT)


def label(node: LexborNode, writer: Writer) -> bool:
    """A line that names what follows, in bold unless it holds a heading."""
    if STRONG in writer.line.spans or writer.holds(node, _HEADINGS):
        return False
    return bold_line(node, writer)


def bold_line(node: LexborNode, writer: Writer) -> bool:
    if not writer.span(node, STRONG):
        return False
    writer.end_line()
    return True


def ruby_text(node: LexborNode, writer: Writer) -> bool:
    """A reading follows its base in parentheses, as where ruby is not supported."""
    if reading := normalized_text(node):
        writer.line.pieces.append(f"({reading})")
    return True


def inline_box(node: LexborNode, writer: Writer) -> bool:
    """A `span` is nothing in itself, but its attributes may make it a paragraph."""
    attributes = node.attributes
    given = attributes.get("class") or ""
    is_block = "block" in given and "block" in given.split() and "inline" not in given
    if not (is_block or attributes.get("data-as") == "p") or CODE in writer.line.spans:
        part_from_neighbour(node, writer)
        return False
    if not writer.can_recurse:
        return False
    # A link stays one link.
    part = partial(writer.line.pieces.append, " ") if LINK in writer.line.spans else writer.end_line
    part()
    writer.children(node)
    part()
    return True


def custom_element(node: LexborNode, writer: Writer) -> bool:
    """Two that touch are boxes of their own, such as cards or tabs."""
    previous = node.prev
    if previous is not None and previous.tag_id == node.tag_id and CODE not in writer.line.spans:
        writer.line.pieces.append(" ")
    return False


def part_from_neighbour(node: LexborNode, writer: Writer) -> None:
    """Tags, prices and captions touch in the source, and a style sheet sets them apart."""
    pieces = writer.line.pieces
    if not pieces or pieces[-1][-1:] == " " or CODE in writer.line.spans:
        return
    if (previous := node.prev) is None or previous.tag_id not in _BOXES:
        return
    is_in_row = (row := node.parent) is not None and _is_spaced(row, writer.spaced_rows)
    if is_in_row or _are_apart(previous, node, "".join(pieces[-2:]).rstrip(LINK.close)[-1:]):
        pieces.append(" ")


def _are_apart(first: LexborNode, second: LexborNode, last_character: str) -> bool:
    if first.tag == second.tag == "a":
        targets = attribute(first, "href"), attribute(second, "href")
        if all(targets) and targets[0] != targets[1]:
            return True
    given = attribute(first, "class"), attribute(second, "class")
    if not all(given):
        return False
    if all(map(_ITEM.search, given)):  # A counter has an item for each digit.
        return short_text(first, _NODES_BEFORE_TEXT) != last_character
    return _WORDS_TOUCH.match(last_character + _first_character(second)) is not None


def _is_spaced(row: LexborNode, known: dict[int, bool]) -> bool:
    if row.mem_id not in known:
        known[row.mem_id] = _SPACED_ROW.search(attribute(row, "class")) is not None
    return known[row.mem_id]


def _first_character(node: LexborNode) -> str:
    inside = islice(node.traverse(include_text=True), _NODES_BEFORE_TEXT)
    return next((inner.text_lexbor()[:1] for inner in inside if inner.is_text_node), "")


def line_break(_: LexborNode, writer: Writer) -> bool:
    """Two breaks in a row part paragraphs."""
    if writer.line.ends_with_break():
        writer.end_line()
    else:
        writer.line.pieces.append(BREAK)
    return True


def thematic_break(_: LexborNode, writer: Writer) -> bool:
    if not writer.flat:
        writer.add(Kind.RULE, "---")
    return True


def unmarked(_node: LexborNode, _writer: Writer) -> bool:
    """Just the children."""
    return False


def nothing(_node: LexborNode, _writer: Writer) -> bool:
    return True
