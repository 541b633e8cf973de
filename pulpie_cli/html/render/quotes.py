"""Rules for block quotes, and for callouts (notes, tips, warnings), which become quotes."""

import re

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import attribute, first_content_child, leading_elements, tag_ids
from pulpie_cli.html.render.inline import unwrap_element, write_label
from pulpie_cli.html.render.lists import write_role_list
from pulpie_cli.html.render.writer import (
    BlockKind,
    MarkdownWriter,
    RenderedBlock,
    indent_continuation,
    join_blocks,
)
from pulpie_cli.text.html_tags import HEADING_LEVELS, name_set

_CALLOUT_CLASSES = name_set(
    """admonition admonitionblock callout custom-block custom-container
    hint-container starlight-aside markdown-alert nextra-callout alert notecard book-hint notice
    confluence-information-macro"""
)
_CALLOUT_KINDS = name_set("note tip warning caution important danger")
_CALLOUTS = (
    _CALLOUT_CLASSES | _CALLOUT_KINDS | {kind.upper() for kind in _CALLOUT_KINDS}
)  # DocFX has capitals.
_TITLE = re.compile(r"title|heading|header|label", re.IGNORECASE)
_TOP_HEADINGS = tag_ids("h1 h2")
_WORD = re.compile(r"[a-z]+")
_MAX_NODES_BEFORE_TITLE = 20
_EMPTY_LINE = re.compile(r"\n(?=\n)")


def write_quote(node: LexborNode, writer: MarkdownWriter) -> bool:
    if not writer.can_nest:
        return False
    blocks, class_attribute = writer.render_blocks(node), attribute(node, "class")
    if _is_callout(class_attribute):
        blocks = _prepend_kind(blocks, class_attribute)
    _add_quote(writer, blocks)
    return True


def write_container(node: LexborNode, writer: MarkdownWriter) -> bool:
    """Write a `div` or the like as a list or a callout, if its role or class makes it one."""
    attributes = node.attributes
    if attributes.get("role") == "list":
        return write_role_list(node, writer)
    class_attribute = attributes.get("class")
    if not class_attribute or writer.in_callout or not _is_callout(class_attribute):
        return False
    if not writer.can_nest or writer.contains(node, _TOP_HEADINGS):
        return False
    title = next(filter(_is_title, leading_elements(node, _MAX_NODES_BEFORE_TITLE)), None)
    if title is not None and title.tag not in HEADING_LEVELS:
        writer.overrides[title.mem_id] = write_label
    if (table := first_content_child(node)) is not None and table.tag == "table":
        writer.overrides[table.mem_id] = unwrap_element  # It sets an icon beside the text.
    level, writer.in_callout = writer.section_level, True
    blocks = writer.render_blocks(node)
    writer.section_level, writer.in_callout = level, False
    _add_quote(writer, _prepend_kind(blocks, class_attribute) if title is None else blocks)
    return True


def _is_callout(class_attribute: str) -> bool:
    is_prefixed = "-callout--" in class_attribute or "-admonition" in class_attribute
    return is_prefixed or not _CALLOUTS.isdisjoint(class_attribute.split())


def _is_title(node: LexborNode) -> bool:
    return node.tag in HEADING_LEVELS or _TITLE.search(attribute(node, "class")) is not None


def _prepend_kind(blocks: list[RenderedBlock], class_attribute: str) -> list[RenderedBlock]:
    """Start a callout with its kind in bold, which the page shows only as a colour or an icon."""
    words = _WORD.findall(class_attribute.lower())
    kind = next((word for word in words if word in _CALLOUT_KINDS), None)
    if kind is None or not blocks or blocks[0].text.lower().startswith(("**", *_CALLOUT_KINDS)):
        return blocks
    return [RenderedBlock(BlockKind.PARAGRAPH, f"**{kind.title()}**"), *blocks]


def _add_quote(writer: MarkdownWriter, blocks: list[RenderedBlock]) -> None:
    if text := join_blocks(blocks):
        quoted = "> " + indent_continuation(text, "> ")
        writer.add_block(BlockKind.OTHER, _EMPTY_LINE.sub("\n>", quoted))
