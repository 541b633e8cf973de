"""The order in which a site presents its pages."""

import html
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urljoin

from pulpie_cli.core.document import Resource
from pulpie_cli.sources.crawl.scope import folder_of
from pulpie_cli.web.page_keys import normalize_url

_HEAD_BYTES = 32_000
_NEXT = re.compile(rb"""<link\s(?=[^<>]*\brel=["']?next\b)[^<>]*\bhref=["']?([^"'\s<>]+)""")


def declared_next(resource: Resource) -> str:
    """The URL in the page's `<link rel="next">`, which books and manuals have; else nothing."""
    if found := _NEXT.search(resource.body, 0, _HEAD_BYTES):
        with suppress(ValueError):
            return normalize_url(urljoin(resource.url, html.unescape(found[1].decode())))
    return ""


class _Claim(NamedTuple):
    strength: float
    parent: str
    place: int


class Navigation:
    """Pages that declare their next one stay in that order. Any other follows the page that
    introduces it: the start page if that links to it, else the nearest page above it that does,
    else the first page that was seen to."""

    def __init__(self) -> None:
        self._claims: dict[str, _Claim] = {}
        self._following: dict[str, str] = {}
        self._start = ""

    def note(self, key: str, url: str, links: Sequence[str], following: str) -> None:
        """Note the links of the page `key` at `url`. The start page comes first."""
        self._start = self._start or key
        if following:
            self._following.setdefault(key, following)
        folder, claims = folder_of(url), self._claims
        for place, link in enumerate(links):
            strength = math.inf if key == self._start else len(folder) * link.startswith(folder)
            if link != url and (link not in claims or claims[link].strength < strength):
                claims[link] = _Claim(strength, key, place)

    def order(self, keys: Iterable[str], page_at: Callable[[str], str]) -> list[str]:
        """`keys` in reading order. `page_at` gives the key of the page that a link reaches."""
        wanted = set(keys)
        children, series = self._children(page_at), self._series(page_at)
        ordered: dict[str, None] = {}
        stack = [*sorted(wanted, reverse=True), self._start]
        while stack:
            if (key := stack.pop()) not in ordered:
                members = series.get(key, [key])
                ordered.update(dict.fromkeys([key, *members] if key == self._start else members))
                stack += reversed([child for member in members for child in children[member]])
        return [key for key in ordered if key in wanted]

    def _children(self, page_at: Callable[[str], str]) -> dict[str, list[str]]:
        best: dict[str, _Claim] = {}
        for link, claim in self._claims.items():
            key = page_at(link)
            if key != claim.parent and (key not in best or best[key].strength < claim.strength):
                best[key] = claim
        children = defaultdict(list)
        for key in sorted(best, key=lambda key: best[key].place):
            children[best[key].parent].append(key)
        return children

    def _series(self, page_at: Callable[[str], str]) -> dict[str, list[str]]:
        """For each page that is in one, its whole run of next pages."""
        following = {key: page_at(link) for key, link in self._following.items()}
        followers = set(following.values())
        series: dict[str, list[str]] = {}
        for key in sorted(following, key=lambda key: key in followers):
            members: list[str] = []
            while key and key not in series:
                series[key] = members
                members.append(key)
                key = following.get(key, "")
        return series


def merged(earlier: Iterable[str], present: Sequence[str]) -> list[str]:
    """The `earlier` order, with each newcomer after the page that it follows at `present`."""
    followers: dict[str, list[str]] = {"": [], **{name: [name] for name in earlier}}
    last = ""
    for name in present:
        if name in followers:
            last = name
        else:
            followers[last].append(name)
    return [name for names in followers.values() for name in names]
