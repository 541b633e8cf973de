"""The main loop of `pulpie browse`: read keys, draw the screen, and restore the terminal."""

import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, ScreenContext
from rich.control import Control
from rich.text import Text

from pulpie_cli.cli.terminal.browser import TextBrowser
from pulpie_cli.cli.terminal.keyboard import Keyboard

_SIGNAL_EXIT_BASE = 128


def terminal_size() -> tuple[int, int]:
    """Return the columns and lines. Rich's size would miss a resize if COLUMNS or LINES is set."""
    columns, lines = os.get_terminal_size()
    return columns or 80, lines or 24


def run_full_screen(browser: TextBrowser, console: Console) -> None:
    """Show the browser on the alternate screen until the user quits."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(_SIGNAL_EXIT_BASE + number))
    # Turn off the interrupt watchdog: Ctrl-C must stop a page from loading, not end the process.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with _redirect_log(browser):
        while not browser.has_quit:
            with Keyboard() as keyboard, console.screen() as screen:
                _run_event_loop(browser, keyboard, screen)
            if sys.platform != "win32" and not browser.has_quit:
                os.kill(0, signal.SIGTSTP)


def _run_event_loop(browser: TextBrowser, keyboard: Keyboard, screen: ScreenContext) -> None:
    """Handle keys and resizes until the user quits or presses Ctrl-Z."""

    def draw() -> None:
        screen.console.size = size = terminal_size()
        browser.resize(size)
        screen.console.control(Control.home())
        screen.update(Text("\n", no_wrap=True, overflow="crop").join(browser.render()))

    browser.redraw = draw
    draw()
    while not browser.has_quit and (key := keyboard.read_key()) != "ctrl-z":
        if key:
            browser.handle_key(key)
        if (key and not keyboard.has_pending_keys) or terminal_size() != screen.console.size:
            draw()


class _FooterLogHandler(logging.Handler):
    def __init__(self, browser: TextBrowser) -> None:
        super().__init__()
        self._browser = browser

    def emit(self, record: logging.LogRecord) -> None:
        self._browser.show_message(record.getMessage(), "yellow")


@contextmanager
def _redirect_log(browser: TextBrowser) -> Iterator[None]:
    """Show log records in the footer, since on stderr they would overwrite the page."""
    logger = logging.getLogger("pulpie_cli")
    previous_handlers, logger.handlers = logger.handlers, [_FooterLogHandler(browser)]
    try:
        yield
    finally:
        logger.handlers = previous_handlers
