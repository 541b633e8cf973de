"""The numbers that Word shows beside list items and headings. A file holds only their rules."""

import re
from typing import NamedTuple

from pulpie_cli.readers.common.elements import Element, number_of, value_of
from pulpie_cli.readers.office.blocks import DEEPEST_ITEM
from pulpie_cli.readers.office.docx_styles import Role
from pulpie_cli.readers.office.numerals import LONGEST_LABEL, numeral

_PLACE = re.compile(r"%([1-9])")
_FORMATS = {
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
    "decimalZero": "01",
    "none": "",
}


class Marker(NamedTuple):
    level: int
    number: int | None
    """None for a bullet."""
    label: str
    """As shown, such as `2.1` or `Article IV`; empty for a paragraph that continues an item."""


class _Level(NamedTuple):
    format: str
    pattern: str
    start: int
    style: str


class Numbering:
    """Ask for the marker of each paragraph once, in order."""

    def __init__(self, root: Element) -> None:
        abstracts = root.findall("{*}abstractNum")
        linked = {value_of(each.find("{*}styleLink")): each for each in abstracts}
        linked.pop("", None)
        self._schemes = {
            value_of(each, "abstractNumId"): _levels(
                linked.get(value_of(each.find("{*}numStyleLink")), each)
            )
            for each in abstracts
        }
        self._lists: dict[str, tuple[str, dict[int, _Level]]] = {}
        self._restarts: dict[tuple[str, int], int] = {}
        for node in root.iterfind("{*}num"):
            name, scheme = value_of(node, "numId"), value_of(node.find("{*}abstractNumId"))
            self._lists[name] = scheme, self._schemes.get(scheme, {}) | _levels(node)
            for start in node.iterfind("{*}lvlOverride/{*}startOverride"):
                self._restarts[name, number_of(start.getparent(), "ilvl")] = number_of(start)
        # Lists of one scheme share their counts, unless one restarts.
        self._counts: dict[str, dict[int, int]] = {}

    def marker(self, role: Role) -> Marker | None:
        scheme, levels = self._lists.get(role.list_id, ("", {}))
        depth = role.list_level
        if depth is None:
            depth = next((n for n, each in levels.items() if each.style == role.style != ""), 0)
        if depth not in levels:
            return None
        level, counts = levels[depth], self._counts.setdefault(scheme, {})
        if level.format in ("bullet", "none") and not level.pattern.strip():
            return Marker(depth, None, "")
        following = counts.get(depth, level.start - 1) + 1
        counts[depth] = self._restarts.pop((role.list_id, depth), following)
        for deeper in range(depth + 1, DEEPEST_ITEM + 1):
            counts.pop(deeper, None)
        if level.format == "bullet":
            return Marker(depth, None, level.pattern)

        def written(place: re.Match[str]) -> str:
            outer = levels.get(index := int(place[1]) - 1, level)
            return numeral(counts.setdefault(index, outer.start), _FORMATS.get(outer.format, "1"))

        return Marker(depth, counts[depth], _PLACE.sub(written, level.pattern))


def _levels(holder: Element) -> dict[int, _Level]:
    return {
        number_of(level, "ilvl"): _Level(
            value_of(level.find(".//{*}numFmt")),
            value_of(level.find("{*}lvlText"))[:LONGEST_LABEL],
            number_of(level.find("{*}start"), default=1),
            value_of(level.find("{*}pStyle")),
        )
        for level in holder.iterfind(".//{*}lvl")
        if 0 <= number_of(level, "ilvl") <= DEEPEST_ITEM
    }
