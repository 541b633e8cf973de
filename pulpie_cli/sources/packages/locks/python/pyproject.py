"""Read the dependencies that a pyproject.toml declares, in the standard tables or Poetry's."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import Version

from pulpie_cli.sources.packages.locks.files import (
    Table,
    expect_format,
    read_optional_table,
    string_at,
)
from pulpie_cli.sources.packages.locks.python.entries import PythonEntry, python_dependency
from pulpie_cli.sources.packages.locks.workspaces import find_members
from pulpie_cli.sources.packages.model import DependencyKind

PYPROJECT = "pyproject.toml"

_SOURCE_KINDS: dict[str, DependencyKind] = {
    "git": "git",
    "url": "url",
    "path": "local",
    "file": "local",
    "workspace": "local",
}
_POETRY_CLAUSE = re.compile(r"(\^|~=|~|[<>=!]=?|)\s*v?(\d[\w.*+!-]*)")


class Pyproject:
    """A folder's pyproject.toml, which need not exist. It inherits its workspace's sources."""

    def __init__(self, folder: Path, workspace: "Pyproject | None" = None) -> None:
        self._path = folder / PYPROJECT
        self._table = read_optional_table(self._path)
        with expect_format(self._path):
            self._project = dict(self._table.get("project", {}))
            self._uv = dict(self._table.get("tool", {}).get("uv", {}))
            self._poetry = dict(self._table.get("tool", {}).get("poetry", {}))
            self.name = canonicalize_name(self._project.get("name") or self._poetry.get("name", ""))
            self.has_dynamic_dependencies = "dependencies" in self._project.get("dynamic", [])
            self._sources: dict[str, list[Table]] = dict(workspace._sources) if workspace else {}
            for name, source in self._uv.get("sources", {}).items():
                self._sources[canonicalize_name(name)] = _as_list(source)
            indexes = [*self._uv.get("index", []), *self._poetry.get("source", [])]
            self._index_urls: dict[str, str] = dict(workspace._index_urls) if workspace else {}
            self._index_urls |= {string_at(i, "name"): string_at(i, "url") for i in indexes}
            defaults = [string_at(index, "url") for index in self._main_indexes()]
            inherited = workspace.default_index if workspace else ""
            self.default_index: str = (
                next(iter(defaults), "") or string_at(self._uv, "index-url") or inherited
            )

    def _main_indexes(self) -> Iterator[Table]:
        """Yield the indexes that take the place of the public one."""
        yield from (index for index in self._uv.get("index", []) if index.get("default"))
        for source in self._poetry.get("source", []):
            if source.get("priority", "primary") in ("primary", "default"):
                yield source

    @property
    def is_project(self) -> bool:
        """Whether it describes a project, and does not only configure tools."""
        has_uv_project = self._uv.keys() & {"workspace", "dev-dependencies"}
        return bool(
            self._project or self._poetry or has_uv_project or "dependency-groups" in self._table
        )

    def members(self) -> list[Path]:
        """Return the other folders of the uv workspace whose root this is."""
        with expect_format(self._path):
            workspace = self._uv.get("workspace", {})
            excluded = [f"!{pattern}" for pattern in workspace.get("exclude", [])]
            patterns = [*workspace.get("members", []), *excluded]
            return find_members(self._path.parent, patterns, PYPROJECT)

    def required_names(self) -> set[str]:
        """Return the dependencies that are neither optional nor for development."""
        with expect_format(self._path):
            names = {PythonEntry.parse(text).name for text in self._project.get("dependencies", [])}
            return names | set(map(canonicalize_name, self._poetry.get("dependencies", {})))

    def entries(self) -> list[PythonEntry]:
        """Return every dependency: required, optional, and in any group."""
        with expect_format(self._path):
            groups = [
                self._project.get("dependencies", []),
                *self._project.get("optional-dependencies", {}).values(),
                *self._table.get("dependency-groups", {}).values(),
                self._uv.get("dev-dependencies", []),
            ]
            # A table in a group includes another group, which is read anyway.
            texts = [text for group in groups for text in group[:] if not isinstance(text, dict)]
            entries = [*map(PythonEntry.parse, texts), *self._poetry_entries()]
            return [self._with_source(e, self._sources.get(e.name, [])) for e in entries]

    def _poetry_entries(self) -> Iterator[PythonEntry]:
        groups = [group.get("dependencies", {}) for group in self._poetry.get("group", {}).values()]
        tables = [self._poetry.get(key, {}) for key in ("dependencies", "dev-dependencies")]
        for table in (*tables, *groups):
            for name, value in table.items():
                for option in _as_list(value) if name.lower() != "python" else ():
                    details = {"version": option} if isinstance(option, str) else option
                    specifier = _poetry_specifier(string_at(details, "version"))
                    entry = PythonEntry.parse(python_dependency(name).name + specifier)
                    entry = replace(entry, marker=string_at(details, "markers"))
                    yield self._with_source(entry, [details])

    def _with_source(self, entry: PythonEntry, sources: list[Table]) -> PythonEntry:
        dependency = entry.dependency
        for source in sources:
            if kinds := [kind for key, kind in _SOURCE_KINDS.items() if source.get(key)]:
                dependency = replace(dependency, kind=kinds[0], version="", git=None)
            elif index := string_at(source, "index") or string_at(source, "source"):
                dependency = replace(dependency, index=self._index_urls.get(index, ""))
        return replace(entry, dependency=dependency)


def _as_list(value: Table | list[Table]) -> list[Table]:
    return value if isinstance(value, list) else [value]


def _poetry_specifier(constraint: str) -> str:
    """Translate a constraint such as `^1.2` to PEP 440, which has no `or`: the last one is kept."""
    clauses = []
    for operator, version in _POETRY_CLAUSE.findall(constraint.rpartition("|")[2]):
        if operator in ("^", "~"):
            release = Version(version.removesuffix(".*")).release
            first_nonzero = next((i for i, part in enumerate(release) if part), len(release) - 1)
            place = first_nonzero if operator == "^" else min(1, len(release) - 1)
            limit = ".".join(map(str, [*release[:place], release[place] + 1]))
            clauses += [f">={version.removesuffix('.*')}", f"<{limit}"]
        else:
            clauses.append(("==" if operator in ("", "=") else operator) + version)
    return ",".join(clauses)
