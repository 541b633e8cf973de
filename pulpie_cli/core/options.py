"""Groups of options, declared once for the command line, the Python API and MCP.

A group is a frozen dataclass that extends Options. A field's type is bool, int, float, str,
Path, a Literal of strings or tuple[str, ...]; the first six may also admit None.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import Field, dataclass, field, fields, replace
from enum import Enum, IntEnum, auto
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, TypeVar, Union, cast, get_args, get_origin

from pulpie_cli.core import settings
from pulpie_cli.core.errors import BadInput

T = TypeVar("T")
OptionsT = TypeVar("OptionsT", bound="Options")

BOOLEANS = {
    **dict.fromkeys(["1", "true", "yes", "on"], True),
    **dict.fromkeys(["0", "false", "no", "off"], False),
}
_EXPECTED = {bool: "true or false", int: "a whole number", float: "a number"}


class _Unset(Enum):
    SETTING = auto()


@dataclass(frozen=True, slots=True)
class OptionSpec:
    """What the front ends need to know about one option."""

    default: Any
    help: str
    metavar: str | None = None
    short: str | None = None
    minimum: float | None = None
    is_setting: bool = False
    heading: str | None = None
    """Its heading in the help, if not that of its group."""
    implied_by: str | None = None
    """Another setting, which turns this one on by being set."""
    opposite: str | None = None
    """The other flag of a pair. Turning one on overrides a setting of the other."""


def option(default: T, help: str, **details: Any) -> T:
    """Declare an option with a fixed default. `details` are fields of OptionSpec."""
    return field(default=default, metadata={"spec": OptionSpec(default, help, **details)})


def setting(default: T, help: str, **details: Any) -> T:
    """Declare an option whose default may come from PULPIE_<NAME>, else from config.yaml."""
    spec = OptionSpec(default, help, is_setting=True, **details)
    return field(default=cast(T, _Unset.SETTING), metadata={"spec": spec})


@dataclass(frozen=True, slots=True)
class Options:
    """The base class of option groups. It fills in settings, and validates each value."""

    heading: ClassVar[str] = "Options"
    """The heading of the group in the help."""

    def __post_init__(self) -> None:
        config = cache(settings.config)  # Read once, and only if a setting was left out.
        self._resolve_pairs(config)
        for option_field in fields(self):
            value, kind = getattr(self, option_field.name), value_type(option_field)
            if value is _Unset.SETTING:
                value = _configured_value(option_field, config())
            elif get_origin(kind) is tuple:
                value = (value,) if isinstance(value, str) else tuple(value)
            elif kind is Path and value is not None:
                value = Path(value)
            _validate(option_field, value, flag_of(option_field))
            object.__setattr__(self, option_field.name, value)

    def _resolve_pairs(self, config: Callable[[], Mapping[str, object]]) -> None:
        """Of two opposite flags, keep the one that is on in the more specific place."""
        declared = {each.name: each for each in fields(self)}
        for name, option_field in declared.items():
            if (opposite := spec_of(option_field).opposite) and name < opposite:
                pair = option_field, declared[opposite]
                first, second = (
                    _precedence(each, getattr(self, each.name), config) for each in pair
                )
                if first and first == second:
                    raise BadInput(
                        f"{flag_of(pair[0])} and {flag_of(pair[1])} are opposites.",
                        remedy="Give or set only one.",
                    )
                object.__setattr__(self, name, first > second)
                object.__setattr__(self, opposite, second > first)


class _Precedence(IntEnum):
    OFF = 0
    CONFIG_FILE = 1
    ENVIRONMENT = 2
    ARGUMENT = 3


def _precedence(
    flag: Field[Any], value: object, config: Callable[[], Mapping[str, object]]
) -> _Precedence:
    """Return where a flag is turned on."""
    if value is not _Unset.SETTING:
        return _Precedence.ARGUMENT if value else _Precedence.OFF
    if not _configured_value(flag, config()):
        return _Precedence.OFF
    return _Precedence.ENVIRONMENT if settings.lookup(flag.name, {}) else _Precedence.CONFIG_FILE


def override_options(options: OptionsT, values: Mapping[str, Any]) -> OptionsT:
    """Return a copy of `options` with the fields that are in `values`, and their opposites off."""
    given = [each for each in fields(options) if each.name in values]
    opposites = (spec_of(each).opposite for each in given if values[each.name])
    changes: dict[str, Any] = dict.fromkeys(filter(None, opposites), False)
    return replace(options, **changes | {each.name: values[each.name] for each in given})


def _configured_value(option_field: Field[Any], config: Mapping[str, object]) -> Any:
    if found := settings.lookup(option_field.name, config):
        return parse_option(option_field, *found)
    spec = spec_of(option_field)
    return True if spec.implied_by and settings.lookup(spec.implied_by, config) else spec.default


def spec_of(option_field: Field[Any]) -> OptionSpec:
    """Return the spec that `option` or `setting` attached to a field."""
    spec: OptionSpec = option_field.metadata["spec"]
    return spec


def flag_of(option_field: Field[Any]) -> str:
    """Return a field's command-line flag."""
    return "--" + option_field.name.replace("_", "-")


@cache
def value_type(option_field: Field[Any]) -> Any:
    """Return a field's type, without None."""
    if get_origin(option_field.type) in (Union, UnionType):
        return next(member for member in get_args(option_field.type) if member is not NoneType)
    return option_field.type


def parse_option(option_field: Field[Any], written: object, origin: str) -> Any:
    """Parse an option that was written as a string or a list of strings at `origin`."""
    kind = value_type(option_field)
    if get_origin(kind) is tuple:
        if isinstance(written, str):
            return tuple(part.strip() for part in written.split(",") if part.strip())
        if isinstance(written, list) and all(isinstance(item, str) for item in written):
            return tuple(written)
        raise BadInput(f"{origin} is not a list of strings.", remedy='Write it as ["a", "b"].')
    if not isinstance(written, str):
        raise BadInput(f"{origin} has several values.", remedy="Give only one.")
    value: object = settings.expand_home(written) if kind is Path else written
    if kind in _EXPECTED:
        try:
            value = BOOLEANS[written.strip().lower()] if kind is bool else kind(written)
        except (KeyError, ValueError):
            raise BadInput(f"{origin} is {written!r}.", remedy=f"Give {_EXPECTED[kind]}.") from None
    _validate(option_field, value, origin)
    return value


def _validate(option_field: Field[Any], value: Any, origin: str) -> None:
    if value is None:
        return
    kind, minimum = value_type(option_field), spec_of(option_field).minimum
    if get_origin(kind) is Literal and value not in get_args(kind):
        raise BadInput(
            f"{origin} is {value!r}.", remedy=f"Give one of: {', '.join(get_args(kind))}."
        )
    if minimum is not None and not minimum <= value < math.inf:
        raise BadInput(f"{origin} is {value}.", remedy=f"Give a number, {minimum:g} or more.")
