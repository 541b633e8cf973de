"""Generate the command reference and the table of settings."""

import re
from collections import Counter
from collections.abc import Iterable

from pulpie_cli.cli.config import declared_settings
from pulpie_cli.core.options import spec_of
from scripts.reference.command_line import NOTICE, OWN_GROUP, Command, Parameter

_TABLE_MARKER = "<!-- `make docs` writes everything below this line. -->"
_MARKUP = re.compile(r"[|*<\[\\]")


def generate_commands(program: Command) -> str:
    """Return docs/commands.md."""
    uses = Counter(group for command in program.commands for group in command.groups)
    shared = {
        group: options
        for command in program.commands
        for group, options in command.groups.items()
        if uses[group] > 1 and group != OWN_GROUP
    }
    rows = ((f"[`{c.name}`](#pulpie-{c.name})", _escape(c.summary)) for c in program.commands)
    blocks = [
        f"# Commands\n\n<!-- {NOTICE} -->",
        _table(("Command", "What it does"), rows),
        "Results go to stdout and all else to stderr. The exit status is 0 when done, 1 for no"
        " match (`grep`) or drift (`sync --check`), 2 for an error and 130 when interrupted."
        " `pulpie --version` shows the version.",
    ]
    for command in program.commands:
        own = [option for option in command.options if option.group not in shared]
        links = [f"[{g.lower()}](#{_slug(g)}-options)" for g in command.groups if g in shared]
        blocks += [
            f"## pulpie {command.name}",
            *map(_escape, command.paragraphs),
            "\n".join(["```sh", command.usage, "", *command.examples, "```"]),
            _options([*command.arguments, *own]),
            *([f"It also takes these groups of options: {', '.join(links)}."] if links else []),
        ]
    for group, options in shared.items():
        blocks += [f"## {group} options", _options(options)]
    return "\n\n".join(blocks) + "\n"


def generate_settings(page: str) -> str:
    """Return docs/settings.md with the table at its end regenerated."""
    rows = (
        (f"`{name}`", _default(spec_of(field).default), _escape(spec_of(field).help))
        for name, field in declared_settings().items()
    )
    table = _table(("Setting", "Default", "Meaning"), rows)
    return f"{page.partition(_TABLE_MARKER)[0]}{_TABLE_MARKER}\n\n{table}\n"


def _default(value: object) -> str:
    if isinstance(value, bool):
        return f"`{str(value).lower()}`"
    if value is None or isinstance(value, tuple):
        return "none" if value is None else f"`[{', '.join(value)}]`"
    return f"`{value:g}`" if isinstance(value, float) else f"`{value}`"


def _options(parameters: Iterable[Parameter]) -> str:
    def term(parameter: Parameter) -> str:
        spelling = f"{', '.join(parameter.flags)} {parameter.value}".strip()
        return "`" + spelling.replace("|", r"\|") + "`"

    return _table(
        ("Option", "Meaning"),
        ((term(parameter), _escape(parameter.help)) for parameter in parameters),
    )


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ("---",) * len(header), *rows])


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _slug(heading: str) -> str:
    return heading.lower().replace(" ", "-")
