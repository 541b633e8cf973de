"""Find the version of a package in a virtual environment, from the names of its files."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from packaging.utils import canonicalize_name

from pulpie_cli.sources.packages.locks.python.entries import kind_of_location, python_dependency
from pulpie_cli.sources.packages.model import Dependency

_FOLDER_NAMES = (".venv", "venv", "env", ".env")
_RECORD_PATTERNS = ("lib/*/site-packages/*.dist-info", "Lib/site-packages/*.dist-info")


def own_environments(folders: Iterable[Path]) -> list[Path]:
    """Return where the project in these folders may keep its environment."""
    names = [*filter(None, [os.environ.get("UV_PROJECT_ENVIRONMENT")]), *_FOLDER_NAMES]
    return [folder / name for folder in folders for name in names]


def active_environments() -> list[Path]:
    return [Path(path) for path in map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX")) if path]


def find_installed(name: str, environments: Iterable[Path]) -> Dependency | None:
    """Return the package as it is in the first of the environments that has it."""
    for environment in environments:
        for record in sorted(path for p in _RECORD_PATTERNS for path in environment.glob(p)):
            distribution, _, version = record.stem.rpartition("-")
            if canonicalize_name(distribution) == name:
                with suppress(ValueError, KeyError, TypeError, AttributeError, OSError):
                    return _read_record(record, name, version)
    return None


def _read_record(record: Path, name: str, version: str) -> Dependency:
    origin_file = record / "direct_url.json"  # Written unless it came from an index (PEP 610).
    if not origin_file.is_file():
        return python_dependency(name, version=version)
    origin = json.loads(origin_file.read_bytes())
    kind = "git" if "vcs_info" in origin else kind_of_location(origin["url"])
    installer = record / "INSTALLER"
    # conda builds each package from its release in a local folder.
    if kind == "local" and installer.is_file() and b"conda" in installer.read_bytes():
        return python_dependency(name, version=version)
    return python_dependency(name, kind=kind)
