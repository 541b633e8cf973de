"""JSON from another's server, where any field may be missing or of the wrong type."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass

from pulpie_cli.text.strings import strip_controls


@dataclass(frozen=True, slots=True)
class Json:
    """`data["post"]["title"].text` never raises: what is not there is empty."""

    value: object = None

    @classmethod
    def parse(cls, written: str | bytes) -> "Json":
        """Empty if `written` is not JSON."""
        try:
            return cls(json.loads(written, strict=False))
        except (ValueError, RecursionError):
            return cls()

    def __getitem__(self, key: str | int) -> "Json":
        if isinstance(self.value, dict):
            return Json(self.value.get(key))
        if isinstance(self.value, list) and isinstance(key, int) and key < len(self.value):
            return Json(self.value[key])
        return Json()

    def __iter__(self) -> Iterator["Json"]:
        return map(Json, self.value if isinstance(self.value, list) else ())

    def __bool__(self) -> bool:
        return bool(self.value)

    @property
    def text(self) -> str:
        """A string less its control characters, or a whole number's digits."""
        return strip_controls(str(self.value)) if type(self.value) in (str, int) else ""

    @property
    def number(self) -> int | None:
        """Less any fraction."""
        if isinstance(self.value, float):
            return int(self.value) if math.isfinite(self.value) else None
        return self.value if type(self.value) is int else None
