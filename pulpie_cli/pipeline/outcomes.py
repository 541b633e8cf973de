"""What becomes of an input that gives no page. The others go on."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Failed:
    """An input that gave an error."""

    input: str
    error: str


@dataclass(frozen=True, slots=True)
class Skipped:
    """A page that a filter left out, or a part of a folder or an archive that is no page."""

    input: str
    reason: str
    status: Literal["skipped"] = "skipped"


Miss = Failed | Skipped
