"""Read what ODT and ODS share: metadata, encryption and whitespace elements."""

from pulpie_cli.core.document import Metadata, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.archive import DocumentArchive
from pulpie_cli.readers.common.elements import Element, number_of, read_properties, tag_of
from pulpie_cli.readers.common.errors import encrypted_error

_MAX_SPACES = 200


def open_package(resource: Resource, options: ExtractOptions) -> tuple[DocumentArchive, Metadata]:
    """Return an OpenDocument file's archive and metadata. An encrypted file is refused."""
    archive = DocumentArchive(resource, options)
    manifest = archive.parse_optional_xml("META-INF/manifest.xml")
    if manifest.find(".//{*}encryption-data") is not None:
        raise encrypted_error(resource)
    meta = archive.parse_optional_xml("meta.xml")
    author = "initial-creator" if meta.findtext(".//{*}initial-creator") else "creator"
    return archive, read_properties(meta, author=author, published="creation-date", modified="date")


def render_whitespace(node: Element) -> str:
    """Return the HTML of a run of spaces, a tab or a line break, and nothing for other elements."""
    if tag_of(node) == "s":
        return " " * min(number_of(node, "c", 1), _MAX_SPACES)
    return {"tab": "\t", "line-break": "<br>"}.get(tag_of(node), "")
