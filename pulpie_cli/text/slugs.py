"""The ids that GitHub gives to headings."""

import re
import unicodedata

_DOUBTFUL = re.compile(r"[^\w\- ]")


def slug(text: str) -> str:
    """The id of a heading whose plain text is `text`, if it is the first of that name."""
    return _DOUBTFUL.sub(_keep_marks, text.lower()).replace(" ", "-")


def _keep_marks(match: re.Match[str]) -> str:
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
