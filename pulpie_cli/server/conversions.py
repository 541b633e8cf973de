"""Hold recent conversions in memory, so that exactly what a user has seen is saved or shared."""

import secrets
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pulpie_cli.commands.get import Page
from pulpie_cli.library.writer import NewPage
from pulpie_cli.server.errors import RequestRejected

_ID_BYTES = 16
_MAX_COUNT = 200
# Each is held twice, as shown and as saved, so this is 40 to 160 MB.
_MAX_TOTAL_CHARS = 20_000_000


@dataclass(frozen=True, slots=True)
class HeldConversion:
    """A conversion as it was shown, and as it would be saved."""

    query: Mapping[str, Any]
    is_upload: bool
    page: Page
    to_save: NewPage


class ConversionStore:
    """The most recently used conversions. The newest is kept whatever its size."""

    def __init__(self) -> None:
        self._held: dict[str, HeldConversion] = {}
        self._lock = threading.Lock()

    def add(self, conversion: HeldConversion) -> str:
        """Hold a conversion, and return its id."""
        id = secrets.token_urlsafe(_ID_BYTES)
        with self._lock:
            self._held[id] = conversion
            while len(self._held) > 1 and self._is_over_limit():
                del self._held[next(iter(self._held))]
        return id

    def get(self, id: str) -> HeldConversion:
        """Return a conversion, or raise if it is no longer held."""
        with self._lock:
            if id not in self._held:
                raise RequestRejected(
                    404, "The server no longer has this result.", remedy="Convert it again."
                )
            self._held[id] = self._held.pop(id)
            return self._held[id]

    def _is_over_limit(self) -> bool:
        chars = sum(held.page.total_chars for held in self._held.values())
        return len(self._held) > _MAX_COUNT or chars > _MAX_TOTAL_CHARS
