"""Separate the YAML frontmatter of a Markdown file from its body."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

_BLOCK = re.compile(r"---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n+|\Z)", re.DOTALL | re.MULTILINE)
_STARTS_WITH_KEY = re.compile(r"[\w-]+:")
# A line that means the same without a YAML parser, as nearly all that pulpie writes do.
_SIMPLE_LINE = re.compile(r'(\w+): (?:"([^"\\]*)"|(\w[\w-]*))')
_ANY_KEY_LINE = re.compile(r"^([\w-]+): +(.*?) *$", re.MULTILINE)


class ParsedFile(NamedTuple):
    """A Markdown file, split after its frontmatter."""

    fields: Mapping[str, str]
    """The keys whose value is one string."""
    body: str
    """What follows the frontmatter and its blank lines, with LF line ends."""
    body_line: int
    """The number, from 1, of the file's line on which `body` starts."""


def parse_frontmatter(text: str) -> ParsedFile:
    """Parse the frontmatter of any Markdown file, if it has some. It never fails."""
    text = _normalize(text)
    block = _BLOCK.match(text)
    fields = _parse_fields(block[1]) if block else None
    if block is None or fields is None:
        return ParsedFile({}, text, 1)
    return ParsedFile(fields, text[block.end() :], block[0].count("\n") + 1)


def frontmatter_values(text: str, keys: Collection[str]) -> list[str]:
    """Return the strings that some keys of a file's frontmatter have, alone or in a list."""
    block = frontmatter_source(text)
    loaded = _load_yaml(block) if any(f"{key}:" in block for key in keys) else None
    values = [loaded.get(key) for key in keys] if isinstance(loaded, dict) else []
    lists = (value if isinstance(value, list) else [value] for value in values)
    return [item for items in lists for item in items if isinstance(item, str)]


def frontmatter_source(text: str) -> str:
    """Return the lines between the fences of a file's frontmatter, as they are written."""
    block = _BLOCK.match(_normalize(text))
    return block[1] if block else ""


def partition_frontmatter(markdown: str) -> tuple[str, str]:
    """Return the unparsed YAML, which is empty if there is none, and what follows it."""
    block = _BLOCK.match(markdown)
    if block and _STARTS_WITH_KEY.match(block[1]):
        return block[1].removesuffix("\n"), markdown[block.end() :]
    return "", markdown


def _normalize(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _parse_fields(block: str) -> dict[str, str] | None:
    """Return None for a block that is no frontmatter, such as a paragraph between two rules."""
    simple = [_SIMPLE_LINE.fullmatch(line) for line in block.split("\n")[:-1]]
    if all(simple):
        return {line[1]: line[2] or line[3] or "" for line in simple if line}
    loaded = _load_yaml(block)
    if not isinstance(loaded, dict):
        return None
    return {key: value for key, value in loaded.items() if isinstance(value, str)}


def _load_yaml(block: str) -> object:
    """Return the block's value, with every scalar a string. Of invalid YAML, take what is clear."""
    import yaml

    try:
        # Not the C loader: a deeply nested block overflows its stack.
        return yaml.load(block, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return {key: value.strip("\"'") for key, value in _ANY_KEY_LINE.findall(block)} or None
