"""Finding, before it is parsed, the markup that would cost the parser minutes or gigabytes.

The parser cannot be stopped once it has begun. Its time is quadratic in depth and in the number of
names, and it copies unclosed formatting into every later block. This follows its rules roughly, and
errs on the side of the page.
"""

import re
from collections import Counter, defaultdict
from enum import Enum, auto

from pulpie_cli.text.html_tags import BLOCK_TAGS, HEADING_LEVELS, name_set

# Telling, in one quick pass over its tags, that a page cannot cost the parser much.
#
# `excess` follows a page tag by tag, which takes longer than parsing it. This spares most pages
# that.

FORMATTING = name_set("a b big code em font i nobr s small strike strong tt u")
"""The elements that the parser opens again in each later block, if they are left open."""
MERGED = name_set("html head body")
"""The elements that take the attributes of every tag of their name."""
MOST_ALIKE = 3  # The parser forgets a fourth identical formatting element.
MOST_NAMES = 5_000  # Real pages have a few hundred.
MOST_COPIED_BYTES = 100_000_000
FEW_ATTRIBUTES = 16

# Patterns for the parts of markup. A comment's starts after its `<`.
COMMENT = r"!--(?:-?>|[^-]*+(?:-(?!-!?>)[^-]*+)*+)|[!?][^>]*+|/(?![a-zA-Z])[^>]*+"
RAW_TEXT_TAGS = "script|style|textarea|title|xmp|noembed|noframes"
TAG_NAME = r"[a-zA-Z][^\s/>]*+"
ATTRIBUTES = r"""(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))*+"""
ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S*+))?""", re.ASCII)

_BYTES_AN_ELEMENT = 200
_BYTES_AN_ATTRIBUTE = 150
# Up to these, the parser needs a few seconds at worst.
_MOST_TAGS = 20_000
_MOST_STYLE_BYTES = 600_000_000
_CHARS_UNCOUNTED = 50_000
_SHORT_LINK = 200
# Nesting may take a step for each pair of tags. This keeps that in proportion to the page.
_STEPS_A_CHAR = 500

_NEVER_PLAIN = "|".join(sorted(FORMATTING - {"a"} | MERGED))
_PLAIN_TAG = (
    rf"(?!{RAW_TEXT_TAGS}|(?:{_NEVER_PLAIN}) )[a-z][a-z1-6-]*+"
    r'(?:>|(?: [a-zA-Z0-9:_-]++="[^"]{0,1000}+"){1,4}+ ?/?>)'
)
# Passes over all that is plain, and takes the name and the attributes of the next other tag.
_NEXT_ODD_TAG = re.compile(
    rf"(?:[^<]*+<(?:/[a-z1-6]++>|{_PLAIN_TAG}|{COMMENT}|(?![a-zA-Z/])))*+[^<]*+"
    rf"(?:<(?i:({RAW_TEXT_TAGS})(?=[\s/>])({ATTRIBUTES})[^<]*+(?:<(?!/\1[\s/>])[^<]*+)*+)"
    rf"|</?({TAG_NAME})({ATTRIBUTES}))?",
    re.ASCII,
)


def is_cheap_to_parse(html: str, tags: int) -> bool:
    """Whether the page is cheap however its elements nest. `tags` is how many `<` it has."""
    if tags > _MOST_TAGS or tags**2 > _STEPS_A_CHAR * len(html):
        return False
    written: list[str] = []
    style_bytes = link_bytes = 0  # What might be left open. Of links, only one can be.
    for (_, of_raw_text, tag, attributes), count in Counter(_NEXT_ODD_TAG.findall(html)).items():
        written.append(attributes or of_raw_text)
        if tag in ("a", "A"):
            if len(attributes) > _SHORT_LINK:
                link_bytes = max(link_bytes, bytes_in_tree(attributes))
        elif tag.lower() in FORMATTING:
            if len(ATTRIBUTE.findall(attributes)) > FEW_ATTRIBUTES:
                return False
            style_bytes += min(count, MOST_ALIKE) * bytes_in_tree(attributes)
    if style_bytes * tags > _MOST_STYLE_BYTES or link_bytes * tags > MOST_COPIED_BYTES:
        return False
    joined = "> ".join(written)
    return len(joined) <= _CHARS_UNCOUNTED or len(set(ATTRIBUTE.findall(joined))) <= MOST_NAMES


def bytes_in_tree(attributes: str) -> int:
    """The memory of an element whose tag has these attributes."""
    count = len(ATTRIBUTE.findall(attributes))
    return _BYTES_AN_ELEMENT + count * _BYTES_AN_ATTRIBUTE + len(attributes)


# The parser's stack of open elements, followed roughly, and what it copies of them.

# A form is as good as void: it cannot be in another, and its end tag closes nothing else.
_VOID = MERGED | name_set(
    """area base basefont bgsound br col embed form frame frameset hr image img input keygen link
    meta param source track wbr"""
)
_CELLS = name_set("td th caption")
_TABLE_PARTS = _CELLS | name_set("table tbody thead tfoot tr colgroup")
_NEVER_DRAWN = name_set(
    """b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img li
    listing menu meta nobr ol p pre ruby s small span strike strong sub sup table tt u ul var"""
)
_SCOPES = _CELLS | name_set("table template object marquee applet select foreignobject")
_BLOCKS = (BLOCK_TAGS | _SCOPES | name_set("button noscript")) - name_set("dialog")
# Each of these groups has a name that no tag can have.
_GROUPS = {
    " block": _BLOCKS,
    " scope": _SCOPES,
    " section": _BLOCKS - name_set("div p address"),
    " term": name_set("dt dd"),
    " cell": _CELLS,
    " heading": frozenset(HEADING_LEVELS),
    " drawing": name_set("svg math"),
    " inset": name_set("foreignobject desc title mi mo mn ms mtext"),  # HTML within a drawing
}
# A start tag ends the last of the first kind, unless one of the second has begun since.
_IMPLIED_ENDS = {
    **{tag: (tag, " scope") for tag in name_set("button select")},
    **{tag: (tag, "table") for tag in _TABLE_PARTS},
    **dict.fromkeys(_CELLS, (" cell", "table")),
    **dict.fromkeys(_GROUPS[" term"], (" term", " section")),
    "li": ("li", " section"),
    "table": ("table", " cell"),
}
# A start tag ends the innermost element, if that is one of these and inside the one named.
_IMPLIED_INNERMOST = {
    **dict.fromkeys(HEADING_LEVELS, (_GROUPS[" heading"], "")),
    **dict.fromkeys(name_set("rt rp rb"), (name_set("rt rp rb"), "ruby")),
    "option": (name_set("option"), ""),
    "optgroup": (name_set("option optgroup"), "select"),
}


class OpenElements:
    def __init__(self) -> None:
        self.stack: list[tuple[str, str]] = []
        self.copied_bytes = 0
        # Where on the stack each tag and each group is. -1 stands for nowhere.
        self._places: defaultdict[str, list[int]] = defaultdict(lambda: [-1])
        self._lists: dict[str, list[list[int]]] = {}
        # For each formatting tag, the attributes of those that something else has closed.
        self._unclosed: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._unclosed_bytes = 0
        self._reopened_at = 0  # Their copies last until the stack is lower than this.
        self._drawings, self._insets = self._places[" drawing"], self._places[" inset"]
        self._paragraphs, self._tables = self._places["p"], self._places["table"]

    @property
    def is_drawing(self) -> bool:
        return self._drawings[-1] > self._insets[-1]

    def compare(self, tag: str, attributes: int) -> None:
        """The parser compares the attributes of formatting with those of each one like it."""
        if tag in FORMATTING:
            self.copied_bytes += (len(self._places[tag]) + len(self._unclosed[tag])) * attributes**2

    def start(self, tag: str, attributes: str, *, is_ended: bool) -> None:
        is_drawn = self._drawings[-1] > self._insets[-1]
        if is_drawn and tag in _NEVER_DRAWN:
            while self.is_drawing:
                self._pop()
            is_drawn = False
        if is_drawn or tag in ("svg", "math"):
            if not is_ended and not attributes.endswith("/"):
                self._push(tag, attributes)
            return
        self._close_implied(tag)
        is_astray = tag in _TABLE_PARTS and tag != "table" and self._tables[-1] < 0
        if not (is_ended or is_astray or tag in _VOID):
            self._push(tag, attributes)

    def _close_implied(self, tag: str) -> None:
        if tag in BLOCK_TAGS:
            if self._paragraphs[-1] >= 0:
                self._close("p", " scope")
            self.copied_bytes += self._unclosed_bytes
        if tag in _IMPLIED_ENDS:
            self._close(*_IMPLIED_ENDS[tag])
        elif tag in _IMPLIED_INNERMOST:
            ended, holder = _IMPLIED_INNERMOST[tag]
            if not holder or self._places[holder][-1] >= 0:
                while self.stack and self.stack[-1][0] in ended:
                    self._pop()
        elif tag in ("a", "nobr"):
            self.end(tag)

    def _push(self, tag: str, attributes: str) -> None:
        if tag not in self._lists:
            groups = (group for group, tags in _GROUPS.items() if tag in tags)
            self._lists[tag] = [self._places[name] for name in (tag, *groups)]
        for each in self._lists[tag]:
            each.append(len(self.stack))
        self.stack.append((tag, attributes))

    def end(self, tag: str) -> None:
        if self.stack and self.stack[-1][0] == tag:
            self._pop()
        elif tag in FORMATTING:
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
        """Close the last element of a kind and all in it, but what it `keeps` open."""
        places = self._places
        place = places[kind][-1]
        if place < 0 or place < places[barrier][-1]:
            return
        if place < places[keeps][-1]:
            # The parser copies it into each block that is still open.
            self.copied_bytes += (len(self.stack) - place) * bytes_in_tree(self.stack[place][1])
            places[kind].pop()
            self.stack[place] = ("", "")
            return
        in_cell = place <= places[" cell"][-1]
        while len(self.stack) > place:
            tag, attributes = self._pop()
            if tag in FORMATTING and self._unclosed[tag][attributes] < MOST_ALIKE:
                self._unclosed[tag][attributes] += 1
                self._unclosed_bytes += bytes_in_tree(attributes)
                self._reopened_at = place
        if in_cell and self._unclosed_bytes:
            self._forget_all()

    def _pop(self) -> tuple[str, str]:
        top = self.stack.pop()
        for each in self._lists[top[0]]:
            each.pop()
        while self.stack and not self.stack[-1][0]:
            self.stack.pop()
        return top

    def _forget(self, tag: str) -> None:
        if self._unclosed[tag]:
            attributes, count = self._unclosed[tag].popitem()
            self._unclosed_bytes -= count * bytes_in_tree(attributes)

    def _forget_all(self) -> None:
        self._unclosed.clear()
        self._unclosed_bytes = 0


_TOKEN = r'span(?: class="[^"]*+")?>[^<]*+</span>'  # Highlighted code is little else.
# A start tag takes its end tag with it, if there is only text or plain cells between them.
_MARKUP = re.compile(
    rf"<(?:{_TOKEN}(?:[^<]*+<{_TOKEN})*+|(/)?({TAG_NAME})({ATTRIBUTES})"
    rf"(?(1)|((?<!/)>(?:[^<]++|<td>[^<]*+</td>)*+</\2>)?)|{COMMENT})",
    re.ASCII,
)
# Few pages need more than two of these, so they are compiled on use.
_RAW_TEXT_ENDS = {
    **{tag: rf"(?ai)</{tag}[\s/>]|\Z" for tag in RAW_TEXT_TAGS.split("|")},
    "iframe": r"(?ai)</(?:iframe|noscript)[\s/>]|\Z",  # `tidy` parses what follows the latter.
}


class ParserHazard(Enum):
    DEPTH = auto()
    NAMES = auto()
    COPIES = auto()


def find_hazard(html: str, max_nesting: int) -> ParserHazard | None:
    elements = OpenElements()
    stack = elements.stack
    seen: set[str] = set()
    place = 0
    while markup := _MARKUP.search(html, place):
        place = markup.end()
        closes, tag, attributes, is_ended = markup.groups()
        if tag is None:
            continue
        tag = tag.lower()
        seen.add(tag)
        if attributes:
            written = ATTRIBUTE.findall(attributes)
            seen.update(written)
            if len(written) > FEW_ATTRIBUTES:
                elements.compare(tag, len(written))
        if closes:
            elements.end(tag)
        elif tag in _RAW_TEXT_ENDS and not elements.is_drawing:
            end = None if is_ended else re.compile(_RAW_TEXT_ENDS[tag]).search(html, place)
            place = end.start() if end else place
        else:
            elements.start(tag, attributes, is_ended=bool(is_ended))
        if len(seen) > MOST_NAMES:
            return ParserHazard.NAMES
        if len(stack) > max_nesting:
            return ParserHazard.DEPTH
        if elements.copied_bytes > MOST_COPIED_BYTES:
            return ParserHazard.COPIES
    return None
