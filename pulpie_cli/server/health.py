"""Whether each part that the server is configured with works."""

import logging
import math
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pulpie_cli.commands.installation import require_tesseract
from pulpie_cli.core.errors import LibraryError, PulpieError
from pulpie_cli.extract.engines import engine_for
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.server.database import transaction
from pulpie_cli.web.browser.program import require_chromium
from pulpie_cli.web.options import FetchOptions

_log = logging.getLogger(__name__)

# Weights that could not be had may be within reach later.
_RETRY_SECONDS = 60


@dataclass(frozen=True, slots=True)
class Part:
    ok: bool
    detail: str


class Health:
    def __init__(
        self, fetch: FetchOptions, extract: ExtractOptions, library: Path, database: Path
    ) -> None:
        self._fetch = fetch
        self._extract = extract
        self._library = library
        self._database = database
        self.engine: Part | None = None
        """None while it first loads. Its detail is its name, or why it failed."""
        self.device: str | None = None
        self._retry_at = math.inf

    def load_engine(self) -> None:
        """On a thread, since a model takes long and the status must be told meanwhile."""

        def load() -> None:
            self.engine = _checked(self._check_engine)
            if not self.engine.ok:
                _log.warning("%s", self.engine.detail)
                self._retry_at = time.monotonic() + _RETRY_SECONDS

        self._retry_at = math.inf
        threading.Thread(target=load, daemon=True).start()

    def parts(self) -> dict[str, Part]:
        if time.monotonic() > self._retry_at:
            self.load_engine()
        checks = {"library": self._check_library, "database": self._check_database}
        if self._fetch.browser or self._fetch.render:
            checks["browser"] = lambda: require_chromium(self._fetch)
        if self._extract.ocr:
            checks["ocr"] = require_tesseract
        checked = {name: _checked(check) for name, check in checks.items()}
        return {"engine": self.engine or Part(True, "loading"), **checked}

    def _check_engine(self) -> str:
        engine = engine_for(self._extract)
        self.device = getattr(engine, "runs_on", None)
        return engine.name

    def _check_library(self) -> str:
        nearest = next(filter(os.path.lexists, (self._library, *self._library.parents)))
        if not (nearest.is_dir() and os.access(nearest, os.R_OK | os.W_OK | os.X_OK)):
            raise LibraryError(
                f"{nearest} is not a folder that may be written.", remedy="Set PULPIE_LIBRARY."
            )
        return str(self._library)

    def _check_database(self) -> str:
        with transaction(self._database):
            return str(self._database)


def _checked(check: Callable[[], str]) -> Part:
    try:
        return Part(True, check())
    except PulpieError as error:
        return Part(False, str(error))
    except Exception as error:  # noqa: BLE001 (whatever it is, the part is broken)
        return Part(False, repr(error))
