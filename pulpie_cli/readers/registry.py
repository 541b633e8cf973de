"""Choose the reader for a resource, and run it."""

import importlib
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import NamedTuple

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.core.errors import PulpieError, UnsupportedType, require_extra
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.errors import encrypted_error
from pulpie_cli.readers.common.naming import name_of
from pulpie_cli.readers.detection import signatures
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.detection.suffixes import LANGUAGES
from pulpie_cli.readers.postprocess import postprocess
from pulpie_cli.web.options import FetchOptions

Reader = Callable[[Resource, ExtractOptions, Include], Document]


class InputFormat(NamedTuple):
    """An input format and its reader."""

    name: str
    reader: str
    """The module of this package whose `read` is a Reader. It is imported on first use."""
    media_types: tuple[str, ...]
    extra: str = ""
    """The extra that must be installed, if any."""
    library: str = ""
    """The module that the reader needs from its extra."""
    needs_model: bool = False
    """If so, its module has `check_configured`, and `read` takes `fetch`."""


FORMATS = (
    InputFormat("HTML", "html", ("text/html",)),
    InputFormat("MHTML", "mhtml", (signatures.MHTML,)),
    InputFormat("Markdown and text", "text", ("text/markdown", "text/plain")),
    InputFormat("MDX", "manuals.markdown.reader", ("text/mdx",)),
    InputFormat("reStructuredText", "rst", ("text/x-rst",)),
    InputFormat("PDF", "pdf", ("application/pdf",), "office", "pypdfium2"),
    InputFormat("DOCX", "office.docx", (signatures.DOCX,)),
    InputFormat("PPTX", "office.pptx", (signatures.PPTX,)),
    InputFormat("ODT", "office.odt", (signatures.ODT,)),
    InputFormat("ODP", "office.odp", (signatures.ODP,)),
    InputFormat("XLSX", "sheets.xlsx", (signatures.XLSX,)),
    InputFormat("XLS", "sheets.xls", (signatures.XLS,), "office", "xlrd"),
    InputFormat("ODS", "sheets.ods", (signatures.ODS,)),
    InputFormat("CSV and TSV", "sheets.delimited", ("text/csv", signatures.TSV)),
    InputFormat("EPUB", "epub", (signatures.EPUB,)),
    InputFormat("JSON", "json", ("application/json", "application/jsonl")),
    InputFormat("OpenAPI", "openapi", (signatures.OPENAPI,)),
    InputFormat("XML", "xml", ("application/xml",)),
    InputFormat("Notebooks", "notebook", (signatures.NOTEBOOK,)),
    InputFormat("Source text", "code", tuple(LANGUAGES)),
    InputFormat("Feeds", "feed", signatures.FEEDS),
    InputFormat("Images", "image", ("image/*",), needs_model=True),
    InputFormat("Audio", "audio", ("audio/*", "video/mp4", "video/webm"), needs_model=True),
)
_FORMATS_BY_TYPE = {
    content_type: input_format
    for input_format in FORMATS
    for content_type in input_format.media_types
}

_SEE_FORMATS = "`pulpie status` lists the formats that it reads."
# The description of each type, and the remedy.
_UNSUPPORTED_TYPES = {
    signatures.DOC: ("a legacy Word file (.doc)", "Save it as .docx."),
    signatures.PPT: ("a legacy PowerPoint file (.ppt)", "Save it as .pptx."),
    signatures.XLSB: ("a binary workbook (.xlsb)", "Save it as .xlsx."),
    "application/rtf": ("an RTF file", "Save it as .docx."),
    signatures.BINARY: ("binary data of an unknown format", _SEE_FORMATS),
    **{
        kind: (description, "Unpack it, and give the files inside.")
        for kind, description in signatures.ARCHIVES.items()
    },
}


def read(
    resource: Resource,
    options: ExtractOptions,
    include: Include = Include.NOTHING,
    fetch: FetchOptions | None = None,
) -> Document:
    """Convert a resource. `fetch` says how to reach the endpoint for a caption or a transcript."""
    input_format = detect_format(resource, options)
    if input_format.extra:
        subject = f"{name_of(resource)} is {input_format.name}, which"
        require_extra(input_format.extra, input_format.library, subject)
    reader = _import_reader(input_format).read
    if input_format.needs_model:
        reader = partial(reader, fetch=fetch or FetchOptions())
    return postprocess(reader(resource, options, include), resource, options, include)


def detect_format(resource: Resource, options: ExtractOptions) -> InputFormat:
    """Return the format of `resource`, or raise UnsupportedType if `options` cannot read it."""
    content_type = media_type(resource)
    wildcard = f"{content_type.partition('/')[0]}/*"
    input_format = _FORMATS_BY_TYPE.get(content_type) or _FORMATS_BY_TYPE.get(wildcard)
    if input_format is None:
        raise _unsupported_type_error(resource, content_type)
    if input_format.needs_model:
        _import_reader(input_format).check_configured(resource, options)
    return input_format


def _import_reader(input_format: InputFormat) -> ModuleType:
    return importlib.import_module(f"{__package__}.{input_format.reader}")


def _unsupported_type_error(resource: Resource, content_type: str) -> PulpieError:
    if content_type == signatures.ENCRYPTED:
        return encrypted_error(resource)
    description, remedy = _UNSUPPORTED_TYPES.get(content_type, (content_type, _SEE_FORMATS))
    return UnsupportedType(
        f"{name_of(resource)} is {description}, which pulpie does not read.", remedy=remedy
    )
