"""Where pulpie keeps things, and the values that the environment and config.yaml give."""

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import platformdirs

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.yaml_files import read_yaml

_APP = "pulpie"


def with_home(path: Path | str) -> Path:
    """As a shell has it: a `~` that names no user stays, where Path would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def named_folder(directory: Path | str) -> Path:
    """As a path, an unset variable would stand for the working folder."""
    if directory == "":
        raise BadInput(
            "The directory is an empty string.", remedy="Name a folder, or . for this one."
        )
    return Path(directory)


def _path_from_environment(name: str) -> Path | None:
    value = os.environ.get(name)
    return with_home(value).absolute() if value else None


def data_dir() -> Path:
    """What cannot be made again: the library, share links, tokens and the backend's log."""
    return _path_from_environment("PULPIE_HOME") or Path.home() / ".pulpie"


def library_dir() -> Path:
    """The global library."""
    return _path_from_environment("PULPIE_LIBRARY") or data_dir() / "library"


def cache_dir() -> Path:
    """Everything that can be deleted at any time: replies, indexes and locks."""
    home = _path_from_environment("PULPIE_HOME")
    return home / "cache" if home else platformdirs.user_cache_path(_APP, appauthor=False)


def config_dir() -> Path:
    """The folder of config.yaml and of the user's recipes."""
    home = _path_from_environment("PULPIE_HOME")
    return home or platformdirs.user_config_path(_APP, appauthor=False)


def config_file() -> Path:
    return config_dir() / "config.yaml"


@lru_cache(maxsize=1)
def _read_config(path: Path, _modified: int) -> Mapping[str, object]:
    values = read_yaml(path) or {}
    if not isinstance(values, dict):
        raise BadInput(f"{path} holds no settings.", remedy="Write one `name: value` a line.")
    return {key.replace("-", "_"): value for key, value in values.items()}


def config() -> Mapping[str, object]:
    """The settings in config.yaml, as written."""
    path = config_file()
    try:
        modified = path.stat().st_mtime_ns
    except OSError:
        return {}
    return _read_config(path, modified)


def lookup(name: str, values: Mapping[str, object] | None = None) -> tuple[object, str] | None:
    """A setting as written and where it was written: the environment, else config.yaml.

    `values` are those of `config()`, if the caller has them.
    """
    variable = f"PULPIE_{name.upper()}"
    if value := os.environ.get(variable):
        return value, variable
    if (written := (config() if values is None else values).get(name, "")) != "":
        return written, f"{name} in {config_file()}"
    return None
