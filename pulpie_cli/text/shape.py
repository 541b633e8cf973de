"""What the user wants left out of the Markdown, whoever wrote it."""

from dataclasses import dataclass, field

from pulpie_cli.text.delimiters import is_all_bold
from pulpie_cli.text.strings import counted

_SHORTEST_REPEAT = 20  # bytes; "Yes." may well answer two questions


@dataclass(frozen=True, slots=True, kw_only=True)
class Shape:
    no_links: bool = False
    no_images: bool = False
    dedupe: bool = False
    most_rows: int | None = None
    """Of a table, below its header."""


WHOLE = Shape()


@dataclass(slots=True)
class Repeats:
    _seen: set[str] = field(default_factory=set)

    def is_repeat(self, paragraph: str) -> bool:
        """Whether this paragraph was asked about before. A label is never a repeat."""
        text = " ".join(paragraph.split())
        if is_all_bold(text) or text.endswith((":", "：")) or len(text.encode()) < _SHORTEST_REPEAT:
            return False
        was_seen = text in self._seen
        self._seen.add(text)
        return was_seen


def rows_note(left_out: int) -> str:
    return f"*{counted(left_out, 'more row')} not shown; `--detail readable` gives all.*"
