"""JSON and JSON Lines, as code. No value is parsed and written again, so none can change."""

import json
import re
from urllib.parse import urlsplit

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers import text as plain
from pulpie_cli.readers.code import fenced
from pulpie_cli.readers.common.errors import damaged_error
from pulpie_cli.readers.text import decode_data

_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_TOKEN = re.compile(rf'({_STRING}|\[\s*\]|\{{\s*\}}|[][{{}},:]|[^][{{}},:"\s]+)\s*')
_TEXT_OR_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_ESCAPES = re.compile(r"\\\\|(?:\\u(?!00[0-7])[0-9a-fA-F]{4})+")
_JOINERS = dict.fromkeys((0x200C, 0x200D))  # Parts of emoji and of Persian words.
_SPACE = re.compile(r"\s*")
_DEEPEST_INDENT = 20
_LONGEST_INDENTED = 5_000_000  # Indenting can make a text twenty times as long.
# Only the syntax is checked, and a number may be too long to convert.
_CHECKER = json.JSONDecoder(parse_int=str, parse_float=str, object_pairs_hook=len, strict=False)


def read(resource: Resource, options: ExtractOptions, also: Include) -> Document:
    text = decode_data(resource).strip()
    try:
        if _count_values(text) > 1:
            return fenced(_legible(text), "jsonl", resource, options)
    except json.JSONDecodeError as error:
        said = f"{resource.content_type} {resource.name} {urlsplit(resource.url).path}"
        if "json" not in said.lower():  # It only began as JSON does.
            return plain.read(resource, options, also)
        if _is_cut_short(text):
            raise damaged_error(resource, "its JSON stops before its end") from error
        warning = f"Line {error.lineno} is not strict JSON. The text is kept as it is."
        return fenced(text, "json", resource, options, [warning])
    except RecursionError:
        return fenced(text, "json", resource, options)
    if "\n" not in text and len(text) <= _LONGEST_INDENTED:
        text = _indented(text)
    return fenced(_legible(text), "json", resource, options)


def _count_values(text: str) -> int:
    count = end = 0
    while space := _SPACE.match(text, end):
        if space.end() == len(text):
            break
        count, end = count + 1, _CHECKER.raw_decode(text, space.end())[1]
    return count


def _is_cut_short(text: str) -> bool:
    marks = _TEXT_OR_COMMENT.sub("", text)
    return marks.count("{") + marks.count("[") > marks.count("}") + marks.count("]")


def _legible(text: str) -> str:
    """Letters beyond ASCII as themselves, where their writer escaped them."""

    def unescaped(match: re.Match[str]) -> str:
        letters: str = json.loads(f'"{match[0]}"')
        is_visible = letters.translate(_JOINERS).isprintable()
        return letters if is_visible and not letters.isascii() else match[0]

    return _ESCAPES.sub(unescaped, text)


def _indented(text: str) -> str:
    depth = 0

    def placed(match: re.Match[str]) -> str:
        nonlocal depth
        token = match[1]
        depth += (token in ("{", "[")) - (token in ("}", "]"))
        if token in ("{", "[", ","):
            return f"{token}\n{'  ' * min(depth, _DEEPEST_INDENT)}"
        if token in ("}", "]"):
            return f"\n{'  ' * min(depth, _DEEPEST_INDENT)}{token}"
        return ": " if token == ":" else token

    return _TOKEN.sub(placed, text)
