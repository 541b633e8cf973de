"""Source text, as one block of code."""

from collections.abc import Iterable
from html import escape

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.compose import compose_document
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.detection.suffixes import LANGUAGES
from pulpie_cli.readers.text import decode_data
from pulpie_cli.text.html_tags import VERBATIM_ATTRIBUTE


def read(resource: Resource, options: ExtractOptions, also: Include) -> Document:
    return fenced(decode_data(resource), LANGUAGES[media_type(resource)], resource, options)


def fenced(
    code: str,
    language: str,
    resource: Resource,
    options: ExtractOptions,
    warnings: Iterable[str] = (),
) -> Document:
    html = f'<pre data-language="{language}" {VERBATIM_ATTRIBUTE}>{escape(code, quote=False)}</pre>'
    return compose_document(html, resource, options, warnings=warnings)
