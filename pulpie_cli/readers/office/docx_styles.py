"""Resolve Word's styles and numbering: headings, lists, code and emphasis."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pulpie_cli.readers.common.elements import Element, number_of, tag_of, value_of
from pulpie_cli.readers.office.blocks import (
    HIDDEN,
    MAX_LABEL_LENGTH,
    MAX_LIST_LEVEL,
    MAX_STYLE_DEPTH,
    ParagraphKind,
    classify_style,
    format_numeral,
    is_code_font,
)
from pulpie_cli.readers.office.ooxml import is_on

_HEADING = re.compile(r"heading ?([1-9])", re.IGNORECASE)
# Each of these styles is a separate list in the file, and only its indent shows that it is nested.
_LIST = re.compile(r"list (?:bullet|number|(continue))(?: ([2-5]))?", re.IGNORECASE)
_BODY_LEVEL = 9
_MAX_TINY_HALF_POINTS = 2  # Text of one point is a dotted line.
_CODE_STYLE = re.compile(r"\b(code|verbatim|source text|typewriter|keyboard)\b", re.IGNORECASE)
_TOGGLE_TAGS = {"b": "b", "i": "i", "strike": "s", "dstrike": "s", "vanish": HIDDEN}
_TAG_ORDER = (HIDDEN, "b", "i", "s", "sup", "sub", "code")
_LEVEL_PLACEHOLDER = re.compile(r"%([1-9])")
_NUMERAL_STYLES = {
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
    "decimalZero": "01",
    "none": "",
}


class ParagraphRole(NamedTuple):
    """What a paragraph's style and properties make it, and the list that it is in."""

    kind: ParagraphKind
    level: int
    list_id: str
    list_level: int | None
    style: str


class WordListMarker(NamedTuple):
    """The bullet or number before a paragraph."""

    level: int
    number: int | None
    """None for a bullet."""
    label: str
    """The marker as shown, such as `2.1`. Empty if the paragraph continues an item."""


class _NumberingLevel(NamedTuple):
    format: str
    pattern: str
    start: int
    style: str


class WordStyles:
    """The styles of one document, with their inheritance resolved on demand."""

    def __init__(self, root: Element) -> None:
        self._styles = {value_of(style, "styleId"): style for style in root.iterfind("{*}style")}
        self._roles: dict[str, ParagraphRole] = {}
        self._formats: dict[str, dict[str, bool]] = {}

    def paragraph_role(self, properties: Element | None) -> ParagraphRole:
        """Return the role of the paragraph that has these properties."""
        name = value_of(properties.find("{*}pStyle")) if properties is not None else ""
        if name not in self._roles:
            self._roles[name] = self._resolve_role(name)
        return _apply_properties(self._roles[name], properties)

    def tags(self, properties: Element | None) -> tuple[str, ...]:
        """Return the HTML tags for the run that has these properties."""
        if properties is None:
            return ()
        name = value_of(properties.find("{*}rStyle"))
        if name not in self._formats:
            self._formats[name] = {}
            for style_name, style in self._inheritance_chain(name):
                self._formats[name] |= _read_formatting(style.find("{*}rPr"))
                if _CODE_STYLE.search(style_name):
                    self._formats[name]["code"] = True
        formatting = self._formats[name] | _read_formatting(properties)
        return tuple(tag for tag in _TAG_ORDER if formatting.get(tag))

    def name_of(self, style_id: str) -> str:
        """Return a style's name, which for a built-in style is English in every edition of Word."""
        style = self._styles.get(style_id)
        return style_id if style is None else value_of(style.find("{*}name"))

    def _resolve_role(self, name: str) -> ParagraphRole:
        role = ParagraphRole(ParagraphKind.TEXT, 0, "", None, name)
        for style_name, style in self._inheritance_chain(name):
            role = _apply_properties(role, style.find("{*}pPr"))
            if heading := _HEADING.fullmatch(style_name):
                role = role._replace(kind=ParagraphKind.HEADING, level=int(heading[1]))
            elif list_style := _LIST.fullmatch(style_name):
                list_kind = ParagraphKind.ITEM_CONTINUATION if list_style[1] else ParagraphKind.TEXT
                role = role._replace(kind=list_kind, level=int(list_style[2] or 1) - 1)
            elif kind := classify_style(style_name):
                role = role._replace(kind=kind)
            elif role.kind is ParagraphKind.TITLE:  # A style that only inherits the title's look.
                role = role._replace(kind=ParagraphKind.TEXT)
            elif role.kind is ParagraphKind.TEXT and name and style_name != "Normal":
                is_monospaced = _read_formatting(style.find("{*}rPr")).get("code")
                role = role._replace(kind=ParagraphKind.CODE) if is_monospaced else role
        return role

    def _inheritance_chain(self, name: str) -> Iterator[tuple[str, Element]]:
        """Return a style and those that it is based on, the base first."""
        found: list[Element] = []
        while name in self._styles and len(found) < MAX_STYLE_DEPTH:
            found.append(self._styles[name])
            name = value_of(found[-1].find("{*}basedOn"))
        return ((value_of(style.find("{*}name")), style) for style in reversed(found))


def _apply_properties(role: ParagraphRole, properties: Element | None) -> ParagraphRole:
    """Return a role with the outline level and numbering that `properties` set."""
    if properties is None:
        return role
    outline = properties.find("{*}outlineLvl")
    if outline is not None and role.kind is not ParagraphKind.TITLE:
        level = number_of(outline)
        if level < _BODY_LEVEL:
            role = role._replace(kind=ParagraphKind.HEADING, level=level + 1)
        elif role.kind is ParagraphKind.HEADING:
            role = role._replace(kind=ParagraphKind.TEXT, level=0)
    if (numbering := properties.find("{*}numPr")) is not None:
        if (list_level := numbering.find("{*}ilvl")) is not None:
            role = role._replace(list_level=number_of(list_level))
        role = role._replace(list_id=value_of(numbering.find("{*}numId")) or role.list_id)
    return role


def _read_formatting(properties: Element | None) -> dict[str, bool]:
    """Return the HTML tags that a run's properties turn on or off."""
    formatting = {}
    for node in properties if properties is not None else ():
        tag = tag_of(node)
        if tag in _TOGGLE_TAGS and (tag != "dstrike" or is_on(node)):
            formatting[_TOGGLE_TAGS[tag]] = is_on(node)
        elif tag == "sz" and 0 < number_of(node) <= _MAX_TINY_HALF_POINTS:
            formatting[HIDDEN] = True
        elif tag == "vertAlign":
            formatting |= {
                "sup": value_of(node) == "superscript",
                "sub": value_of(node) == "subscript",
            }
        elif tag == "rFonts" and (font := value_of(node, "ascii")):
            formatting["code"] = is_code_font(font)
    return formatting


class WordNumbering:
    """Computes the numbers beside list items and headings, as a file stores only their rules."""

    def __init__(self, root: Element) -> None:
        abstracts = root.findall("{*}abstractNum")
        linked = {value_of(abstract.find("{*}styleLink")): abstract for abstract in abstracts}
        linked.pop("", None)
        self._schemes = {
            value_of(abstract, "abstractNumId"): _read_levels(
                linked.get(value_of(abstract.find("{*}numStyleLink")), abstract)
            )
            for abstract in abstracts
        }
        self._lists: dict[str, tuple[str, dict[int, _NumberingLevel]]] = {}
        self._restarts: dict[tuple[str, int], int] = {}
        for node in root.iterfind("{*}num"):
            name, scheme = value_of(node, "numId"), value_of(node.find("{*}abstractNumId"))
            self._lists[name] = scheme, self._schemes.get(scheme, {}) | _read_levels(node)
            for start in node.iterfind("{*}lvlOverride/{*}startOverride"):
                self._restarts[name, number_of(start.getparent(), "ilvl")] = number_of(start)
        # Lists of one scheme share their counts, unless one restarts.
        self._counts: dict[str, dict[int, int]] = {}

    def next_marker(self, role: ParagraphRole) -> WordListMarker | None:
        """Count a paragraph and return its marker. Call this once for each paragraph, in order."""
        scheme, levels = self._lists.get(role.list_id, ("", {}))
        depth = role.list_level
        if depth is None:
            linked = (index for index, level in levels.items() if level.style == role.style != "")
            depth = next(linked, 0)
        if depth not in levels:
            return None
        level, counts = levels[depth], self._counts.setdefault(scheme, {})
        if level.format in ("bullet", "none") and not level.pattern.strip():
            return WordListMarker(depth, None, "")
        following = counts.get(depth, level.start - 1) + 1
        counts[depth] = self._restarts.pop((role.list_id, depth), following)
        for deeper in range(depth + 1, MAX_LIST_LEVEL + 1):
            counts.pop(deeper, None)
        if level.format == "bullet":
            return WordListMarker(depth, None, level.pattern)

        def format_level(placeholder: re.Match[str]) -> str:
            outer = levels.get(index := int(placeholder[1]) - 1, level)
            number = counts.setdefault(index, outer.start)
            return format_numeral(number, _NUMERAL_STYLES.get(outer.format, "1"))

        label = _LEVEL_PLACEHOLDER.sub(format_level, level.pattern)
        return WordListMarker(depth, counts[depth], label)


def _read_levels(parent: Element) -> dict[int, _NumberingLevel]:
    return {
        number_of(level, "ilvl"): _NumberingLevel(
            value_of(level.find(".//{*}numFmt")),
            value_of(level.find("{*}lvlText"))[:MAX_LABEL_LENGTH],
            number_of(level.find("{*}start"), default=1),
            value_of(level.find("{*}pStyle")),
        )
        for level in parent.iterfind(".//{*}lvl")
        if 0 <= number_of(level, "ilvl") <= MAX_LIST_LEVEL
    }
