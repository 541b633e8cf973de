"""Reword pulpie's messages, which speak of commands and flags, for an agent that has only tools."""

import re
from collections.abc import Collection
from dataclasses import fields

from pulpie_cli.core.options import flag_of
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.web.options import FetchOptions

# `get` is missing on purpose: a message suggests it only for what a server will not do.
_TOOLS_BY_COMMAND = {
    "add": "add_docs",
    "cat": "read_saved",
    "crawl": "crawl_docs",
    "grep": "search_library",
    "ls": "list_library",
    "rm": "remove_saved",
    "save": "save_markdown",
}
_SERVER_FLAGS = {"--root", *map(flag_of, (*fields(FetchOptions), *fields(ExtractOptions)))}

# A command that has a tool, with no flag that the tool lacks.
_COMMAND = re.compile(rf"`?\bpulpie ({'|'.join(_TOOLS_BY_COMMAND)})\b(?: --summary)?(?! -)`?")
# One in quotes, or in the middle of a word, is part of a URL, a path or the agent's own text.
_FLAG = re.compile(r"(?<![^\s(`])(--[a-z][a-z-]*|-[a-z])(?![\w/=-]|\.\w)")
_SHELL = re.compile(r"`(pulpie|ulimit) |\b(pip|apt) install |\b[Rr]un(:| the command)")
_SENTENCE_BREAK = re.compile(r"(?<=[.?]) (?=[A-Z`]|--)")
_CLAUSE_BREAK = re.compile(r"(?=, or |; )")


def reword(message: str, arguments: Collection[str], other_tool: str = "") -> str:
    """Return a message with tools in place of commands, and `arguments` in place of flags.

    Advice that only the user can follow is replaced with a request to ask them. `other_tool`
    names the tool that takes the arguments, if that is not the one which was called.
    """

    def name_argument(flag: re.Match[str]) -> str:
        name = "directory" if flag[0] == "-d" else flag[0].removeprefix("--").replace("-", "_")
        if name not in arguments:
            return flag[0]
        return f"{other_tool}'s `{name}`" if other_tool else f"`{name}`"

    message = _COMMAND.sub(lambda command: _TOOLS_BY_COMMAND[command[1]], message)
    message = _FLAG.sub(name_argument, message)
    if not _needs_user(message):
        return message
    cause, *advice = _SENTENCE_BREAK.split(message)
    # The start of the cause always stays.
    cause = _usable_part(cause) or _FLAG.sub(
        lambda flag: f"the {flag[0].lstrip('-')} option", cause
    )
    usable = [part for part in map(_usable_part, advice) if part]
    options = dict.fromkeys(flag[2:] for flag in _FLAG.findall(message) if flag in _SERVER_FLAGS)
    request = "If need be, ask the user"
    if options:
        request += f", who can change this server's options: {', '.join(options)}"
    return " ".join([cause, *usable, f"{request}."])


def _usable_part(sentence: str) -> str:
    """Return a sentence up to its first clause that needs the user, which the rest may rest on."""
    kept = ""
    for clause in _CLAUSE_BREAK.split(sentence):
        if _needs_user(clause):
            return kept and f"{kept}."
        kept += clause
    return kept


def _needs_user(text: str) -> bool:
    return bool(_FLAG.search(text) or _SHELL.search(text))
