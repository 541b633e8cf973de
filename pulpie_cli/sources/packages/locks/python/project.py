"""Put together what a Python project declares, what it has locked and what is installed."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from pulpie_cli.core.errors import PulpieError
from pulpie_cli.core.files import read_text
from pulpie_cli.sources.packages.locks.notes import as_installed, as_newest, as_one_of
from pulpie_cli.sources.packages.locks.python.entries import (
    PythonEntry,
    choose_version,
    python_dependency,
    select_applicable,
)
from pulpie_cli.sources.packages.locks.python.installed import (
    active_environments,
    find_installed,
    own_environments,
)
from pulpie_cli.sources.packages.locks.python.lock_files import find_lock_file, read_lock
from pulpie_cli.sources.packages.locks.python.pyproject import PYPROJECT, Pyproject
from pulpie_cli.sources.packages.locks.python.requirements import (
    RequirementsFile,
    find_requirements_files,
    read_requirements,
)
from pulpie_cli.sources.packages.model import Dependency

_PYTHON_VERSION = re.compile(r"^[^#\n]*?(3\.\d+)(\.\d+)?", re.MULTILINE)
_EntriesByName = dict[str, list[PythonEntry]]


def is_python_project(folder: Path) -> bool:
    if find_lock_file(folder) or find_requirements_files(folder):
        return True
    try:
        return Pyproject(folder).is_project
    except PulpieError:  # Reading its dependencies will report it.
        return True


class PythonProject:
    """The project in a folder, which may be the root or a member of a uv workspace."""

    def __init__(self, folder: Path) -> None:
        root = _find_workspace_root(folder)
        workspace = Pyproject(root)
        members = {path: Pyproject(path, workspace) for path in (root, *workspace.members())}
        own = members if folder == root else {folder: members[folder]}
        self._folders = list(dict.fromkeys([folder, root]))
        self._python = _read_python_version(self._folders)
        self._own_names = {member.name for member in members.values()}
        self._default_index = members[folder].default_index
        self._lock = read_lock(path) if (path := find_lock_file(root)) else None
        declared = [entry for member in own.values() for entry in member.entries()]
        self._pins = [_by_name(self._lock.entries if self._lock else [])]
        """The resolved entries of each file, the one that counts most first."""
        self._locked_names = set(self._pins[0])
        self._constraints: _EntriesByName = {}
        for path, member in own.items():
            if self._lock and (member.has_dynamic_dependencies or not member.is_project):
                names = self._lock.direct.get(path, [])
                declared += [PythonEntry(python_dependency(name)) for name in names]
        # Beside a lock file, a requirements file is most often an export, for another tool.
        if not (self._lock and declared):
            declared += self._add_requirements(folder, members[folder].required_names())
        if self._lock and not declared and not members[folder].is_project:
            declared = self._lock.entries
        self._declared = _by_name(declared)

    def direct_dependencies(self) -> list[Dependency]:
        names = [name for name in sorted(self._declared) if not self._is_for_other_machines(name)]
        return [found for name in names if (found := self.find(name))]

    def _is_for_other_machines(self, name: str) -> bool:
        """Tell whether a package has a marker, and so the tool that locked the rest left it out."""
        is_conditional = all(entry.marker for entry in self._declared[name])
        return is_conditional and bool(self._locked_names) and name not in self._locked_names

    def find(self, name: str) -> Dependency | None:
        name = canonicalize_name(name)
        if name in self._own_names:
            return Dependency("pypi", name, kind="local")
        declared = self._declared.get(name, [])
        # An exact version in a manifest is a pin too. So is a source that is not an index.
        candidates = [*(pins.get(name, []) for pins in self._pins), declared]
        if any(entry.dependency.kind != "index" for entry in declared) and not candidates[0]:
            commits = [entry for each in candidates for entry in each if entry.dependency.git]
            candidates = [commits[:1], declared]
        for entries in candidates:
            if pinned := [entry for entry in entries if entry.is_resolved]:
                return self._choose_pin(name, pinned)
        if declared:
            return self._resolve_range(name, [*declared, *self._constraints.get(name, [])])
        installed = None if self._lock else find_installed(name, own_environments(self._folders))
        return installed and as_installed(replace(installed, index=self._default_index))

    def index_for(self, name: str) -> str:
        dependency = self.find(name)
        return dependency.index if dependency else self._default_index

    def _choose_pin(self, name: str, entries: list[PythonEntry]) -> Dependency:
        """Of several versions, take the one for .python-version, the installed or the newest."""
        grouped = defaultdict(list)
        for entry in entries:
            grouped[entry.dependency.version].append(entry)
        declared_index = self._declared_index(name)
        by_version = {}
        for version, same in grouped.items():
            pin = choose_version(same, self._python)
            pin = pin if pin.index or pin.hashes else replace(pin, index=declared_index)
            by_version[version] = as_one_of(pin, len(grouped))
        chosen = by_version[choose_version(entries, self._python).version]
        if self._python or len(by_version) == 1:
            return chosen
        installed = find_installed(name, own_environments(self._folders))
        chosen = by_version.get(installed.version, chosen) if installed else chosen
        return replace(chosen, alternatives=tuple(by_version.values()))

    def _declared_index(self, name: str) -> str:
        indexes = (entry.dependency.index for entry in self._declared.get(name, []))
        return next(filter(None, indexes), self._default_index)

    def _resolve_range(self, name: str, entries: list[PythonEntry]) -> Dependency:
        ranges = (entry.dependency.specifier for entry in select_applicable(entries, self._python))
        specifier = SpecifierSet(",".join(ranges))
        wanted = Dependency(
            "pypi", name, specifier=str(specifier), index=self._declared_index(name)
        )
        installed = find_installed(name, [*own_environments(self._folders), *active_environments()])
        if installed and installed.kind != "index":
            return installed
        if installed and specifier.contains(installed.version, prereleases=True):
            return as_installed(replace(wanted, version=installed.version))
        return as_newest(wanted)

    def _add_requirements(self, folder: Path, required: set[str]) -> list[PythonEntry]:
        """Record the pins of the requirements files, and return their direct dependencies."""
        files = read_requirements(folder)
        # A compiled file has the pins and hashes for its input file.
        for file in sorted(files, key=lambda file: file.path.suffix == ".in"):
            self._pins.append(_by_name(line.entry for line in file.lines))
            self._default_index = self._default_index or file.index
        generated = [file for file in files if _is_generated(file, required)]
        self._locked_names |= {line.entry.name for file in generated for line in file.lines}
        constraints = (line.entry for file in files if file.is_constraints for line in file.lines)
        self._constraints = _by_name(constraints)
        inputs = [file for file in files if not (file.is_constraints or file in generated)]
        return [entry for file in inputs for entry in file.direct_entries()]


def _is_generated(file: RequirementsFile, required: set[str]) -> bool:
    """Tell whether a file pins all that another file needs, and so cannot tell what is direct."""
    if file.path.suffix != ".in" and file.path.with_suffix(".in").is_file():
        return True
    if any(line.needed_by for line in file.lines):
        return False
    entries = [line.entry for line in file.lines]
    return all(e.is_resolved for e in entries) and any(e.name in required for e in entries)


def _find_workspace_root(folder: Path) -> Path:
    if (folder / PYPROJECT).is_file() and not find_lock_file(folder):
        for parent in folder.parents:
            if (parent / PYPROJECT).is_file():
                with suppress(PulpieError):
                    if folder in Pyproject(parent).members():
                        return parent
    return folder


def _read_python_version(folders: list[Path]) -> str:
    """Return the version in .python-version."""
    for path in (folder / ".python-version" for folder in folders):
        if path.is_file() and (match := _PYTHON_VERSION.search(read_text(path))):
            return match[1] + (match[2] or "")
    return ""


def _by_name(entries: Iterable[PythonEntry]) -> _EntriesByName:
    grouped = defaultdict(list)
    for entry in entries:
        grouped[entry.name].append(entry)
    return dict(grouped)
