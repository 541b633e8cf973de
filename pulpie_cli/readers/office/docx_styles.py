"""What Word's styles make of a paragraph or a run: a heading, code, emphasis."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pulpie_cli.readers.common.elements import FALSE, Element, number_of, tag_of, value_of
from pulpie_cli.readers.office.blocks import (
    HIDDEN,
    LONGEST_LINEAGE,
    Kind,
    is_code_font,
    kind_of_style,
)

_HEADING = re.compile(r"heading ?([1-9])", re.IGNORECASE)
# Each of these is a list of its own in the file, and only its indent shows that it is nested.
_LIST = re.compile(r"list (?:bullet|number|(continue))(?: ([2-5]))?", re.IGNORECASE)
_BODY_LEVEL = 9
_CODE_STYLE = re.compile(r"\b(code|verbatim|source text|typewriter|keyboard)\b", re.IGNORECASE)
_SWITCHES = {"b": "b", "i": "i", "strike": "s", "dstrike": "s", "vanish": HIDDEN}
_ORDER = (HIDDEN, "b", "i", "s", "sup", "sub", "code")


class Role(NamedTuple):
    kind: Kind
    level: int
    list_id: str
    list_level: int | None
    style: str


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {value_of(style, "styleId"): style for style in root.iterfind("{*}style")}
        self._roles: dict[str, Role] = {}
        self._looks: dict[str, dict[str, bool]] = {}

    def role(self, properties: Element | None) -> Role:
        """Of the paragraph that has these properties."""
        name = value_of(properties.find("{*}pStyle")) if properties is not None else ""
        if name not in self._roles:
            self._roles[name] = self._role_of_style(name)
        return _overridden(self._roles[name], properties)

    def tags(self, properties: Element | None) -> tuple[str, ...]:
        """The HTML tags for the run that has these properties."""
        if properties is None:
            return ()
        name = value_of(properties.find("{*}rStyle"))
        if name not in self._looks:
            self._looks[name] = {}
            for style_name, style in self._lineage(name):
                self._looks[name] |= _look(style.find("{*}rPr"))
                if _CODE_STYLE.search(style_name):
                    self._looks[name]["code"] = True
        look = self._looks[name] | _look(properties)
        return tuple(tag for tag in _ORDER if look.get(tag))

    def _role_of_style(self, name: str) -> Role:
        role = Role(Kind.TEXT, 0, "", None, name)
        for style_name, style in self._lineage(name):
            role = _overridden(role, style.find("{*}pPr"))
            if heading := _HEADING.fullmatch(style_name):
                role = role._replace(kind=Kind.HEADING, level=int(heading[1]))
            elif listed := _LIST.fullmatch(style_name):
                list_kind = Kind.MORE_OF_ITEM if listed[1] else Kind.TEXT
                role = role._replace(kind=list_kind, level=int(listed[2] or 1) - 1)
            elif kind := kind_of_style(style_name):
                role = role._replace(kind=kind)
            elif role.kind is Kind.TITLE:  # A style that only borrows the title's looks.
                role = role._replace(kind=Kind.TEXT)
            elif role.kind is Kind.TEXT and name and _look(style.find("{*}rPr")).get("code"):
                role = role._replace(kind=Kind.CODE if style_name != "Normal" else Kind.TEXT)
        return role

    def _lineage(self, name: str) -> Iterator[tuple[str, Element]]:
        """A style and those that it is based on, the oldest first."""
        found: list[Element] = []
        while name in self._styles and len(found) < LONGEST_LINEAGE:
            found.append(self._styles[name])
            name = value_of(found[-1].find("{*}basedOn"))
        return ((value_of(style.find("{*}name")), style) for style in reversed(found))


def is_on(switch: Element | None) -> bool:
    return switch is not None and value_of(switch) not in FALSE


def _overridden(role: Role, properties: Element | None) -> Role:
    if properties is None:
        return role
    if (outline := properties.find("{*}outlineLvl")) is not None and role.kind is not Kind.TITLE:
        level = number_of(outline)
        if level < _BODY_LEVEL:
            role = role._replace(kind=Kind.HEADING, level=level + 1)
        elif role.kind is Kind.HEADING:
            role = role._replace(kind=Kind.TEXT, level=0)
    if (numbering := properties.find("{*}numPr")) is not None:
        if (level_of_list := numbering.find("{*}ilvl")) is not None:
            role = role._replace(list_level=number_of(level_of_list))
        role = role._replace(list_id=value_of(numbering.find("{*}numId")) or role.list_id)
    return role


def _look(properties: Element | None) -> dict[str, bool]:
    look = {}
    for node in properties if properties is not None else ():
        tag = tag_of(node)
        if tag in _SWITCHES and (tag != "dstrike" or is_on(node)):
            look[_SWITCHES[tag]] = is_on(node)
        elif tag == "vertAlign":
            look |= {"sup": value_of(node) == "superscript", "sub": value_of(node) == "subscript"}
        elif tag == "rFonts" and (font := value_of(node, "ascii")):
            look["code"] = is_code_font(font)
    return look
