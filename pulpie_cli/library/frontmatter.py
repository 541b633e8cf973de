"""The YAML block at the top of a saved file."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

GENERATOR = "pulpie"
CONTENTS = "contents"
"""The `type` of a crawl's index.md."""

_FORERUNNER = "pulpie-mcp"
_GENERATORS = (GENERATOR, _FORERUNNER)
_BARE_KEYS = ("generator", "type")

_BLOCK = re.compile(r"---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n+|\Z)", re.DOTALL | re.MULTILINE)
# A line that means the same without a YAML parser, as nearly all of ours do.
_SIMPLE_LINE = re.compile(r'(\w+): (?:"([^"\\]*)"|(\w[\w-]*))')
_LOOSE_LINE = re.compile(r"^([\w-]+): +(.*?) *$", re.MULTILINE)
# A key with the indented or listed lines of its value.
_ENTRY = re.compile(r"""^(?:["']?(\w+)["']? *:(?!\S))?.*\n(?:[ \t-].*\n)*""", re.MULTILINE)


class Split(NamedTuple):
    fields: Mapping[str, str]
    """The keys that have one text for a value."""
    body: str
    """What follows the block and its blank lines, with LF line ends."""
    body_line: int
    """The number, from 1, of the file's line on which `body` starts."""


def split(text: str) -> Split:
    """Separate any Markdown file's frontmatter from its body. It never fails."""
    text = _normalised(text)
    block = _BLOCK.match(text)
    fields = _parse(block[1]) if block else None
    if block is None or fields is None:
        return Split({}, text, 1)
    return Split(fields, text[block.end() :], block[0].count("\n") + 1)


def join(fields: Mapping[str, str], body: str, *, replacing: str = "") -> str:
    """The text of a file. Keys that a user added to the text it is `replacing` are kept."""
    lines = [f"{key}: {_scalar(key, value)}\n" for key, value in fields.items()]
    if block := _BLOCK.match(_normalised(replacing)):
        lines += [entry[0] for entry in _ENTRY.finditer(block[1]) if entry[1] not in fields]
    return f"---\n{''.join(lines)}---\n\n{body}"


def is_ours(fields: Mapping[str, str]) -> bool:
    return fields.get("generator") in _GENERATORS


def is_table_of_contents(fields: Mapping[str, str]) -> bool:
    """Whether this is the index.md that a crawl wrote."""
    if fields.get("generator") == _FORERUNNER:  # which wrote no type
        site = (fields.get("source", "").split("/")[2:] or [""])[0].partition(":")[0]
        return fields.get("title") == f"Index of {site.lower().removeprefix('www.')}"
    return is_ours(fields) and fields.get("type") == CONTENTS


def _normalised(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _parse(block: str) -> dict[str, str] | None:
    """None for a block that is no frontmatter, such as a paragraph between two rules."""
    simple = [_SIMPLE_LINE.fullmatch(line) for line in block.split("\n")[:-1]]
    if all(simple):
        return {line[1]: line[2] or line[3] or "" for line in simple if line}

    import yaml

    try:
        # Not the C loader: a deeply nested block overflows its stack.
        loaded = yaml.load(block, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return {key: value.strip("\"'") for key, value in _LOOSE_LINE.findall(block)} or None
    if not isinstance(loaded, dict):
        return None
    return {key: value for key, value in loaded.items() if isinstance(value, str)}


def _scalar(key: str, value: str) -> str:
    if key in _BARE_KEYS:
        return value
    if value.isprintable() and '"' not in value and "\\" not in value:
        return f'"{value}"'

    import yaml

    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=math.inf).rstrip("\n")
