"""The zip archives that documents are, read within a limit and with no XML entity expanded."""

import io
import posixpath
import zlib
from collections.abc import Iterable, Iterator
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from lxml import etree

from pulpie_cli.core.document import Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.budget import CELL_BYTES, NODE_BYTES, SizeBudget
from pulpie_cli.readers.common.elements import Element
from pulpie_cli.readers.common.errors import damaged_error, encrypted_error

ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)
BOUNDED_COMPRESSION_METHODS = (ZIP_STORED, ZIP_DEFLATED)
"""zipfile unpacks the others without bound, however little of them is asked for."""

_TREE_BYTES_PER_BYTE = 10
_TAGS_IN_CELL = 4
_PIECE_BYTES = 1 << 16
_ENCRYPTED_FLAG = 1
_ENTITY_DECLARATIONS = (b"<!ENTITY", "<!ENTITY".encode("utf-16-le")[:-1])


class DocumentArchive:
    """Parts are found whatever the case of their names, and are never written to disk."""

    def __init__(self, resource: Resource, options: ExtractOptions) -> None:
        self.resource = resource
        self.budget = SizeBudget(resource, options)
        try:
            self._zip = ZipFile(io.BytesIO(resource.body))
        except ZIP_ERRORS as error:
            fault = "cut short, or not what its name says" if resource.body else "empty"
            raise damaged_error(resource, f"it is {fault}") from error
        self._parts = {_key(part.filename): part for part in self._zip.infolist()}
        # zipfile reads no more than a part declares, so the sizes can be trusted.
        self.budget.check(sum(part.file_size for part in self._parts.values()))

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._parts

    def read(self, name: str) -> bytes:
        content = self._unpacked(name)
        self.budget.spend(len(content))
        return content

    def check_sheet_sizes(self, names: Iterable[str]) -> None:
        """Counting the tags of sheets takes a hundredth of the time of reading them."""
        size = 0
        for name in names:
            content = self._unpacked(name)
            size += len(content) + content.count(b"<") // _TAGS_IN_CELL * CELL_BYTES
            self.budget.check(size)

    def _unpacked(self, name: str) -> bytes:
        part = self._parts.get(_key(name))
        if part is None:
            raise damaged_error(self.resource, f"it lacks {name or 'its main part'}")
        if part.flag_bits & _ENCRYPTED_FLAG:
            raise encrypted_error(self.resource)
        if part.compress_type not in BOUNDED_COMPRESSION_METHODS:
            raise damaged_error(
                self.resource, f"{name} is packed in a way that documents never are"
            )
        try:
            with self._zip.open(part) as file:
                return file.read(part.file_size)
        except ZIP_ERRORS as error:
            raise damaged_error(self.resource, f"{name} cannot be unpacked") from error

    def read_markup(self, name: str) -> bytes:
        """A part that is about to be parsed whole."""
        content = self.read(name)
        nodes = content.count(b"<") - content.count(b"</") + content.count(b"=")
        self.budget.spend(nodes * NODE_BYTES)
        return content

    def parse_xml(self, name: str) -> Element:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        try:
            root = etree.fromstring(self._without_entities(self.read_markup(name), name), parser)
        except etree.XMLSyntaxError as error:
            raise damaged_error(self.resource, f"{name} is not valid XML") from error
        etree.strip_elements(root, etree.Entity, with_tail=False)
        return root

    def parse_optional_xml(self, name: str) -> Element:
        """An empty element if there is no such part."""
        return self.parse_xml(name) if name in self else etree.Element("absent")

    def iter_elements(self, name: str, *tags: str) -> Iterator[Element]:
        """The elements of these tags in a long part. Each is emptied after its turn."""
        content = self._without_entities(self.read(name), name)
        parser = etree.XMLPullParser(tag=tags, resolve_entities=False, remove_comments=True)
        pieces_held = 0
        try:
            for start in range(0, len(content), _PIECE_BYTES):
                parser.feed(content[start : start + _PIECE_BYTES])
                pieces_held += 1
                for _, element in parser.read_events():
                    assert isinstance(element, Element)
                    self.budget.spend(NODE_BYTES)
                    yield element
                    element.clear()
                    pieces_held = 0
                if pieces_held > 1:  # What is not handed on stays in memory.
                    self.budget.spend(_PIECE_BYTES * _TREE_BYTES_PER_BYTE)
            parser.close()
        except etree.XMLSyntaxError as error:
            raise damaged_error(self.resource, f"{name} is not valid XML") from error

    def _without_entities(self, content: bytes, name: str) -> bytes:
        """Entities in an attribute expand when it is read, whatever the parser was told."""
        if any(declaration in content for declaration in _ENTITY_DECLARATIONS):
            raise damaged_error(self.resource, f"{name} declares XML entities")
        return content


def resolve_part_name(part: str, reference: str) -> str:
    """The name of the part that another refers to."""
    path = posixpath.join(posixpath.dirname(part), unquote(reference))
    return posixpath.normpath(path).lstrip("/")


def _key(name: str) -> str:
    return name.replace("\\", "/").lower()
