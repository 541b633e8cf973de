"""An EPUB's package file: its chapters in reading order, their names, and whether it is locked."""

from pulpie_cli.core.document import Metadata
from pulpie_cli.core.errors import Unreadable
from pulpie_cli.readers.common.archive import DocumentArchive, resolve_part_name
from pulpie_cli.readers.common.elements import read_properties, text_of, value_of
from pulpie_cli.readers.common.naming import name_of
from pulpie_cli.text.strings import one_line

_NCX = "application/x-dtbncx+xml"


class Book:
    def __init__(self, archive: DocumentArchive) -> None:
        self._archive = archive
        container = archive.parse_xml("META-INF/container.xml")
        self._name = value_of(container.find(".//{*}rootfile"), "full-path")
        self._package = archive.parse_xml(self._name)
        self._items = {item.get("id"): item for item in self._package.iterfind(".//{*}item")}

    def properties(self) -> Metadata:
        return read_properties(self._package, author="creator", published="date")

    def chapters(self) -> list[str]:
        """The names of the parts that hold its text."""
        items = (self._items.get(each.get("idref")) for each in self._package.iter("{*}itemref"))
        pages = (item for item in items if "html" in value_of(item, "media-type"))
        names = list(
            dict.fromkeys(resolve_part_name(self._name, value_of(page, "href")) for page in pages)
        )
        # Fonts are often encrypted too, in books that anyone may read.
        ciphers = self._archive.parse_optional_xml("META-INF/encryption.xml").iter(
            "{*}CipherReference"
        )
        if {resolve_part_name("", value_of(cipher, "URI")) for cipher in ciphers}.intersection(
            names
        ):
            raise Unreadable(
                f"{name_of(self._archive.resource)} is encrypted with DRM.",
                remedy="Ask its publisher for a copy without.",
            )
        return names

    def labels(self) -> dict[str, str]:
        """What the table of contents calls each part, by its name in lower case."""
        labels: dict[str, str] = {}
        for item in self._items.values():
            if item.get("media-type") != _NCX and "nav" not in item.get("properties", "").split():
                continue
            name = resolve_part_name(self._name, item.get("href", ""))
            try:
                contents = self._archive.parse_xml(name)
            except Unreadable:  # The book can be read without.
                continue
            points = [
                (value_of(point.find("{*}content"), "src"), text_of(point.find("{*}navLabel")))
                for point in contents.iter("{*}navPoint")
            ]
            for nav in contents.iter("{*}nav"):
                links = nav.iter("{*}a") if value_of(nav, "type") == "toc" else ()
                points += [(link.get("href", ""), text_of(link)) for link in links]
            for address, label in points:
                part = resolve_part_name(name, address.partition("#")[0])
                labels.setdefault(part.lower(), one_line(label))
        return labels
