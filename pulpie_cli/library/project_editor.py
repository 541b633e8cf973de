"""Add, change and remove sources in pulpie.yaml, leaving its comments and layout as they are."""

import codecs
import json
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import yaml

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.files import lock_path, translate_os_errors, write_atomically
from pulpie_cli.library.project import Project
from pulpie_cli.text.decoding import decode

Keys = Mapping[str, str | None]
"""The keys of a source. None stands for one to remove."""

_NO_SOURCES = "sources: []\n"
_INDENT = "  "
_PLAIN_SCALAR = re.compile(r"[\w./][\w./@:+~-]*(?<!:)")


class _AliasKeepingLoader(yaml.BaseLoader):
    """Gives an alias a node at its own place in the text, where PyYAML gives its anchor's."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        node = super().compose_node(parent, index)
        if not isinstance(event, yaml.AliasEvent):
            return node
        value = node.value if isinstance(node, yaml.ScalarNode) else ""
        return yaml.ScalarNode("", value, event.start_mark, event.end_mark)  # type: ignore[arg-type]


def set_entry(project: Project, name: str, keys: Keys, *, dry_run: bool = False) -> None:
    """Append the source `name`, or set these keys of it if it is listed.

    A dry run only raises if the file cannot take the change.
    """

    def edit(text: str) -> str:
        root = yaml.compose(text, yaml.BaseLoader)
        if not (root and root.value):
            text = text.removeprefix("\n") + _NO_SOURCES
        if _find_source(text, name) is None:
            text = _append_source(text, name)
        for key, value in keys.items():
            text = _set_key(text, name, key, value)
        return text

    _edit_file(project, edit, dry_run=dry_run)


def remove_entry(project: Project, name: str, *, dry_run: bool = False) -> None:
    """Remove the source `name`, and the file if nothing else is in it."""
    _edit_file(project, lambda text: _remove_source(text, name), dry_run=dry_run)


def _edit_file(project: Project, edit: Callable[[str], str], *, dry_run: bool) -> None:
    file = _resolve_file(project)
    with lock_path(file), translate_os_errors("change", file):
        data = file.read_bytes() if file.exists() else _NO_SOURCES.encode()
        old = decode(data, "text/plain")
        try:
            text = edit(old.replace("\r\n", "\n").removesuffix("\n") + "\n")
            _source_list(text)
        except yaml.YAMLError as error:  # As when another source refers to a removed anchor.
            raise BadInput(
                f"{file} cannot be changed without breaking it.", remedy="Edit it by hand."
            ) from error
        if dry_run:
            return
        if text == _NO_SOURCES and not project.file.is_symlink():
            file.unlink(missing_ok=True)
            return
        text = text.replace("\n", "\r\n") if "\r\n" in old else text
        if text != old:
            encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
            write_atomically(file, text.encode(encoding), temporary_dir=file.parent, fsync=True)


def _resolve_file(project: Project) -> Path:
    """Return the file to write. A stranger's link must not lead the edit to any other file."""
    file = Path(os.path.realpath(project.file))
    is_own = file.is_relative_to(project.folder) and file.suffix in (".yaml", ".yml")
    if not (is_own or project.is_global):
        raise BadInput(
            f"{project.file} is a link to something other than YAML in the project.",
            remedy="Replace it with a file.",
        )
    return file


def _top_level_pair(text: str) -> tuple[yaml.ScalarNode, yaml.SequenceNode]:
    """Return the key `sources` and its value, in a file that has been read without error."""
    root = yaml.compose(text, _AliasKeepingLoader)
    assert root is not None
    key, sources = root.value[0]
    return key, sources


def _source_list(text: str) -> yaml.SequenceNode:
    return _top_level_pair(text)[1]


def _find_source(text: str, name: str) -> yaml.MappingNode | None:
    def is_named(source: yaml.MappingNode) -> bool:
        return any(
            key.value == "name" and value.value.strip() == name for key, value in source.value
        )

    return next(filter(is_named, _source_list(text).value), None)


def _append_source(text: str, name: str) -> str:
    sources, pair = _source_list(text), f"name: {_format_scalar(name)}"
    start, end = sources.start_mark.index, sources.end_mark.index
    if not sources.value:
        rest = _line_end(text, end)
        return f"{text[:start].rstrip(' ')}{text[end:rest]}{_INDENT}- {pair}\n{text[rest:]}"
    last = sources.value[-1]
    if sources.flow_style:
        return _splice(text, _end_of(last), _end_of(last), f", {{{pair}}}")
    dash_column = sources.start_mark.column
    gap = " " * max(last.start_mark.column - dash_column - 1, 1)
    is_spaced = text[: _line_start(text, _dash_of(text, last))].endswith("\n\n")
    blank = "\n" if is_spaced and len(sources.value) > 1 else ""
    end = _line_end(text, _end_of(last))
    # Comments that are indented under the last source stay with it.
    if comments := re.match(rf"(?: {{{dash_column + 1},}}#.*\n)+", text[end:]):
        end += len(comments[0])
    return _splice(text, end, end, f"{blank}{' ' * dash_column}-{gap}{pair}\n")


def _set_key(text: str, name: str, key: str, value: str | None) -> str:
    source = _find_source(text, name)
    assert source is not None
    pairs = source.value
    index = next((i for i, pair in enumerate(pairs) if pair[0].value == key), None)
    if index is not None:
        value_node = pairs[index][1]
        if value is None:
            return _remove_key(text, source, index)
        if value_node.value == value:
            return text
        start, end = value_node.start_mark.index, _end_of(value_node)
        return _splice(text, start, end, _format_scalar(value))
    if value is None:
        return text
    pair, end = f"{key}: {_format_scalar(value)}", _end_of(pairs[-1][1])
    if source.flow_style:
        return _splice(text, end, end, f", {pair}")
    end = _line_end(text, end)
    return _splice(text, end, end, f"{' ' * pairs[0][0].start_mark.column}{pair}\n")


def _remove_key(text: str, source: yaml.MappingNode, index: int) -> str:
    key, value = source.value[index]
    if index == 0:
        return _splice(text, key.start_mark.index, source.value[1][0].start_mark.index, "")
    if source.flow_style:
        return _splice(text, _end_of(source.value[index - 1][1]), _end_of(value), "")
    start = _line_start(text, key.start_mark.index)
    return _splice(text, start, _line_end(text, _end_of(value)), "")


def _remove_source(text: str, name: str) -> str:
    sources, source = _source_list(text), _find_source(text, name)
    if source is None:
        return text
    if sources.flow_style:
        end = _end_of(source)
        comma = re.match(r"\s*,\s*", text[end:])
        if comma or len(sources.value) == 1:
            return _splice(text, source.start_mark.index, end + len(comma[0] if comma else ""), "")
        return _splice(text, _end_of(sources.value[-2]), end, "")
    start = _line_start(text, _dash_of(text, source))
    if len(sources.value) > 1 and text[:start].endswith("\n\n") and source is not sources.value[0]:
        start -= 1
    text = _splice(text, start, _line_end(text, _end_of(source)), "")
    if len(sources.value) > 1:
        return text
    colon = text.index(":", _top_level_pair(text)[0].end_mark.index)
    return _splice(text, colon + 1, colon + 1, " []")


def _end_of(node: yaml.Node) -> int:
    """Return where a node's own text ends. A block's end mark is past the comments after it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    is_block_scalar = isinstance(node, yaml.ScalarNode) and node.style in ("|", ">")
    return int(node.end_mark.index) - is_block_scalar


def _dash_of(text: str, source: yaml.Node) -> int:
    return text.rindex("-", 0, source.start_mark.index)


def _line_start(text: str, index: int) -> int:
    return text.rfind("\n", 0, index) + 1


def _line_end(text: str, index: int) -> int:
    return text.index("\n", index) + 1


def _splice(text: str, start: int, end: int, replacement: str) -> str:
    return f"{text[:start]}{replacement}{text[end:]}"


def _format_scalar(value: str) -> str:
    """Quote a value unless every YAML reader would take it for this same text."""
    is_plain = _PLAIN_SCALAR.fullmatch(value)
    node = yaml.compose(value, yaml.SafeLoader) if is_plain else None
    is_text = node and (node.tag.endswith(":str") or value == "true")
    return value if is_text else json.dumps(value, ensure_ascii=False)
