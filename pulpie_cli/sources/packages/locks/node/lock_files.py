"""Read package-lock.json, pnpm-lock.yaml and yarn.lock."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from pulpie_cli.sources.packages.hashes import parse_integrity
from pulpie_cli.sources.packages.locks.commits import parse_locked_commit
from pulpie_cli.sources.packages.locks.files import (
    Table,
    broken_file_error,
    expect_format,
    incomplete_file_error,
    read_project_file,
    read_table,
    string_at,
)
from pulpie_cli.sources.packages.locks.node.specs import (
    choose_newest,
    kind_of_spec,
    parse_spec,
    split_descriptor,
)
from pulpie_cli.sources.packages.model import Dependency
from pulpie_cli.sources.packages.semver import is_package_name, is_version, newest_in_range

DEPENDENCY_TABLES = ("dependencies", "optionalDependencies", "devDependencies", "peerDependencies")

_MANAGERS = {
    "npm-shrinkwrap.json": "npm",
    "package-lock.json": "npm",
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
}
_PNPM_5_KEY = re.compile(r"/((?:@[^/]+/)?[^/@]+)/(\d[^_]*)(?:_.*)?")
_YARN_FIELD = re.compile(r'( {2}| {4,})("[^"]+"|[^\s":]+):?(?: +("[^"]*"|[^"].*))?')


class NodeLock(Protocol):
    """The packages of a lock file."""

    packages: list[Dependency]

    def resolve(self, importer: str, name: str, spec: str) -> Dependency | None:
        """Return what the package.json in the folder `importer` gets for one of its entries."""


def find_lock_file(folder: Path, manager: str = "") -> Path | None:
    """Return the folder's lock file. Of several, that of the package `manager` counts."""
    names = sorted(_MANAGERS, key=lambda name: _MANAGERS[name] != manager)
    return next(filter(Path.is_file, (folder / name for name in names)), None)


def read_lock(path: Path) -> NodeLock:
    with expect_format(path):
        if path.name == "yarn.lock":
            return _YarnLock(path)
        return _PnpmLock(path) if path.suffix == ".yaml" else NpmLock(read_table(path))


class NpmLock:
    """A package-lock.json, which lists packages by their places in node_modules."""

    def __init__(self, table: Table) -> None:
        entries = table["packages"] if "packages" in table else dict(_flatten_version_1(table))
        specs = {
            spec
            for entry in entries.values()
            for key in DEPENDENCY_TABLES
            for spec in entry.get(key, {}).values()
        }
        self._by_location = {
            location: _npm_dependency(location, entry, specs)
            for location, entry in entries.items()
            if "node_modules/" in location and entry.keys() & {"version", "resolved"}
        }
        self.packages = list(self._by_location.values())

    def resolve(self, importer: str, name: str, spec: str) -> Dependency | None:
        folders = importer.split("/") if importer != "." else []
        for depth in range(len(folders), -1, -1):
            location = posixpath.join(*folders[:depth], "node_modules", name)
            if location in self._by_location:
                return self._by_location[location]
        return None


def _flatten_version_1(table: Table) -> Iterator[tuple[str, Table]]:
    """Yield the entries of the oldest format, whose `version` may be any spec, as later ones."""
    pending = [("", table)]
    for parent, node in pending:
        for name, entry in node.get("dependencies", {}).items():
            location = f"{parent}node_modules/{name}"
            pending.append((f"{location}/", entry))
            yield location, {key: entry.get(key) for key in ("version", "integrity")}


def _npm_dependency(location: str, entry: Table, specs: set[str]) -> Dependency:
    name = string_at(entry, "name") or location.rpartition("node_modules/")[2]
    version, resolved = string_at(entry, "version"), string_at(entry, "resolved")
    if entry.get("link"):
        return Dependency("npm", name, kind="local")
    is_from_registry = not resolved or (
        resolved not in specs and _is_registry_url(resolved, version)
    )
    hashes = parse_integrity(string_at(entry, "integrity"))
    return parse_spec(name, version if is_from_registry else resolved, hashes)


def _is_registry_url(url: str, version: str) -> bool:
    """Tell whether a URL is an archive in a registry, all of which put the version in its path."""
    return kind_of_spec(url) == "url" and version.partition("+")[0] in url


class _PnpmLock:
    """A pnpm-lock.yaml, which gives each folder's dependencies as references to its packages."""

    def __init__(self, path: Path) -> None:
        table = read_table(path)
        if "lockfileVersion" not in table:
            raise incomplete_file_error(path)
        self._by_key = {
            _pnpm_key(key): _pnpm_dependency(_pnpm_key(key), entry)
            for key, entry in (table.get("packages") or {}).items()
        }
        self.packages = list(self._by_key.values())
        self._direct: dict[tuple[str, str], Dependency] = {}
        for importer, tables in table.get("importers", {".": table}).items():
            for name, entry in (
                item for k in DEPENDENCY_TABLES for item in tables.get(k, {}).items()
            ):
                reference = entry if isinstance(entry, str) else entry["version"]
                if not (dependency := self._follow(name, reference)):
                    raise incomplete_file_error(path)
                self._direct[importer, name] = dependency

    def _follow(self, name: str, reference: str) -> Dependency | None:
        if reference.startswith("link:"):
            return Dependency("npm", name, kind="local")
        version = reference.partition("_")[0] if reference[0].isdigit() else reference
        keys = (_pnpm_key(f"{name}@{version}"), _pnpm_key(reference))
        return next(filter(None, map(self._by_key.get, keys)), None)

    def resolve(self, importer: str, name: str, spec: str) -> Dependency | None:
        return self._direct.get((importer, name))


def _pnpm_key(key: str) -> str:
    """Return a package's key as version 9 writes it, without the peers that it is built with."""
    key = key.partition("(")[0]
    return f"{old[1]}@{old[2]}" if (old := _PNPM_5_KEY.fullmatch(key)) else key.removeprefix("/")


def _pnpm_dependency(key: str, entry: Table) -> Dependency:
    name, spec = split_descriptor(key)
    resolution = entry["resolution"]
    if is_version(spec) and is_package_name(name):
        return parse_spec(name, spec, parse_integrity(string_at(resolution, "integrity")))
    name, tarball = string_at(entry, "name") or name, string_at(resolution, "tarball")
    kind = "git" if "repo" in resolution else kind_of_spec(tarball or "file:")
    repository, commit, folder = (string_at(resolution, key) for key in ("repo", "commit", "path"))
    git = parse_locked_commit(repository or tarball, commit, folder) if kind == "git" else None
    return Dependency("npm", name, kind=kind, git=git)


class _YarnLock:
    """A yarn.lock of any version, which lists packages by the specs that ask for them."""

    def __init__(self, path: Path) -> None:
        self._by_name: dict[str, dict[str, Dependency]] = defaultdict(dict)
        blocks, needed = _parse_yarn_lock(path)
        for header, fields in blocks.items():
            descriptors = [split_descriptor(part.strip(' "')) for part in header.split(",")]
            if header != "__metadata":
                dependency = _yarn_dependency(*descriptors[0], fields)
                for name, spec in descriptors:
                    self._by_name[name][spec.removeprefix("npm:")] = dependency
        # The entries are sorted. A classic file has none for the members of a workspace.
        last = "" if "__metadata" in blocks else max(self._by_name, default="")
        if any(name > last for name in needed - self._by_name.keys()):
            raise incomplete_file_error(path)
        self.packages = [each for specs in self._by_name.values() for each in specs.values()]

    def resolve(self, importer: str, name: str, spec: str) -> Dependency | None:
        by_spec = self._by_name.get(name, {})
        if found := by_spec.get(spec.removeprefix("npm:")):
            return found
        # `resolutions` or a catalog has replaced the spec.
        locked = list(by_spec.values())
        fitting = [each for each in locked if newest_in_range([each.version], spec)]
        return choose_newest(fitting or locked) if locked else None


def _parse_yarn_lock(path: Path) -> tuple[dict[str, dict[str, str]], set[str]]:
    """Return the fields of each entry by its header, and the names that the entries depend on.

    The classic format and the later YAML differ only in a colon after each key.
    """
    blocks: dict[str, dict[str, str]] = {}
    needed: set[str] = set()
    fields: dict[str, str] | None = None
    section = ""
    for number, line in enumerate(map(str.rstrip, read_project_file(path).split("\n")), 1):
        if not line or line.lstrip().startswith("#") or line == ":":
            continue
        if not line.startswith(" ") and (line.endswith(":") or line.startswith("? ")):
            fields = blocks[line.removeprefix("? ").removesuffix(":")] = {}
        elif fields is not None and (field := _YARN_FIELD.fullmatch(line)):
            if field[1] == "  ":
                section = field[2].strip('"')
                fields[section] = (field[3] or "").strip('"')
            elif section == "dependencies":
                needed.add(field[2].strip('"'))
        else:
            raise broken_file_error(path, f"is not valid at line {number}")
    return blocks, needed


def _yarn_dependency(name: str, spec: str, fields: dict[str, str]) -> Dependency:
    if "resolution" in fields:
        # Its checksum is of Yarn's own zip file, and says nothing about the registry's archive.
        return parse_spec(*split_descriptor(fields["resolution"]))
    asked, version = parse_spec(name, spec), fields["version"]
    if asked.kind == "git":
        return replace(asked, git=parse_locked_commit(fields.get("resolved", "")))
    if asked.kind != "index":
        return asked
    url, _, sha1 = fields.get("resolved", "").partition("#")
    if url and not _is_registry_url(url, version):
        return replace(asked, kind=kind_of_spec(url), version="", specifier="")
    hashes = parse_integrity(fields.get("integrity", "")) or ([f"sha1:{sha1}"] if sha1 else [])
    return parse_spec(asked.name, version, hashes)
