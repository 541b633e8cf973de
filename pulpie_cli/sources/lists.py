"""The lines of a list of inputs, as editors, shells and spreadsheets save them."""

import codecs
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from pulpie_cli.core.errors import BadInput
from pulpie_cli.readers.detection.signatures import is_gzip

_LONGEST_LINE = 65_536
_WIDE_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# What pasting leaves around a line. A spreadsheet adds separators for its empty columns.
_PADDING = re.compile(r"^[\s\ufeff\u200b]+|(?<![\s,;\ufeff\u200b\x1a])[\s,;\ufeff\u200b\x1a]+$")
_QUOTED = re.compile(r"""["'<“](.*)["'>”]""")
_URL_AND_REMARK = re.compile(r"(\S+://\S+)\s+#")


@dataclass(frozen=True, slots=True)
class InputList:
    """A file that names a URL or a path on each line; `-` for standard input."""

    path: Path | str

    @property
    def is_stdin(self) -> bool:
        return str(self.path) == "-"

    @property
    def can_be_read_twice(self) -> bool:
        return not self.is_stdin and Path(self.path).is_file()


def lines_of(listed: InputList) -> Iterator[str]:
    try:
        with ExitStack() as stack:
            file = sys.stdin.buffer
            if not listed.is_stdin:
                file = stack.enter_context(Path(listed.path).open("rb"))
            yield from _entries(cast(io.BufferedReader, file), listed)
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or "it is damaged"
        raise BadInput(
            f"Cannot read the list {listed.path}: {reason}.", remedy="Check the file given to -i."
        ) from error


def _entries(file: io.BufferedReader, listed: InputList) -> Iterator[str]:
    if is_gzip(file.peek()):
        import gzip

        file = cast(io.BufferedReader, gzip.GzipFile(fileobj=file))
    start = file.peek(len(codecs.BOM_UTF32))
    encoding = next((name for mark, name in _WIDE_MARKS.items() if start.startswith(mark)), "utf-8")
    text = io.TextIOWrapper(file, encoding, "surrogateescape")
    is_empty = True
    for number, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE), ""), 1):
        if "\0" in line or len(line) == _LONGEST_LINE:
            raise BadInput(
                f"Line {number:,} of {listed.path} is no URL or path.",
                remedy="Save the list as UTF-8 text, with one on each line.",
            )
        if entry := _entry(line):
            is_empty = False
            yield entry
    if is_empty:
        raise BadInput(f"The list {listed.path} is empty.", remedy="Put a URL or a path on a line.")


def _entry(line: str) -> str:
    entry = _PADDING.sub("", line)
    if quoted := _QUOTED.fullmatch(entry):
        entry = quoted[1].strip()
    if entry.startswith("#"):
        return ""
    if remarked := _URL_AND_REMARK.match(entry):
        entry = remarked[1]
    try:
        entry.encode()
    except UnicodeError:
        # Either a file's name that is not UTF-8, or a list from an older Windows program.
        if not Path(entry).exists():
            return entry.encode(errors="surrogateescape").decode("cp1252", "replace")
    return entry
