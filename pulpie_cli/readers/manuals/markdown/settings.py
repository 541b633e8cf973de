"""Read a site's YAML and TOML as plain data, whatever tags or mistakes it has."""

import re
import tomllib
from collections.abc import Mapping

import yaml

from pulpie_cli.text.frontmatter import frontmatter_source, parse_frontmatter

_TOML_FRONTMATTER = re.compile(r"\+\+\+\n(.*?\n)\+\+\+\n", re.DOTALL)
_NESTED_VALUE = re.compile(r"^[ -]|: *[\[{]", re.MULTILINE)


class _Loader(yaml.BaseLoader):
    """Reads each scalar as a string, so that a tag such as `!!python/name` builds nothing."""

    def construct_object(self, node: yaml.Node, deep: bool = False) -> object:
        if node.tag == "!ENV":  # The last entry of a list is the value with no variable set.
            has_default = isinstance(node, yaml.SequenceNode) and len(node.value) > 1
            return self.construct_object(node.value[-1]) if has_default else ""
        if node in self.constructed_objects and not isinstance(node, yaml.ScalarNode):
            return ""  # Aliases of collections could make a small file stand for a huge one.
        return super().construct_object(node, deep)


def load_settings(text: str, path: str = "") -> object:
    """Return the data in YAML, or in TOML if `path` ends so. Return None if it is not valid."""
    try:
        return tomllib.loads(text) if path.endswith(".toml") else yaml.load(text, _Loader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return None


def split_frontmatter(text: str) -> tuple[Mapping[str, object], str]:
    """Return the fields of a page, nested ones included, and its body."""
    if block := _TOML_FRONTMATTER.match(text):
        return as_mapping(load_settings(block[1], ".toml")), text[block.end() :]
    fields, body, _ = parse_frontmatter(text)
    source = frontmatter_source(text) if len(body) < len(text) else ""
    return (_NESTED_VALUE.search(source) and as_mapping(load_settings(source))) or fields, body


def as_mapping(value: object) -> Mapping[str, object]:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[object]:
    """Return a list as it is, and any other value that is set as a list of one."""
    return value if isinstance(value, list) else [value] if value else []


def look_up(value: object, dotted_key: str) -> str:
    """Return the scalar at a key such as `sidebar.order`, or "" if there is none."""
    for key in dotted_key.split("."):
        value = as_mapping(value).get(key)
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str | int | float) else ""
