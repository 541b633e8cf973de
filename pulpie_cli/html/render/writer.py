"""The walk over the tree, and what the rules for its elements write to."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import ancestors, find_tag, is_leaf, tag_ids
from pulpie_cli.html.render.line import HARD_BREAK, Line
from pulpie_cli.text.filters import OutputFilter
from pulpie_cli.text.html_tags import BLOCK_TAGS
from pulpie_cli.text.links import Resolver
from pulpie_cli.text.marks import CODE, Style

# Rules within rules. Lists, quotes and tables any deeper are written as plain paragraphs: Markdown
# readers stop at about 100 levels, counting two for each list.
_MAX_DEPTH = 40
_TEXT_IN_CODE = tag_ids("span em strong b i var code")  # Code has no emphasis.
_LINK = tag_ids("a")
_LINE_START = re.compile(r"\n(?=[^\n])")

CUSTOM = "*-*"
"""Stands for every custom element, in the table of rules."""

Rule = Callable[[LexborNode, "Writer"], bool]
"""Writes an element and returns True, or returns False to have just its children written.

Only rules recurse, and each declines inside itself or unless `can_recurse`. So the depth of the
call stack is bounded, however deep the page is.
"""


class Kind(Enum):
    PARAGRAPH = auto()
    HEADING = auto()
    ITEM = auto()
    LIST = auto()
    RULE = auto()
    FOOTNOTE = auto()
    OTHER = auto()


class Block(NamedTuple):
    kind: Kind
    text: str
    number: int | None = None
    """Of an item in a numbered list."""


@dataclass(slots=True)
class Heading:
    level: int
    node: LexborNode
    ids: list[str]
    is_definition: bool
    is_nested: bool
    """Inside a list or a quote."""


class Writer:
    """The Markdown written so far."""

    def __init__(self, rules: Mapping[str, Rule], base_url: str, shape: OutputFilter) -> None:
        self.shape = shape
        self._rules = rules
        # Each tag's rule and whether it is a block, by its number: a tag's name is slow to read.
        self._kinds: dict[int, tuple[Rule | None, bool]] = {}
        self._holders: defaultdict[frozenset[int], set[int]] = defaultdict(set)
        self.overrides: dict[int, Rule] = {}
        """Rules for single nodes, by `mem_id`."""
        self.spaced_rows: dict[int, bool] = {}
        """Whether each box that was asked about sets its children apart, by `mem_id`."""
        self.resolve = Resolver(base_url)
        self.line = Line()
        self.blocks: list[Block] = []
        self.headings: list[Heading] = []
        """One for each HEADING mark in the blocks, in order."""
        self.section_level = 1
        self._depth = 0
        self.is_nested = False
        """Inside a list or a quote."""
        self.flat = False
        """Inside a heading or a table cell, where Markdown has no blocks."""
        self.in_list = False
        self.in_callout = False

    @property
    def can_nest(self) -> bool:
        return not self.flat and self._depth < _MAX_DEPTH

    @property
    def can_recurse(self) -> bool:
        return self._depth < _MAX_DEPTH

    def element(self, node: LexborNode) -> None:
        """Write a node by its rule."""
        rule = self.overrides.get(node.mem_id) or self._rule_for(node.tag or "")
        if node.is_text_node:
            self.line.pieces.append(node.text_lexbor())
        elif rule is None or not rule(node, self):
            self.children(node)

    def children(self, parent: LexborNode) -> None:
        """Write everything inside a node."""
        kinds, overrides, pieces = self._kinds, self.overrides, self.line.pieces
        resume: list[tuple[LexborNode | None, bool]] = []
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
                rule, is_block = kinds.get(node.tag_id) or self._learn(node)
                if is_block and pieces:
                    self.end_line()
                rule = overrides.get(node.mem_id, rule)
                if rule and rule(node, self):
                    node = node.next
                else:
                    resume.append((node.next, is_block))
                    node = node.first_child
        self._depth -= 1

    def _learn(self, node: LexborNode) -> tuple[Rule | None, bool]:
        tag = node.tag or ""
        kind = self._kinds[node.tag_id] = self._rule_for(tag), tag in BLOCK_TAGS
        return kind

    def _rule_for(self, tag: str) -> Rule | None:
        return self._rules.get(tag) or (self._rules.get(CUSTOM) if "-" in tag[1:] else None)

    def span(self, node: LexborNode, style: Style, target: str = "") -> bool:
        """Write a node's children in a style; False if that style is already on."""
        if style in self.line.spans:
            return False
        self.line.open(style, target)
        if is_leaf(node) or (style is CODE and _is_just_text(node)):
            self.line.pieces.append(node.text_lexbor())
        else:
            self.children(node)
        self.line.close(style)
        return True

    def holds(self, node: LexborNode, tags: frozenset[int]) -> bool:
        """Whether one of the `tag_ids` is in the node. Nested nodes share one search."""
        holders = self._holders[tags]
        if node.mem_id not in holders and (found := find_tag(node, tags)) is not None:
            holders.add(found.mem_id)
            for outer in ancestors(found):
                if outer.mem_id in holders:
                    break
                holders.add(outer.mem_id)
        return node.mem_id in holders

    def end_line(self) -> None:
        """Make a paragraph of the inline content so far."""
        if self.line.pieces and (text := self.line.take(starts_block=not self.flat)):
            self.blocks.append(Block(Kind.PARAGRAPH, text))

    def add(self, kind: Kind, text: str) -> None:
        self.end_line()
        self.blocks.append(Block(kind, text))

    def mark(self) -> int:
        """The place from which `cut` will take blocks."""
        self.end_line()
        return len(self.blocks)

    def cut(self, mark: int) -> list[Block]:
        """Take back the blocks that were written since `mark`."""
        self.end_line()
        taken = self.blocks[mark:]
        del self.blocks[mark:]
        return taken

    def nested(self, node: LexborNode, *, is_list: bool = False) -> list[Block]:
        """A node's children as blocks, for a list or a quote to hold."""
        mark, outer = self.mark(), (self.in_list, self.is_nested)
        self.in_list, self.is_nested = is_list, self.is_nested or not is_list
        self.children(node)
        self.in_list, self.is_nested = outer
        return self.cut(mark)

    def flattened(self, node: LexborNode, separator: str, style: Style | None = None) -> str:
        """A node's children on one line, with `separator` for each break."""
        mark, was_flat = self.mark(), self.flat
        self.flat = True
        if style is None or not self.span(node, style):
            self.children(node)
        blocks = self.cut(mark)
        self.flat = was_flat
        return separator.join([block.text for block in blocks]).replace(HARD_BREAK, separator)


def _is_just_text(code: LexborNode) -> bool:
    for inner in islice(code.traverse(), 1, None):
        if inner.tag_id not in _TEXT_IN_CODE and (inner.tag_id not in _LINK or inner.first_child):
            return False
    return True


def hang(text: str, margin: str) -> str:
    """Put `margin` before each line that is neither the first nor empty."""
    return _LINE_START.sub(f"\n{margin}", text) if "\n" in text else text


def join(blocks: list[Block]) -> str:
    """Blocks as text. A thematic break parts nothing at either end, or after another."""
    texts: list[str] = []
    rule = ""
    for kind, text, _ in blocks:
        if kind is Kind.RULE:
            rule = text
            continue
        if rule and texts:
            texts.append(rule)
        rule = ""
        texts.append(text)
    return "\n\n".join(texts)
