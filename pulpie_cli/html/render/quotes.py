"""Quotations, and callouts (notes, tips, warnings), which are written as quotations."""

import re

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import attribute, first_content_child, leading_elements, tag_ids
from pulpie_cli.html.render.lists import role_list
from pulpie_cli.html.render.text import label, unmarked
from pulpie_cli.html.render.writer import Block, Kind, Writer, hang, join
from pulpie_cli.text.html_tags import HEADING_LEVELS, name_set

_BOXES = name_set(
    """admonition admonitionblock callout custom-block custom-container
    hint-container starlight-aside markdown-alert nextra-callout alert notecard book-hint notice
    confluence-information-macro"""
)
_KINDS = name_set("note tip warning caution important danger")
_CALLOUTS = _BOXES | _KINDS | {kind.upper() for kind in _KINDS}  # DocFX has capitals.
_TITLE = re.compile(r"title|heading|header|label", re.IGNORECASE)
_TOP_HEADINGS = tag_ids("h1 h2")
_WORD = re.compile(r"[a-z]+")
_NODES_BEFORE_TITLE = 20
_EMPTY_LINE = re.compile(r"\n(?=\n)")


def quote(node: LexborNode, writer: Writer) -> bool:
    if not writer.can_nest:
        return False
    blocks, given = writer.nested(node), attribute(node, "class")
    _add_quote(writer, _named(blocks, given) if _is_callout(given) else blocks)
    return True


def box(node: LexborNode, writer: Writer) -> bool:
    """A `div` is nothing in itself, but its role or class may make it a list or a callout."""
    attributes = node.attributes
    if attributes.get("role") == "list":
        return role_list(node, writer)
    given = attributes.get("class")
    if not given or writer.in_callout or not _is_callout(given):
        return False
    if not writer.can_nest or writer.holds(node, _TOP_HEADINGS):
        return False
    title = next(filter(_is_title, leading_elements(node, _NODES_BEFORE_TITLE)), None)
    if title is not None and title.tag not in HEADING_LEVELS:
        writer.overrides[title.mem_id] = label
    if (frame := first_content_child(node)) is not None and frame.tag == "table":
        writer.overrides[frame.mem_id] = unmarked  # It sets an icon beside the text.
    level, writer.in_callout = writer.section_level, True
    blocks = writer.nested(node)
    writer.section_level, writer.in_callout = level, False
    _add_quote(writer, _named(blocks, given) if title is None else blocks)
    return True


def _is_callout(given_classes: str) -> bool:
    is_prefixed = "-callout--" in given_classes or "-admonition" in given_classes
    return is_prefixed or not _CALLOUTS.isdisjoint(given_classes.split())


def _is_title(node: LexborNode) -> bool:
    return node.tag in HEADING_LEVELS or _TITLE.search(attribute(node, "class")) is not None


def _named(blocks: list[Block], given_classes: str) -> list[Block]:
    """Say in a word what the page says with a colour or an icon."""
    kind = next((word for word in _WORD.findall(given_classes.lower()) if word in _KINDS), None)
    if kind is None or not blocks or blocks[0].text.lower().startswith(("**", *_KINDS)):
        return blocks
    return [Block(Kind.PARAGRAPH, f"**{kind.title()}**"), *blocks]


def _add_quote(writer: Writer, blocks: list[Block]) -> None:
    if text := join(blocks):
        writer.add(Kind.OTHER, "> " + _EMPTY_LINE.sub("\n>", hang(text, "> ")))
