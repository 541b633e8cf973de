"""Search hits as text: plain when piped, else with the matches picked out."""

from collections.abc import Sequence

from pulpie_cli.cli import output
from pulpie_cli.cli.output import short_path
from pulpie_cli.commands.grep import Hit
from pulpie_cli.search.query import parse
from pulpie_cli.search.snippets import matches, snippet
from pulpie_cli.text.strings import strip_controls

_PARTIAL = " (partial match)"
_INDENT = 4


def write_plain(hits: Sequence[Hit]) -> None:
    """Each passage whole, under its place, so that a program or an agent need open no file."""
    blocks = []
    for hit in hits:
        place = f"{hit.path}:{hit.line}: {hit.heading or hit.title}{_PARTIAL * hit.partial}"
        blocks.append("\n".join([*filter(None, [place, hit.source]), "", hit.text, ""]))
    output.write("\n--\n".join(blocks))


def show(hits: Sequence[Hit], text: str) -> None:
    """The lines of each passage that match best, so that the hits fit on a screen."""
    from rich.padding import Padding
    from rich.text import Text

    console, query = output.console(), parse(text)

    def marked(line: str, style: str = "") -> Text:
        shown = Text(strip_controls(line), style)
        for start, end, _ in matches(shown.plain, query):
            shown.stylize("bold red", start, end)
        return shown

    for number, hit in enumerate(hits):
        heading = marked(hit.heading or hit.title, "bold").append(_PARTIAL * hit.partial, "yellow")
        place = Text.assemble((short_path(hit.path), "magenta"), ":", (str(hit.line), "green"))
        if number:
            console.print()
        console.print(heading)
        # Unwrapped, so that the terminal can follow them.
        console.print(place, soft_wrap=True)
        if hit.source:
            console.print(Text(strip_controls(hit.source), "dim"), soft_wrap=True)
        for line in snippet(hit.text, hit.heading, query):
            console.print(Padding(marked(line), (0, 0, 0, _INDENT), expand=False))
