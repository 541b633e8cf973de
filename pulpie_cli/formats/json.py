"""Write pages, and the results of commands, as one JSON object a line."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from pulpie_cli.formats.base import ConvertedPage, Formatter, select_fields


class JsonFormatter(Formatter):
    media_type = "application/json"

    def format_page(self, page: ConvertedPage) -> str:
        metadata = select_fields(page.metadata, self.options.fields)
        return to_json_line(_to_serializable(page) | {"metadata": metadata})


def to_json_line(result: object) -> str:
    """Serialize `result`, which may hold dataclasses and paths, as one line of JSON."""
    line = json.dumps(result, default=_to_serializable, ensure_ascii=False)
    # Some line readers, such as Python's splitlines, also break at these characters.
    return line.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029") + "\n"


def _to_serializable(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Path):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")
