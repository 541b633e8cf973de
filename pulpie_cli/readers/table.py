"""Which reader takes which kind of content."""

from collections.abc import Callable

from pulpie_cli.document import Document, Resource
from pulpie_cli.errors import UnsupportedType
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.html import read_html
from pulpie_cli.readers.media_type import media_type
from pulpie_cli.readers.naming import name_of
from pulpie_cli.readers.text import read_text

Reader = Callable[[Resource, ExtractOptions, bool], Document]

READERS: dict[str, Reader] = {
    "text/html": read_html,
    "application/xhtml+xml": read_html,
    "text/markdown": read_text,
    "text/x-markdown": read_text,
    "text/plain": read_text,
}


def read(resource: Resource, options: ExtractOptions, *, with_links: bool = False) -> Document:
    """Convert a resource. `with_links` also gathers a web page's links, for a crawl."""
    kind = media_type(resource)
    if kind not in READERS:
        raise UnsupportedType(
            f"{name_of(resource)} is {kind}, which pulpie does not read.",
            remedy="Give it HTML, Markdown or plain text.",
        )
    return READERS[kind](resource, options, with_links)
