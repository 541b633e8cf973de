"""Reading pulpie.yaml, which may come from a stranger's repository."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.yaml_files import read_nodes

if TYPE_CHECKING:
    from yaml import Node

FILE_NAME = "pulpie.yaml"
MAY_BE_NEWER = "If the file is for a newer pulpie, upgrade."

_SHAPE = "Under `sources:`, list each source with its `name`, `url` and `directory`."

Value = str | list[str] | dict[str, str]
_Keys = dict[str, tuple[str, "Node"]]
"""Each key's place and value."""


@dataclass(frozen=True, slots=True)
class Written:
    """A value as it stands in the file."""

    value: Value
    place: str
    """The file and line, for messages."""


@dataclass(frozen=True, slots=True)
class Entry:
    """One item of `sources`."""

    name: str
    url: str
    directory: Path
    place: str
    others: Mapping[str, Written]
    """The remaining keys, spelled with underscores."""


def nearest_file(start: Path) -> Path | None:
    """The pulpie.yaml in `start` or in the closest folder above it."""
    start = start.absolute()
    candidates = (folder / FILE_NAME for folder in (start, *start.parents))
    return next((file for file in candidates if file.is_file()), None)


def nearest_folders(start: Path) -> list[Path]:
    """The folders that the nearest pulpie.yaml fills, whether or not they exist yet.

    No other key is looked at, so that a later version's file does not stop a search.
    """
    if not (file := nearest_file(start)):
        return []
    folders = []
    for node in _sources(file, _top(file)):
        if directory := _mapping(file, node).get("directory"):
            place, written = directory
            folders.append(_folder(file.parent, _text(file, written).strip(), place))
    return list(dict.fromkeys(folders))


def read(file: Path) -> list[Entry]:
    """The sources of a project. A mistake is named with its line."""
    file = file.absolute()
    top = _top(file)
    for key, (place, _) in top.items():
        if key != "sources":
            raise BadInput(
                f"{place}: `{key}` does not belong at the top level.",
                remedy=f"{_SHAPE} {MAY_BE_NEWER}",
            )
    entries: dict[str, Entry] = {}
    for node in _sources(file, top):
        entry = _entry(file, node)
        if entries.setdefault(entry.name, entry) is not entry:
            raise BadInput(
                f"{entry.place}: a second source is named {entry.name!r}.", remedy="Rename one."
            )
    return list(entries.values())


def _top(file: Path) -> _Keys:
    root = read_nodes(file)
    if top := _mapping(file, root) if root else {}:
        return top
    raise BadInput(f"{file} is empty.", remedy=_SHAPE)


def _sources(file: Path, top: _Keys) -> list["Node"]:
    import yaml

    place, listed = top.get("sources", (str(file), None))
    if not isinstance(listed, yaml.SequenceNode) or not listed.value:
        raise BadInput(f"{place}: `sources` is not a list of sources.", remedy=_SHAPE)
    return list(listed.value)


def _entry(file: Path, node: "Node") -> Entry:
    place = _place(file, node)
    keys = {key: Written(_value(file, v), at) for key, (at, v) in _mapping(file, node).items()}

    def required(key: str) -> str:
        written = keys.get(key)
        if written is None:
            raise BadInput(f"{place}: this source has no `{key}`.", remedy=_SHAPE)
        if not isinstance(written.value, str) or not written.value.strip():
            raise BadInput(f"{written.place}: `{key}` is not one text.", remedy="Give it one.")
        return written.value.strip()

    name, url, directory = required("name"), required("url"), required("directory")
    if not url.lower().startswith(("http://", "https://")):
        raise BadInput(
            f"{keys['url'].place}: {url!r} is not a web address.",
            remedy="Start it with https:// or http://.",
        )
    folder = _folder(file.parent, directory, keys["directory"].place)
    others = {key: keys[key] for key in keys if key not in ("name", "url", "directory")}
    return Entry(name, url, folder, place, others)


def _folder(project: Path, written: str, place: str) -> Path:
    """Resolved, so that neither `..` nor a symbolic link leads out of the project."""
    project = project.resolve()
    if written.isprintable() and not (PureWindowsPath(written).anchor or written.startswith("~")):
        folder = (project / written.replace("\\", "/")).resolve()
        below = folder.parts[len(project.parts) :]
        if folder.is_relative_to(project) and ".git" not in map(str.lower, below):
            return folder
    raise BadInput(
        f"{place}: the directory {written!r} is outside the project.",
        remedy=f"Give a relative path that stays under {project}, and out of .git.",
    )


def _mapping(file: Path, node: "Node") -> _Keys:
    import yaml

    if not isinstance(node, yaml.MappingNode):
        raise BadInput(f"{_place(file, node)}: expected `key: value` lines.", remedy=_SHAPE)
    found: _Keys = {}
    for key_node, value in node.value:
        key, place = _text(file, key_node).replace("-", "_"), _place(file, key_node)
        if key in found:
            raise BadInput(f"{place}: `{key}` is given twice.", remedy="Remove one.")
        found[key] = place, value
    return found


def _value(file: Path, node: "Node") -> Value:
    import yaml

    if isinstance(node, yaml.SequenceNode):
        return [_text(file, item) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        return {_text(file, key): _text(file, value) for key, value in node.value}
    return _text(file, node)


def _text(file: Path, node: "Node") -> str:
    if not isinstance(node.value, str):
        raise BadInput(f"{_place(file, node)}: expected one text.", remedy="Put it in quotes.")
    return node.value


def _place(file: Path, node: "Node") -> str:
    return f"{file}, line {node.start_mark.line + 1}"
