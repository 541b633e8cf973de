"""Read the Typer app into plain data, for the generators."""

from dataclasses import dataclass
from typing import Any, Literal

import typer.main

from pulpie_cli.cli.main import build_app

NOTICE = "Generated from the command line's definition by `make docs`. Do not edit."
OWN_GROUP = "Options"

Paths = Literal["files", "folders"] | None
_PATHS_BY_METAVAR: dict[str, Paths] = {
    "DIR": "folders",
    **dict.fromkeys(["FILE", "LIST", "SOURCE", "PAGE"], "files"),
}


@dataclass(frozen=True, slots=True)
class Parameter:
    """An option, or a positional argument if it has no flags."""

    flags: tuple[str, ...]
    """Its spellings, with the short one first."""
    value: str
    """The name of its value; empty if it takes none."""
    help: str
    group: str = OWN_GROUP
    choices: tuple[str, ...] = ()
    repeats: bool = False
    is_required: bool = False
    default: object = None
    """None for a field of an options class, which holds its own default."""

    @property
    def paths(self) -> Paths:
        """What a shell should offer for its value."""
        return _PATHS_BY_METAVAR.get(self.value.strip("[].").upper())


@dataclass(frozen=True, slots=True)
class Command:
    """The program, or one of its commands."""

    name: str
    paragraphs: tuple[str, ...]
    examples: tuple[str, ...]
    arguments: tuple[Parameter, ...]
    options: tuple[Parameter, ...]
    commands: tuple["Command", ...]

    @property
    def summary(self) -> str:
        return self.paragraphs[0]

    @property
    def usage(self) -> str:
        if self.commands:
            return "pulpie COMMAND [OPTIONS]"
        return " ".join(["pulpie", self.name, "[OPTIONS]", *(a.value for a in self.arguments)])

    @property
    def groups(self) -> dict[str, list[Parameter]]:
        """The options under each heading of --help."""
        groups: dict[str, list[Parameter]] = {}
        for option in self.options:
            groups.setdefault(option.group, []).append(option)
        return groups

    @property
    def paths(self) -> Paths:
        return next((argument.paths for argument in self.arguments if argument.paths), None)


_HELP = Parameter(("-h", "--help"), "", "Show the help.")


def read_command_line() -> Command:
    """Return the program, with its commands and their parameters."""
    return _read_command(typer.main.get_command(build_app()))


def _read_command(command: Any) -> Command:
    parameters = [_read_parameter(param) for param in command.params if not param.hidden]
    return Command(
        name=command.name,
        paragraphs=tuple(" ".join(text.split()) for text in command.help.split("\n\n")),
        examples=tuple(command.epilog.split("\n\n")[1:]),
        arguments=tuple(p for p in parameters if not p.flags),
        options=(*(p for p in parameters if p.flags), _HELP),
        commands=tuple(map(_read_command, getattr(command, "commands", {}).values())),
    )


def _read_parameter(parameter: Any) -> Parameter:
    is_option = parameter.param_type_name == "option"
    is_switch = is_option and parameter.is_flag
    choices = tuple(getattr(parameter.type, "choices", ()))
    value = parameter.metavar or "|".join(choices) or parameter.name.upper()
    default = f" Default: {parameter.default}." if parameter.default and not is_switch else ""
    return Parameter(
        flags=tuple(sorted(parameter.opts, key=len)) if is_option else (),
        value="" if is_switch else value,
        help=(parameter.help or "") + default,
        group=parameter.rich_help_panel or OWN_GROUP,
        choices=choices,
        repeats=parameter.multiple or parameter.nargs < 0,
        is_required=parameter.required,
        default=parameter.default,
    )
