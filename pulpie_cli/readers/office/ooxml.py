"""Read what DOCX, PPTX and XLSX share: package parts, their relationships, and symbol fonts."""

import posixpath
from functools import cached_property
from typing import NamedTuple

from pulpie_cli.core.document import Metadata
from pulpie_cli.readers.common.archive import DocumentArchive, resolve_part_name
from pulpie_cli.readers.common.elements import FALSE, Element, read_properties, tag_of, value_of

# Word stores a character of the Symbol or Wingdings font as that font's code, not as Unicode.
_PRIVATE_AREA = 0xF000  # It usually adds this to the code.
_LATIN = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
_GREEK = "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖαβχδεφγηιϕκλμνοπθρστυϖωξψζ"
_FROM_A1 = "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑"
_SYMBOL = {
    **{code: code for code in range(0x20, 0x7F)},
    **str.maketrans(_LATIN + "\"$'-@\\^~\xf1\xf2", _GREEK + "∀∃∋−≅∴⊥∼⟩∫"),
    **dict(enumerate(map(ord, _FROM_A1), 0xA1)),
}
# Only the characters that carry meaning. The rest are ornaments.
_WINGDINGS = str.maketrans("JKLop\xa8x\xfb\xfc\xfd\xfe\xdf\xe0\xe7\xe8", "☺😐☹☐☐☐☒✗✓☒☑←→←→")
_SYMBOL_FONTS = {
    font: {**table, **{_PRIVATE_AREA + code: shown for code, shown in table.items()}}
    for font, table in (("Symbol", _SYMBOL), ("Wingdings", _WINGDINGS))
}


class _Relationship(NamedTuple):
    kind: str
    target: str
    """A part's name, or a URL outside the file."""


class PackagePart:
    """One XML file of a package, which refers to others through relationships."""

    def __init__(self, archive: DocumentArchive, name: str = "") -> None:
        """Open the part of this name, or with no name the package itself."""
        self.archive = archive
        self.name = name

    @cached_property
    def root(self) -> Element:
        return self.archive.parse_xml(self.name)

    @cached_property
    def optional_root(self) -> Element:
        """Return the root element, or an empty one if the part is missing."""
        return self.archive.parse_optional_xml(self.name)

    @cached_property
    def _relationships(self) -> dict[str, _Relationship]:
        folder, file = posixpath.split(self.name)
        found = {}
        name = posixpath.join(folder, "_rels", f"{file}.rels")
        for node in self.archive.parse_optional_xml(name):
            target = node.get("Target", "")
            if node.get("TargetMode") != "External" and not target.startswith("#"):
                target = resolve_part_name(self.name, target)
            kind = node.get("Type", "").rpartition("/")[2]
            found[node.get("Id", "")] = _Relationship(kind, target)
        return found

    def find_related(self, kind: str) -> "PackagePart":
        """Return the first related part of a kind, such as `styles`, or a nameless one if none."""
        names = (link.target for link in self._relationships.values() if link.kind == kind)
        return PackagePart(self.archive, next(names, ""))

    def list_related(self, kind: str) -> list["PackagePart"]:
        """Return every related part of a kind."""
        names = (link.target for link in self._relationships.values() if link.kind == kind)
        return [PackagePart(self.archive, name) for name in dict.fromkeys(names)]

    def resolve_target(self, element: Element | None, attribute: str = "id") -> str:
        """Return the part name or URL that an element's `r:id` refers to."""
        for key, value in element.items() if element is not None else ():
            if str(key).endswith(f"relationships}}{attribute}") and value in self._relationships:
                target = self._relationships[str(value)].target
                self.archive.budget.spend(len(target))  # Stored once, but copied at each use.
                return target
        return ""

    def follow(self, element: Element | None, attribute: str = "id") -> "PackagePart":
        """Return the part that an element's `r:id` refers to."""
        return PackagePart(self.archive, self.resolve_target(element, attribute))


def open_main_part(archive: DocumentArchive) -> PackagePart:
    return PackagePart(archive).find_related("officeDocument")


def read_core_properties(archive: DocumentArchive) -> Metadata:
    core = PackagePart(archive).find_related("core-properties").optional_root
    return read_properties(core, author="creator", published="created", modified="modified")


def is_on(toggle: Element | None) -> bool:
    """Return whether a toggle property, such as `<w:b/>`, is present and not switched off."""
    return toggle is not None and value_of(toggle) not in FALSE


def resolved_children(element: Element) -> list[Element]:
    """Return an element's children, taking only the first choice of any `AlternateContent`."""
    found = []
    for child in element:
        if tag_of(child) != "AlternateContent":
            found.append(child)
        elif len(child):
            found += resolved_children(child[0])
    return found


def read_drawing_lines(parent: Element | None) -> list[str]:
    """Return the plain text of each paragraph in a shape, a chart's title or a comment."""
    paragraphs = parent.iterfind(".//{*}p") if parent is not None else ()
    pieces = (paragraph.iter("{*}t", "{*}br") for paragraph in paragraphs)
    lines = ("".join(" " if tag_of(n) == "br" else n.text or "" for n in line) for line in pieces)
    return list(filter(None, map(str.strip, lines)))


def symbols_to_unicode(text: str, font: str) -> str:
    """Map text in a symbol font to Unicode. Text in any other font is unchanged."""
    return text.translate(_SYMBOL_FONTS[font]) if font in _SYMBOL_FONTS else text


def read_symbol(node: Element) -> str:
    """Return the character of a `sym`, or of a `symEx`, which is how Word stores an emoji."""
    try:
        character = chr(int(value_of(node, "char"), 16))
    except (ValueError, OverflowError):
        return ""
    text = symbols_to_unicode(character, value_of(node, "font"))
    return text if text.isprintable() else ""
