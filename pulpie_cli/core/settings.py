"""pulpie's folders, and settings from the environment and config.yaml."""

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import platformdirs

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.yaml_files import read_yaml

_APP = "pulpie"


def expand_home(path: Path | str) -> Path:
    """Expand `~` as a shell does: keep an unknown `~user`, where Path.expanduser would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def parse_directory(directory: Path | str) -> Path:
    """Return `directory` as a Path, and reject an empty string.

    That usually comes from an unset shell variable, and Path would take it for the working folder.
    """
    if directory == "":
        raise BadInput(
            "The directory is an empty string.", remedy="Give a folder, or . for the current one."
        )
    return Path(directory)


def _path_from_environment(name: str) -> Path | None:
    value = os.environ.get(name)
    return expand_home(value).absolute() if value else None


def data_dir() -> Path:
    """Return the folder of permanent data: the library, share links, tokens and backend log."""
    return _path_from_environment("PULPIE_HOME") or Path.home() / ".pulpie"


def library_dir() -> Path:
    """Return the folder of the global library."""
    return _path_from_environment("PULPIE_LIBRARY") or data_dir() / "library"


def cache_dir() -> Path:
    """Return the folder of data that is safe to delete: responses, indexes and locks."""
    home = _path_from_environment("PULPIE_HOME")
    return home / "cache" if home else platformdirs.user_cache_path(_APP, appauthor=False)


def config_dir() -> Path:
    """Return the folder of config.yaml and the user's recipes."""
    home = _path_from_environment("PULPIE_HOME")
    return home or platformdirs.user_config_path(_APP, appauthor=False)


def config_file() -> Path:
    """Return the path of config.yaml, which need not exist."""
    return config_dir() / "config.yaml"


@lru_cache(maxsize=1)
def _read_config(path: Path, _modified: int) -> Mapping[str, object]:
    values = read_yaml(path) or {}
    if not isinstance(values, dict):
        raise BadInput(f"{path} is not a YAML mapping.", remedy="Write one `name: value` per line.")
    return {key.replace("-", "_"): value for key, value in values.items()}


def config() -> Mapping[str, object]:
    """Return the raw settings in config.yaml, which is read again only when it changes."""
    path = config_file()
    try:
        modified = path.stat().st_mtime_ns
    except OSError:
        return {}
    return _read_config(path, modified)


def lookup(name: str, values: Mapping[str, object] | None = None) -> tuple[object, str] | None:
    """Return a setting's raw value and its origin: the environment, or else config.yaml.

    Pass the result of `config()` as `values` to avoid checking the file again.
    """
    variable = f"PULPIE_{name.upper()}"
    if value := os.environ.get(variable):
        return value, variable
    if (raw := (config() if values is None else values).get(name, "")) != "":
        return raw, f"{name} in {config_file()}"
    return None
