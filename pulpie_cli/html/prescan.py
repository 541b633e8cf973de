"""Detect, before parsing, the markup that would cost the parser minutes or gigabytes.

The parser cannot be stopped once it has begun. Its time is quadratic in depth and in the number of
distinct names, and it copies unclosed formatting into every later block.

`find_hazard` follows the parser's rules roughly, tag by tag, and accepts a page when in doubt. That
takes longer than parsing, so `is_cheap_to_parse` first clears most pages in one quick pass.
"""

import re
from collections import Counter, defaultdict
from enum import Enum, auto

from pulpie_cli.text.html_tags import BLOCK_TAGS, HEADING_LEVELS, name_set

_FORMATTING_TAGS = name_set("a b big code em font i nobr s small strike strong tt u")
"""The elements that the parser opens again in each later block, if they are left open."""
_SINGLETON_TAGS = name_set("html head body")
"""The elements that take the attributes of every tag of their name."""
_MAX_IDENTICAL = 3  # The parser forgets a fourth identical formatting element.
_MAX_NAMES = 5_000  # Real pages have a few hundred.
_MAX_COPIED_BYTES = 100_000_000
_MAX_CHEAP_ATTRIBUTES = 16

# Patterns for the parts of markup. That for a comment starts after its `<`.
_COMMENT = r"!--(?:-?>|[^-]*+(?:-(?!-!?>)[^-]*+)*+)|[!?][^>]*+|/(?![a-zA-Z])[^>]*+"
_RAW_TEXT_TAGS = "script|style|textarea|title|xmp|noembed|noframes"
_TAG_NAME = r"[a-zA-Z][^\s/>]*+"
_ATTRIBUTES = r"""(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))*+"""
_ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S*+))?""", re.ASCII)

_BYTES_PER_ELEMENT = 200
_BYTES_PER_ATTRIBUTE = 150
# Up to these, the parser needs a few seconds at worst.
_MAX_CHEAP_TAGS = 20_000
_MAX_CHEAP_FORMATTING_BYTES = 600_000_000
_MAX_UNCHECKED_ATTRIBUTE_CHARS = 50_000
_MAX_SHORT_LINK_CHARS = 200
# Nesting may take a step for each pair of tags. This keeps that in proportion to the page.
_MAX_STEPS_PER_CHAR = 500

_NEVER_PLAIN = "|".join(sorted(_FORMATTING_TAGS - {"a"} | _SINGLETON_TAGS))
_PLAIN_TAG = (
    rf"(?!{_RAW_TEXT_TAGS}|(?:{_NEVER_PLAIN}) )[a-z][a-z1-6-]*+"
    r'(?:>|(?: [a-zA-Z0-9:_-]++="[^"]{0,1000}+"){1,4}+ ?/?>)'
)
# Skips text, comments and plain tags, and captures the name and attributes of the next other tag.
_NEXT_UNUSUAL_TAG = re.compile(
    rf"(?:[^<]*+<(?:/[a-z1-6]++>|{_PLAIN_TAG}|{_COMMENT}|(?![a-zA-Z/])))*+[^<]*+"
    rf"(?:<(?i:({_RAW_TEXT_TAGS})(?=[\s/>])({_ATTRIBUTES})[^<]*+(?:<(?!/\1[\s/>])[^<]*+)*+)"
    rf"|</?({_TAG_NAME})({_ATTRIBUTES}))?",
    re.ASCII,
)

# A form counts as void: forms do not nest, and its end tag closes nothing else.
_VOID = _SINGLETON_TAGS | name_set(
    """area base basefont bgsound br col embed form frame frameset hr image img input keygen link
    meta param source track wbr"""
)
_CELLS = name_set("td th caption")
_TABLE_PARTS = _CELLS | name_set("table tbody thead tfoot tr colgroup")
# These start tags end the SVG or MathML that is open.
_BREAKOUT_TAGS = name_set(
    """b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img li
    listing menu meta nobr ol p pre ruby s small span strike strong sub sup table tt u ul var"""
)
_SCOPES = _CELLS | name_set("table template object marquee applet select foreignobject")
_BLOCKS = (BLOCK_TAGS | _SCOPES | name_set("button noscript")) - name_set("dialog")
# A group's name starts with a space, so that it differs from any tag's.
_GROUPS = {
    " block": _BLOCKS,
    " scope": _SCOPES,
    " section": _BLOCKS - name_set("div p address"),
    " term": name_set("dt dd"),
    " cell": _CELLS,
    " heading": frozenset(HEADING_LEVELS),
    " foreign": name_set("svg math"),
    " integration": name_set("foreignobject desc title mi mo mn ms mtext"),  # HTML in SVG or MathML
}
# Start tag: (the tag or group that it closes, the one that prevents this if it opened later).
_IMPLIED_ENDS = {
    **{tag: (tag, " scope") for tag in name_set("button select")},
    **{tag: (tag, "table") for tag in _TABLE_PARTS},
    **dict.fromkeys(_CELLS, (" cell", "table")),
    **dict.fromkeys(_GROUPS[" term"], (" term", " section")),
    "li": ("li", " section"),
    "table": ("table", " cell"),
}
# Start tag: (the tags that it closes if they are innermost, the element that must be open).
_IMPLIED_INNERMOST = {
    **dict.fromkeys(HEADING_LEVELS, (_GROUPS[" heading"], "")),
    **dict.fromkeys(name_set("rt rp rb"), (name_set("rt rp rb"), "ruby")),
    "option": (name_set("option"), ""),
    "optgroup": (name_set("option optgroup"), "select"),
}

_HIGHLIGHT_SPAN = r'span(?: class="[^"<]*+")?>[^<]*+</span>'  # Highlighted code is little else.
_PLAIN_CONTENT = rf"(?:[^<]++|<td>[^<]*+</td>|<{_HIGHLIGHT_SPAN})*+"
# The match for a start tag includes its end tag, if only plain content is between them.
_MARKUP = re.compile(
    rf"<(?:{_HIGHLIGHT_SPAN}(?:[^<]*+<{_HIGHLIGHT_SPAN})*+|(/)?({_TAG_NAME})({_ATTRIBUTES})"
    rf"(?(1)|((?<!/)>{_PLAIN_CONTENT}</\2>)?)|{_COMMENT})",
    re.ASCII,
)
# Few pages need more than two of these, so they are compiled on use.
_RAW_TEXT_ENDS = {
    **{tag: rf"(?ai)</{tag}[\s/>]|\Z" for tag in _RAW_TEXT_TAGS.split("|")},
    "iframe": r"(?ai)</(?:iframe|noscript)[\s/>]|\Z",  # `finish_loading` parses the rest.
}


class ParserHazard(Enum):
    """A kind of markup that is too costly to parse."""

    DEPTH = auto()
    """Elements nested too deep."""
    NAMES = auto()
    """Too many distinct tag and attribute names."""
    COPIES = auto()
    """Too much unclosed formatting to copy into later blocks."""


def is_cheap_to_parse(html: str, tags: int) -> bool:
    """Return whether the page is cheap however its elements nest. `tags` is its count of `<`."""
    if tags > _MAX_CHEAP_TAGS or tags**2 > _MAX_STEPS_PER_CHAR * len(html):
        return False
    attribute_lists: list[str] = []
    formatting_bytes = link_bytes = 0  # What might be left open. Only one link can be.
    unusual_tags = Counter(_NEXT_UNUSUAL_TAG.findall(html))
    for (_, raw_text_attributes, tag, attributes), count in unusual_tags.items():
        attribute_lists.append(attributes or raw_text_attributes)
        if tag in ("a", "A"):
            if len(attributes) > _MAX_SHORT_LINK_CHARS:
                link_bytes = max(link_bytes, _element_bytes(attributes))
        elif tag.lower() in _FORMATTING_TAGS:
            if len(_ATTRIBUTE.findall(attributes)) > _MAX_CHEAP_ATTRIBUTES:
                return False
            formatting_bytes += min(count, _MAX_IDENTICAL) * _element_bytes(attributes)
    if (
        formatting_bytes * tags > _MAX_CHEAP_FORMATTING_BYTES
        or link_bytes * tags > _MAX_COPIED_BYTES
    ):
        return False
    joined = "> ".join(attribute_lists)
    return (
        len(joined) <= _MAX_UNCHECKED_ATTRIBUTE_CHARS
        or len(set(_ATTRIBUTE.findall(joined))) <= _MAX_NAMES
    )


def find_hazard(html: str, max_nesting: int) -> ParserHazard | None:
    """Return the first limit that parsing the page would exceed, if any."""
    elements = _OpenElementStack()
    stack = elements.stack
    names: set[str] = set()
    position = 0
    while markup := _MARKUP.search(html, position):
        position = markup.end()
        closes, tag, attributes, is_closed = markup.groups()
        if tag is None:
            continue
        tag = tag.lower()
        names.add(tag)
        if attributes:
            attribute_names = _ATTRIBUTE.findall(attributes)
            names.update(attribute_names)
            if len(attribute_names) > _MAX_CHEAP_ATTRIBUTES:
                elements.count_comparisons(tag, len(attribute_names))
        if closes:
            elements.end(tag)
        elif tag in _RAW_TEXT_ENDS and not elements.in_foreign_content:
            end = None if is_closed else re.compile(_RAW_TEXT_ENDS[tag]).search(html, position)
            position = end.start() if end else position
        else:
            elements.start(tag, attributes, is_closed=bool(is_closed))
        if len(names) > _MAX_NAMES:
            return ParserHazard.NAMES
        if len(stack) > max_nesting:
            return ParserHazard.DEPTH
        if elements.copied_bytes > _MAX_COPIED_BYTES:
            return ParserHazard.COPIES
    return None


def _element_bytes(attributes: str) -> int:
    """Estimate the memory of a parsed element that has these attributes."""
    count = len(_ATTRIBUTE.findall(attributes))
    return _BYTES_PER_ELEMENT + count * _BYTES_PER_ATTRIBUTE + len(attributes)


class _OpenElementStack:
    """A rough model of the parser's stack of open elements, which counts the bytes it copies."""

    def __init__(self) -> None:
        self.stack: list[tuple[str, str]] = []
        self.copied_bytes = 0
        # Where on the stack each tag and each group is. -1 stands for nowhere.
        self._positions: defaultdict[str, list[int]] = defaultdict(lambda: [-1])
        self._position_lists: dict[str, list[list[int]]] = {}
        # For each formatting tag, the attributes of the elements that the parser will reopen.
        self._unclosed: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._unclosed_bytes = 0
        self._reopened_at = 0  # Their copies last until the stack is lower than this.
        self._foreign_roots = self._positions[" foreign"]
        self._integration_points = self._positions[" integration"]
        self._paragraphs, self._tables = self._positions["p"], self._positions["table"]

    @property
    def in_foreign_content(self) -> bool:
        return self._foreign_roots[-1] > self._integration_points[-1]

    def count_comparisons(self, tag: str, attributes: int) -> None:
        """Count the cost of comparing a formatting element's attributes with those of its kind."""
        if tag in _FORMATTING_TAGS:
            others = len(self._positions[tag]) + len(self._unclosed[tag])
            self.copied_bytes += others * attributes**2

    def start(self, tag: str, attributes: str, *, is_closed: bool) -> None:
        """Handle a start tag. `is_closed` says that its end tag has been consumed too."""
        is_foreign = self._foreign_roots[-1] > self._integration_points[-1]
        if is_foreign and tag in _BREAKOUT_TAGS:
            while self.in_foreign_content:
                self._pop()
            is_foreign = False
        if is_foreign or tag in ("svg", "math"):
            if not is_closed and not attributes.endswith("/"):
                self._push(tag, attributes)
            return
        self._close_implied(tag)
        is_outside_table = tag in _TABLE_PARTS and tag != "table" and self._tables[-1] < 0
        if not (is_closed or is_outside_table or tag in _VOID):
            self._push(tag, attributes)

    def _close_implied(self, tag: str) -> None:
        if tag in BLOCK_TAGS:
            if self._paragraphs[-1] >= 0:
                self._close("p", " scope")
            self.copied_bytes += self._unclosed_bytes
        if tag in _IMPLIED_ENDS:
            self._close(*_IMPLIED_ENDS[tag])
        elif tag in _IMPLIED_INNERMOST:
            ended, container = _IMPLIED_INNERMOST[tag]
            if not container or self._positions[container][-1] >= 0:
                while self.stack and self.stack[-1][0] in ended:
                    self._pop()
        elif tag in ("a", "nobr"):
            self.end(tag)

    def _push(self, tag: str, attributes: str) -> None:
        if tag not in self._position_lists:
            groups = (group for group, tags in _GROUPS.items() if tag in tags)
            self._position_lists[tag] = [self._positions[name] for name in (tag, *groups)]
        for positions in self._position_lists[tag]:
            positions.append(len(self.stack))
        self.stack.append((tag, attributes))

    def end(self, tag: str) -> None:
        """Handle an end tag."""
        if self.stack and self.stack[-1][0] == tag:
            self._pop()
        elif tag in _FORMATTING_TAGS:
            self._close(tag, " scope", keeps=" block")
            self._forget(tag)
        elif tag in _TABLE_PARTS:
            self._close(tag, "table")
        else:
            kind = " heading" if tag in HEADING_LEVELS else tag
            self._close(kind, " scope" if tag in _GROUPS[" block"] else " block")
        if self._unclosed_bytes and tag in _CELLS:
            self._forget_all()
        elif self._unclosed_bytes and len(self.stack) < self._reopened_at:
            self._reopened_at = len(self.stack)
            self.copied_bytes += self._unclosed_bytes

    def _close(self, kind: str, barrier: str, keeps: str = "") -> None:
        """Close the last element of a kind and all in it, unless a `barrier` opened after it.

        If it holds an open element of the group `keeps`, only the element itself is closed.
        """
        positions = self._positions
        position = positions[kind][-1]
        if position < 0 or position < positions[barrier][-1]:
            return
        if position < positions[keeps][-1]:
            # The parser copies it into each block that is still open.
            _, attributes = self.stack[position]
            self.copied_bytes += (len(self.stack) - position) * _element_bytes(attributes)
            positions[kind].pop()
            self.stack[position] = ("", "")
            return
        in_cell = position <= positions[" cell"][-1]
        while len(self.stack) > position:
            tag, attributes = self._pop()
            if tag in _FORMATTING_TAGS and self._unclosed[tag][attributes] < _MAX_IDENTICAL:
                self._unclosed[tag][attributes] += 1
                self._unclosed_bytes += _element_bytes(attributes)
                self._reopened_at = position
        if in_cell and self._unclosed_bytes:
            self._forget_all()

    def _pop(self) -> tuple[str, str]:
        top = self.stack.pop()
        for positions in self._position_lists[top[0]]:
            positions.pop()
        while self.stack and not self.stack[-1][0]:
            self.stack.pop()
        return top

    def _forget(self, tag: str) -> None:
        if self._unclosed[tag]:
            attributes, count = self._unclosed[tag].popitem()
            self._unclosed_bytes -= count * _element_bytes(attributes)

    def _forget_all(self) -> None:
        self._unclosed.clear()
        self._unclosed_bytes = 0
