"""Compute the ids that GitHub gives to headings."""

import re
import unicodedata

_NON_WORD = re.compile(r"[^\w\- ]")


def slug(text: str) -> str:
    """Return the id of the first heading whose plain text is `text`."""
    return _NON_WORD.sub(_keep_combining_mark, text.lower()).replace(" ", "-")


def _keep_combining_mark(match: re.Match[str]) -> str:
    # Accents and vowel signs are parts of words, though not of \w.
    return match[0] if unicodedata.category(match[0]).startswith("M") else ""


class Slugger:
    """Gives the headings of one page their ids, in order: a repeat ends in -1, -2 and so on."""

    def __init__(self) -> None:
        self._repeats: dict[str, int] = {}

    def __call__(self, text: str) -> str:
        name = first = slug(text)
        while name in self._repeats:
            self._repeats[first] += 1
            name = f"{first}-{self._repeats[first]}"
        self._repeats[name] = 0
        return name
