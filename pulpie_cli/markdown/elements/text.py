"""Emphasis, breaks and the other small things inside running text."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from pulpie_cli.markdown.marks import (
    BREAK,
    CODE,
    EMPHASIS,
    LINK,
    STRIKE,
    STRONG,
    SUBSCRIPT,
    SUPERSCRIPT,
)
from pulpie_cli.markdown.nodes import attribute, words_of
from pulpie_cli.markdown.tags import tag_ids
from pulpie_cli.markdown.writer import Kind, Writer

# Editors such as Google Docs wrap whole documents in a <b> that is not bold.
_NOT_BOLD = re.compile(r"font-weight\s*:\s*(?:normal|400)")
_BOXES = tag_ids("a span label time")
_HEADINGS = tag_ids("h1 h2 h3 h4 h5 h6")
_WORDS_TOUCH = re.compile(r"[a-z][A-Z\d$€£]|\d[A-Z$€£]")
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
    if reading := words_of(node):
        writer.line.pieces.append(f"({reading})")
    return True


def part_from_neighbour(node: LexborNode, writer: Writer) -> bool:
    """Tags, prices and captions touch in the source, and a style sheet sets them apart."""
    pieces = writer.line.pieces
    if not pieces or pieces[-1][-1:] == " " or CODE in writer.line.spans:
        return False
    if (previous := node.prev) is None or previous.tag_id not in _BOXES:
        return False
    if attribute(node, "class") and attribute(previous, "class"):
        seam = "".join(pieces[-2:]).rstrip(LINK.close)[-1:] + _first_character(node)
        if _WORDS_TOUCH.match(seam):
            pieces.append(" ")
    return False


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
