"""Read JSON and JSON Lines as a code block.

No value is parsed and serialized again, so none can change.
"""

import json
import re
from urllib.parse import urlsplit

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers import text as text_reader
from pulpie_cli.readers.code import compose_code_document
from pulpie_cli.readers.common.errors import damaged_error
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.text import decode_data

_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_TOKEN = re.compile(rf'({_STRING}|\[\s*\]|\{{\s*\}}|[][{{}},:]|[^][{{}},:"\s]+)\s*')
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_UNICODE_ESCAPES = re.compile(r"\\\\|(?:\\u(?!00[0-7])[0-9a-fA-F]{4})+")
_ZERO_WIDTH_JOINERS = dict.fromkeys((0x200C, 0x200D))  # Used in emoji and in Persian words.
_SPACE = re.compile(r"\s*")
_MAX_INDENT_LEVELS = 20
_MAX_CHARS_TO_INDENT = 5_000_000  # Indenting can make a text twenty times as long.
# This only checks the syntax. Numbers stay strings, since one may be too long to convert.
_SYNTAX_CHECKER = json.JSONDecoder(
    parse_int=str, parse_float=str, object_pairs_hook=len, strict=False
)


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    text = decode_data(resource).strip()
    try:
        if _count_values(text) > 1:
            return compose_code_document(_unescape_non_ascii(text), "jsonl", resource, options)
    except json.JSONDecodeError as error:
        type_hints = f"{resource.content_type} {resource.name} {urlsplit(resource.url).path}"
        if "json" not in type_hints.lower():  # It was only guessed to be JSON, from how it starts.
            return text_reader.read(resource, options, include)
        if _is_truncated(text):
            raise damaged_error(resource, "its JSON stops before its end") from error
        warning = f"Line {error.lineno} is not strict JSON. The text is kept as it is."
        language = "jsonl" if media_type(resource) == "application/jsonl" else "json"
        return compose_code_document(text, language, resource, options, [warning])
    except RecursionError:
        return compose_code_document(text, "json", resource, options)
    if "\n" not in text and len(text) <= _MAX_CHARS_TO_INDENT:
        text = _indent(text)
    return compose_code_document(_unescape_non_ascii(text), "json", resource, options)


def _count_values(text: str) -> int:
    """Return the number of top-level values, or raise JSONDecodeError."""
    count = end = 0
    while space := _SPACE.match(text, end):
        if space.end() == len(text):
            break
        count, end = count + 1, _SYNTAX_CHECKER.raw_decode(text, space.end())[1]
    return count


def _is_truncated(text: str) -> bool:
    structure = _STRING_OR_COMMENT.sub("", text)
    return structure.count("{") + structure.count("[") > structure.count("}") + structure.count("]")


def _unescape_non_ascii(text: str) -> str:
    """Replace the escapes of visible non-ASCII characters with those characters."""

    def unescape(match: re.Match[str]) -> str:
        characters: str = json.loads(f'"{match[0]}"')
        is_visible = characters.translate(_ZERO_WIDTH_JOINERS).isprintable()
        return characters if is_visible and not characters.isascii() else match[0]

    return _UNICODE_ESCAPES.sub(unescape, text)


def _indent(text: str) -> str:
    depth = 0

    def format_token(match: re.Match[str]) -> str:
        nonlocal depth
        token = match[1]
        depth += (token in ("{", "[")) - (token in ("}", "]"))
        if token in ("{", "[", ","):
            return f"{token}\n{'  ' * min(depth, _MAX_INDENT_LEVELS)}"
        if token in ("}", "]"):
            return f"\n{'  ' * min(depth, _MAX_INDENT_LEVELS)}{token}"
        return ": " if token == ":" else token

    return _TOKEN.sub(format_token, text)
