"""Read OpenDocument text as LibreOffice writes it, with every tracked change accepted."""

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.fragments import footnotes_html
from pulpie_cli.readers.common.compose import compose_with_title
from pulpie_cli.readers.office import blocks
from pulpie_cli.readers.office.odf import open_package
from pulpie_cli.readers.office.odf_text import OdfStyles, OdfTextReader


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    archive, properties = open_package(resource, options)
    content = archive.parse_xml("content.xml")
    styles = OdfStyles(archive.parse_optional_xml("styles.xml"), content)
    reader = OdfTextReader(archive, options, styles)
    found = [block for body in content.iterfind("{*}body") for block in reader.read_blocks(body)]
    html = blocks.render_blocks(blocks.mark_title(found)) + footnotes_html(reader.notes)
    return compose_with_title(html, resource, options, properties)
