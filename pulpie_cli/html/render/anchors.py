"""Choose the ids that a link could sensibly lead to, and follow each to its line of Markdown.

An id belongs to the first text at or after its element. It travels there as a mark at the end of a
block's first line, where it changes nothing that a rule looks at, and is taken out of the finished
page.
"""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from enum import Enum, auto
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from pulpie_cli.core.document import Anchor
from pulpie_cli.html.nodes import attribute, child_elements, limit_nesting, tag_ids
from pulpie_cli.text import marks
from pulpie_cli.text.html_tags import CODE_IDS_ATTRIBUTE, HEADING_LEVELS, name_set
from pulpie_cli.text.marks import ANCHOR, ANCHOR_BEFORE_BLOCK
from pulpie_cli.text.strings import one_line

_MARK = re.compile(rf"{ANCHOR.open}(\d+)({ANCHOR_BEFORE_BLOCK}?){ANCHOR.close}")
_CONTENT = re.compile(f"[^{marks.BLANK}{marks.OPENING}{marks.CLOSING}]")
_FRAGMENT = re.compile(r"#([^\s#()<>]++)>?\)")

_GENERATED_ID = re.compile(
    r"""
      (?:L|LC|line|cb\d+)[-_]?\d+$              # The number of a line of code.
    | __                                        # Private to a theme or a framework.
    | .*(?::[rR]\w*:|«[rR]\w*»|\b_[rR]_\w*_)    # React's useId.
    | (?:radix|headlessui|react-aria|mui|yui|mjx|MathJax|docs-internal-guid)[-_\d]
    | (?:ember|ext-gen|ui-id-)\d
    | mw[A-Z][\w-]{1,3}$                        # MediaWiki numbers every element.
    | .*-id\d{2,}$                              # XSLT's generate-id.
    """,
    re.VERBOSE,
)
_HASH = re.compile(r"(?:.*[-_])?(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{8,}(?:[-_]|$)")
_MAX_ID_CHARS = 500  # Those of Javadoc and rustdoc spell out a whole signature.
_WORD = re.compile(r"[^\W_]+")
_DIGITS = "0123456789"
_MIN_NUMBERED_LINES = 2
_CONTROLS = tag_ids("button form input label select textarea")
_ROW_GROUPS = tag_ids("thead tbody tfoot tr")
_LAYOUT_TAGS = name_set("article div span center form table tbody tr td")
_SECTION_CLASS = re.compile(r"\b(?:sect(?:ion|\d)|chapter|appendix|refentry)\b")
_LAYOUT_ID = re.compile(r"(?:(?:main|page|content|body|wrapper|container)[-_]?)+", re.IGNORECASE)
_MIN_WRAPPER_SHARE = 0.8  # Of the page's text. A title, a byline and a footer may be outside it.


class _Role(Enum):
    """What an id is for, as far as the page alone tells."""

    TARGET = auto()
    INTERNAL = auto()
    """It is generated, or for the page's scripts or footnotes."""
    SECTION_OR_WRAPPER = auto()
    """It names a section if it starts with a heading below the title, and else the layout."""
    WRAPPER = auto()
    """It names the layout around the whole content."""


class AnchorTracker:
    """The ids of one page, from the elements that have them to the lines that they lead to."""

    def __init__(self, root: LexborNode, footnotes: Iterable[int]) -> None:
        """Start with no ids. `footnotes` has the `mem_id`s of notes and references to them."""
        self._names: list[str] = []
        self._roles: dict[str, _Role] = {}
        self.unvisited: dict[int, list[int]] = {}
        """The numbers of the ids of each element, by `mem_id`, until the walk reaches it."""
        self.pending: list[int] = []
        """The ids that the walk has reached, and that belong to the next text."""
        # Those reached within the current line, each with the number of pieces before it.
        self._in_line: list[tuple[int, int]] = []
        self._footnotes = frozenset(footnotes)
        self._root = root
        self._is_tracking = False
        self._box_ids: set[int] = set()

    def find_ids(self) -> None:
        """Find the ids to follow. Without this, the page has no anchors."""
        self._is_tracking = True
        elements = self._root.css(f"[id], a[name], [{CODE_IDS_ATTRIBUTE}]")
        for node in elements:
            self._register(node)
        self._roles.update(_find_wrappers(self._root, elements))

    def _register(self, node: LexborNode) -> None:
        attributes, tag, host = node.attributes, node.tag, node
        names = [attributes.get("id"), attributes.get("name") if tag == "a" else None]
        if code_ids := attributes.get(CODE_IDS_ATTRIBUTE):
            names += _without_line_numbers(code_ids.split("\n"), node.text_lexbor())
        while _is_passed_over(host) and (children := child_elements(host)):
            host = children[0]
        for name in map(one_line, filter(None, names)):
            if name and name not in self._roles and len(name) <= _MAX_ID_CHARS:
                is_internal = node.mem_id in self._footnotes or _is_internal(node, name)
                self._roles[name] = _Role.INTERNAL if is_internal else _Role.TARGET
                self.unvisited.setdefault(host.mem_id, []).append(len(self._names))
                if tag not in ("a", "span"):
                    self._box_ids.add(len(self._names))
                self._names.append(name)

    def visit(self, node: LexborNode, position: int) -> None:
        """Make an element's ids pending. `position` is the number of pieces in the current line."""
        numbers = self.unvisited.pop(node.mem_id)
        # An empty link is a permalink, which follows the text that it names.
        if not position or (node.first_child is None and attribute(node, "href")):
            self.pending += numbers
        else:
            self._in_line += ((number, position) for number in numbers)

    def visit_all(self, node: LexborNode, position: int) -> None:
        """Make the ids inside an element pending, when it is written without a walk."""
        for inner in node.traverse():
            if inner.mem_id in self.unvisited:
                self.visit(inner, position)

    def take_for_line(self, pieces: list[str]) -> list[int]:
        """Remove and return the pending ids that some content of this line follows."""
        if not (self.pending or self._in_line):
            return []
        end = len(pieces)
        while end and not _CONTENT.search(pieces[end - 1]):
            end -= 1
        taken = self.take_pending() if end else []
        for number, position in self._in_line:
            (taken if position < end else self.pending).append(number)
        self._in_line.clear()
        return taken

    def take_pending(self) -> list[int]:
        """Remove and return the ids that belong to the next text."""
        taken, self.pending = self.pending, []
        return taken

    def take_trailing(self) -> list[int]:
        """Remove the pending ids, and return all but those of boxes that a script would fill."""
        return [number for number in self.take_pending() if number not in self._box_ids]

    def put_back(self, numbers: list[int]) -> None:
        """Make ids pending again, since what they were taken for wrote nothing."""
        numbers += self.pending
        self.pending = numbers

    def resolve(
        self, text: str, heading_ids: dict[int, list[str]], title: str
    ) -> tuple[str, tuple[Anchor, ...]]:
        """Return a finished page without its marks, and its anchors.

        `heading_ids` has the line of each heading, with the ids that it is best known by.
        """
        if not self._is_tracking:
            return text, ()
        found = [Anchor(line, name) for line, names in heading_ids.items() for name in names]
        found += self._locate_marks(text)
        markdown = strip_marks(text)
        # A generated id is all that the site's table of contents can use, if there is no other.
        named = {anchor.line for anchor in found if self._role_of(anchor) is _Role.TARGET}
        unnamed = heading_ids.keys() - named
        kept = [self._is_useful(anchor, heading_ids, unnamed, title) for anchor in found]
        linked = set() if all(kept) else self._find_fragments(markdown)
        anchors: dict[str, Anchor] = {}
        for anchor, is_useful in zip(found, kept, strict=True):
            if is_useful or anchor.id in linked:
                anchors.setdefault(anchor.id, anchor)
        return markdown, tuple(sorted(anchors.values(), key=lambda anchor: anchor.line))

    def _role_of(self, anchor: Anchor) -> _Role:
        return self._roles.get(anchor.id, _Role.TARGET)

    def _is_useful(
        self, anchor: Anchor, headings: Container[int], unnamed: Container[int], title: str
    ) -> bool:
        """Return whether another page may well link to an anchor.

        `headings` has the lines of the headings, and `unnamed` those with only generated ids.
        """
        role = self._role_of(anchor)
        if role is _Role.TARGET:
            return True
        if role is _Role.INTERNAL:
            return anchor.line in unnamed
        if anchor.line:
            return role is _Role.SECTION_OR_WRAPPER and anchor.line in headings
        return set(_WORD.findall(anchor.id.lower())) <= set(_WORD.findall(title.lower()))

    def _find_fragments(self, markdown: str) -> set[str]:
        """Return the fragments of the page's links, and those of its emptied permalinks."""
        permalinks = (
            attribute(link, "href")[1:]
            for link in self._root.css('a[href^="#"]:empty')
            if link.mem_id not in self._footnotes
        )
        return set(map(unquote, (*_FRAGMENT.findall(markdown), *permalinks)))

    def _locate_marks(self, text: str) -> Iterator[Anchor]:
        line = counted = 0
        for mark in _MARK.finditer(text):
            line, counted = line + text.count("\n", counted, mark.start()), mark.start()
            yield Anchor(line - 1 if mark[2] else line, self._names[int(mark[1])])


def add_marks(text: str, numbers: list[int], *, before_block: bool = False) -> str:
    """Mark the first line of a block with ids. `before_block` says that they name all of it."""
    if not numbers:
        return text
    first_line, newline, _ = text.partition("\n")
    end = len(first_line.removesuffix("\\") if newline else first_line)  # Before a hard break.
    flag = ANCHOR_BEFORE_BLOCK if before_block else ""
    added = "".join(f"{ANCHOR.open}{number}{flag}{ANCHOR.close}" for number in numbers)
    return text[:end] + added + text[end:]


def split_marks(text: str) -> tuple[str, list[int]]:
    """Return text without its marks, and the numbers of their ids."""
    if ANCHOR.open not in text:
        return text, []
    return _MARK.sub("", text), [int(number) for number, _ in _MARK.findall(text)]


def strip_marks(text: str) -> str:
    return _MARK.sub("", text) if ANCHOR.open in text else text


def _without_line_numbers(names: list[str], code: str) -> list[str]:
    """Return the ids in a code block, except a numbered series that names most of its lines."""
    series = Counter(name.rstrip(_DIGITS) for name in set(names))
    min_length = max(_MIN_NUMBERED_LINES, code.count("\n") // 2)
    return [name for name in names if series[name.rstrip(_DIGITS)] < min_length]


def _is_internal(node: LexborNode, name: str) -> bool:
    """Return whether an element's id is for the page's own scripts, or is generated."""
    if node.tag == "a" and "href" not in node.attributes:
        return False  # It is only there to be linked to, whatever its name.
    is_hash = node.first_child is not None and _HASH.match(name)
    return node.tag_id in _CONTROLS or bool(is_hash or _GENERATED_ID.match(name))


def _is_passed_over(node: LexborNode) -> bool:
    """Return whether this only groups the cells of a table, or the parts of a definition."""
    if node.tag_id in _ROW_GROUPS:
        return True
    return node.tag == "div" and node.parent is not None and node.parent.tag == "dl"


def _find_wrappers(root: LexborNode, elements: list[LexborNode]) -> Iterator[tuple[str, _Role]]:
    """Yield the id and role of each box that holds nearly all the text or has a layout's name."""
    boxes = [node for node in elements if node.first_child is not None and _may_wrap(node)]
    min_chars = _MIN_WRAPPER_SHARE * _count_chars(root) if boxes else 0
    for box in limit_nesting(boxes):
        name = one_line(box.id or "")
        if box.tag in ("body", "main"):
            yield name, _Role.WRAPPER
        elif _count_chars(box) >= min_chars and box.css_first("h1, h2, h3, h4, p ~ p") is not None:
            tags = [heading.tag or "" for heading in box.css(", ".join(HEADING_LEVELS))]
            is_section = all(tag > tags[0] for tag in tags[1:]) and not _LAYOUT_ID.fullmatch(name)
            yield name, _Role.SECTION_OR_WRAPPER if is_section else _Role.WRAPPER
        elif _LAYOUT_ID.fullmatch(name):
            yield name, _Role.SECTION_OR_WRAPPER


def _may_wrap(node: LexborNode) -> bool:
    tag = node.tag or ""
    if tag in _LAYOUT_TAGS or "-" in tag:
        return not _SECTION_CLASS.search(attribute(node, "class"))
    return tag in ("body", "main") or (
        tag == "section" and bool(_LAYOUT_ID.fullmatch(node.id or ""))
    )


def _count_chars(node: LexborNode) -> int:
    text = node.text_lexbor()
    return len(text) - text.count(" ") - text.count("\n") - text.count("\t")
