"""Mark the headings and code of reStructuredText as Markdown does, keeping every line in its place.

A search reports lines of the file itself, so it cannot index a full conversion.
"""

import re

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1{2,}")
_LABEL = re.compile(r"\.\. _[^:]+:")
_OBJECT = re.compile(
    r"\.\. (?:\w+:)?(?:auto)?(?:class|exception|function|\w*method|attribute|data)::\s+(\S.*)"
)
_STARTS_CODE = re.compile(r"\.\. (?:code|code-block|sourcecode|doctest)::.*|(?!\.\. ).*::")
_OPTION = re.compile(r"\s+:[\w-]+:(?: .*)?")
_FENCE = "````"


def outline_rst(text: str) -> str:
    """Return reST with `#` before its titles and objects, and with fences around its code."""
    lines = text.split("\n")
    written = [line.strip() for line in lines]
    styles: list[tuple[str, bool]] = []
    index = level = 0
    while index < len(lines):
        line, below = written[index], "".join(lines[index + 1 : index + 2]).rstrip()
        if _ADORNMENT.fullmatch(line) or _LABEL.fullmatch(line):
            written[index] = ""
        elif line and _ADORNMENT.fullmatch(below):
            style = below[0], index > 0 and lines[index - 1].rstrip() == below
            styles += [] if style in styles else [style]
            level = styles.index(style) + 1
            written[index] = f"{'#' * min(level, 6)} {line}"
        elif described := _OBJECT.fullmatch(line):
            written[index] = f"{'#' * min(level + 1, 6)} `{described[1]}`"
        elif _STARTS_CODE.fullmatch(line):
            index = _fence_block(lines, written, index)
        elif line.startswith(("# ", "```", "~~~")):
            written[index] = f"\\{line}"
        index += 1
    return "\n".join(written)


def _fence_block(lines: list[str], written: list[str], head: int) -> int:
    """Put fences on the blank lines around the block that `head` starts. Return its last line."""
    start = head + 1
    while start < len(lines) and _OPTION.fullmatch(lines[start]):
        start += 1
    margin, end = _indent(lines[head]), start
    while end < len(lines) and (not written[end] or _indent(lines[end]) > margin):
        end += 1
    filled = [index for index in range(start, end) if written[index]]
    if not filled or written[start] or filled[-1] + 1 == end < len(lines):
        return max(end - 1, head)
    first, last = filled[0], filled[-1]
    written[first - 1 : last + 2] = [_FENCE, *lines[first : last + 1], _FENCE]
    return last + 1


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
