"""Recognize the files and folders that coding agents read instructions from."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import PurePath

# As in CLAUDE.md, CLAUDE.local.md and AGENTS.override.md; and Copilot's NAME.instructions.md.
_FILE_STEM = re.compile(
    r"(agents?|claude|gemini|qwen|crush|warp|iflow|replit|skill|copilot-instructions)"
    r"(\.(local|override))?|.*\.(instructions|prompt|agent|chatmode)"
)
_AGENT_NAMES = (
    r"agents?|aiassistant|amazonq|augment|claude|cline|codex|config|continue|copilot|cursor"
    r"|factory|gemini|github|goose|junie|kilocode|kiro|opencode|openhands|qwen|roo|trae|windsurf"
    r"|\w*rules"
)
_INSTRUCTION_KINDS = (
    r"(micro)?agents?|commands?|instructions|memor(y|ies)|prompts|rules(-[^/]+)?|skills?|steering"
    r"|workflows"
)
# A known agent's hidden folder; .ANY/rules and the like, for the others; and Cline's global rules.
_FOLDER = re.compile(rf"/(\.({_AGENT_NAMES})|\.[^/]+/({_INSTRUCTION_KINDS})|documents/cline)/")
# Agents keep checkouts of a project in .AGENT/worktrees/NAME, and those are ordinary projects.
_WORKTREE = re.compile(r".*/\.[^/]+/worktrees/[^/]+")
# Each moves an agent's own folder to a place with any name.
_HOME_VARIABLES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME")


def is_instruction_file(name: str) -> bool:
    """Return whether agents read a Markdown file of this name, given with or without its suffix."""
    return bool(_FILE_STEM.fullmatch(_fold(name).removesuffix(".md")))


def is_instruction_folder(folder: PurePath, *, trusted: PurePath) -> bool:
    """Return whether agents read the Markdown in a folder, or in one that contains it.

    The user chose the `trusted` folder, so neither it nor those above it count.
    """
    path = _fold_path(folder)
    start = len(_fold_path(trusted)) - 1 if folder.is_relative_to(trusted) else 0
    if worktree := _WORKTREE.match(path):
        start = max(start, worktree.end())
    homes = (home for home in _agent_homes() if len(home) - 1 > start)
    return bool(_FOLDER.search(path, start)) or any(map(path.startswith, homes))


def _agent_homes() -> Iterator[str]:
    for variable in _HOME_VARIABLES:
        if home := os.environ.get(variable):
            yield _fold_path(PurePath(os.path.realpath(home)))


def _fold_path(path: PurePath) -> str:
    return "".join(f"/{_fold(part)}" for part in path.parts) + "/"


def _fold(name: str) -> str:
    """Return a name as macOS and Windows match it. Windows also ignores final dots and spaces."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(". ")
