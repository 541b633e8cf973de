"""What DOCX, PPTX and XLSX share: parts that name one another through relationships."""

import posixpath
from functools import cached_property
from typing import NamedTuple

from pulpie_cli.core.document import Metadata
from pulpie_cli.readers.common.archive import DocumentArchive, resolve_part_name
from pulpie_cli.readers.common.elements import Element, read_properties, tag_of


class _Relationship(NamedTuple):
    kind: str
    target: str
    """A part's name, or an address outside the file."""


class Part:
    def __init__(self, archive: DocumentArchive, name: str = "") -> None:
        """With no name, the package itself."""
        self.archive = archive
        self.name = name

    @cached_property
    def root(self) -> Element:
        return self.archive.parse_xml(self.name)

    @cached_property
    def optional_root(self) -> Element:
        return self.archive.parse_optional_xml(self.name)

    @cached_property
    def _relationships(self) -> dict[str, _Relationship]:
        folder, file = posixpath.split(self.name)
        found = {}
        for node in self.archive.parse_optional_xml(
            posixpath.join(folder, "_rels", f"{file}.rels")
        ):
            target = node.get("Target", "")
            if node.get("TargetMode") != "External" and not target.startswith("#"):
                target = resolve_part_name(self.name, target)
            kind = node.get("Type", "").rpartition("/")[2]
            found[node.get("Id", "")] = _Relationship(kind, target)
        return found

    def related(self, kind: str) -> "Part":
        """The first part of this kind, such as `styles`. It has no name if there is none."""
        names = (each.target for each in self._relationships.values() if each.kind == kind)
        return Part(self.archive, next(names, ""))

    def target(self, element: Element | None, attribute: str = "id") -> str:
        """The name or address that an element's `r:id` stands for."""
        for key, value in element.items() if element is not None else ():
            if str(key).endswith(f"relationships}}{attribute}") and value in self._relationships:
                target = self._relationships[str(value)].target
                self.archive.budget.spend(len(target))  # It is written once, and used at will.
                return target
        return ""

    def follow(self, element: Element | None, attribute: str = "id") -> "Part":
        return Part(self.archive, self.target(element, attribute))


def main_part(archive: DocumentArchive) -> Part:
    return Part(archive).related("officeDocument")


def properties_of(archive: DocumentArchive) -> Metadata:
    core = Part(archive).related("core-properties").optional_root
    return read_properties(core, author="creator", published="created", modified="modified")


def children(element: Element) -> list[Element]:
    """Of content that is given both in a new form and in an old one, only the new."""
    found = []
    for child in element:
        if tag_of(child) != "AlternateContent":
            found.append(child)
        elif len(child):
            found += children(child[0])
    return found
