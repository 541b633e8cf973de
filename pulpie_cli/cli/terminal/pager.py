"""The user's pager."""

import os
import re
import shlex
import signal
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pulpie_cli.core.programs import find_program

# An older less prints the codes of a hyperlink as text.
_FIRST_LESS_WITH_LINKS = 581


class Pager(NamedTuple):
    command: list[str]
    shows_links: bool


def find_pager() -> Pager | None:
    """PAGER, else less. An empty PAGER, or one that is not installed, is none."""
    try:
        words = shlex.split(os.environ.get("PAGER", "less"), posix=os.name != "nt")
    except ValueError:
        return None
    program = find_program(words[0].strip('"')) if words else None
    if program is None:
        return None
    if Path(program).resolve().stem != "less":
        return Pager([program, *words[1:]], shows_links=False)
    return Pager([program, "-R", *words[1:]], _version(program) >= _FIRST_LESS_WITH_LINKS)


def _version(less: str) -> int:
    said = subprocess.run([less, "--version"], capture_output=True, check=False).stdout
    number = re.match(rb"less (\d+)", said)
    return int(number[1]) if number else 0


def page(pager: Pager, pieces: Iterable[str]) -> None:
    """Return when the user quits it. Pieces are made only as the pager reads them."""
    process = subprocess.Popen(pager.command, stdin=subprocess.PIPE)
    assert process.stdin is not None
    # Ctrl-C is meant for the pager. To exit under it would leave two readers of the keyboard.
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        # A pager that has quit is a broken pipe, or on Windows an invalid argument.
        with suppress(OSError), process.stdin as pipe:
            for piece in pieces:
                pipe.write(piece.encode(sys.stdout.encoding, errors="replace"))
    finally:
        process.wait()
        signal.signal(signal.SIGINT, before)
