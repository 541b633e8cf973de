"""Find and write Markdown's fenced code blocks, and write its code spans."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it.token import Token

LINE_PREFIX = r"(?:[ >]|(?:[-*+]|\d+[.)]|\[\^[^\]\n]+\]:) )*+"
"""A pattern for the indentation and the quote, list and footnote markers before a block."""

FENCE_LINE = re.compile(rf"^{LINE_PREFIX}(`{{3,}}+(?=[^`\n]*$)|~{{3,}}+).*", re.MULTILINE)
"""A whole line that opens or closes a code block. Group 1 is its backticks or tildes."""

TILDE_FENCE = "~~~"

_MIN_FENCE = "```"
_BACKTICK_RUN = re.compile("`+")
_LIST_MARKER_CHAR = re.compile(r"[^>\s]")


class FencedBlock(NamedTuple):
    """The offsets of a code block, from the start of its first line to the end of its last."""

    start: int
    end: int
    code: slice
    """The lines between the fences."""
    is_closed: bool


def fence_code(code: str, language: str = "") -> str:
    """Return `code` as a block, in fences longer than any run of backticks inside it."""
    fence = _longer_backtick_run(code) if _MIN_FENCE in code else _MIN_FENCE
    return f"{fence}{language}\n{code}\n{fence}"


def code_span(text: str) -> str:
    """Return `text`, which is not empty, as inline code that keeps its backticks and spaces."""
    if "`" not in text:
        needs_padding = text[0] == text[-1] == " " and text.strip()
        return f"` {text} `" if needs_padding else f"`{text}`"
    backticks = _longer_backtick_run(text)
    padding = " " if text[0] in "` " or text[-1] in "` " else ""
    return f"{backticks}{padding}{text}{padding}{backticks}"


def _longer_backtick_run(text: str) -> str:
    return "`" * (max(map(len, _BACKTICK_RUN.findall(text))) + 1)


def find_line(pattern: re.Pattern[str], text: str, start: int, end: int) -> re.Match[str] | None:
    """Search `text[start:end]` for a multiline pattern that begins with `^`.

    `pattern.search` tries every position, and takes several times as long as this.
    """
    if found := pattern.match(text, start, end):
        return found
    newline = _newline_before(pattern).search(text, start, end)
    return pattern.match(text, newline.end(), end) if newline else None


@cache
def _newline_before(pattern: re.Pattern[str]) -> re.Pattern[str]:
    return re.compile(rf"\n(?={pattern.pattern})", pattern.flags)


def fenced_blocks(markdown: str) -> Iterator[FencedBlock]:
    """Yield each fenced code block, also in lists and quotes, without running a parser.

    A block that is never closed runs to the end of the text, even if its list or quote does not.
    """
    position = 0
    while opening := find_line(FENCE_LINE, markdown, position, len(markdown)):
        fence, code_start = opening[1], opening.end() + 1
        closing_line = re.compile(rf"\n[ >]*+{fence}{fence[0]}*+[ \t\r]*+$", re.MULTILINE)
        closing = closing_line.search(markdown, opening.end())
        position = closing.end() if closing else len(markdown)
        code_end = closing.start() + 1 if closing else position
        yield FencedBlock(opening.start(), position, slice(code_start, code_end), bool(closing))


def spans_outside_fences(markdown: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of the text before, between and after the code blocks."""
    start = 0
    for block in fenced_blocks(markdown):
        yield start, block.start
        start = block.end
    yield start, len(markdown)


def strip_fenced_blocks(markdown: str) -> str:
    """Return `markdown` without its code blocks."""
    return "".join(markdown[start:end] for start, end in spans_outside_fences(markdown))


def text_before_fence(markdown: str) -> str:
    """Return what comes before the first code block, or all of `markdown` if it has none."""
    opening = FENCE_LINE.search(markdown)
    return markdown[: opening.start()] if opening else markdown


def unwrap_fence(text: str) -> str:
    """Return the code inside `text` if all of it is one code block, and otherwise `text`."""
    stripped = text.strip()
    if not stripped.startswith((_MIN_FENCE, TILDE_FENCE)):
        return text
    block = next(fenced_blocks(stripped), None)
    is_whole = block and block.is_closed and (block.start, block.end) == (0, len(stripped))
    return stripped[block.code] if block and is_whole else text


def closing_fence(opening_line: str, fence: str) -> str:
    """Return the line that closes the block which `fence` opens, inside the same list or quote."""
    return _LIST_MARKER_CHAR.sub(" ", opening_line.partition(fence)[0]) + fence


def is_unclosed_fence(token: "Token") -> bool:
    """Return whether a markdown-it token is a code block that has no closing fence."""
    if token.type != "fence" or not token.map:
        return False
    first_line, end_line = token.map
    has_both_fences = end_line - first_line == token.content.count("\n") + 2
    return not (has_both_fences and token.content[-1:] in ("", "\n"))
