"""Find the members of a workspace from the glob patterns in its root."""

import os
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

_SKIPPED_FOLDER = "node_modules"


def find_members(root: Path, patterns: Iterable[str], manifest: str) -> list[Path]:
    """Return the folders below `root` that match and have a `manifest`. `!` starts an exclusion."""
    included: set[Path] = set()
    excluded: set[Path] = set()
    for pattern in patterns:
        matches = _glob_folders(root, pattern.removeprefix("!"))
        (excluded if pattern.startswith("!") else included).update(matches)
    return sorted(path for path in included - excluded - {root} if (path / manifest).is_file())


def _glob_folders(root: Path, pattern: str) -> set[Path]:
    """Match as Path.glob does, but never enter node_modules, follow a link or leave `root`."""
    folders = {root}
    for part in pattern.replace("\\", "/").split("/"):
        if part == "**":
            pending = list(folders)
            while pending:
                found = set(_subfolders(pending.pop(), "*")) - folders
                folders |= found
                pending += found
        elif part not in ("", "."):
            folders = {child for folder in folders for child in _subfolders(folder, part)}
    return folders


def _subfolders(folder: Path, pattern: str) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return []
    return [
        folder / name
        for name in names
        if fnmatchcase(name, pattern)
        and name != _SKIPPED_FOLDER
        and (pattern.startswith(".") or not name.startswith("."))
    ]
