"""Accept what people and agents type from their habits with other programs."""

import re
from collections.abc import Sequence

# Words that only read, and so can safely run the command that they mean.
_ALIASES = {"search": "grep", "find": "grep", "list": "ls", "read": "cat", "show": "cat"}
RELATED_COMMANDS = {
    **dict.fromkeys(["fetch", "convert", "download"], "get"),
    **dict.fromkeys(["install", "init"], "add"),
    **dict.fromkeys(["update", "upgrade", "refresh"], "sync"),
    **dict.fromkeys(["remove", "delete", "uninstall"], "rm"),
    "version": "--version",
}
"""Words that are not commands, each with the one that an error names."""

# grep's -n, alone or among flags that take no value.
_LINE_NUMBER_FLAG = re.compile(r"-([FEiwlcr]*)n([FEiwlcr]*e?)")
_FLAG_WITH_TEXT = re.compile(r"-[FEiwlcrn]*[ed]|--(?:regexp|directory|site|source)")


def translate_arguments(arguments: Sequence[str]) -> list[str]:
    """Return the command line that is meant: `help search` is `grep --help`."""
    command, *rest = arguments or [""]
    if command == "help":
        return [*translate_arguments(rest[:1] if rest[:1] != ["help"] else []), "--help"]
    command = _ALIASES.get(command, command)
    if command == "grep":
        rest = _drop_line_number_flag(rest)
    return [command, *rest] if arguments else []


def _drop_line_number_flag(arguments: Sequence[str]) -> list[str]:
    """Remove a `-n` that has no number. Here it sets the limit, and lines are always numbered."""
    kept: list[str] = []
    for position, argument in enumerate(arguments):
        is_value = position > 0 and _FLAG_WITH_TEXT.fullmatch(arguments[position - 1])
        if argument == "--" and not is_value:
            return [*kept, *arguments[position:]]
        flags = None if is_value else _LINE_NUMBER_FLAG.fullmatch(argument)
        following = "".join(arguments[position + 1 : position + 2])
        if not flags or (argument == "-n" and re.fullmatch(r"[-+]?\d*", following)):
            kept.append(argument)
        elif others := flags[1] + flags[2]:
            kept.append(f"-{others}")
    return kept
