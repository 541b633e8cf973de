"""Results go to stdout and all else to stderr, as UTF-8 with no control characters."""

import errno
import logging
import os
import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from pulpie_cli.core.errors import BadInput
from pulpie_cli.formats.json import as_json
from pulpie_cli.text.strings import strip_controls, without_passwords

if TYPE_CHECKING:
    from rich.console import Console

    from pulpie_cli.commands.cat import Reading
    from pulpie_cli.commands.get import Page
    from pulpie_cli.formats.window import Window

EXIT_NO_MATCH = 1
EXIT_DRIFT = 1
EXIT_ERROR = 2
EXIT_INTERRUPTED = 130

CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)  # The second is Windows' word for it.


def write(text: str) -> None:
    """Write results. If their reader has gone, it has what it wanted, and the command ends."""
    if not _reaches_reader(text):
        sys.exit(0)


def report(text: str) -> None:
    """Write what a command has done to files. Its work goes on whether or not anyone reads."""
    _reaches_reader(text)


def _reaches_reader(text: str) -> bool:
    try:
        # Bytes, so that neither the locale nor Windows' line ends change them.
        sys.stdout.buffer.write(strip_controls(text).encode())
        sys.stdout.buffer.flush()
    except OSError as error:
        abandon(sys.stdout)
        if error.errno in CLOSED_PIPE:
            return False
        raise BadInput(
            f"Cannot write the output: {error.strerror}.", remedy="Send it where there is room."
        ) from error
    return True


def abandon(stream: TextIO) -> None:
    """Keep Python from failing again, at the next write or as it flushes at exit."""
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), stream.fileno())


def write_json(*results: object) -> None:
    write("".join(map(as_json, results)))


def report_json(result: object) -> None:
    report(as_json(result))


def note(message: object) -> None:
    """Tell the user something that is not a result."""
    try:
        print(without_passwords(strip_controls(str(message))), file=sys.stderr, flush=True)
    except OSError:
        abandon(sys.stderr)


def warn(message: object) -> None:
    note(f"warning: {message}")


def note_the_rest(part: "Page | Reading", window: "Window") -> None:
    """Say what a window left out of a page, and how to get it."""
    size = f"there are {part.total_chars:,} characters"
    if part.omitted:
        note(f"Left out: {'; '.join(part.omitted)}")
    if part.next_offset is not None:
        note(f"Cut short; {size}. Go on with --offset {part.next_offset}.")
    elif window.offset and not part.markdown:
        note(f"Nothing is past that offset; {size}.")


def complain(error: object) -> None:
    note(f"error: {error}")


def system_error(error: OSError) -> BadInput:
    """For one that no lower layer has put into words, as when the working folder is gone."""
    abandon(sys.stdout)
    return BadInput(
        f"Cannot use {error.filename or 'a file or the working folder'}: {error.strerror}.",
        remedy="Check that it exists, its permissions and the free space on the disk.",
    )


def short_path(path: Path) -> str:
    """A path as a person would type it here."""
    for base, prefix in ((Path.cwd(), Path()), (Path.home(), Path("~"))):
        if path.is_relative_to(base):
            return strip_controls(str(prefix / path.relative_to(base)))
    return strip_controls(str(path))


@cache
def console(*, stderr: bool = False) -> "Console":
    """For styled output on a terminal. Rich is slow to import, so ask only when there is one."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


class NoteHandler(logging.Handler):
    """Shows what the lower layers log, since they never print."""

    def emit(self, record: logging.LogRecord) -> None:
        (warn if record.levelno >= logging.WARNING else note)(record.getMessage())
