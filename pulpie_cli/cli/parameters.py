"""Parameters that several commands share, and the conversion of option groups to flags."""

import functools
import glob
import inspect
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import Field, fields
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from pulpie_cli.cli.config import check_config
from pulpie_cli.core.options import Options, flag_of, spec_of, value_type
from pulpie_cli.core.settings import parse_directory

_SHELL_EXPANDS_WILDCARDS = sys.platform != "win32"

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON, one object per line.")]
Directory = Annotated[
    Path | None,
    typer.Option(
        "--directory",
        "-d",
        metavar="DIR",
        parser=parse_directory,
        help="Use this folder instead of the library.",
    ),
]
GlobalFlag = Annotated[
    bool, typer.Option("--global", help="Use the global library instead of the project.")
]


def expand_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap `command` for Typer, with one flag for each field of each `Options` parameter."""
    parameters = inspect.signature(command).parameters.values()
    groups = {
        parameter.name: parameter.annotation
        for parameter in parameters
        if _is_option_group(parameter.annotation)
    }

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        check_config()
        options = {}
        for name, group in groups.items():
            flags = {field.name: arguments.pop(field.name) for field in fields(group)}
            # An omitted flag falls back to the environment, then to config.yaml.
            options[name] = group(**{key: flag for key, flag in flags.items() if flag is not None})
        command(**arguments, **options)

    expanded = [parameter for parameter in parameters if parameter.name not in groups]
    expanded += [_build_flag(field, group) for group in groups.values() for field in fields(group)]
    wrapper.__signature__ = inspect.Signature(expanded)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in expanded}
    return wrapper


def _is_option_group(annotation: object) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Options)


def _build_flag(field: Field[Any], group: type[Options]) -> inspect.Parameter:
    spec, field_type = spec_of(field), value_type(field)
    is_repeatable = get_origin(field_type) is tuple
    default = f"{spec.default:g}" if isinstance(spec.default, float) else spec.default
    help, metavar = spec.help, spec.metavar
    if get_origin(field_type) is Literal:
        # The choices are too long for the column of flags.
        help, metavar = f"{help} One of: {', '.join(get_args(field_type))}.", "NAME"
    if is_repeatable or default:
        help += " Repeatable." if is_repeatable else f" Default: {default}."
    flag = typer.Option(
        *filter(None, [flag_of(field), spec.short]),
        help=help,
        metavar=metavar,
        show_default=False,
        rich_help_panel=spec.heading or group.heading,
    )
    flag_type = list[str] if is_repeatable else field_type
    annotation = Annotated[flag_type | None, flag]  # type: ignore[valid-type]
    return inspect.Parameter(
        field.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def expand_wildcards(arguments: Iterable[str]) -> list[str]:
    """Expand `*`, `?` and `~` in path arguments on Windows, whose shells do not.

    Typer's own expansion is off, because it also applies to variables, and to every argument:
    selectors, patterns and queries too.
    """
    if _SHELL_EXPANDS_WILDCARDS:
        return list(arguments)
    return [path for argument in arguments for path in _glob(argument) or [argument]]


def _glob(argument: str) -> list[str]:
    if "://" in argument:
        return []
    # Brackets are common in Windows file names, and are not wildcards there.
    pattern = os.path.expanduser(argument).replace("[", "[[]")  # noqa: PTH111
    return sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
