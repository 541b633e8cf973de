"""What ODT and ODS share: their properties, their encryption and the spelling of white space."""

from pulpie_cli.core.document import Metadata, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.archive import DocumentArchive
from pulpie_cli.readers.common.elements import Element, number_of, read_properties, tag_of
from pulpie_cli.readers.common.errors import encrypted_error

_MOST_SPACES = 200


def opened(resource: Resource, options: ExtractOptions) -> tuple[DocumentArchive, Metadata]:
    archive = DocumentArchive(resource, options)
    manifest = archive.parse_optional_xml("META-INF/manifest.xml")
    if manifest.find(".//{*}encryption-data") is not None:
        raise encrypted_error(resource)
    meta = archive.parse_optional_xml("meta.xml")
    author = "initial-creator" if meta.findtext(".//{*}initial-creator") else "creator"
    return archive, read_properties(meta, author=author, published="creation-date", modified="date")


def white_space(node: Element) -> str:
    """The HTML of a run of spaces, a tab or a line break; nothing for any other element."""
    if tag_of(node) == "s":
        return " " * min(number_of(node, "c", 1), _MOST_SPACES)
    return {"tab": "\t", "line-break": "<br>"}.get(tag_of(node), "")
