"""The text of a code block, less all that a highlighter added to it."""

import re

from selectolax.lexbor import LexborNode

from pulpie_cli.markdown.nodes import short_text
from pulpie_cli.markdown.tags import names
from pulpie_cli.markdown.tidy.controls import disguised_email

# A tag that does more than colour a token. Most blocks have none, and need no walk.
_MORE_THAN_COLOUR = re.compile(
    r"""<(?! / | span> | span\ class="(?!ln)(?:\w{1,3}|token\ [a-z\ -]+|hljs-(?!ln)\w+)">
        | span\ style="(?:color|--)[^";]*(?:;--[^";]*)*;?"> | (?:pre|code|em|strong|b|i)[\ >] )""",
    re.VERBOSE,
)
_LINE_TAGS = names("div p tr li pre")
_CONTROL_TAGS = names("button svg script style template input select textarea")
_LINE = re.compile(r"(?:^|[\s_-])line\s|display:\s*(?:block|flex)")
_GUTTER = re.compile(
    r"line[-_]?n[ou]|gutter|(?:^|[\s-])(?:lnt?|gl|num)(?:[\s-]|$)|select-none|select\s*:\s*none",
    re.IGNORECASE,
)
_HOLDS_CODE = re.compile(r"(?:^|\s)(?:line|code-line|[\w-]*code|[\w-]*content)\s")
_ADDED = re.compile(
    r"(?:^|\s)(?:hidden|boring|sr-only|visually-hidden|copy(?:-?(?:button|btn|code))?|md-annotation)(?:\s|$)"
    r"|popup|popper__popper|tooltip-?(?:text|content)|display\s*:\s*none",
    re.IGNORECASE,
)
_NUMBERS = re.compile(r"[\d\s:.|]*")
_NODES_IN_GUTTER = 20_000
_SOURCE_NEWLINE = re.compile(r"[ \t]*\n[ \t]*")


def code_text(block: LexborNode, *, keeps_newlines: bool = True) -> str:
    """The code as shown. Without `keeps_newlines`, only elements end lines, as outside a `pre`."""
    markup = block.html or ""
    if keeps_newlines and not _MORE_THAN_COLOUR.search(markup, 1):
        return block.text_lexbor()
    # Where nothing else ends a line, a style sheet must be making blocks of the line spans.
    spans_are_lines = "<br" not in markup and "\n" not in block.text_lexbor().strip()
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
        elif node.tag == "br":
            lines.add("\n", is_break=True)
            node = node.next
        elif "data-cfemail" in node.attributes:
            lines.add(disguised_email(node))
            node = node.next
        elif not node.is_element_node or _is_added(node):
            node = node.next
        else:
            is_line = _is_line(node)
            is_block = node.tag in _LINE_TAGS or (is_line and spans_are_lines)
            resume.append((node.next, lines.start(counts_if_empty=is_line) if is_block else None))
            node = node.first_child
    return "".join(lines.pieces)


def _is_line(node: LexborNode) -> bool:
    attributes = node.attributes
    if node.tag in ("tr", "li", "pre") or "data-line" in attributes:
        return True
    return bool(_LINE.search(f"{attributes.get('class')} {attributes.get('style')}"))


def _is_added(node: LexborNode) -> bool:
    """Whether this is a control, a pop-up or a line number."""
    if node.tag in _CONTROL_TAGS:
        return True
    attributes = node.attributes
    if not attributes:
        return False
    hints = f"{attributes.get('class') or ''} {attributes.get('style') or ''}"
    if "hidden" in attributes or _ADDED.search(hints):
        return True
    is_apart = "data-nosnippet" in attributes or "aria-hidden" in attributes
    if not (is_apart or _GUTTER.search(hints)) or node.tag == "code" or _HOLDS_CODE.search(hints):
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
