"""Console output: results on stdout; messages, errors and progress on stderr.

Everything is written as UTF-8, with control characters removed.
"""

import errno
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from pulpie_cli.core.errors import BadInput
from pulpie_cli.formats.json import to_json_line
from pulpie_cli.text.strings import strip_controls, strip_passwords

if TYPE_CHECKING:
    from rich.console import Console

    from pulpie_cli.commands.cat import Reading
    from pulpie_cli.commands.get import Page
    from pulpie_cli.formats.window import Window

EXIT_NO_MATCH = 1
EXIT_OUT_OF_DATE = 1
EXIT_ERROR = 2
EXIT_INTERRUPTED = 130

_BROKEN_PIPE_ERRNOS = (errno.EPIPE, errno.EINVAL)  # Windows reports a broken pipe as EINVAL.

ProgressCallback = Callable[[int, int | None], None]


def write(text: str) -> None:
    """Write results to stdout. If the pipe is closed, as by `head`, exit with status 0."""
    if not _try_write(text):
        sys.exit(0)


def write_json(*results: object) -> None:
    """Write each result as a line of JSON, like `write`."""
    write("".join(map(to_json_line, results)))


def report(text: str) -> None:
    """Write what a command did to files to stdout. If the pipe is closed, the work continues."""
    _try_write(text)


def report_json(result: object) -> None:
    """Write a result as a line of JSON, like `report`."""
    report(to_json_line(result))


def _try_write(text: str) -> bool:
    """Write to stdout, and return False if the pipe is closed."""
    try:
        # Bytes, so that neither the locale nor Windows' line endings change them.
        sys.stdout.buffer.write(strip_controls(text).encode())
        sys.stdout.buffer.flush()
    except OSError as error:
        redirect_to_null(sys.stdout)
        if error.errno in _BROKEN_PIPE_ERRNOS:
            return False
        raise BadInput(
            f"Cannot write the output: {error.strerror}.",
            remedy="Free some disk space, or write it somewhere else.",
        ) from error
    return True


def redirect_to_null(stream: TextIO) -> None:
    """Discard a broken stream's output, so that later writes and the flush at exit succeed."""
    with open(os.devnull, "wb") as null:  # noqa: PTH123
        os.dup2(null.fileno(), stream.fileno())


def info(message: object) -> None:
    """Print a message to stderr, without any password in a URL."""
    try:
        print(strip_passwords(strip_controls(str(message))), file=sys.stderr, flush=True)
    except OSError:
        redirect_to_null(sys.stderr)


def warning(message: object) -> None:
    info(f"warning: {message}")


def error(message: object) -> None:
    info(f"error: {message}")


class StderrLogHandler(logging.Handler):
    """Prints the log records of the lower layers, which never print for themselves."""

    def emit(self, record: logging.LogRecord) -> None:
        (warning if record.levelno >= logging.WARNING else info)(record.getMessage())


def explain_truncation(excerpt: "Page | Reading", window: "Window") -> None:
    """Say what `window` left out of a page, and how to get the rest."""
    size = f"the page has {excerpt.total_chars:,} characters"
    if excerpt.omitted:
        info(f"Omitted sections: {'; '.join(excerpt.omitted)}")
    if excerpt.next_offset is not None:
        info(f"Truncated; {size}. Continue with --offset {excerpt.next_offset}.")
    elif window.offset and not excerpt.markdown:
        info(f"The offset is past the end; {size}.")


def short_path(path: Path) -> str:
    """Return a path relative to the working folder or to `~`, if it is inside either."""
    for base, prefix in ((Path.cwd(), Path()), (Path.home(), Path("~"))):
        if path.is_relative_to(base):
            return strip_controls(str(prefix / path.relative_to(base)))
    return strip_controls(str(path))


@cache
def console(*, stderr: bool = False) -> "Console":
    """Return the Rich console. Rich is slow to import, so call this only on a terminal."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


@contextmanager
def progress(label: str) -> Iterator[ProgressCallback]:
    """Yield `update(done, total)`, which draws a progress bar if stderr is a terminal.

    The bar appears at the first call, and is erased at the end.
    """
    with ExitStack() as stack:
        update_bar: ProgressCallback | None = None

        def update(done: int, total: int | None) -> None:
            nonlocal update_bar
            if sys.stderr.isatty():
                update_bar = update_bar or stack.enter_context(_progress_bar(label))
                update_bar(done, total)

        yield update


@contextmanager
def _progress_bar(label: str) -> Iterator[ProgressCallback]:
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
