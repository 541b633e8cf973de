"""Read what ODT, ODS and ODP share: metadata, embedded objects, comments and whitespace."""

from pulpie_cli.core.document import Metadata, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.archive import DocumentArchive
from pulpie_cli.readers.common.elements import (
    Element,
    number_of,
    read_properties,
    tag_of,
    text_of,
    value_of,
)
from pulpie_cli.readers.common.errors import encrypted_error
from pulpie_cli.readers.office.comments import ReviewComment

BOLD_WEIGHTS = ("bold", "600", "700", "800", "900")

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


def open_object(archive: DocumentArchive, reference: Element | None) -> Element:
    """Return the root of a formula or chart, which is a separate document in the archive."""
    folder = value_of(reference, "href").removeprefix("./").rstrip("/")
    return archive.parse_optional_xml(f"{folder}/content.xml")


def read_annotation(node: Element) -> ReviewComment:
    lines = map(_read_plain_text, node.iterfind(".//{*}p"))
    return ReviewComment(text_of(node.find("{*}creator")), "\n".join(lines))


def _read_plain_text(node: Element) -> str:
    inner = "".join(_read_plain_text(child) + (child.tail or "") for child in node)
    return " " if render_whitespace(node) else (node.text or "") + inner


def render_whitespace(node: Element) -> str:
    """Return the HTML of a run of spaces, a tab or a line break, and nothing for other elements."""
    if tag_of(node) == "s":
        return " " * min(number_of(node, "c", 1), _MAX_SPACES)
    return {"tab": "\t", "line-break": "<br>"}.get(tag_of(node), "")
