"""The text of a code block, less all that a highlighter added to it."""

import re
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pulpie_cli.html.clean.controls import disguised_email
from pulpie_cli.html.nodes import is_leaf, short_text
from pulpie_cli.text.html_tags import name_set

# A tag that does more than colour a token. Most blocks have none, and need no walk.
_MORE_THAN_COLOUR = re.compile(
    r"""<(?! / | span> | span\ class="(?!ln)(?:\w{1,3}|token\ [a-z\ -]+|hljs-(?!ln)\w+)">
        | span\ style="(?:color|--)[^";]*(?:;--[^";]*)*;?"> | (?:pre|code|em|strong|b|i)[\ >]
        | (?:span|a)(?:\ (?:id|name|href|title)="[^"]*")+> | span\ class="line"> )""",
    re.VERBOSE,
)
_TELLING_ATTRIBUTES = name_set("aria-hidden data-cfemail data-line data-nosnippet hidden")
_LINE_TAGS = name_set("tr li pre")
_BLOCK_TAGS = _LINE_TAGS | name_set("div p")
_CONTROL_TAGS = name_set("-comment button svg script style template input select textarea")
_LINE = re.compile(r"(?:^|[\s_-])line\s|display:\s*(?:block|flex)")
_GUTTER = re.compile(
    r"line[-_]?n[ou]|gutter|(?:^|[\s-])(?:lnt?|gl|num)(?:[\s-]|$)|select-none|select\s*:\s*none",
    re.IGNORECASE,
)
_HOLDS_CODE = re.compile(r"(?:^|\s)(?:line|code-line|[\w-]*code|[\w-]*content)\s")
_ADDED = re.compile(
    r"(?:^|\s)(?:hidden|boring|sr-only|visually-hidden|copy(?:-?(?:button|btn|code))?|md-annotation)(?:\s|$)"
    r"|code-annotation-(?:anchor|gutter)|popup|popper__popper|tooltip-?(?:text|content)|display\s*:\s*none",
    re.IGNORECASE,
)
_INLINE = re.compile(r"display:\s*inline")
_NUMBERS = re.compile(r"[\d\s:.|_]*")
_NODES_IN_GUTTER = 20_000
_DEEPEST_GUTTER = 12
_SOURCE_NEWLINE = re.compile(r"(?:(?<![ \t])[ \t]+)?\n[ \t]*")
_LOOKS_REMEMBERED = 512


class _Look(NamedTuple):
    """What an element's tag and attributes say of it."""

    is_break: bool = False
    is_email: bool = False
    is_added: bool = False
    """A control or a pop-up."""
    may_be_gutter: bool = False
    is_block: bool = False
    is_line: bool = False


_TOKEN = _Look()


def code_text(block: LexborNode, *, keeps_newlines: bool = True) -> str:
    """The code as shown. Without `keeps_newlines`, only elements end lines, as outside a `pre`."""
    if keeps_newlines and is_leaf(block):
        return block.text_lexbor()
    markup, plain = block.html or "", block.text_lexbor()
    if "\n" not in plain and "<br" in markup:
        _part_paragraphs(block)
    # Where nothing else ends a line, a style sheet must be making blocks of the line spans.
    spans_are_lines = "\n" not in plain.strip() and "<br" not in markup
    needs_lines = not keeps_newlines or (spans_are_lines and 'class="line"' in markup)
    if not needs_lines and not _MORE_THAN_COLOUR.search(markup, 1):
        return plain
    lines = _Lines()
    resume: list[tuple[LexborNode | None, int | None]] = []
    node = block.first_child
    while node is not None or resume:
        if node is None:
            node, start = resume.pop()
            lines.end(start)
        elif node.is_text_node:
            text = node.text_lexbor()
            lines.add(text if keeps_newlines else _SOURCE_NEWLINE.sub("", text))
            node = node.next
        elif (look := _look_of(node)) == _TOKEN and keeps_newlines and is_leaf(node):
            if text := node.text_lexbor():
                lines.add(text)
            node = node.next
        elif look.is_break or look.is_email:
            lines.add("\n" if look.is_break else disguised_email(node), is_break=look.is_break)
            node = node.next
        elif look.is_added or (look.may_be_gutter and _is_gutter(node, len(resume))):
            node = node.next
        else:
            is_block = look.is_block or (look.is_line and spans_are_lines)
            start = lines.start(counts_if_empty=look.is_line) if is_block else None
            resume.append((node.next, start))
            node = node.first_child
    return "".join(lines.pieces)


def _part_paragraphs(block: LexborNode) -> None:
    """Medium parts a listing at its blank lines into spans with ids, which it shows as blocks."""
    parts = list(block.iter(include_text=True))
    if all(part.tag == "span" and part.id for part in parts):
        for part in parts[1:]:
            part.insert_before("\n\n")


def _look_of(node: LexborNode) -> _Look:
    attributes = node.attributes
    hints = f"{attributes.get('class') or ''} {attributes.get('style') or ''}"
    return _look(node.tag, hints, _TELLING_ATTRIBUTES.intersection(attributes))


@lru_cache(_LOOKS_REMEMBERED)  # Thousands of tokens share a few looks.
def _look(tag: str | None, hints: str, attributes: frozenset[str]) -> _Look:
    is_apart = "data-nosnippet" in attributes or "aria-hidden" in attributes
    is_code = tag == "code" or _HOLDS_CODE.search(hints)
    return _Look(
        is_break=tag == "br",
        is_email="data-cfemail" in attributes,
        is_added=tag in _CONTROL_TAGS or "hidden" in attributes or bool(_ADDED.search(hints)),
        may_be_gutter=bool(is_apart or _GUTTER.search(hints)) and not is_code,
        is_block=tag in _BLOCK_TAGS and not _INLINE.search(hints),
        is_line=tag in _LINE_TAGS or "data-line" in attributes or bool(_LINE.search(hints)),
    )


def _is_gutter(node: LexborNode, depth: int) -> bool:
    if depth > _DEEPEST_GUTTER:
        return False
    text = short_text(node, _NODES_IN_GUTTER)
    if not text:
        return text is not None and node.tag != "span"
    return _NUMBERS.fullmatch(text) is not None and any(map(str.isdigit, text))


class _Lines:
    """Text in which a block element is a line, whether or not a newline also ends it."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._just_ended = False

    def add(self, text: str, *, is_break: bool = False) -> None:
        if self._just_ended and not is_break:
            text = text.removeprefix("\n")
        self._just_ended = False
        if text:
            self.pieces.append(text)

    def start(self, *, counts_if_empty: bool) -> int:
        self._finish()
        self._just_ended = False
        return len(self.pieces) if counts_if_empty else -1

    def end(self, start: int | None) -> None:
        if start is None:
            return
        if start == len(self.pieces):
            self.pieces.append("\n")
        self._finish()
        self._just_ended = True

    def _finish(self) -> None:
        if self.pieces and not self.pieces[-1].endswith("\n"):
            self.pieces.append("\n")
