"""Generate man pages, in roff."""

from collections.abc import Iterable, Iterator

from pulpie_cli.version import __version__
from scripts.reference.command_line import NOTICE, OWN_GROUP, Command, Parameter

_ESCAPES = str.maketrans(
    {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"}
)
_EXIT_STATUSES = {
    "0": "Done.",
    "1": "No match (grep), or drift (sync --check).",
    "2": "An error, even if other inputs succeeded.",
    "130": "Interrupted.",
}
_ENVIRONMENT = {
    "PULPIE_HOME": "One folder for the library, the cache and config.yaml.",
    "PULPIE_LIBRARY": "The global library; by default ~/.pulpie/library.",
    "PULPIE_NAME": "The default of the setting --name, as in PULPIE_ALLOW_PRIVATE=1.",
}


def generate_page(command: Command) -> str:
    """Return the man page of the program or of one command."""
    return "\n".join(_lines(command)) + "\n"


def _lines(command: Command) -> Iterator[str]:
    name = command.name if command.commands else f"pulpie-{command.name}"
    summary = command.summary[0].lower() + command.summary[1:].rstrip(".")
    yield rf".\" {NOTICE}"
    yield f'.TH {_escape(name.upper())} 1 "" "pulpie {__version__}" "User Commands"'
    yield from (".nh", ".ad l", ".SH NAME", rf"{_escape(name)} \- {_escape(summary)}")
    yield from (".SH SYNOPSIS", _bold(command.usage), ".SH DESCRIPTION")
    yield "\n.PP\n".join(map(_escape, command.paragraphs))
    yield from _section("COMMANDS", ((_bold(c.name), c.summary) for c in command.commands))
    yield from _section("ARGUMENTS", map(_entry, command.arguments))
    for group, options in command.groups.items():
        heading = group if group == OWN_GROUP else f"{group} {OWN_GROUP}"
        yield from _section(heading.upper(), map(_entry, options))
    yield from (".SH EXAMPLES", ".EX", *map(_escape, command.examples), ".EE")
    if command.commands:
        for heading, table in (("EXIT STATUS", _EXIT_STATUSES), ("ENVIRONMENT", _ENVIRONMENT)):
            yield from _section(heading, ((_bold(term), text) for term, text in table.items()))
    others = [f"pulpie-{subcommand.name}" for subcommand in command.commands] or ["pulpie"]
    yield from (".SH SEE ALSO", ",\n".join(f"{_bold(other)}(1)" for other in others))


def _section(heading: str, entries: Iterable[tuple[str, str]]) -> list[str]:
    items = [f".TP\n{term}\n{_escape(text)}" for term, text in entries]
    return [f".SH {heading}", *items] if items else []


def _entry(parameter: Parameter) -> tuple[str, str]:
    value = parameter.value and rf"\fI{_escape(parameter.value)}\fR"
    return f"{', '.join(map(_bold, parameter.flags))} {value}".strip(), parameter.help


def _bold(text: str) -> str:
    return rf"\fB{_escape(text)}\fR"


def _escape(text: str) -> str:
    escaped = "".join(c if c.isascii() else rf"\[u{ord(c):04X}]" for c in text.translate(_ESCAPES))
    return rf"\&{escaped}" if escaped.startswith(".") else escaped
