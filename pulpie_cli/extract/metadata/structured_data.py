"""A page's JSON-LD: the things that it describes, and their properties as text."""

import json
import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from html import unescape
from typing import Any

from pulpie_cli.text.strings import one_line

Thing = Mapping[str, Any]

# Under other keys are things that the page only mentions, such as reviews and related articles.
_NESTING_KEYS = ("@graph", "mainEntity", "mainEntityOfPage", "itemReviewed")
_IN_PLACE_OF = {"name": ("givenName", "familyName"), "url": ("contentUrl",)}
_MOST_VALUES = 100  # References can multiply them.
_MOST_CHARS = 5_000
_TRAILING_COMMA = re.compile(r",(?=\s*+[]}])")
_DECODER = json.JSONDecoder(strict=False, parse_float=str, parse_int=str)  # 19.90 stays as it is
_ARTICLE = re.compile(r"Article$|Posting$|^(?:Report|Recipe|Review|Question|HowTo|PodcastEpisode)$")
_PAGE = re.compile(r"Page$|^(?:CreativeWork|Blog)$")


class LinkedData:
    def __init__(self, scripts: Iterable[str]) -> None:
        self._things = [thing for script in scripts for thing in _things_in(_decode(script))]
        self._by_id: dict[str, dict[str, Any]] = {}
        for thing in self._things:
            if isinstance(name := thing.get("@id"), str):
                self._by_id.setdefault(name, {}).update(thing)
        self.articles = self.of_type(_ARTICLE)
        self.works = self.articles + self.of_type(_PAGE)
        """What may stand for the page itself, best first."""

    def of_type(self, pattern: re.Pattern[str]) -> list[Thing]:
        return [thing for thing in self._things if any(map(pattern.search, _types(thing)))]

    def values(self, thing: Thing, key: str) -> list[Any]:
        """Each value of a property, with references to other things followed."""
        return [
            ChainMap(value, self._by_id.get(str(value.get("@id")), {}))
            if isinstance(value, dict)
            else value
            for value in _as_list(thing.get(key))[:_MOST_VALUES]
        ]

    def texts(self, things: Iterable[Thing], key: str, inner: str = "name") -> list[str]:
        """The property of the first thing to have it. A thing as a value gives its `inner`."""
        for thing in things:
            if texts := list(filter(None, (_text(v, inner) for v in self.values(thing, key)))):
                return texts
        return []


def _decode(script: str) -> Any:
    """What comes before and after the JSON, such as a CDATA mark, is passed over."""
    start = min((at for at in (script.find("{"), script.find("[{")) if at >= 0), default=0)
    if script[:start].strip() == "[":
        start = script.index("[")
    for mend in (False, True):
        try:
            text = script[start:]
            return _DECODER.raw_decode(_TRAILING_COMMA.sub("", text) if mend else text)[0]
        except (ValueError, RecursionError):
            continue
    return None


def _things_in(data: Any) -> Iterator[Thing]:
    pending = [data]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, dict):
            yield value
            pending += (value[key] for key in _NESTING_KEYS if key in value)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _types(thing: Thing) -> Iterator[str]:
    """Without their vocabulary, as in `schema:Article` or a whole address."""
    written = (name for name in _as_list(thing.get("@type")) if isinstance(name, str))
    return (name.rpartition("/")[2].rpartition(":")[2] for name in written)


def _text(value: Any, inner: str) -> str:
    if isinstance(value, Mapping):
        if said := _as_list(value.get(inner) or value.get("@value")):
            value = said[0]
        else:
            parts = (value.get(key) for key in _IN_PLACE_OF.get(inner, ()))
            value = " ".join(part for part in parts if isinstance(part, str))
    return one_line(unescape(value[:_MOST_CHARS])) if isinstance(value, str) else ""
