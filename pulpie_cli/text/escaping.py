"""Backslashes for page text that would read as markup, and for no other."""

import re

from pulpie_cli.text import marks
from pulpie_cli.text.fences import TILDE_FENCE
from pulpie_cli.text.marks import EMPHASIS, LINK, STRIKE, STRONG

_SUSPECT = re.compile(r"[\\`<&\[\]!*_~]")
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


class _Delimiter:
    """A character that is markup only when two runs of it face each other."""

    def __init__(self, character: str, *, ours: str, outside: str = "") -> None:
        self.character = character
        self._ours = ours
        quoted = re.escape(character)
        self._runs = re.compile(f"{quoted}+")
        self._word = re.compile(outside or "(?!)")

    def escape(self, text: str) -> str:
        has_pair = any(mark in text for mark in self._ours) or self._has_pair(text)
        return self._runs.sub(self._escape_run, text) if has_pair else text

    def _has_pair(self, text: str) -> bool:
        opened = False
        for run in self._runs.finditer(text):
            opens, closes = self._powers(run)
            if opened and closes:
                return True
            opened = opened or opens
        return False

    def _escape_run(self, run: re.Match[str]) -> str:
        return f"\\{self.character}" * len(run[0]) if any(self._powers(run)) else run[0]

    def _powers(self, run: re.Match[str]) -> tuple[bool, bool]:
        """Whether the run might open a span, and whether it might close one."""
        left = run.string[run.start() - 1 : run.start()] or " "
        right = run.string[run.end() : run.end() + 1] or " "
        return (
            right != " " and not self._word.match(left),
            left != " " and not self._word.match(right),
        )


_DELIMITERS = (
    _Delimiter("*", ours=STRONG.open + EMPHASIS.open),
    _Delimiter("_", ours="", outside=r"[^\W_]"),
    _Delimiter("~", ours=STRIKE.open),
)


def escape(text: str) -> str:
    """Escape what would be inline markup in a line of page text and marks."""
    if not _SUSPECT.search(text):
        return text
    text = _MARKUP.sub(_backslashed, text)
    for delimiter in _DELIMITERS:
        if delimiter.character in text:
            text = delimiter.escape(text)
    if LINK.open in text and ("[" in text or "]" in text):
        text = _LINK_TEXT.sub(lambda link: _escape_brackets(link[0]), text)
    return text


def escape_label(text: str) -> str:
    """Escape plain text that will stand between square brackets."""
    return escape(LINK.open + text + LINK.close)[1:-1]


def escape_start(line: str) -> str:
    """Escape what would make the line a heading, a list item or another block."""
    match = _BLOCK_START.match(line)
    return f"{match[0]}\\{line[match.end() :]}" if match else line


def _backslashed(match: re.Match[str]) -> str:
    return "\\" + match[0]


def _escape_brackets(text: str) -> str:
    return _BRACKET.sub(lambda match: match[0] if len(match[0]) > 1 else "\\" + match[0], text)
