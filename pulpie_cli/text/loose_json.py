"""Read JSON from someone else's server, where any field may be missing or of the wrong type."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass

from pulpie_cli.text.strings import strip_controls


@dataclass(frozen=True, slots=True)
class LooseJson:
    """A JSON value whose lookups never raise: `data["post"]["title"].text` is "" if missing."""

    value: object = None

    @classmethod
    def parse(cls, source: str | bytes) -> "LooseJson":
        """Parse `source`. Return an empty value if it is not JSON."""
        try:
            return cls(json.loads(source, strict=False))
        except (ValueError, RecursionError):
            return cls()

    def __getitem__(self, key: str | int) -> "LooseJson":
        if isinstance(self.value, dict):
            return LooseJson(self.value.get(key))
        if isinstance(self.value, list) and isinstance(key, int) and key < len(self.value):
            return LooseJson(self.value[key])
        return LooseJson()

    def __iter__(self) -> Iterator["LooseJson"]:
        return map(LooseJson, self.value if isinstance(self.value, list) else ())

    def __bool__(self) -> bool:
        return bool(self.value)

    @property
    def text(self) -> str:
        """The string without its control characters, or the digits of an integer, or ""."""
        return strip_controls(str(self.value)) if type(self.value) in (str, int) else ""

    @property
    def number(self) -> int | None:
        """The number, truncated to an integer, or None."""
        if isinstance(self.value, float):
            return int(self.value) if math.isfinite(self.value) else None
        return self.value if type(self.value) is int else None
