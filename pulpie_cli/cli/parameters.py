"""Parameters that commands share, and the flags that a group of options becomes."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import Field, fields
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from pulpie_cli.cli.config import check_config
from pulpie_cli.core.options import Options, flag_of, spec_of, value_type
from pulpie_cli.core.settings import named_folder

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Directory = Annotated[
    Path | None,
    typer.Option(
        "--directory",
        "-d",
        metavar="DIR",
        parser=named_folder,
        help="Use this folder, not the library.",
    ),
]
Site = Annotated[
    str | None,
    typer.Option("--site", metavar="HOST", help="Only pages from this host or its subdomains."),
]


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give Typer one flag for each field of each Options parameter of `command`."""
    parameters = inspect.signature(command).parameters.values()
    groups = {each.name: each.annotation for each in parameters if _is_group(each.annotation)}

    @functools.wraps(command)
    def call(**arguments: Any) -> None:
        check_config()
        built = {}
        for name, group in groups.items():
            flags = {field.name: arguments.pop(field.name) for field in fields(group)}
            # A flag that was not given leaves room for the environment and config.yaml.
            built[name] = group(**{key: flag for key, flag in flags.items() if flag is not None})
        command(**arguments, **built)

    flat = [each for each in parameters if each.name not in groups]
    flat += [_flag(field, group) for group in groups.values() for field in fields(group)]
    call.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    call.__annotations__ = {each.name: each.annotation for each in flat}
    return call


def _is_group(annotation: object) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Options)


def _flag(field: Field[Any], group: type[Options]) -> inspect.Parameter:
    spec, kind = spec_of(field), value_type(field)
    repeats = get_origin(kind) is tuple
    default = f"{spec.default:g}" if isinstance(spec.default, float) else spec.default
    help, metavar = spec.help, spec.metavar
    if get_origin(kind) is Literal:
        # In the column of values, the choices would be broken in mid-word.
        help, metavar = f"{help} One of: {', '.join(get_args(kind))}.", "NAME"
    if repeats or default:
        help += " Repeatable." if repeats else f" Default: {default}."
    flag = typer.Option(
        *filter(None, [flag_of(field), spec.short]),
        help=help,
        metavar=metavar,
        show_default=False,
        rich_help_panel=spec.panel or group.__doc__,
    )
    annotation = Annotated[(list[str] if repeats else kind) | None, flag]  # type: ignore[valid-type]
    return inspect.Parameter(
        field.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
