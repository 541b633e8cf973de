"""What each key does in `pulpie browse`, and what the screen then shows."""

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
from pulpie_cli.cli.terminal.help import HELP, HINT
from pulpie_cli.cli.terminal.history import History, Place
from pulpie_cli.cli.terminal.view import View
from pulpie_cli.cli.terminal.wrapping import wrapped
from pulpie_cli.commands.browse import Session, Visit
from pulpie_cli.core.document import Url
from pulpie_cli.core.errors import BadInput, PulpieError
from pulpie_cli.sources.inputs import as_typed
from pulpie_cli.text.strings import counted, one_line

_BAR_LINES = 2
_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:/|$))", re.IGNORECASE)


@dataclass(slots=True)
class _Prompt:
    label: str
    accept: Callable[[str], None]
    typed: str = ""


class Reader:
    def __init__(
        self, session: Session, visit: Visit, fragment: str, size: tuple[int, int]
    ) -> None:
        self.is_done = False
        self.on_wait: Callable[[], None] = lambda: None
        """Called before anything slow, so that the screen can say so."""
        self._session, self._size = session, size
        self._help: View | None = None
        self._prompt: _Prompt | None = None
        self._message = Text()
        self._history = History(self._place(visit, self._view_of(visit.body.text), fragment))

    def resize(self, size: tuple[int, int]) -> None:
        self._size = size

    def tell(self, message: object, style: str = "") -> None:
        """Shown until the next key."""
        self._message = Text(one_line(str(message)), style)

    def screen(self) -> list[Text]:
        """The page, a bar that names it, and a message or a prompt."""
        (width, height), visit = self._size, self._history.here.visit
        view = self._view
        percent = f" {view.percent}% "
        bar = Text(one_line(f"{visit.title} · {visit.source}"), "reverse")
        bar.truncate(max(1, width - len(percent)), overflow="ellipsis", pad=True)
        # A long message covers the end of the page: an error's remedy comes last.
        foot = [bar.append(percent), *self._foot(width)]
        return [*view.visible()[: max(0, height - len(foot))], *foot][-height:]

    def _foot(self, width: int) -> list[Text]:
        if prompt := self._prompt:
            line = Text.assemble((prompt.label, "bold"), prompt.typed, (" ", "reverse"))
            if prompt.accept == self._follow:
                line.append(f" {self._link(prompt.typed) or ''}", "dim")
            return wrapped(line, width)
        return wrapped(self._message, width) if self._message else [Text(HINT, "dim")]

    def press(self, key: str) -> None:
        self._message = Text()
        try:
            if self._prompt:
                self._type(self._prompt, key)
            elif key in digits:
                self._prompt = _Prompt("Link: ", self._follow, key)
            elif lines := self._scrolled_by(key):
                self._view.scroll(lines)
            else:
                self._act(key)
        except PulpieError as error:
            self.tell(error, "bold red")
        except KeyboardInterrupt:
            self.tell("Stopped.")

    @property
    def _view(self) -> View:
        view = self._help or self._history.here.view
        view.resize(*self._room)
        return view

    @property
    def _room(self) -> tuple[int, int]:
        return self._size[0], max(1, self._size[1] - _BAR_LINES)

    def _view_of(self, markdown: str) -> View:
        return View(markdown, *self._room)

    def _scrolled_by(self, key: str) -> int:
        for down, up, lines in (
            (("j", "down", "enter"), ("k", "up"), 1),
            ((" ", "pagedown"), ("u", "pageup"), max(1, self._view.height - 1)),
            ((">", "G", "end"), ("<", "home"), sys.maxsize),
        ):
            if key in down or key in up:
                return lines if key in down else -lines
        return 0

    def _act(self, key: str) -> None:
        match key:
            case "q" | "?" | "h" | "escape" | "b" | "left" if self._help:
                self._help = None
            case "?" | "h":
                self._help = self._view_of(HELP)
            case "q":
                self.is_done = True
            case "b" | "left" | "backspace":
                self._move(-1, "There is no page before this one.")
            case "f" | "right":
                self._move(1, "There is no page after this one.")
            case "g":
                self._prompt = _Prompt("Go to: ", self._go)
            case "/":
                self._prompt = _Prompt("Find: ", lambda text: self.tell(self._view.find(text)))
            case "n" | "N":
                self.tell(self._view.find_next(1 if key == "n" else -1))
            case "s":
                path, status = self._session.save(self._history.here.visit)
                self.tell(f"Saved as {short_path(path)} ({status}).", "green")

    def _type(self, prompt: _Prompt, key: str) -> None:
        if key in ("enter", "escape") or (key == "backspace" and not prompt.typed):
            self._prompt = None
            if key == "enter" and prompt.typed.strip():
                prompt.accept(prompt.typed.strip())
        elif key in ("backspace", "clear"):
            prompt.typed = prompt.typed[:-1] if key == "backspace" else ""
        elif len(key) == 1:
            prompt.typed += key

    def _move(self, step: int, otherwise: str) -> None:
        self._help = None
        if not self._history.move(step):
            self.tell(otherwise)

    def _link(self, number: str) -> str | None:
        return {str(at): link for at, link in enumerate(self._view.links, 1)}.get(number)

    def _follow(self, number: str) -> None:
        if (link := self._link(number)) is None:
            has = counted(len(self._view.links), "link")
            raise BadInput(f"There is no link {number}.", remedy=f"This page has {has}.")
        self._open(link)

    def _go(self, typed: str) -> None:
        is_whole = _HAS_SCHEME.match(typed) or typed.startswith(("/", "#", "./", "../"))
        self._open(typed if is_whole else f"https://{typed}")

    def _open(self, address: str) -> None:
        here = self._history.here
        page, mark, fragment = address.partition("#")
        # A fragment that is not here may be the route of an app, which only a fetch can show.
        is_here = page in ("", here.visit.source) and not fragment.startswith(("/", "!"))
        if mark and is_here:
            place = self._place(here.visit, copy(here.view), fragment)
        else:
            url = _web_url(here.visit.source, address)
            self.tell(f"Loading {as_typed(url)} (Ctrl-C to stop)")
            self.on_wait()
            self.tell("")
            visit = self._session.visit(url)
            place = self._place(visit, self._view_of(visit.body.text), fragment)
        self._help = None
        self._history.add(place)

    def _place(self, visit: Visit, view: View, fragment: str) -> Place:
        if visit.warnings:
            self.tell(" ".join(visit.warnings), "yellow")
        if (line := view.line_of(fragment)) is None:
            self.tell(f"No heading here is #{fragment}.", "yellow")
        else:
            view.top = line
        return Place(visit, view)


def _web_url(base: str, address: str) -> Url:
    with suppress(ValueError):
        address = urljoin(base, address)
    if not address.lower().startswith(("http://", "https://")):
        raise BadInput(f"{address} is not a web page.", remedy="Only http and https open here.")
    return Url(address)
