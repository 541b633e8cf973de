"""Parse pulpie.yaml, which may come from a stranger's repository."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Literal

from pulpie_cli.core import settings
from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.options import BOOLEANS
from pulpie_cli.core.yaml_files import read_nodes
from pulpie_cli.text.strings import strip_passwords

if TYPE_CHECKING:
    from yaml import Node

PROJECT_FILE_NAME = "pulpie.yaml"
_GLOBAL_FILE_NAME = "sources.yaml"
UPGRADE_HINT = "If the file is for a newer pulpie, upgrade."

_LAYOUT_HINT = (
    "Under `sources:`, list each source with its `name`, its `directory`, "
    "and a `package`, `url`, `git` or `path`."
)

SourceKind = Literal["package", "url", "git", "path"]
"""The key that says what a source is. Beside `git`, `path` is a folder of the repository."""
# The keys that narrow each kind of source.
_QUALIFIERS: dict[SourceKind, tuple[str, ...]] = {
    "package": ("version", "project"),
    "url": (),
    "git": ("ref", "path"),
    "path": (),
}

YamlValue = str | list[str] | dict[str, str]
_Keys = dict[str, tuple[str, "Node"]]
"""Each key's location and value."""


@dataclass(frozen=True, slots=True)
class LocatedValue:
    """A value as it stands in the file."""

    value: YamlValue
    location: str
    """The file and line, for messages."""


@dataclass(frozen=True, slots=True)
class ProjectEntry:
    """One item of `sources`."""

    name: str
    kind: SourceKind
    target: str
    """The value of the key `kind`."""
    qualifiers: Mapping[str, str]
    """A package's `version` and `project`, or a repository's `ref` and `path`."""
    directory: Path
    location: str
    options: Mapping[str, LocatedValue]
    """The remaining keys, spelled with underscores."""

    @property
    def is_single_page(self) -> bool:
        """Whether it has no manifest, and so may share its directory."""
        written = self.options.get("single_page")
        return written is not None and BOOLEANS.get(str(written.value).lower(), False)


@dataclass(frozen=True, slots=True)
class Project:
    """A list of sources, whose file need not exist yet."""

    file: Path
    folder: Path
    """What its paths are relative to."""
    is_global: bool = False
    """Whether it is the user's own list for the global library, which may name any path."""

    @classmethod
    def at(cls, file: Path) -> "Project":
        return cls(file.absolute(), file.absolute().parent.resolve())

    @classmethod
    def of_library(cls) -> "Project":
        file = settings.data_dir() / _GLOBAL_FILE_NAME
        return cls(file, settings.library_dir().resolve(), is_global=True)

    def read(self) -> list[ProjectEntry]:
        """Return the sources. An error names the line of the mistake."""
        top = _read_top_level(self.file)
        for key, (location, _) in top.items():
            if key != "sources":
                raise BadInput(
                    f"{location}: `{key}` does not belong at the top level.",
                    remedy=f"{_LAYOUT_HINT} {UPGRADE_HINT}",
                )
        entries: dict[str, ProjectEntry] = {}
        for node in _source_nodes(self.file, top):
            keys = {
                key: LocatedValue(_parse_value(self.file, value), location)
                for key, (location, value) in _parse_mapping(self.file, node).items()
            }
            entry = self.parse_entry(keys, _location_of(self.file, node))
            if entries.setdefault(entry.name, entry) is not entry:
                raise BadInput(
                    f"{entry.location}: a second source is named {entry.name!r}.",
                    remedy="Rename one.",
                )
        return list(entries.values())

    def read_if_any(self) -> list[ProjectEntry]:
        """Return the sources, or none if the file is missing or has not been filled in yet."""
        return [] if not self.file.exists() or _is_unfilled(self.file) else self.read()

    def find_entry(self, entries: list[ProjectEntry], name: str) -> ProjectEntry:
        """Return the entry called `name`, or raise with the names that there are."""
        if entry := next((entry for entry in entries if entry.name == name), None):
            return entry
        known = ", ".join(entry.name for entry in entries) or "none"
        raise BadInput(f"{self.file} has no source named {name!r}.", remedy=f"It has: {known}.")

    def parse_entry(self, keys: Mapping[str, LocatedValue], location: str) -> ProjectEntry:
        """Make an entry of the keys of one source."""
        others = dict(keys)

        def take(key: str) -> str:
            written = others.pop(key, None)
            if written is None:
                raise BadInput(f"{location}: this source has no `{key}`.", remedy=_LAYOUT_HINT)
            if not isinstance(written.value, str) or not written.value.strip():
                raise BadInput(
                    f"{written.location}: `{key}` is not one text.", remedy="Give it one."
                )
            return written.value.strip()

        kind: SourceKind = next((kind for kind in _QUALIFIERS if kind in keys), "url")
        name, target, directory = take("name"), take(kind), take("directory")
        qualifiers = {key: take(key) for key in _QUALIFIERS[kind] if key in keys}
        if second := next((key for key in _QUALIFIERS if key in others), None):
            raise BadInput(
                f"{location}: this source has both `{kind}` and `{second}`.", remedy="Keep one."
            )
        if kind in ("url", "git") and not target.lower().startswith(("http://", "https://")):
            raise BadInput(
                f"{keys[kind].location}: {strip_passwords(target)!r} is not a web address.",
                remedy="Start it with https:// or http://.",
            )
        if kind == "git" and "@" in target.split("/")[2]:
            raise BadInput(
                f"{keys[kind].location}: this address has credentials in it.",
                remedy="Keep them in a git credential helper.",
            )
        if kind == "path":
            self.resolve_input(target, keys["path"].location)
        if "project" in qualifiers:
            self.resolve_input(qualifiers["project"], keys["project"].location)
        folder = _resolve_inside(self.folder, directory, keys["directory"].location, "directory")
        return ProjectEntry(name, kind, target, qualifiers, folder, location, others)

    def resolve_input(self, written: str, location: str) -> Path:
        """Resolve a path that a source reads."""
        if self.is_global:
            return (self.folder / settings.expand_home(written)).resolve()
        return _resolve_inside(self.folder, written, location, "path")


def choose_project(file: Path | str | None, *, is_global: bool) -> Project:
    """Return the project of `file`, the global library's, or that of the nearest pulpie.yaml."""
    if is_global:
        if file is not None:
            raise BadInput("--global and --file exclude each other.", remedy="Give just one.")
        return Project.of_library()
    if path := find_project_file(Path.cwd()) if file is None else Path(file):
        return Project.at(path)
    raise BadInput(
        f"There is no {PROJECT_FILE_NAME} in {Path.cwd()} or above it.",
        remedy="Start one with pulpie add, or use --global for the global library.",
    )


def find_project_file(start: Path) -> Path | None:
    """Return the pulpie.yaml in `start`, or in the closest folder above it."""
    start = start.absolute()
    candidates = (folder / PROJECT_FILE_NAME for folder in (start, *start.parents))
    return next((file for file in candidates if file.is_file()), None)


def project_folders(start: Path) -> list[Path]:
    """Return the folders that the nearest pulpie.yaml fills, whether or not they exist yet.

    No other key is looked at, so that a later version's file does not stop a search.
    """
    if not (file := find_project_file(start)):
        return []
    folders = []
    for node in _source_nodes(file, _read_top_level(file)):
        if directory := _parse_mapping(file, node).get("directory"):
            location, written = directory
            path = _parse_text(file, written).strip()
            folders.append(_resolve_inside(file.parent, path, location, "directory"))
    return list(dict.fromkeys(folders))


def _is_unfilled(file: Path) -> bool:
    """Tell whether a file has nothing but comments, and perhaps a bare `sources:`."""
    root = read_nodes(file)
    top = _parse_mapping(file, root) if root and root.value else {}
    return all(key == "sources" and not node.value for key, (_, node) in top.items())


def _read_top_level(file: Path) -> _Keys:
    root = read_nodes(file)
    if top := _parse_mapping(file, root) if root else {}:
        return top
    raise BadInput(f"{file} is empty.", remedy=_LAYOUT_HINT)


def _source_nodes(file: Path, top: _Keys) -> list["Node"]:
    import yaml

    location, listed = top.get("sources", (str(file), None))
    if not isinstance(listed, yaml.SequenceNode):
        raise BadInput(f"{location}: `sources` is not a list of sources.", remedy=_LAYOUT_HINT)
    return list(listed.value)


def _resolve_inside(project: Path, written: str, location: str, key: str) -> Path:
    """Resolve a source's path. Raise if `..` or a symbolic link leads out of the project."""
    project = project.resolve()
    if written.isprintable() and not (PureWindowsPath(written).anchor or written.startswith("~")):
        folder = (project / written.replace("\\", "/")).resolve()
        below = folder.parts[len(project.parts) :]
        if folder.is_relative_to(project) and ".git" not in map(str.lower, below):
            return folder
    raise BadInput(
        f"{location}: the {key} {written!r} is outside the project.",
        remedy=f"Give a relative path that stays under {project}, and out of .git.",
    )


def _parse_mapping(file: Path, node: "Node") -> _Keys:
    import yaml

    if not isinstance(node, yaml.MappingNode):
        raise BadInput(
            f"{_location_of(file, node)}: expected `key: value` lines.", remedy=_LAYOUT_HINT
        )
    found: _Keys = {}
    for key_node, value in node.value:
        key, location = _parse_text(file, key_node).replace("-", "_"), _location_of(file, key_node)
        if key in found:
            raise BadInput(f"{location}: `{key}` is given twice.", remedy="Remove one.")
        found[key] = location, value
    return found


def _parse_value(file: Path, node: "Node") -> YamlValue:
    import yaml

    if isinstance(node, yaml.SequenceNode):
        return [_parse_text(file, item) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        return {_parse_text(file, key): _parse_text(file, value) for key, value in node.value}
    return _parse_text(file, node)


def _parse_text(file: Path, node: "Node") -> str:
    if not isinstance(node.value, str):
        raise BadInput(
            f"{_location_of(file, node)}: expected one text.", remedy="Put it in quotes."
        )
    return node.value


def _location_of(file: Path, node: "Node") -> str:
    return f"{file}, line {node.start_mark.line + 1}"
