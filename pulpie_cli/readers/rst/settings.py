"""The settings of a Sphinx project that change what its pages say."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class ObjectType(NamedTuple):
    """A kind of object that a project defines, such as Django's `setting`."""

    role: str
    is_shown: bool
    """Whether its directive shows the name. If not, it only marks a place to link to."""


@dataclass(frozen=True, slots=True, kw_only=True)
class SphinxSettings:
    """What is known of a conf.py without running it. The defaults suit a file with none."""

    values: Mapping[str, object] = field(default_factory=dict)
    """Each variable whose value is a literal."""
    object_types: Mapping[str, ObjectType] = field(default_factory=dict)
    """By the name of the directive."""
    directive_aliases: Mapping[str, str] = field(default_factory=dict)
    """The standard directive that each of the project's own is derived from."""
    link_roles: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """The templates of the URL and the caption of each role that links out, with `%s` in them."""
    is_templated: bool = False
    """Whether a hook rewrites each source as it is read, which is usually to run Jinja on it."""

    def text(self, name: str, default: str = "") -> str:
        value = self.values.get(name)
        return value if isinstance(value, str) else default

    def texts(self, name: str) -> list[str]:
        """Return a setting that is a string or a collection of them, or the keys of a mapping."""
        value = self.values.get(name)
        items = value if isinstance(value, list | tuple | dict) else [value]
        return [item for item in items if isinstance(item, str)]

    def mapping(self, name: str) -> dict[str, object]:
        value = self.values.get(name)
        return {str(key): item for key, item in value.items()} if isinstance(value, dict) else {}

    def flag(self, name: str, *, default: bool = False) -> bool:
        return bool(self.values.get(name, default))
