"""Links that a site can make up for ever: calendars, parameters and paths that keep growing."""

import re
from collections import Counter

from pulpie_cli.web.page_keys import split_url

_MAX_URL_CHARS = 1000
_MAX_SEGMENTS = 20
_MAX_REPEATS = 3
_MAX_PARAMETERS = 8
# Longer than any book that has only "next" links.
_MAX_DEPTH = 500
# How many pages of one family may lead to more of that family, and to nothing else.
_MAX_NUMBERED_PARENTS = 40
_MAX_NAMED_PARENTS = 300

_MONTH = r"(0?[1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"(?<![^/_-])[12]\d{{3}}[/_-]{_MONTH}([/_-]\d\d?)?(?=/?$|\.\w+$)", re.IGNORECASE
)
_IN_CALENDAR = re.compile(r"/(cal|calendars?|agenda)/.*\d", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d+")

ENDLESS = "It looks like one of an endless series. To follow it, use --allow-endless."


class Traps:
    def __init__(self) -> None:
        self._parents: Counter[str] = Counter()

    def among(self, links: list[str], parent: str, depth: int) -> set[str]:
        """Which to leave out of the new links on the page `parent`."""
        trapped = {url for url in links if depth > _MAX_DEPTH or _is_overgrown(url)}
        family = _family(parent)
        # A page of a series that leads to ordinary pages is a list of them, and worth following.
        if not family or not links or not all(map(_family, links)):
            return trapped
        self._parents[family] += 1
        is_numbered = all(_NUMBER.search(split_url(url)[2] or url) for url in links)
        most = _MAX_NUMBERED_PARENTS if is_numbered else _MAX_NAMED_PARENTS
        return set(links) if self._parents[family] > most else trapped


def _is_overgrown(url: str) -> bool:
    _, path, query = split_url(url)
    segments = Counter(segment for segment in path.split("/") if not segment.isdigit() and segment)
    return (
        len(url) > _MAX_URL_CHARS
        or path.count("/") > _MAX_SEGMENTS
        or query.count("&") >= _MAX_PARAMETERS
        or max(segments.values(), default=0) > _MAX_REPEATS
    )


def _family(url: str) -> str:
    """What the URLs of a series share; nothing for one with neither a date nor a query."""
    _, path, query = split_url(url)
    undated = _DATE.sub("0", path)
    is_dated = undated != path or _IN_CALENDAR.search(path)
    return _NUMBER.sub("0", undated) if query or is_dated else ""
