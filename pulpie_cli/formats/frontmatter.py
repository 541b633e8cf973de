"""A page's metadata as a block of YAML."""

import math

import yaml

from pulpie_cli.core.document import Metadata
from pulpie_cli.text.strings import strip_controls


def frontmatter(fields: Metadata) -> str:
    lines = "".join(f"{key}: {_written(value)}\n" for key, value in fields.items())
    return f"---\n{lines}---\n\n"


def _written(value: object) -> str:
    """On one line, and every text in quotes: bare, `no` is false and `1.10` is 1.1."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(_written, value))}]"
    if isinstance(value, str):
        text = strip_controls(value)
        return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=math.inf).strip()
    return yaml.safe_dump(value).partition("\n")[0]
