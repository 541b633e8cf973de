"""Read a project's manifests and lock files, and report a broken one in one line."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.files import read_text, translate_os_errors

Table = dict[str, Any]

_MAX_BYTES = 100_000_000
"""The lock files of the largest monorepos have a few megabytes."""
_MAX_YAML_DEPTH = 50
"""The loader's C form recurses, and would overflow the stack."""
# Each source of a project looks its version up, and a large lock file takes a second to parse.
_MAX_CACHED_FILES = 8
_MIN_CACHED_CHARS = 30_000
_CONFLICT_MARKER = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
_LINE_NUMBER = re.compile(r"\bline (\d+)")
_LOCK_COMMANDS = {
    "uv.lock": "uv lock",
    "poetry.lock": "poetry lock",
    "package-lock.json": "npm install",
    "npm-shrinkwrap.json": "npm install",
    "pnpm-lock.yaml": "pnpm install",
    "yarn.lock": "yarn install",
}


def broken_file_error(path: Path, problem: str) -> BadInput:
    """Return the error for a file. `problem` quotes none of it, as a line may hold a password."""
    command = _LOCK_COMMANDS.get(path.name)
    remedy = f"write it again with `{command}`" if command else "correct it"
    return BadInput(f"{path} {problem}.", remedy=f"Restore it from git, or {remedy}.")


def incomplete_file_error(path: Path) -> BadInput:
    return broken_file_error(path, "is incomplete")


@contextmanager
def expect_format(path: Path) -> Iterator[None]:
    """Raise BadInput if the block, as it reads a parsed file, finds a wrong or missing value."""
    try:
        yield
    except (KeyError, IndexError, TypeError, AttributeError, ValueError):
        raise broken_file_error(path, "has a missing or invalid value") from None


def string_at(table: Table, key: str) -> str:
    """Return the string under `key`, or an empty one. Raise TypeError for any other value."""
    value = table.get(key) or ""
    if not isinstance(value, str):
        raise TypeError(key)
    return value


def read_project_file(path: Path) -> str:
    """Return a file's text. Raise BadInput if git has left a conflict in it."""
    with translate_os_errors("read", path):
        if path.stat().st_size > _MAX_BYTES:
            raise broken_file_error(path, f"is over {_MAX_BYTES:,} bytes long")
    text = read_text(path).replace("\r", "\n")
    if marker := _CONFLICT_MARKER.search(text):
        line = text.count("\n", 0, marker.start()) + 1
        raise BadInput(f"{path} has a merge conflict at line {line}.", remedy="Resolve it first.")
    return text


def read_table(path: Path) -> Table:
    """Return the mapping in a JSON, YAML or TOML file. The caller must not change it."""
    kind = {".json": "JSON", ".yaml": "YAML", ".yml": "YAML"}.get(path.suffix, "TOML")
    text = read_project_file(path)
    try:
        table = (_parse if len(text) < _MIN_CACHED_CHARS else _parse_cached)(text, kind)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        line = _LINE_NUMBER.search(str(error))
        place = f" at line {line[1]}" if line else ""
        raise broken_file_error(path, f"is not valid {kind}{place}") from None
    if not isinstance(table, dict):
        raise broken_file_error(path, f"is not a {kind} mapping")
    return table


def read_optional_table(path: Path) -> Table:
    return read_table(path) if path.is_file() else {}


def _parse(text: str, kind: str) -> object:
    if kind != "YAML":
        return json.loads(text) if kind == "JSON" else tomllib.loads(text)
    loader: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    depth = 0
    for event in yaml.parse(text, loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_YAML_DEPTH:
            raise RecursionError
    # pnpm may lock its own version in a document before the project's.
    return [{}, *yaml.load_all(text, loader)][-1] or {}


_parse_cached = lru_cache(_MAX_CACHED_FILES)(_parse)
