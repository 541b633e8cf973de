"""One JSON object a line."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from pulpie_cli.formats.base import Converted, Format
from pulpie_cli.formats.fields import picked


class Json(Format):
    media_type = "application/json"

    def text(self, page: Converted) -> str:
        return as_json(_plain(page) | {"metadata": picked(page.metadata, self.options.fields)})


def as_json(result: object) -> str:
    """A command's result as one line of JSON."""
    line = json.dumps(result, default=_plain, ensure_ascii=False)
    # Some readers of lines, such as Python's splitlines, break at these too.
    return line.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029") + "\n"


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Path):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")
