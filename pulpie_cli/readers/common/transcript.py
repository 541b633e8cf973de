"""Group timed lines of speech into paragraphs, each with its start time."""

from collections.abc import Iterable
from html import escape
from typing import NamedTuple

from pulpie_cli.html.fragments import link_html
from pulpie_cli.text.strings import one_line

# A paragraph ends at the first sentence end after the minimum. The maximum is for automatic
# captions, which may have no punctuation.
_MIN_PARAGRAPH_SECONDS = 30
_MAX_PARAGRAPH_SECONDS = 45
_SENTENCE_ENDS = tuple('.?!…。？！"”')


class Cue(NamedTuple):
    """A line of speech and the second at which it starts."""

    second: int
    text: str


def transcript_html(cues: Iterable[Cue], seek_url: str = "") -> str:
    """Return the paragraphs. With `seek_url`, each time links to that URL plus its second."""
    paragraphs: list[tuple[int, list[str]]] = []
    for second, cue_text in cues:
        if not (text := one_line(cue_text)):
            continue
        if not paragraphs or _is_paragraph_complete(*paragraphs[-1], second):
            paragraphs.append((second, []))
        paragraphs[-1][1].append(text)
    return "".join(
        f"<p>{_timestamp_html(start, seek_url)} {escape(' '.join(lines))}</p>"
        for start, lines in paragraphs
    )


def _is_paragraph_complete(start: int, lines: list[str], now: int) -> bool:
    ends_sentence = lines[-1].endswith(_SENTENCE_ENDS)
    return now - start >= (_MIN_PARAGRAPH_SECONDS if ends_sentence else _MAX_PARAGRAPH_SECONDS)


def _timestamp_html(second: int, seek_url: str) -> str:
    timestamp = format_duration(second)
    return link_html(f"{seek_url}{second}", timestamp) if seek_url else f"<b>{timestamp}</b>"


def format_duration(seconds: int) -> str:
    """Format `seconds` as `4:05` or `1:02:03`."""
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
