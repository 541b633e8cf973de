"""Read a list of inputs, as editors, shells and spreadsheets save it."""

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
from pulpie_cli.text.decoding import decode_stream

_MAX_LINE_CHARS = 65_536
# What pasting leaves around a line. A spreadsheet adds separators for its empty columns.
_PADDING = re.compile(r"^[\s\ufeff\u200b]+|(?<![\s,;\ufeff\u200b\x1a])[\s,;\ufeff\u200b\x1a]+$")
_QUOTED = re.compile(r"""["'<“](.*)["'>”]""")
_URL_AND_COMMENT = re.compile(r"(\S+://\S+)\s+#")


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


def read_list(input_list: InputList) -> Iterator[str]:
    """Yield each URL or path in the list, reading one line at a time."""
    try:
        with ExitStack() as stack:
            file = sys.stdin.buffer
            if not input_list.is_stdin:
                file = stack.enter_context(Path(input_list.path).open("rb"))
            yield from _read_entries(cast(io.BufferedReader, file), input_list)
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or "it is damaged"
        raise BadInput(
            f"Cannot read the list {input_list.path}: {reason}.",
            remedy="Check the file given to -i.",
        ) from error


def _read_entries(file: io.BufferedReader, input_list: InputList) -> Iterator[str]:
    if is_gzip(file.peek()):
        import gzip

        file = io.BufferedReader(gzip.GzipFile(fileobj=file))
    text = decode_stream(file)
    is_empty = True
    for number, line in enumerate(iter(lambda: text.readline(_MAX_LINE_CHARS), ""), 1):
        if "\0" in line or len(line) == _MAX_LINE_CHARS:
            raise BadInput(
                f"Line {number:,} of {input_list.path} is no URL or path.",
                remedy="Save the list as UTF-8 text, with one on each line.",
            )
        if entry := _parse_line(line):
            is_empty = False
            yield entry
    if is_empty:
        raise BadInput(
            f"The list {input_list.path} is empty.", remedy="Put a URL or a path on a line."
        )


def _parse_line(line: str) -> str:
    """Return the URL or path on a line; empty for a blank line or a comment."""
    entry = _PADDING.sub("", line)
    if quoted := _QUOTED.fullmatch(entry):
        entry = quoted[1].strip()
    if entry.startswith("#"):
        return ""
    commented = _URL_AND_COMMENT.match(entry)
    return commented[1] if commented else entry
