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

# A run of grep's flags that take no value, and perhaps then one that does.
_GREP_FLAGS = re.compile(r"-([FEPiwlcrRHIn]+)(e|[ABC]\d*)?")
# Lines always have their path and number, and only text files are read.
_GREP_LETTERS = str.maketrans("RP", "rE", "HIn")
_GREP_DEFAULTS = re.compile(r"--(?:line-number|with-filename|colou?r(?:=auto)?|include=\*\.md)")
_FLAG_WITH_TEXT = re.compile(r"-[FEPiwlcrRHIn]*[ed]|--(?:regexp|directory|site|source)")
# The list is always long, recursive and complete.
_LS_DEFAULTS = re.compile(r"-[laR1][laRh1]*")


def translate_arguments(arguments: Sequence[str]) -> list[str]:
    """Return the command line that is meant: `help search` is `grep --help`."""
    command, *rest = arguments or [""]
    if command == "help":
        return [*translate_arguments(rest[:1] if rest[:1] != ["help"] else []), "--help"]
    command = _ALIASES.get(command, command)
    if command == "grep":
        rest = _translate_grep_flags(rest)
    elif command == "ls":
        rest = [argument for argument in rest if not _LS_DEFAULTS.fullmatch(argument)]
    return [command, *rest] if arguments else []


def _translate_grep_flags(arguments: Sequence[str]) -> list[str]:
    """Remove the flags that ask for what is always done. A `-n` with a number is the limit."""
    kept: list[str] = []
    for position, argument in enumerate(arguments):
        is_value = position > 0 and _FLAG_WITH_TEXT.fullmatch(arguments[position - 1])
        if argument == "--" and not is_value:
            return [*kept, *arguments[position:]]
        flags = None if is_value else _GREP_FLAGS.fullmatch(argument)
        following = "".join(arguments[position + 1 : position + 2])
        if flags and not (argument == "-n" and re.fullmatch(r"[-+]?\d*", following)):
            if letters := flags[1].translate(_GREP_LETTERS) + (flags[2] or ""):
                kept.append(f"-{letters}")
        elif is_value or not _GREP_DEFAULTS.fullmatch(argument):
            kept.append(argument)
    return kept
