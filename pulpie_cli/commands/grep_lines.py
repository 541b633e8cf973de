"""Find the lines of saved pages that match a text or a regular expression, as grep does."""

import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import regex

from pulpie_cli.core.errors import BadInput, LibraryError
from pulpie_cli.core.files import read_text
from pulpie_cli.library.pages import MAX_PAGE_BYTES
from pulpie_cli.library.scope import PageScope

_log = logging.getLogger(__name__)

# Ordinary patterns read over ten million characters a second. One that backtracks without end is
# stopped after this long on one page, plus some time for the page's size.
_SECONDS_PER_PAGE = 3.0
_MIN_CHARS_PER_SECOND = 1_000_000

Syntax = Literal["fixed", "basic", "extended"]
"""How a pattern is written: as for `grep -F`, plain `grep`, or `grep -E`."""

# An escape, a bracket expression or any other character.
_PATTERN_TOKEN = regex.compile(r"\\.|\[\^?\]?(?:\[:\w+:\]|[^\]])*+\]|.")
_WORD_EDGES = {r"\<": r"\m", r"\>": r"\M"}
# In a basic expression these are operators only after a backslash.
_BASIC_OPERATORS = {mark: f"\\{mark}" for mark in "(){}|+?"}
_BASIC_OPERATORS |= {escaped: mark for mark, escaped in _BASIC_OPERATORS.items()}


@dataclass(frozen=True, slots=True)
class MatchedLine:
    """A line that matches, or that is near one that does."""

    path: Path
    line: int
    text: str
    spans: tuple[tuple[int, int], ...]
    """The start and end of each match in `text`; none in a line of context."""
    source_name: str
    version: str


def compile_patterns(
    patterns: Sequence[str], syntax: Syntax, *, ignore_case: bool = False, whole_words: bool = False
) -> list["regex.Pattern[str]"]:
    """Compile texts or regular expressions. Each line of one is a pattern."""
    compiled = []
    for pattern in (line for written in patterns for line in written.splitlines() or [""]):
        expression = _translate(pattern, syntax)
        try:
            regex.compile(expression)  # By itself, so that an error's position is true.
            expression = rf"(?<!\w)(?:{expression})(?!\w)" if whole_words else expression
            compiled.append(regex.compile(expression, regex.IGNORECASE if ignore_case else 0))
        except (regex.error, RecursionError, OverflowError, ValueError) as error:
            raise BadInput(
                f"{pattern!r} is not a regular expression: {error}.",
                remedy="Correct it, or use -F to find it as text.",
            ) from error
    return compiled


def _translate(pattern: str, syntax: Syntax) -> str:
    """Return a pattern as the regex package writes it."""
    if syntax == "fixed":
        return regex.escape(pattern)
    if syntax == "extended":
        return _PATTERN_TOKEN.sub(lambda token: _WORD_EDGES.get(token[0], token[0]), pattern)
    tokens = _PATTERN_TOKEN.findall(regex.sub(r"^\^?\K\*", r"\\*", pattern))
    # In a bracket expression, a backslash is an ordinary character.
    literal = (token.replace("\\", r"\\") if token[0] == "[" else token for token in tokens)
    return "".join((_WORD_EDGES | _BASIC_OPERATORS).get(token, token) for token in literal)


def grep_lines(
    patterns: Sequence["regex.Pattern[str]"], scope: PageScope, *, before: int = 0, after: int = 0
) -> Iterator[list[MatchedLine]]:
    """Yield the matching lines of each page that has any, with the lines `before` and `after`."""
    for _, page, label in scope.pages():
        lines = _read_lines(page.path)
        spans = _match_lines(patterns, lines, page.path)
        shown: list[int] = []
        for index in spans:
            first = max(index - before, shown[-1] + 1 if shown else 0)
            shown += range(first, min(index + after + 1, len(lines)))
        if shown:
            yield [
                MatchedLine(
                    page.path, at + 1, lines[at], spans.get(at, ()), label.name, label.version
                )
                for at in shown
            ]


def _read_lines(path: Path) -> list[str]:
    """Return a file's lines as they are, frontmatter included; none if it cannot be read."""
    try:
        if path.stat().st_size <= MAX_PAGE_BYTES:
            return read_text(path).removesuffix("\n").split("\n")
        _log.warning("Skipped %s: it is over %d MB.", path, MAX_PAGE_BYTES // 1_000_000)
    except (OSError, LibraryError) as error:
        _log.warning("Skipped a file: %s", error)
    return []


def _match_lines(
    patterns: Sequence["regex.Pattern[str]"], lines: Sequence[str], path: Path
) -> dict[int, tuple[tuple[int, int], ...]]:
    """Return the spans of the matches in each line that has any, by its index, in order."""
    seconds = len(patterns) * (_SECONDS_PER_PAGE + sum(map(len, lines)) / _MIN_CHARS_PER_SECOND)
    deadline = time.process_time() + seconds
    spans = {}
    for index, line in enumerate(lines):
        if not line and not any(pattern.match("") for pattern in patterns):
            continue
        try:
            left = max(deadline - time.process_time(), 0.0)
            matches = (
                each for pattern in patterns for each in pattern.finditer(line, timeout=left)
            )
            if found := sorted(match.span() for match in matches):
                spans[index] = tuple(found)
        except (TimeoutError, MemoryError) as error:
            raise BadInput(
                f"The regular expression takes too long on {path}:{index + 1}.",
                remedy="Remove a repetition that is inside another, as in (a+)+.",
            ) from error
    return spans
