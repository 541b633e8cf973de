"""Write, find and remove the `<a id="..."></a>` anchors of a saved page."""

import html
import re

from pulpie_cli.text.fences import FENCE_LINE, LINE_PREFIX, spans_outside_fences

_TAG = r'<a (?:id|name)="([^"\n]*+)"></a>'
_ANCHOR = re.compile(_TAG)
_TAG_OR_CODE = re.compile(rf"{_TAG}|\\.|(?<!`)(`++)(?:[^`]++|(?!\2(?!`))`++)*+\2")
_LINE_END = r"[ \t]*(?:\r\n?|\n)"
# What comes before the text of a line: its margin, and a task's box or a row's first bar.
_BEFORE_TEXT = rf"{LINE_PREFIX}(?:\[[ x]\] |\| )?"
_LINE_PREFIX = re.compile(rf"{LINE_PREFIX}(?:\[[ x]\] )?")
_ROW = re.compile(r"(?<=\|\n)[ >]*\| |.*\|\n[ >]*\| :?---:? \|")
_LIST_MARKER = re.compile(r"[^> ]")
_MARGIN = re.compile(r"[ >]*")
_UNSAFE_CHAR = re.compile(r"[`\[\]|\n]")

ANCHOR_LINE = re.compile(rf"^{LINE_PREFIX}(?:{_TAG})+{_LINE_END}", re.MULTILINE)
"""A line with nothing but anchors, which belong to the next block."""
LEADING_ANCHOR = re.compile(_BEFORE_TEXT + _TAG, re.MULTILINE)

_GAP = rf"{_LINE_END}(?:[ >]*+{_LINE_END})?"
_LEADING_ANCHORS = re.compile(
    rf"^[ >]*+(?:{_TAG})+{_GAP}|^(?P<before>{_BEFORE_TEXT})(?:{_TAG})+(?:{_GAP}[ >]*+)?",
    re.MULTILINE,
)


def format_anchor(name: str) -> str:
    """Return the anchor for an id, with nothing in it that a scan for Markdown would act on."""
    value = html.escape(name, quote=False).replace('"', "&quot;")
    value = _UNSAFE_CHAR.sub(lambda char: f"&#{ord(char[0])};", value)
    return f'<a id="{value}"></a>'


def place_anchors(markdown: str, start: int, tags: str, *, is_heading: bool) -> tuple[int, str]:
    """Return where to insert the anchors of the line at `start`, and the text to insert there.

    They start the line's text if it has any, and otherwise get a line of their own above it. The
    Markdown must be what pulpie rendered.
    """
    if markdown.startswith("\n", start):
        return start, f"\n{tags}\n"
    position = prefix.end() if (prefix := _LINE_PREFIX.match(markdown, start)) else start
    new_line = "\n" + _LIST_MARKER.sub(" ", markdown[start:position])
    if is_heading or FENCE_LINE.match(markdown, start):
        return position, tags + new_line
    if markdown.startswith("$$", position):  # Unlike those two, it cannot interrupt a paragraph.
        return position, tags + new_line.rstrip(" ") + new_line
    is_row = markdown.startswith("| ", position) and _ROW.match(markdown, start)
    return position + len("| ") if is_row else position, tags


def find_ids(inline: str) -> list[str]:
    """Return the ids of the anchors in inline Markdown, outside its code spans."""
    if "></a>" not in inline:
        return []
    return [html.unescape(match[1]) for match in _TAG_OR_CODE.finditer(inline) if match[1]]


def scan_ids(markdown: str, start: int, stop: int) -> list[str]:
    """Return the ids of the anchors between two offsets, even of those that code only shows."""
    return list(map(html.unescape, _ANCHOR.findall(markdown, start, stop)))


def count_anchor_chars(markdown: str, start: int, stop: int) -> int:
    """Return how many of the characters between two offsets belong to anchors."""
    return sum(len(anchor[0]) for anchor in _ANCHOR.finditer(markdown, start, stop))


def remove_anchors(markdown: str) -> str:
    """Remove the anchors that start a line's text, and the lines that have nothing else."""
    if "></a>" not in markdown:
        return markdown
    pieces, done = [], 0
    for start, end in spans_outside_fences(markdown):
        # The margin of a fence's first line may have to give way to a list marker.
        stop = margin.end() if (margin := _MARGIN.match(markdown, end)) else end
        pieces += [markdown[done:start], _LEADING_ANCHORS.sub(r"\g<before>", markdown[start:stop])]
        done = stop
    return "".join(pieces)
