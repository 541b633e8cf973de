"""Showing Markdown to a person."""

import io
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from rich.console import Console
from rich.text import Text

from pulpie_cli.cli import output
from pulpie_cli.cli.terminal.pager import find_pager, page
from pulpie_cli.cli.terminal.typesetter import Typesetter
from pulpie_cli.text.blocks import parse_markdown

_LINES_AT_ONCE = 100


def show(markdown: str, *, paged: bool = True) -> None:
    """Styled, and through the pager if it is longer than the screen."""
    console = terminal()
    pager = find_pager() if paged and not console.is_dumb_terminal else None
    lines = styled(markdown, console.width, clickable=pager is None or pager.shows_links)
    first = list(islice(lines, console.height))
    batches = _batches(chain(first, lines))
    if pager and len(first) == console.height:
        page(pager, (_with_codes(console, batch) for batch in batches))
    else:
        for batch in batches:
            console.print(batch, soft_wrap=True)


def terminal() -> Console:
    """One that shows a question mark for a character that its encoding lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    return output.console()


def styled(markdown: str, width: int, *, clickable: bool = False) -> Iterator[Text]:
    """The page, then the address of each of its links."""
    typesetter = Typesetter(width, clickable=clickable)
    yield from typesetter.lines(parse_markdown(markdown))
    for number, address in enumerate(typesetter.links.addresses, 1):
        if number == 1:
            yield Text()
        # Left for the terminal to wrap, so that it can still be copied whole.
        yield Text(f"[{number}] {address}", "dim")


def _batches(lines: Iterable[Text]) -> Iterator[Text]:
    lines = iter(lines)
    while batch := list(islice(lines, _LINES_AT_ONCE)):
        yield Text("\n").join(batch)


def _with_codes(console: Console, text: Text) -> str:
    with console.capture() as captured:
        console.print(text, soft_wrap=True)
    return captured.get()
