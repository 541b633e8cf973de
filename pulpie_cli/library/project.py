"""Parse pulpie.yaml, which may come from a stranger's repository."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.yaml_files import read_nodes

if TYPE_CHECKING:
    from yaml import Node

PROJECT_FILE_NAME = "pulpie.yaml"
UPGRADE_HINT = "If the file is for a newer pulpie, upgrade."

_LAYOUT_HINT = "Under `sources:`, list each source with its `name`, `url` and `directory`."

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
    url: str
    directory: Path
    location: str
    options: Mapping[str, LocatedValue]
    """The remaining keys, spelled with underscores."""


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
            folders.append(
                _resolve_directory(file.parent, _parse_text(file, written).strip(), location)
            )
    return list(dict.fromkeys(folders))


def read_project(file: Path) -> list[ProjectEntry]:
    """Return the sources of a project. An error names the line of the mistake."""
    file = file.absolute()
    top = _read_top_level(file)
    for key, (location, _) in top.items():
        if key != "sources":
            raise BadInput(
                f"{location}: `{key}` does not belong at the top level.",
                remedy=f"{_LAYOUT_HINT} {UPGRADE_HINT}",
            )
    entries: dict[str, ProjectEntry] = {}
    for node in _source_nodes(file, top):
        entry = _parse_entry(file, node)
        if entries.setdefault(entry.name, entry) is not entry:
            raise BadInput(
                f"{entry.location}: a second source is named {entry.name!r}.", remedy="Rename one."
            )
    return list(entries.values())


def _read_top_level(file: Path) -> _Keys:
    root = read_nodes(file)
    if top := _parse_mapping(file, root) if root else {}:
        return top
    raise BadInput(f"{file} is empty.", remedy=_LAYOUT_HINT)


def _source_nodes(file: Path, top: _Keys) -> list["Node"]:
    import yaml

    location, listed = top.get("sources", (str(file), None))
    if not isinstance(listed, yaml.SequenceNode) or not listed.value:
        raise BadInput(f"{location}: `sources` is not a list of sources.", remedy=_LAYOUT_HINT)
    return list(listed.value)


def _parse_entry(file: Path, node: "Node") -> ProjectEntry:
    location = _location_of(file, node)
    keys = {
        key: LocatedValue(_parse_value(file, v), at)
        for key, (at, v) in _parse_mapping(file, node).items()
    }

    def required(key: str) -> str:
        written = keys.get(key)
        if written is None:
            raise BadInput(f"{location}: this source has no `{key}`.", remedy=_LAYOUT_HINT)
        if not isinstance(written.value, str) or not written.value.strip():
            raise BadInput(f"{written.location}: `{key}` is not one text.", remedy="Give it one.")
        return written.value.strip()

    name, url, directory = required("name"), required("url"), required("directory")
    if not url.lower().startswith(("http://", "https://")):
        raise BadInput(
            f"{keys['url'].location}: {url!r} is not a web address.",
            remedy="Start it with https:// or http://.",
        )
    folder = _resolve_directory(file.parent, directory, keys["directory"].location)
    others = {key: keys[key] for key in keys if key not in ("name", "url", "directory")}
    return ProjectEntry(name, url, folder, location, others)


def _resolve_directory(project: Path, written: str, location: str) -> Path:
    """Resolve a source's directory. Raise if `..` or a symbolic link leads out of the project."""
    project = project.resolve()
    if written.isprintable() and not (PureWindowsPath(written).anchor or written.startswith("~")):
        folder = (project / written.replace("\\", "/")).resolve()
        below = folder.parts[len(project.parts) :]
        if folder.is_relative_to(project) and ".git" not in map(str.lower, below):
            return folder
    raise BadInput(
        f"{location}: the directory {written!r} is outside the project.",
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
