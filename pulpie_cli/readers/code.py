"""Read source code as one fenced code block."""

from collections.abc import Iterable
from html import escape

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.compose import compose_document
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.detection.suffixes import LANGUAGES
from pulpie_cli.readers.text import decode_data
from pulpie_cli.text.html_tags import VERBATIM_ATTRIBUTE


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    language = LANGUAGES[media_type(resource)]
    return compose_code_document(decode_data(resource), language, resource, options)


def compose_code_document(
    code: str,
    language: str,
    resource: Resource,
    options: ExtractOptions,
    warnings: Iterable[str] = (),
) -> Document:
    """Return a Document that has the file's name as its title and `code` as its only block."""
    html = f'<pre data-language="{language}" {VERBATIM_ATTRIBUTE}>{escape(code, quote=False)}</pre>'
    return compose_document(html, resource, options, warnings=warnings)
