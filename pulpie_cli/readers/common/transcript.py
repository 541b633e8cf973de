"""Timed lines of speech as paragraphs, each under the time at which it starts."""

from collections.abc import Iterable
from html import escape
from typing import NamedTuple

from pulpie_cli.html.fragments import link_html
from pulpie_cli.text.strings import one_line

# A paragraph ends with a sentence once it is this long. Automatic captions may have no stops.
_PARAGRAPH_SECONDS = 30
_LONGEST_PARAGRAPH_SECONDS = 45
_SENTENCE_ENDS = tuple('.?!…。？！"”')


class Cue(NamedTuple):
    second: int
    text: str


def transcript_html(cues: Iterable[Cue], seek_url: str = "") -> str:
    """With a `seek_url`, to which the second is appended, each time is a link."""
    paragraphs: list[tuple[int, list[str]]] = []
    for second, written in cues:
        if not (text := one_line(written)):
            continue
        if not paragraphs or _is_over(*paragraphs[-1], second):
            paragraphs.append((second, []))
        paragraphs[-1][1].append(text)
    return "".join(
        f"<p>{_stamp(start, seek_url)} {escape(' '.join(lines))}</p>" for start, lines in paragraphs
    )


def _is_over(start: int, lines: list[str], now: int) -> bool:
    at_stop = lines[-1].endswith(_SENTENCE_ENDS)
    return now - start >= (_PARAGRAPH_SECONDS if at_stop else _LONGEST_PARAGRAPH_SECONDS)


def _stamp(second: int, seek_url: str) -> str:
    return (
        link_html(f"{seek_url}{second}", clock(second)) if seek_url else f"<b>{clock(second)}</b>"
    )


def clock(seconds: int) -> str:
    """`4:05`, `1:02:03`."""
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
