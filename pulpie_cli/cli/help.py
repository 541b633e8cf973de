"""Help screens: `-h` fits on one screen, and `--help` lists every option.

Both are plain text with the examples first, so that they are quick to show and easy to grep.
"""

import re
import shutil
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

from pulpie_cli.cli import output

# A flag, argument or command, and its description.
_Row = tuple[str, str]

_MIN_WIDTH = 60
_MAX_WIDTH = 100
_INDENT = "  "
_DEFAULT_HEADING = "Options"
_HELP_ROW = ("-h, --help", "Show a summary (-h) or the full help (--help).")
_SENTENCE_END = re.compile(r"(?<=\.) ")


class PlainHelpCommand(TyperCommand):
    """A command with these help screens. Its context's `obj` lists the flags that `-h` shows."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        _replace_help_option(self)


class PlainHelpGroup(TyperGroup):
    """The root command, with these help screens."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        _replace_help_option(self)


def _replace_help_option(command: PlainHelpCommand | PlainHelpGroup) -> None:
    command.add_help_option = False
    command.params += [_help_option("-h", format_short_help), _help_option("--help", format_help)]


def _help_option(flag: str, format_screen: Callable[[typer.Context], str]) -> TyperOption:
    def print_help(context: typer.Context, _: object, is_given: bool) -> None:
        if is_given:
            output.write(format_screen(context))
            raise typer.Exit

    return TyperOption(
        param_decls=[flag],
        is_flag=True,
        is_eager=True,
        expose_value=False,
        hidden=True,
        callback=print_help,
    )


def format_epilog(examples: Iterable[str]) -> str:
    """Return the examples as a command's epilog: a heading, then a paragraph for each."""
    return "\n\n".join(["Examples:", *examples])


def format_short_help(context: typer.Context) -> str:
    """Return the text of `-h`: a summary, the examples and the common flags."""
    introduction = f"{_format_usage(context)}\n{_paragraphs(context.command.help)[0]}"
    if commands := _command_rows(context):
        sections = [_format_section("Commands (see pulpie COMMAND -h)", commands)]
    else:
        all_options = _options(context)
        by_flag = {flag: option for option in all_options for flag in option.opts}
        options = [by_flag[flag] for flag in context.obj] if context.obj else all_options
        rows = [*_argument_rows(context), *map(_short_option_row, options)]
        sections = [
            _format_section("Common options" if context.obj else _DEFAULT_HEADING, rows),
            f"For {'all options' if context.obj else 'details'}: {context.command_path} --help",
        ]
    return _join([introduction, _format_examples(context), *sections])


def format_help(context: typer.Context) -> str:
    """Return the text of `--help`: the description, the examples and every option."""
    sections = {
        "Commands": _command_rows(context),
        "Arguments": _argument_rows(context),
        _DEFAULT_HEADING: [],
    }
    for option in _options(context):
        heading = option.rich_help_panel or _DEFAULT_HEADING
        sections.setdefault(heading, []).append(_option_row(option))
    sections[_DEFAULT_HEADING].append(_HELP_ROW)
    return _join(
        [
            _format_usage(context),
            *map(_wrap, _paragraphs(context.command.help)),
            _format_examples(context),
            *(_format_section(heading, rows) for heading, rows in sections.items() if rows),
        ]
    )


def _format_usage(context: typer.Context) -> str:
    if isinstance(context.command, PlainHelpGroup):
        return f"Usage: {context.command_path} [--version] COMMAND [OPTIONS]"
    arguments = (name for name, _ in _argument_rows(context))
    return " ".join(["Usage:", context.command_path, "[OPTIONS]", *arguments])


def _format_examples(context: typer.Context) -> str:
    return f"\n{_INDENT}".join((context.command.epilog or "").split("\n\n"))


def _command_rows(context: typer.Context) -> list[_Row]:
    commands = context.command.commands if isinstance(context.command, PlainHelpGroup) else {}
    return [(name, _paragraphs(command.help)[0]) for name, command in commands.items()]


def _argument_rows(context: typer.Context) -> list[_Row]:
    return [
        (argument.metavar or "|".join(_choices(argument)), argument.help or "")
        for argument in context.command.params
        if isinstance(argument, TyperArgument)
    ]


def _options(context: typer.Context) -> list[TyperOption]:
    parameters = context.command.params
    return [param for param in parameters if isinstance(param, TyperOption) and not param.hidden]


def _option_row(option: TyperOption) -> _Row:
    flags = ", ".join(sorted(option.opts, key=len))
    if option.is_flag:
        return flags, option.help or ""
    default = f" Default: {option.default}." if option.default else ""
    return f"{flags} {option.metavar}", f"{option.help}{default}"


def _short_option_row(option: TyperOption) -> _Row:
    """Return the option with only the first sentence of its help, and its choices."""
    flags, description = _option_row(option)
    summary = _SENTENCE_END.split(description)[0]
    if choices := _choices(option):
        summary = f"{summary.removesuffix('.')}: {', '.join(choices)}."
    return flags, summary


def _choices(parameter: TyperArgument | TyperOption) -> Sequence[str]:
    return getattr(parameter.type, "choices", ())


def _format_section(heading: str, rows: Sequence[_Row]) -> str:
    column = max(len(name) for name, _ in rows)
    lines = (_wrap(text, f"{_INDENT}{name:{column}}{_INDENT}") for name, text in rows)
    return "\n".join([f"{heading}:", *lines])


def _paragraphs(docstring: str | None) -> list[str]:
    return [" ".join(paragraph.split()) for paragraph in (docstring or "").split("\n\n")]


def _wrap(text: str, prefix: str = "") -> str:
    """Wrap `text` to the terminal's width, with a hanging indent as wide as `prefix`."""
    return textwrap.fill(
        text,
        min(max(shutil.get_terminal_size().columns, _MIN_WIDTH), _MAX_WIDTH),
        initial_indent=prefix,
        subsequent_indent=" " * len(prefix),
        break_on_hyphens=False,
        break_long_words=False,
    )


def _join(sections: Iterable[str]) -> str:
    return "\n\n".join(sections) + "\n"
