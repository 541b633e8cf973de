"""Which reader takes which kind of content."""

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


class Format(NamedTuple):
    name: str
    reader: str
    """A module of this package whose `read` is a Reader. It is imported when first needed."""
    media_types: tuple[str, ...]
    extra: str = ""
    library: str = ""
    """The module that the reader needs from its extra."""
    needs_model: bool = False
    """Then its module has `check_set_up`, and its `read` takes `fetch` too."""


FORMATS = (
    Format("HTML", "html", ("text/html",)),
    Format("Markdown and text", "text", ("text/markdown", "text/plain")),
    Format("PDF", "pdf", ("application/pdf",), "office", "pypdfium2"),
    Format("DOCX", "office.docx", (signatures.DOCX,)),
    Format("PPTX", "office.pptx", (signatures.PPTX,)),
    Format("ODT", "office.odt", (signatures.ODT,)),
    Format("XLSX", "sheets.xlsx", (signatures.XLSX,)),
    Format("XLS", "sheets.xls", (signatures.XLS,), "office", "xlrd"),
    Format("ODS", "sheets.ods", (signatures.ODS,)),
    Format("CSV and TSV", "sheets.delimited", ("text/csv", signatures.TSV)),
    Format("EPUB", "epub", (signatures.EPUB,)),
    Format("JSON", "json", ("application/json", "application/jsonl")),
    Format("XML", "xml", ("application/xml",)),
    Format("Notebooks", "notebook", (signatures.NOTEBOOK,)),
    Format("Source text", "code", tuple(LANGUAGES)),
    Format("Feeds", "feed", signatures.FEEDS),
    Format("Images", "image", ("image/*",), needs_model=True),
    Format("Audio", "audio", ("audio/*", "video/mp4", "video/webm"), needs_model=True),
)
_BY_TYPE = {kind: row for row in FORMATS for kind in row.media_types}

_SEE_FORMATS = "`pulpie status` lists the formats that it reads."
# What each is called, and what to do about it.
_UNREAD = {
    signatures.DOC: ("a legacy Word file (.doc)", "Save it as .docx."),
    signatures.PPT: ("a legacy PowerPoint file (.ppt)", "Save it as .pptx."),
    signatures.XLSB: ("a binary workbook (.xlsb)", "Save it as .xlsx."),
    signatures.ODP: ("an OpenDocument presentation", "Save it as .pptx."),
    "application/rtf": ("an RTF file", "Save it as .docx."),
    signatures.BINARY: ("binary data of an unknown format", _SEE_FORMATS),
    signatures.ZIP: ("a zip archive", "Unpack it, and give the files inside."),
}


def read(
    resource: Resource,
    options: ExtractOptions,
    also: Include = Include.NOTHING,
    fetch: FetchOptions | None = None,
) -> Document:
    """Convert a resource. `fetch` says how to reach the endpoint for a caption or a transcript."""
    row = format_of(resource, options)
    if row.extra:
        require_extra(row.extra, row.library, f"{name_of(resource)} is {row.name}, which")
    reader = _module(row).read
    if row.needs_model:
        reader = partial(reader, fetch=fetch or FetchOptions())
    return postprocess(reader(resource, options, also), resource, options, also)


def format_of(resource: Resource, options: ExtractOptions) -> Format:
    """Raises UnsupportedType for what cannot be read under these options."""
    kind = media_type(resource)
    row = _BY_TYPE.get(kind) or _BY_TYPE.get(f"{kind.partition('/')[0]}/*")
    if row is None:
        raise _refusal(resource, kind)
    if row.needs_model:
        _module(row).check_set_up(resource, options)
    return row


def _module(row: Format) -> ModuleType:
    return importlib.import_module(f"{__package__}.{row.reader}")


def _refusal(resource: Resource, kind: str) -> PulpieError:
    if kind == signatures.ENCRYPTED:
        return encrypted_error(resource)
    called, remedy = _UNREAD.get(kind, (kind, _SEE_FORMATS))
    return UnsupportedType(
        f"{name_of(resource)} is {called}, which pulpie does not read.", remedy=remedy
    )
