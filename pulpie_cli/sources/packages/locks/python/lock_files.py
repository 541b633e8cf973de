"""Read uv.lock, poetry.lock and pylock.toml."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from packaging.utils import canonicalize_name

from pulpie_cli.sources.packages.locks.commits import parse_locked_commit
from pulpie_cli.sources.packages.locks.files import (
    Table,
    expect_format,
    incomplete_file_error,
    read_table,
    string_at,
)
from pulpie_cli.sources.packages.locks.python.entries import PythonEntry, python_dependency
from pulpie_cli.sources.packages.model import DependencyKind, LockedCommit

_UV_KINDS: dict[str, DependencyKind] = {"registry": "index", "git": "git", "url": "url"}
_POETRY_KINDS: dict[str, DependencyKind] = {
    "": "index",
    "legacy": "index",
    "git": "git",
    "url": "url",
}


@dataclass(frozen=True, slots=True)
class PythonLock:
    """The packages of a lock file."""

    path: Path
    entries: list[PythonEntry]
    direct: dict[Path, list[str]] = field(default_factory=dict)
    """The names that each of the project's folders depends on, if the file tells."""


def find_lock_file(folder: Path) -> Path | None:
    paths = [folder / name for name in ("uv.lock", "poetry.lock", "pylock.toml")]
    return next(filter(Path.is_file, [*paths, *sorted(folder.glob("pylock.*.toml"))]), None)


def read_lock(path: Path) -> PythonLock:
    read = {"uv.lock": _read_uv, "poetry.lock": _read_poetry}.get(path.name, _read_pylock)
    with expect_format(path):
        return read(path, read_table(path))


def _read_uv(path: Path, table: Table) -> PythonLock:
    packages = table.get("package", [])
    entries = [_uv_entry(package) for package in packages]
    needed = {name for package in packages for name in _uv_dependency_names(package)}
    sources = [package["source"] for package in packages]
    folders = [source.get("editable") or source.get("virtual") for source in sources]
    has_project = any(folders) or "manifest" in table
    if (
        (packages and not has_project)
        or "version" not in table
        or needed - {e.name for e in entries}
    ):
        raise incomplete_file_error(path)
    direct = {
        path.parent / folder: _uv_dependency_names(package)
        for folder, package in zip(folders, packages, strict=True)
        if folder
    }
    return PythonLock(path, entries, direct)


def _uv_entry(package: Table) -> PythonEntry:
    source = package["source"]
    files = [package.get("sdist", {}), *package.get("wheels", [])]
    dependency = python_dependency(
        package["name"],
        version=package["version"] if "registry" in source else "",
        kind=next((_UV_KINDS[key] for key in source if key in _UV_KINDS), "local"),
        hashes=(string_at(file, "hash") for file in files),
        index=string_at(source, "registry"),
        git=parse_locked_commit(string_at(source, "git")),
    )
    return PythonEntry(dependency, _any_of(package.get("resolution-markers", [])))


def _uv_dependency_names(package: Table) -> list[str]:
    groups = [
        package.get("dependencies", []),
        *package.get("optional-dependencies", {}).values(),
        *package.get("dev-dependencies", {}).values(),
    ]
    return [canonicalize_name(entry["name"]) for group in groups for entry in group]


def _read_poetry(path: Path, table: Table) -> PythonLock:
    if "content-hash" not in table.get("metadata", {}):  # It comes after the packages.
        raise incomplete_file_error(path)
    old_files = table["metadata"].get("files", {})
    entries = []
    for package in table.get("package", []):
        source, markers = package.get("source", {}), package.get("markers", "")
        kind = _POETRY_KINDS.get(string_at(source, "type"), "local")
        files = package.get("files") or old_files.get(package["name"], [])
        dependency = python_dependency(
            package["name"],
            version=package["version"] if kind == "index" else "",
            kind=kind,
            hashes=(string_at(file, "hash") for file in files),
            index=string_at(source, "url") if kind == "index" else "",
            git=_read_commit(source, "resolved_reference"),
        )
        marker = markers if isinstance(markers, str) else _any_of(markers.values())
        entries.append(PythonEntry(dependency, marker))
    return PythonLock(path, entries)


def _read_pylock(path: Path, table: Table) -> PythonLock:
    if "lock-version" not in table:
        raise incomplete_file_error(path)
    entries = []
    for package in table["packages"]:
        files = [file for file in (package.get("sdist"), *package.get("wheels", [])) if file]
        if not (kind := _pylock_kind(package, files)):
            raise incomplete_file_error(path)
        dependency = python_dependency(
            package["name"],
            version=package["version"] if kind == "index" else "",
            kind=kind,
            hashes=(f"{name}:{value}" for file in files for name, value in file["hashes"].items()),
            index=string_at(package, "index"),
            git=_read_commit(package.get("vcs", {}), "commit-id"),
        )
        entries.append(PythonEntry(dependency, string_at(package, "marker")))
    return PythonLock(path, entries)


def _pylock_kind(package: Table, files: list[Table]) -> DependencyKind | None:
    if "vcs" in package:
        return "git"
    if "directory" in package:
        return "local"
    if "archive" in package:
        return "url" if string_at(package["archive"], "url").startswith("http") else "local"
    return "index" if files else None


def _read_commit(source: Table, commit_key: str) -> LockedCommit | None:
    if string_at(source, "type") != "git":
        return None
    keys = ("url", commit_key, "subdirectory")
    return parse_locked_commit(*(string_at(source, key) for key in keys))


def _any_of(markers: Iterable[str]) -> str:
    return " or ".join("(" + marker + ")" for marker in markers)
