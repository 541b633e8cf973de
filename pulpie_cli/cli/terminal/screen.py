"""Running the reader on the whole of the terminal, and putting the terminal back."""

import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, ScreenContext
from rich.control import Control
from rich.text import Text

from pulpie_cli.cli.terminal.keyboard import Keyboard
from pulpie_cli.cli.terminal.reader import Reader

_EXIT_BY_SIGNAL = 128


def size() -> tuple[int, int]:
    """Not Rich's, which COLUMNS and LINES would fix for good."""
    columns, lines = os.get_terminal_size()
    return columns or 80, lines or 24


def run(reader: Reader, console: Console) -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(_EXIT_BY_SIGNAL + number))
    # Here Ctrl-C only stops a page from loading, and must never end the process with it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with _notices_to(reader):
        while not reader.is_done:
            with Keyboard() as keyboard, console.screen() as screen:
                _until_left(reader, keyboard, screen)
            if sys.platform != "win32" and not reader.is_done:
                os.kill(0, signal.SIGTSTP)


def _until_left(reader: Reader, keyboard: Keyboard, screen: ScreenContext) -> None:
    """Until the user quits or suspends."""

    def draw() -> None:
        screen.console.size = now = size()
        reader.resize(now)
        screen.console.control(Control.home())
        screen.update(Text("\n", no_wrap=True, overflow="crop").join(reader.screen()))

    reader.on_wait = draw
    draw()
    while not reader.is_done and (key := keyboard.key()) != "suspend":
        if key:
            reader.press(key)
        if (key and not keyboard.is_ahead) or size() != screen.console.size:
            draw()


class _Notices(logging.Handler):
    def __init__(self, reader: Reader) -> None:
        super().__init__()
        self._reader = reader

    def emit(self, record: logging.LogRecord) -> None:
        self._reader.tell(record.getMessage(), "yellow")


@contextmanager
def _notices_to(reader: Reader) -> Iterator[None]:
    """On stderr, they would be written across the page."""
    logger = logging.getLogger("pulpie_cli")
    before, logger.handlers = logger.handlers, [_Notices(reader)]
    try:
        yield
    finally:
        logger.handlers = before
