"""Put together what a Node.js project declares, what it has locked and what is installed."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pulpie_cli.core.errors import PulpieError
from pulpie_cli.sources.packages.indexes.npmrc import read_npmrc, registry_keys
from pulpie_cli.sources.packages.locks.files import (
    Table,
    expect_format,
    read_optional_table,
    read_table,
    string_at,
)
from pulpie_cli.sources.packages.locks.node.lock_files import (
    DEPENDENCY_TABLES,
    find_lock_file,
    read_lock,
)
from pulpie_cli.sources.packages.locks.node.specs import choose_newest, parse_spec
from pulpie_cli.sources.packages.locks.notes import as_installed, as_newest, as_one_of
from pulpie_cli.sources.packages.locks.workspaces import find_members
from pulpie_cli.sources.packages.model import Dependency
from pulpie_cli.sources.packages.semver import is_package_name, is_version, newest_in_range

_MANIFEST = "package.json"
_PNPM_WORKSPACE = "pnpm-workspace.yaml"
_YARN_SETTINGS = ".yarnrc.yml"


def is_node_project(folder: Path) -> bool:
    return (folder / _MANIFEST).is_file() or (folder / _PNPM_WORKSPACE).is_file()


class NodeProject:
    """The project in a folder, which may be the root or a member of a workspace."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._root = root = _find_workspace_root(folder)
        folders = [root, *_find_workspace_members(root)]
        self._manifests = {path: read_optional_table(path / _MANIFEST) for path in folders}
        self._importers = folders if folder == root else [folder]
        self._own_names = {str(table.get("name")) for table in self._manifests.values()}
        manager = str(self._manifests[root].get("packageManager")).partition("@")[0]
        self._lock = read_lock(path) if (path := find_lock_file(root, manager)) else None

    def direct_dependencies(self) -> list[Dependency]:
        names = sorted({dependency.name for _, _, dependency in self._direct})
        return [found for name in names if (found := self.find(name))]

    def find(self, name: str) -> Dependency | None:
        """Return the package of that name, or else the one for which `name` is an alias."""
        dependency = self._find_direct(name) or self._find_indirect(name)
        return dependency and replace(dependency, index=self.index_for(dependency.name))

    def index_for(self, name: str) -> str:
        for key in registry_keys(name):
            if url := self._registries.get(key):
                return url
        return ""

    def _find_direct(self, name: str) -> Dependency | None:
        found = self._direct_by_name.get(name)
        if not found:
            return next((dependency for _, key, dependency in self._direct if key == name), None)
        # The folder's own entry comes before a member's, and a plain one before an alias.
        best = min(rank for rank, _ in found)
        chosen = choose_newest([dependency for rank, dependency in found if rank == best])
        return as_one_of(chosen, len({dependency.version for _, dependency in found}))

    def _find_indirect(self, name: str) -> Dependency | None:
        if name in self._own_names:
            return Dependency("npm", name, kind="local")
        if not self._lock:
            installed = self._find_installed(self._folder, name)
            return installed and as_installed(installed)
        locked = [package for package in self._lock.packages if package.name == name]
        count = len({package.version for package in locked})
        return as_one_of(choose_newest(locked), count) if locked else None

    @cached_property
    def _direct_by_name(self) -> dict[str, list[tuple[tuple[bool, bool], Dependency]]]:
        grouped = defaultdict(list)
        for folder, key, dependency in self._direct:
            rank = (key != dependency.name, folder != self._folder)
            grouped[dependency.name].append((rank, dependency))
        return grouped

    @cached_property
    def _direct(self) -> list[tuple[Path, str, Dependency]]:
        """Each entry of each package.json: its folder, its key and what it resolves to."""
        return [
            (folder, key, self._resolve(folder, key, spec))
            for folder in self._importers
            for key, spec in self._read_specs(folder).items()
        ]

    def _read_specs(self, folder: Path) -> dict[str, str]:
        manifest = self._manifests[folder]
        specs: dict[str, str] = {}
        with expect_format(folder / _MANIFEST):
            for table_name in DEPENDENCY_TABLES:
                table = manifest.get(table_name) or {}
                # An optional peer is one that the project works with, but does not install.
                details = manifest.get("peerDependenciesMeta", {}) if "peer" in table_name else {}
                for key in table:
                    if is_package_name(key) and not details.get(key, {}).get("optional"):
                        specs.setdefault(key, string_at(table, key))
        return specs

    def _resolve(self, folder: Path, key: str, spec: str) -> Dependency:
        if spec.startswith("catalog:"):
            spec = self._catalog_spec(spec.removeprefix("catalog:") or "default", key)
        wanted = parse_spec(key, spec)
        importer = folder.relative_to(self._root).as_posix()
        locked = self._lock.resolve(importer, key, spec) if self._lock else None
        if wanted.kind == "git" and locked and locked.git:
            return replace(wanted, git=locked.git)
        if wanted.kind != "index":
            return wanted
        if locked:
            return locked
        if key in self._own_names:
            return Dependency("npm", key, kind="local")
        if wanted.version:
            return wanted
        installed = self._find_installed(folder, key)
        if installed and installed.kind != "index":
            return installed
        is_tag = wanted.specifier.isalpha()
        if installed and (is_tag or newest_in_range([installed.version], wanted.specifier)):
            return as_installed(replace(wanted, version=installed.version))
        return as_newest(wanted)

    def _catalog_spec(self, catalog: str, key: str) -> str:
        """Return the spec that the workspace keeps for a package in one of its catalogs."""
        for path, table in self._settings_files():
            with expect_format(path):
                catalogs = {"default": table.get("catalog"), **(table.get("catalogs") or {})}
                if spec := string_at(catalogs.get(catalog) or {}, key):
                    return spec
        return ""

    def _settings_files(self) -> Iterator[tuple[Path, Table]]:
        for path in (self._root / _PNPM_WORKSPACE, self._root / _YARN_SETTINGS):
            yield path, read_optional_table(path)

    @cached_property
    def _registries(self) -> dict[str, str]:
        """The registries that the project's files name, under the keys that an .npmrc has."""
        path = self._root / _YARN_SETTINGS
        yarn = read_optional_table(path)
        with expect_format(path):
            scopes = {f"@{name}:registry": v for name, v in (yarn.get("npmScopes") or {}).items()}
            tables = {"registry": yarn, **scopes}
            from_yarn = {key: string_at(tables[key], "npmRegistryServer") for key in tables}
        return read_npmrc(self._root / ".npmrc") | {k: url for k, url in from_yarn.items() if url}

    def _find_installed(self, folder: Path, key: str) -> Dependency | None:
        parents = [path for path in (folder, *folder.parents) if path.is_relative_to(self._root)]
        for parent in parents if is_package_name(key) else ():
            path = parent / "node_modules" / key
            if (path / _MANIFEST).is_file():
                if "node_modules" not in path.resolve().parts:  # A link to a working copy.
                    return Dependency("npm", key, kind="local")
                with suppress(PulpieError, TypeError):
                    manifest = read_table(path / _MANIFEST)
                    if is_version(version := string_at(manifest, "version")):
                        return Dependency("npm", string_at(manifest, "name") or key, version)
        return None


def _find_workspace_root(folder: Path) -> Path:
    if not (find_lock_file(folder) or (folder / _PNPM_WORKSPACE).is_file()):
        for parent in filter(is_node_project, folder.parents):
            with suppress(PulpieError):
                if folder in _find_workspace_members(parent):
                    return parent
    return folder


def _find_workspace_members(root: Path) -> list[Path]:
    is_pnpm = (root / _PNPM_WORKSPACE).is_file()
    path = root / (_PNPM_WORKSPACE if is_pnpm else _MANIFEST)
    with expect_format(path):
        table = read_table(path)
        patterns = table if is_pnpm else table.get("workspaces") or []
        if isinstance(patterns, dict):
            patterns = patterns.get("packages") or []
        return find_members(root, patterns, _MANIFEST)
