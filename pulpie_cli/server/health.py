"""Check the parts of a running server, for its status route."""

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
from pulpie_cli.core.server_database import transaction
from pulpie_cli.extract.engines import load_engine
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.web.browser.chromium import require_chromium
from pulpie_cli.web.options import FetchOptions

_log = logging.getLogger(__name__)

# A model that failed to download may be available later.
_ENGINE_RETRY_SECONDS = 60


@dataclass(frozen=True, slots=True)
class Part:
    """The result of the health check of one part of the server."""

    ok: bool
    detail: str


class HealthMonitor:
    """Checks that each part that the server is configured to use works."""

    def __init__(
        self, fetch: FetchOptions, extract: ExtractOptions, library: Path, database: Path
    ) -> None:
        self._fetch = fetch
        self._extract = extract
        self._library = library
        self._database = database
        self.engine: Part | None = None
        """None until the first load ends. `detail` is the engine's name, or why it failed."""
        self.device: str | None = None
        self._retry_at = math.inf

    def load_engine(self) -> None:
        """Load the engine on a thread, so that the status route answers while a model loads."""

        def load() -> None:
            self.engine = _run_check(self._check_engine)
            if not self.engine.ok:
                _log.warning("%s", self.engine.detail)
                self._retry_at = time.monotonic() + _ENGINE_RETRY_SECONDS

        self._retry_at = math.inf
        threading.Thread(target=load, daemon=True).start()

    def check_parts(self) -> dict[str, Part]:
        """Run every check, and retry an engine that failed to load a while ago."""
        if time.monotonic() > self._retry_at:
            self.load_engine()
        checks = {"library": self._check_library, "database": self._check_database}
        if self._fetch.browser or self._fetch.render:
            checks["browser"] = lambda: require_chromium(self._fetch)
        if self._extract.ocr:
            checks["ocr"] = require_tesseract
        results = {name: _run_check(check) for name, check in checks.items()}
        return {"engine": self.engine or Part(True, "loading"), **results}

    def _check_engine(self) -> str:
        engine = load_engine(self._extract)
        self.device = getattr(engine, "runs_on", None)
        return engine.name

    def _check_library(self) -> str:
        nearest = next(filter(os.path.lexists, (self._library, *self._library.parents)))
        if not (nearest.is_dir() and os.access(nearest, os.R_OK | os.W_OK | os.X_OK)):
            raise LibraryError(f"{nearest} is not a writable folder.", remedy="Set PULPIE_LIBRARY.")
        return str(self._library)

    def _check_database(self) -> str:
        with transaction(self._database):
            return str(self._database)


def _run_check(check: Callable[[], str]) -> Part:
    try:
        return Part(True, check())
    except PulpieError as error:
        return Part(False, str(error))
    except Exception as error:  # noqa: BLE001 (any exception means that the part is broken)
        return Part(False, repr(error))
