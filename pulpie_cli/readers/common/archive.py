"""Read the zip archive of an Office, OpenDocument or EPUB file, within a size limit."""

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
"""zipfile decompresses any other method without a limit, however few bytes are asked for."""

_TREE_BYTES_PER_BYTE = 10
_TAGS_PER_CELL = 4
_CHUNK_BYTES = 1 << 16
_ENCRYPTED_FLAG = 1
_ENTITY_DECLARATIONS = (b"<!ENTITY", "<!ENTITY".encode("utf-16-le")[:-1])


class DocumentArchive:
    """The parts of a zipped document. Names ignore case, and nothing is written to disk."""

    def __init__(
        self, resource: Resource, options: ExtractOptions, budget: SizeBudget | None = None
    ) -> None:
        """Open the archive. One that is inside another is given the `budget` of that one."""
        self.resource = resource
        self.budget = budget or SizeBudget(resource, options)
        try:
            self._zip = ZipFile(io.BytesIO(resource.body))
        except ZIP_ERRORS as error:
            problem = "cut short, or not what its name says" if resource.body else "empty"
            raise damaged_error(resource, f"it is {problem}") from error
        self._parts = {_part_key(part.filename): part for part in self._zip.infolist()}
        # zipfile reads no more than a part declares, so the sizes can be trusted.
        self.budget.check(sum(part.file_size for part in self._parts.values()))

    def __contains__(self, name: str) -> bool:
        return _part_key(name) in self._parts

    def read(self, name: str) -> bytes:
        """Return the bytes of a part, and count them against the budget."""
        content = self._decompress(name)
        self.budget.spend(len(content))
        return content

    def check_sheet_sizes(self, names: Iterable[str]) -> None:
        """Raise TooLarge if the cells of these sheets would exceed the budget.

        Counting their tags takes a hundredth of the time of reading them.
        """
        size = 0
        for name in names:
            content = self._decompress(name)
            size += len(content) + content.count(b"<") // _TAGS_PER_CELL * CELL_BYTES
            self.budget.check(size)

    def _decompress(self, name: str) -> bytes:
        part = self._parts.get(_part_key(name))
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
        """Return a part that will be parsed whole, and count its nodes against the budget."""
        content = self.read(name)
        nodes = content.count(b"<") - content.count(b"</") + content.count(b"=")
        self.budget.spend(nodes * NODE_BYTES)
        return content

    def parse_xml(self, name: str) -> Element:
        """Parse a part, with no entity expanded."""
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        try:
            root = etree.fromstring(self._reject_entities(self.read_markup(name), name), parser)
        except etree.XMLSyntaxError as error:
            raise damaged_error(self.resource, f"{name} is not valid XML") from error
        etree.strip_elements(root, etree.Entity, with_tail=False)
        return root

    def parse_optional_xml(self, name: str) -> Element:
        """Parse a part, or return an empty element if there is no such part."""
        return self.parse_xml(name) if name in self else etree.Element("absent")

    def iter_elements(self, name: str, *tags: str) -> Iterator[Element]:
        """Stream the elements with these tags from a long part. Each is cleared after use."""
        content = self._reject_entities(self.read(name), name)
        parser = etree.XMLPullParser(tag=tags, resolve_entities=False, remove_comments=True)
        chunks_held = 0
        try:
            for start in range(0, len(content), _CHUNK_BYTES):
                parser.feed(content[start : start + _CHUNK_BYTES])
                chunks_held += 1
                for _, element in parser.read_events():
                    assert isinstance(element, Element)
                    self.budget.spend(NODE_BYTES)
                    yield element
                    element.clear()
                    chunks_held = 0
                if chunks_held > 1:  # Elements that are not yielded stay in memory.
                    self.budget.spend(_CHUNK_BYTES * _TREE_BYTES_PER_BYTE)
            parser.close()
        except etree.XMLSyntaxError as error:
            raise damaged_error(self.resource, f"{name} is not valid XML") from error

    def _reject_entities(self, content: bytes, name: str) -> bytes:
        """Return `content`, or raise Unreadable if it declares entities.

        lxml expands an entity in an attribute when that is read, whatever the parser was told.
        """
        if any(declaration in content for declaration in _ENTITY_DECLARATIONS):
            raise damaged_error(self.resource, f"{name} declares XML entities")
        return content


def resolve_part_name(part: str, reference: str) -> str:
    """Return the name of the part that `reference`, a relative URL inside `part`, points to."""
    path = posixpath.join(posixpath.dirname(part), unquote(reference))
    return posixpath.normpath(path).lstrip("/")


def _part_key(name: str) -> str:
    return name.replace("\\", "/").lower()
