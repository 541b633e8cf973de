"""Add backslashes to the text that would parse as Markdown, and to nothing else."""

import re

from pulpie_cli.text import marks
from pulpie_cli.text.fences import TILDE_FENCE
from pulpie_cli.text.marks import EMPHASIS, LINK, STRIKE, STRONG

_SPECIAL_CHAR = re.compile(r"[\\`<&\[\]!*_~]")
_MARKUP = re.compile(
    rf"""
      \\(?=[!-/:-@\[-`{{-~{marks.ANY}]|$)
    | `
    | <(?=[A-Za-z/!?]|[^\s<>@]{{1,64}}@)
    | &(?=\#?\w{{1,32}};)
    | \](?=\()
    | \[(?=\^)
    | !(?=[{LINK.open}{marks.LITERAL}])
    """,
    re.VERBOSE,
)
_LINK_TEXT = re.compile(f"{LINK.open}[^{LINK.close}]*")
_BRACKET = re.compile(r"\\.|[\[\]]")
_BLOCK_START = re.compile(
    rf"""
      \d{{1,9}}(?=[.)](?:\s|$))
    | (?= \#{{1,6}}(?:\s|$) | > | [-+*](?:\s|$) | {TILDE_FENCE}
        | =+$ | (?:[:|][:|\s]*)?-[-:|\s]*$ | (?:\*\s*){{3,}}$ | (?:_\s*){{3,}}$
        | \[[ xX]\]\s | \[!\w+\] | \[(?:\\.|[^\]\\])*\]: )
    """,
    re.VERBOSE,
)


def escape(text: str) -> str:
    """Escape what would be inline markup in a line of page text and marks."""
    if not _SPECIAL_CHAR.search(text):
        return text
    text = _MARKUP.sub(_add_backslash, text)
    for delimiter in _DELIMITERS:
        if delimiter.character in text:
            text = delimiter.escape(text)
    if LINK.open in text and ("[" in text or "]" in text):
        text = _LINK_TEXT.sub(lambda link: _escape_brackets(link[0]), text)
    return text


def escape_label(text: str) -> str:
    """Escape plain text that will stand between square brackets."""
    return escape(LINK.open + text + LINK.close)[1:-1]


def escape_block_start(line: str) -> str:
    """Escape what would make the line a heading, a list item or another block."""
    match = _BLOCK_START.match(line)
    return f"{match[0]}\\{line[match.end() :]}" if match else line


def _add_backslash(match: re.Match[str]) -> str:
    return "\\" + match[0]


def _escape_brackets(text: str) -> str:
    return _BRACKET.sub(lambda match: match[0] if len(match[0]) > 1 else "\\" + match[0], text)


class _Delimiter:
    """A character that is markup only when two runs of it face each other.

    `own_marks` are the marks that will be written with this character, and so could pair with it. A
    run does not count inside a word, whose characters `word_pattern` matches.
    """

    def __init__(self, character: str, *, own_marks: str, word_pattern: str = "") -> None:
        self.character = character
        self._own_marks = own_marks
        quoted = re.escape(character)
        self._runs = re.compile(f"{quoted}+")
        self._word = re.compile(word_pattern or "(?!)")

    def escape(self, text: str) -> str:
        has_pair = any(mark in text for mark in self._own_marks) or self._has_pair(text)
        return self._runs.sub(self._escape_run, text) if has_pair else text

    def _has_pair(self, text: str) -> bool:
        opened = False
        for run in self._runs.finditer(text):
            opens, closes = self._flanking(run)
            if opened and closes:
                return True
            opened = opened or opens
        return False

    def _escape_run(self, run: re.Match[str]) -> str:
        return f"\\{self.character}" * len(run[0]) if any(self._flanking(run)) else run[0]

    def _flanking(self, run: re.Match[str]) -> tuple[bool, bool]:
        """Return whether the run might open a span, and whether it might close one."""
        left = run.string[run.start() - 1 : run.start()] or " "
        right = run.string[run.end() : run.end() + 1] or " "
        return (
            right != " " and not self._word.match(left),
            left != " " and not self._word.match(right),
        )


_DELIMITERS = (
    _Delimiter("*", own_marks=STRONG.open + EMPHASIS.open),
    _Delimiter("_", own_marks="", word_pattern=r"[^\W_]"),
    _Delimiter("~", own_marks=STRIKE.open),
)
