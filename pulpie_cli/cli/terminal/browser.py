"""The state of `pulpie browse`: what each key does, and what the screen shows as a result."""

import re
import sys
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from string import digits
from urllib.parse import urljoin

from rich.text import Text

from pulpie_cli.cli.output import short_path
from pulpie_cli.cli.terminal.layout import wrap
from pulpie_cli.cli.terminal.viewport import Viewport
from pulpie_cli.commands.browse import BrowsedPage, BrowseSession
from pulpie_cli.core.document import Url
from pulpie_cli.core.errors import BadInput, PulpieError
from pulpie_cli.sources.inputs import display_name
from pulpie_cli.text.strings import format_count, one_line

_HELP = """\
# Keys

| Key | What it does |
| --- | --- |
| A number, then Enter | Follow that link |
| `b`, Left | Back |
| `f`, Right | Forward |
| `g` | Go to a URL |
| `s` | Save the page |
| `/`, then `n` and `N` | Find text; go to the next or previous match |
| `j`, `k`, Down, Up | Scroll a line |
| Space, `u`, Page Down, Page Up | Scroll a screen |
| `<`, `>`, Home, End | Go to the top or the end |
| Escape, Ctrl-C | Cancel typing; stop loading |
| `?` | Show or hide this help |
| `q` | Quit |
"""
_KEY_HINT = "NUMBER link  b back  f forward  g go  / find  s save  ? help  q quit"

_FOOTER_LINES = 2
_MAX_HISTORY_ENTRIES = 100  # Each holds a whole page.
_URL_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:/|$))", re.IGNORECASE)  # Not `host:port`.


@dataclass(frozen=True, slots=True)
class _HistoryEntry:
    page: BrowsedPage
    viewport: Viewport
    """Each entry has its own, so that going back restores the scroll position."""


class _History:
    """The pages that Back and Forward move through."""

    def __init__(self, first: _HistoryEntry) -> None:
        self._entries = [first]
        self._index = 0

    @property
    def current(self) -> _HistoryEntry:
        return self._entries[self._index]

    def push(self, entry: _HistoryEntry) -> None:
        """Add an entry after the current one, in place of any that followed it."""
        self._entries = [*self._entries[: self._index + 1], entry][-_MAX_HISTORY_ENTRIES:]
        self._index = len(self._entries) - 1

    def move(self, step: int) -> bool:
        """Go back (-1) or forward (1), and return False if there is no such entry."""
        if exists := 0 <= self._index + step < len(self._entries):
            self._index += step
        return exists


@dataclass(slots=True)
class _Prompt:
    label: str
    on_submit: Callable[[str], None]
    text: str = ""


class TextBrowser:
    """Takes key presses and returns the lines of the screen. It does no terminal I/O itself."""

    def __init__(
        self, session: BrowseSession, page: BrowsedPage, fragment: str, size: tuple[int, int]
    ) -> None:
        self.has_quit = False
        self.redraw: Callable[[], None] = lambda: None
        """Called before a page loads, so that the screen can say so."""
        self._session, self._size = session, size
        self._help: Viewport | None = None
        self._prompt: _Prompt | None = None
        self._message = Text()
        viewport = self._create_viewport(page.body.text)
        self._history = _History(self._create_entry(page, viewport, fragment))

    def resize(self, size: tuple[int, int]) -> None:
        self._size = size

    def show_message(self, message: object, style: str = "") -> None:
        """Show a message in the footer until the next key press."""
        self._message = Text(one_line(str(message)), style)

    def render(self) -> list[Text]:
        """Return the screen's lines: the page, a status bar, and a message or a prompt."""
        (width, height), page = self._size, self._history.current.page
        viewport = self._viewport
        percent = f" {viewport.percent}% "
        status_bar = Text(one_line(f"{page.title} · {page.source}"), "reverse")
        status_bar.truncate(max(1, width - len(percent)), overflow="ellipsis", pad=True)
        # A long message covers part of the page, since cutting it would lose an error's remedy.
        footer = [status_bar.append(percent), *self._render_message(width)]
        return [*viewport.visible_lines()[: max(0, height - len(footer))], *footer][-height:]

    def _render_message(self, width: int) -> list[Text]:
        if prompt := self._prompt:
            line = Text.assemble((prompt.label, "bold"), prompt.text, (" ", "reverse"))
            if prompt.on_submit == self._follow_link:
                line.append(f" {self._find_link(prompt.text) or ''}", "dim")
            return wrap(line, width)
        return wrap(self._message, width) if self._message else [Text(_KEY_HINT, "dim")]

    def handle_key(self, key: str) -> None:
        """Act on a printable character or the name of a key, and show any error in the footer."""
        self._message = Text()
        try:
            if self._prompt:
                self._edit_prompt(self._prompt, key)
            elif key in digits:
                self._prompt = _Prompt("Link: ", self._follow_link, key)
            elif lines := self._scroll_distance(key):
                self._viewport.scroll(lines)
            else:
                self._run_command(key)
        except PulpieError as error:
            self.show_message(error, "bold red")
        except KeyboardInterrupt:
            self.show_message("Stopped.")

    def _edit_prompt(self, prompt: _Prompt, key: str) -> None:
        if key in ("enter", "escape") or (key == "backspace" and not prompt.text):
            self._prompt = None
            if key == "enter" and prompt.text.strip():
                prompt.on_submit(prompt.text.strip())
        elif key in ("backspace", "ctrl-u"):
            prompt.text = prompt.text[:-1] if key == "backspace" else ""
        elif len(key) == 1:
            prompt.text += key

    def _scroll_distance(self, key: str) -> int:
        """Return how many lines a key scrolls down, or 0 if it does not scroll."""
        for down_keys, up_keys, lines in (
            (("j", "down", "enter"), ("k", "up"), 1),
            ((" ", "pagedown"), ("u", "pageup"), max(1, self._viewport.height - 1)),
            ((">", "G", "end"), ("<", "home"), sys.maxsize),
        ):
            if key in down_keys or key in up_keys:
                return lines if key in down_keys else -lines
        return 0

    def _run_command(self, key: str) -> None:
        match key:
            case "q" | "?" | "h" | "escape" | "b" | "left" if self._help:
                self._help = None
            case "?" | "h":
                self._help = self._create_viewport(_HELP)
            case "q":
                self.has_quit = True
            case "b" | "left" | "backspace":
                self._move_in_history(-1, "There is no page before this one.")
            case "f" | "right":
                self._move_in_history(1, "There is no page after this one.")
            case "g":
                self._prompt = _Prompt("Go to: ", self._open_typed_address)
            case "/":
                self._prompt = _Prompt("Find: ", self._search)
            case "n" | "N":
                self.show_message(self._viewport.search_again(1 if key == "n" else -1))
            case "s":
                path, status = self._session.save(self._history.current.page)
                self.show_message(f"Saved as {short_path(path)} ({status}).", "green")

    def _search(self, query: str) -> None:
        self.show_message(self._viewport.search(query))

    def _move_in_history(self, step: int, message_at_end: str) -> None:
        self._help = None
        if not self._history.move(step):
            self.show_message(message_at_end)

    def _find_link(self, number: str) -> str | None:
        return {str(index): url for index, url in enumerate(self._viewport.links, 1)}.get(number)

    def _follow_link(self, number: str) -> None:
        if (url := self._find_link(number)) is None:
            total = format_count(len(self._viewport.links), "link")
            raise BadInput(f"There is no link {number}.", remedy=f"This page has {total}.")
        self._open(url)

    def _open_typed_address(self, address: str) -> None:
        """Open a URL, a relative reference, or a host without its scheme."""
        is_reference = _URL_SCHEME.match(address) or address.startswith(("/", "#", "./", "../"))
        self._open(address if is_reference else f"https://{address}")

    def _open(self, address: str) -> None:
        current = self._history.current
        location, hash_sign, fragment = address.partition("#")
        # `#/` and `#!` start the route of a single-page app, which has to be fetched.
        is_same_page = location in ("", current.page.source) and not fragment.startswith(("/", "!"))
        if hash_sign and is_same_page:
            entry = self._create_entry(current.page, copy(current.viewport), fragment)
        else:
            url = _resolve_web_url(current.page.source, address)
            self.show_message(f"Loading {display_name(url)} (Ctrl-C to stop)")
            self.redraw()
            self.show_message("")
            page = self._session.visit(url)
            entry = self._create_entry(page, self._create_viewport(page.body.text), fragment)
        self._help = None
        self._history.push(entry)

    def _create_entry(self, page: BrowsedPage, viewport: Viewport, fragment: str) -> _HistoryEntry:
        """Return a history entry that is scrolled to `fragment`, and show the page's warnings."""
        if page.warnings:
            self.show_message(" ".join(page.warnings), "yellow")
        if (line := viewport.find_anchor(fragment)) is None:
            self.show_message(f"This page has no heading #{fragment}.", "yellow")
        else:
            viewport.top = line
        return _HistoryEntry(page, viewport)

    def _create_viewport(self, markdown: str) -> Viewport:
        return Viewport(markdown, *self._viewport_size)

    @property
    def _viewport(self) -> Viewport:
        """The viewport of the help or of the current page, resized to fit the screen."""
        viewport = self._help or self._history.current.viewport
        viewport.resize(*self._viewport_size)
        return viewport

    @property
    def _viewport_size(self) -> tuple[int, int]:
        return self._size[0], max(1, self._size[1] - _FOOTER_LINES)


def _resolve_web_url(base: str, address: str) -> Url:
    with suppress(ValueError):
        address = urljoin(base, address)
    if not address.lower().startswith(("http://", "https://")):
        raise BadInput(f"{address} is not a web page.", remedy="Only http and https open here.")
    return Url(address)
