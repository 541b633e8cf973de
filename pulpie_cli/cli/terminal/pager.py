"""Print styled Markdown, through the user's pager if it is longer than the screen."""

import os
import re
import shlex
import signal
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from pulpie_cli.cli import output
from pulpie_cli.cli.terminal.markdown import render_page
from pulpie_cli.core.programs import find_program

_LINES_PER_BATCH = 100
# An older less prints a hyperlink's escape sequences as text.
_MIN_LESS_VERSION_FOR_LINKS = 581


class _Pager(NamedTuple):
    command: list[str]
    supports_links: bool


def print_markdown(markdown: str, *, use_pager: bool = True) -> None:
    """Print Markdown with styles and numbered links."""
    console = output.console()
    pager = _find_pager() if use_pager and not console.is_dumb_terminal else None
    lines = render_page(markdown, console.width, clickable=pager is None or pager.supports_links)
    _print_or_page(lines, pager)


def print_rows(rows: Iterable[Text]) -> None:
    """Print text that is already styled and wrapped."""
    _print_or_page(iter(rows), None if output.console().is_dumb_terminal else _find_pager())


def _print_or_page(lines: Iterator[Text], pager: _Pager | None) -> None:
    console = output.console()
    first_screen = list(islice(lines, console.height))
    batches = _join_in_batches(chain(first_screen, lines))
    if pager and len(first_screen) == console.height:
        _run_pager(pager, (_to_ansi(console, batch) for batch in batches))
    else:
        for batch in batches:
            console.print(batch, soft_wrap=True)


def _find_pager() -> _Pager | None:
    """Return PAGER, or less by default. Return None if it is empty or not installed."""
    try:
        words = shlex.split(os.environ.get("PAGER", "less"), posix=os.name != "nt")
    except ValueError:
        return None
    program = find_program(words[0].strip('"')) if words else None
    if program is None:
        return None
    if Path(program).resolve().stem != "less":
        return _Pager([program, *words[1:]], supports_links=False)
    supports_links = _read_less_version(program) >= _MIN_LESS_VERSION_FOR_LINKS
    return _Pager([program, "-R", *words[1:]], supports_links)


def _read_less_version(program: str) -> int:
    banner = subprocess.run([program, "--version"], capture_output=True, check=False).stdout
    match = re.match(rb"less (\d+)", banner)
    return int(match[1]) if match else 0


def _join_in_batches(lines: Iterator[Text]) -> Iterator[Text]:
    while batch := list(islice(lines, _LINES_PER_BATCH)):
        yield Text("\n").join(batch)


def _to_ansi(console: Console, text: Text) -> str:
    with console.capture() as capture:
        console.print(text, soft_wrap=True)
    return capture.get()


def _run_pager(pager: _Pager, chunks: Iterable[str]) -> None:
    """Pipe text to the pager as fast as it reads, and wait until the user quits it."""
    process = subprocess.Popen(pager.command, stdin=subprocess.PIPE)
    assert process.stdin is not None
    # Ctrl-C is meant for the pager. If pulpie exited, the shell and the pager would both read keys.
    previous_handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        # Writing to a pager that has quit fails with EPIPE, or with EINVAL on Windows.
        with suppress(OSError), process.stdin as pipe:
            for chunk in chunks:
                pipe.write(chunk.encode(sys.stdout.encoding, errors="replace"))
    finally:
        process.wait()
        signal.signal(signal.SIGINT, previous_handler)
