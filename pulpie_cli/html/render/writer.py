"""Walk the tree, apply the rule for each element, and collect the Markdown blocks."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import ancestors, find_tag, is_leaf, tag_ids
from pulpie_cli.html.render.anchors import AnchorTracker, add_marks
from pulpie_cli.html.render.line import HARD_BREAK, LineBuffer
from pulpie_cli.text.filters import OutputFilter
from pulpie_cli.text.html_tags import BLOCK_TAGS
from pulpie_cli.text.links import UrlResolver
from pulpie_cli.text.marks import CODE, MarkPair

# How deep rules may recurse. Deeper lists, quotes and tables are written as plain paragraphs,
# since Markdown parsers stop at about 100 levels and count two for each list.
_MAX_DEPTH = 40
_PLAIN_IN_CODE = tag_ids("span em strong b i var code")  # Code has no emphasis.
_LINK = tag_ids("a")
_LINE_START = re.compile(r"\n(?=[^\n])")

CUSTOM_ELEMENT = "*-*"
"""The key for every custom element in the table of rules."""

ElementRule = Callable[[LexborNode, "MarkdownWriter"], bool]
"""Writes an element and returns True, or returns False to have just its children written.

Only rules recurse, and each returns False when it is inside itself or `can_recurse` is false. So
the call stack is bounded, however deep the page is.
"""


class BlockKind(Enum):
    """What a block is, where that affects how it is joined to others."""

    PARAGRAPH = auto()
    HEADING = auto()
    ITEM = auto()
    LIST = auto()
    RULE = auto()
    FOOTNOTE = auto()
    OTHER = auto()


class RenderedBlock(NamedTuple):
    """A finished block of Markdown."""

    kind: BlockKind
    text: str
    number: int | None = None
    """The number of an item in an ordered list."""


@dataclass(slots=True)
class RenderedHeading:
    """A heading that has been written. Its final level depends on which heading is the title."""

    level: int
    node: LexborNode
    ids: list[str]
    is_definition: bool
    is_nested: bool
    """Whether it is inside a list or a quote."""


class MarkdownWriter:
    """The state of one rendering: the blocks so far, the current line, and where the walk is."""

    def __init__(
        self,
        rules: Mapping[str, ElementRule],
        base_url: str,
        output_filter: OutputFilter,
        anchors: AnchorTracker,
    ) -> None:
        self.output_filter = output_filter
        self.anchors = anchors
        self._rules = rules
        # Each tag's rule and whether it is a block. The key is `tag_id`, as `tag` is slow to read.
        self._rules_by_tag_id: dict[int, tuple[ElementRule | None, bool]] = {}
        self._containers: defaultdict[frozenset[int], set[int]] = defaultdict(set)
        self.overrides: dict[int, ElementRule] = {}
        """Rules for single nodes, by `mem_id`, which take precedence over those for tags."""
        self.spaced_rows: dict[int, bool] = {}
        """A cache, by `mem_id`, of whether an element's classes put gaps between its children."""
        self.resolve = UrlResolver(base_url)
        self.line = LineBuffer()
        self.blocks: list[RenderedBlock] = []
        self.headings: list[RenderedHeading] = []
        """One for each HEADING mark in the blocks, in order."""
        self.section_level = 1
        self._depth = 0
        self.is_nested = False
        """Whether the walk is inside a list or a quote."""
        self.inline_only = False
        """Whether the walk is inside a heading or a table cell, where Markdown has no blocks."""
        self.in_list = False
        self.in_callout = False

    @property
    def can_nest(self) -> bool:
        """Whether a list, quote or table may start here."""
        return not self.inline_only and self._depth < _MAX_DEPTH

    @property
    def can_recurse(self) -> bool:
        return self._depth < _MAX_DEPTH

    def write_node(self, node: LexborNode) -> None:
        """Write a node by its rule."""
        rule = self.overrides.get(node.mem_id) or self._rule_for(node.tag or "")
        self._visit(node)
        if node.is_text_node:
            self.line.pieces.append(node.text_lexbor())
        elif rule is None or not rule(node, self):
            self.write_children(node)

    def write_children(self, parent: LexborNode) -> None:
        """Write everything inside a node."""
        rules, overrides, pieces = self._rules_by_tag_id, self.overrides, self.line.pieces
        anchors, unvisited = self.anchors, self.anchors.unvisited
        resume: list[tuple[LexborNode | None, bool]] = []
        self._visit(parent)
        self._depth += 1
        node = parent.first_child
        while node is not None or resume:
            if node is None:
                node, is_block = resume.pop()
                if is_block and pieces:
                    self.end_line()
            elif node.is_text_node:
                if pieces or not node.is_empty_text_node:
                    pieces.append(node.text_lexbor())
                node = node.next
            else:
                rule, is_block = rules.get(node.tag_id) or self._cache_rule(node)
                if is_block and pieces:
                    self.end_line()
                if (key := node.mem_id) in unvisited:
                    anchors.visit(node, len(pieces))
                rule = overrides.get(key, rule)
                if rule and (
                    self._write_with_ids(rule, node) if anchors.pending else rule(node, self)
                ):
                    node = node.next
                else:
                    resume.append((node.next, is_block))
                    node = node.first_child
        self._depth -= 1

    def _visit(self, node: LexborNode) -> None:
        if node.mem_id in self.anchors.unvisited:
            self.anchors.visit(node, len(self.line.pieces))

    def _write_with_ids(self, rule: ElementRule, node: LexborNode) -> bool:
        """Apply a rule, and give the pending ids to the first block that it writes, if any."""
        ids, start = self.anchors.take_pending(), len(self.blocks)
        is_written = rule(node, self)
        for index in range(start, len(self.blocks)):
            block = self.blocks[index]
            if block.text and block.kind is not BlockKind.RULE:
                text = add_marks(block.text, ids, before_block=self._can_precede(index))
                self.blocks[index] = block._replace(text=text)
                return is_written
        self.anchors.put_back(ids)
        return is_written

    def _can_precede(self, index: int) -> bool:
        """Return whether anchors may be a paragraph of their own before the block at `index`."""
        kind = self.blocks[index].kind
        if self.is_nested or self.in_list or kind not in (BlockKind.LIST, BlockKind.OTHER):
            return False
        # Two lists in a row may read as one, which a paragraph would split.
        return not (index and kind is self.blocks[index - 1].kind is BlockKind.LIST)

    def _cache_rule(self, node: LexborNode) -> tuple[ElementRule | None, bool]:
        tag = node.tag or ""
        entry = self._rules_by_tag_id[node.tag_id] = self._rule_for(tag), tag in BLOCK_TAGS
        return entry

    def _rule_for(self, tag: str) -> ElementRule | None:
        return self._rules.get(tag) or (self._rules.get(CUSTOM_ELEMENT) if "-" in tag[1:] else None)

    def write_span(self, node: LexborNode, style: MarkPair, target: str = "") -> bool:
        """Write a node's children in a style. Return False if that style is already open."""
        if style in self.line.spans:
            return False
        self.line.open(style, target)
        if is_leaf(node):
            self._visit(node)
            self.line.pieces.append(node.text_lexbor())
        elif style is CODE and _is_plain_code(node):
            if self.anchors.unvisited:
                self.anchors.visit_all(node, len(self.line.pieces))
            self.line.pieces.append(node.text_lexbor())
        else:
            self.write_children(node)
        self.line.close(style)
        return True

    def contains(self, node: LexborNode, tags: frozenset[int]) -> bool:
        """Return whether the node holds one of these `tag_ids`. Nested nodes share one search."""
        containers = self._containers[tags]
        if node.mem_id not in containers and (found := find_tag(node, tags)) is not None:
            containers.add(found.mem_id)
            for outer in ancestors(found):
                if outer.mem_id in containers:
                    break
                containers.add(outer.mem_id)
        return node.mem_id in containers

    def end_line(self) -> None:
        """Make a paragraph of the inline content so far."""
        if not self.line.pieces:
            return
        ids = self.anchors.take_for_line(self.line.pieces)
        if text := self.line.take(starts_block=not self.inline_only):
            self.blocks.append(RenderedBlock(BlockKind.PARAGRAPH, add_marks(text, ids)))
        elif ids:
            self.anchors.put_back(ids)

    def add_block(self, kind: BlockKind, text: str) -> None:
        """End the current line, and add a finished block."""
        splits_line = bool(self.line.pieces)
        self.end_line()
        if splits_line and kind is BlockKind.OTHER:  # Such as a formula within a paragraph.
            text = add_marks(text, self.anchors.take_pending())
        self.blocks.append(RenderedBlock(kind, text))

    def finish(self) -> list[RenderedBlock]:
        """Return the page's blocks. The anchors that no text follows go to the last of them."""
        blocks = self.take_blocks(0)
        while blocks and blocks[-1].kind is BlockKind.RULE:
            blocks.pop()
        if blocks and (ids := self.anchors.take_trailing()):
            blocks[-1] = blocks[-1]._replace(text=add_marks(blocks[-1].text, ids))
        return blocks

    def mark(self) -> int:
        """End the current line, and return a position to pass to `take_blocks`."""
        self.end_line()
        return len(self.blocks)

    def take_blocks(self, mark: int) -> list[RenderedBlock]:
        """Remove and return the blocks that were written since `mark`."""
        self.end_line()
        taken = self.blocks[mark:]
        del self.blocks[mark:]
        return taken

    def render_blocks(self, node: LexborNode, *, is_list: bool = False) -> list[RenderedBlock]:
        """Return a node's children as blocks, for a list or a quote to hold."""
        mark, outer = self.mark(), (self.in_list, self.is_nested)
        self.in_list, self.is_nested = is_list, self.is_nested or not is_list
        self.write_children(node)
        self.in_list, self.is_nested = outer
        return self.take_blocks(mark)

    def render_inline(self, node: LexborNode, separator: str, style: MarkPair | None = None) -> str:
        """Return a node's children as one line of Markdown, with `separator` for each break."""
        mark, was_inline_only = self.mark(), self.inline_only
        self.inline_only = True
        if style is None or not self.write_span(node, style):
            self.write_children(node)
        blocks = self.take_blocks(mark)
        self.inline_only = was_inline_only
        text = separator.join([block.text for block in blocks]).replace(HARD_BREAK, separator)
        return (
            add_marks(text, self.anchors.take_pending()) if text and self.anchors.pending else text
        )


def _is_plain_code(code: LexborNode) -> bool:
    for inner in islice(code.traverse(), 1, None):
        if inner.tag_id not in _PLAIN_IN_CODE and (inner.tag_id not in _LINK or inner.first_child):
            return False
    return True


def indent_continuation(text: str, margin: str) -> str:
    """Put `margin` before each line except the first and the empty ones."""
    return _LINE_START.sub(f"\n{margin}", text) if "\n" in text else text


def join_blocks(blocks: list[RenderedBlock]) -> str:
    """Join blocks with blank lines. Thematic breaks at either end, or repeated, are dropped."""
    texts: list[str] = []
    rule = ""
    for kind, text, _ in blocks:
        if kind is BlockKind.RULE:
            rule = text
            continue
        if rule and texts:
            texts.append(rule)
        rule = ""
        texts.append(text)
    return "\n\n".join(texts)
