"""Write the YAML frontmatter of a saved file, and recognize it as pulpie's."""

import math
import re
from collections.abc import Mapping

from pulpie_cli.text.frontmatter import frontmatter_source

GENERATOR = "pulpie"
CONTENTS = "contents"
"""The `type` of a crawl's index.md."""

_PULPIE_MCP = "pulpie-mcp"
_OWN_KEYS = ("title", "source", "fetched", "type", "hash", "generator")
_UNQUOTED_KEYS = ("generator", "type")
# A key with the indented or listed lines of its value.
_ENTRY = re.compile(r"""^(?:["']?(\w+)["']? *:(?!\S))?.*\n(?:[ \t-].*\n)*""", re.MULTILINE)


def format_frontmatter(fields: Mapping[str, str], body: str, *, replacing: str = "") -> str:
    """Return the text of a file. Keys that a user added to the text it is `replacing` are kept."""
    lines = [f"{key}: {_format_value(key, value)}\n" for key, value in fields.items()]
    old_entries = _ENTRY.finditer(frontmatter_source(replacing))
    lines += [entry[0] for entry in old_entries if entry[1] not in fields]
    return f"---\n{''.join(lines)}---\n\n{body}"


def has_user_keys(text: str) -> bool:
    """Tell whether a file's frontmatter has a key or a comment that pulpie did not write."""
    entries = _ENTRY.finditer(frontmatter_source(text))
    return any(entry[1] not in _OWN_KEYS and entry[0].strip() for entry in entries)


def is_ours(fields: Mapping[str, str]) -> bool:
    """Tell whether pulpie or pulpie-mcp wrote the file that has these fields."""
    return fields.get("generator") in (GENERATOR, _PULPIE_MCP)


def is_table_of_contents(fields: Mapping[str, str]) -> bool:
    """Tell whether the file that has these fields is the index.md of a crawl."""
    if fields.get("generator") == _PULPIE_MCP:  # It wrote no type.
        site = (fields.get("source", "").split("/")[2:] or [""])[0].partition(":")[0]
        return fields.get("title") == f"Index of {site.lower().removeprefix('www.')}"
    return is_ours(fields) and fields.get("type") == CONTENTS


def _format_value(key: str, value: str) -> str:
    if key in _UNQUOTED_KEYS:
        return value
    if value.isprintable() and '"' not in value and "\\" not in value:
        return f'"{value}"'

    import yaml

    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=math.inf).rstrip("\n")
