"""Tell a real change to a page from noise, such as a session id, a random id or a page's age."""

import re
from collections.abc import Callable
from time import sleep

from pulpie_cli.text.fences import spans_outside_fences

_TOKEN = re.compile(r"""[^\s()\[\]<>"'?&=#/|]++|.""")
_CLOCK_TIME = re.compile(r"\d:\d\d:\d\d|\b1\d{9}\b")
# Two requests within one second would show the same time.
_CLOCK_TICK_SECONDS = 1.0
# A rotating tip or quote is short. If a longer line differs all through, the page has changed.
_MAX_NOISY_LINE_CHARS = 400

# An age changes too slowly for a second request to show it, so it is known by its wording.
_AMOUNT = r"(?:\d+|an?|one|few|eine[mr]?|une?|un[ao']?|uma?)\s?[^\W\d]+"
_AGE = re.compile(
    rf"\b(?:(?:about|over|almost|less than|a) )*{_AMOUNT}"
    r" (?:ago|fa|geleden|temu|назад|тому|önce|sedan|siden|atrás)\b"
    rf"|\b(?:vor|il y a|hace|há|před) {_AMOUNT}"
    r"|\d+ ?(?:秒|分钟|分鐘|分|小时|小時|時間|天|日|周|週間|个月|か月|年|분|시간|일) ?[前전]"
    r"|\b(?:just now|yesterday|last (?:week|month|year))\b",
    re.IGNORECASE,
)
_MAX_STAMP_CHARS = 300
_MAX_WORDS_BESIDE_AGE = 4
_SENTENCE = re.compile(r"[^.!?。]+[.!?。]?")
_LINK_DESTINATION = re.compile(r"\]\([^)\s]*+\)")
_IMAGE_VERSION = re.compile(
    r"(\.(?:png|jpe?g|gif|svg|webp|avif)\?(?:(?:v|t|ts|ver|cb|_)=)?)[\w.-]++(?=\))", re.IGNORECASE
)


def differs_only_in_noise(saved: str, fetched: str, fetch_again: Callable[[], str | None]) -> bool:
    """Tell whether `fetched` says the same as the `saved` Markdown.

    Whatever differs between two requests made just now is noise. `fetch_again` makes the second,
    and is called only if noise could explain the difference.
    """
    if saved.count("\n") != fetched.count("\n"):
        return False
    old, new = _comparable_lines(saved), _comparable_lines(fetched)
    changed = [number for number, line in enumerate(new) if line != old[number]]
    if not changed:
        return True
    if any(old[number].count(".md") != new[number].count(".md") for number in changed):
        return False  # A link has become relative or absolute, as a page has come or gone.
    if all(_CLOCK_TIME.search(old[number]) for number in changed):
        sleep(_CLOCK_TICK_SECONDS)
    again = _comparable_lines(fetch_again() or "")
    return len(again) == len(new) and all(
        _is_noise(old[number], new[number], again[number]) for number in changed
    )


def _is_noise(old: str, new: str, again: str) -> bool:
    """Tell whether a line differs from the `old` one only where it differs between requests."""
    if new == again:
        return False
    tokens = [_TOKEN.findall(line) for line in (old, new, again)]
    is_short = max(len(old), len(new)) <= _MAX_NOISY_LINE_CHARS
    if len(tokens[1]) != len(tokens[2]):
        return is_short
    noisy = {at for at, pair in enumerate(zip(*tokens[1:], strict=True)) if pair[0] != pair[1]}
    if is_short and any(_CLOCK_TIME.search(tokens[1][at]) for at in noisy):
        return True  # The date beside a running clock is noise too.
    if len(tokens[0]) != len(tokens[1]):
        return is_short and 2 * len(noisy) >= len(new.split())
    return all(a == b or at in noisy for at, (a, b) in enumerate(zip(*tokens[:2], strict=True)))


def _comparable_lines(markdown: str) -> list[str]:
    """Split Markdown into lines, with ages and the versions of images masked outside code."""
    pieces, done = [], 0
    for start, end in spans_outside_fences(markdown):
        lines = _IMAGE_VERSION.sub(r"\1", markdown[start:end]).split("\n")
        pieces += [markdown[done:start], "\n".join(map(_mask_ages, lines))]
        done = end
    return "".join(pieces).split("\n")


def _mask_ages(line: str) -> str:
    if len(line) > _MAX_STAMP_CHARS or not _AGE.search(line):
        return line
    return _SENTENCE.sub(lambda sentence: _mask_stamp(sentence[0]), line)


def _mask_stamp(sentence: str) -> str:
    """Mask the age in "Updated 5 minutes ago", but not one that a full sentence talks about."""
    masked = _AGE.sub("\0", sentence)
    is_prose = sentence.endswith((".", "!", "?", "。")) and (
        len(re.findall(r"\w+", _LINK_DESTINATION.sub("", masked))) > _MAX_WORDS_BESIDE_AGE
    )
    return sentence if is_prose else masked
