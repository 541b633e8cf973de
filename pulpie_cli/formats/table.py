"""Which file writes which format."""

import importlib

from pulpie_cli.extract.options import Detail
from pulpie_cli.formats.base import Format
from pulpie_cli.formats.options import FormatName, FormatOptions
from pulpie_cli.formats.window import Window

# Each is a class in the module that has the format's name. It is imported when first needed.
FORMATS: dict[FormatName, str] = {
    "markdown": "Markdown",
    "text": "Text",
    "json": "Json",
    "csv": "Csv",
    "xml": "Xml",
    "tei": "Tei",
    "chunks": "Chunks",
}


def format_for(
    options: FormatOptions,
    window: Window | None = None,
    *,
    many: bool = False,
    detail: Detail = "readable",
) -> Format:
    """`many` says that the output may hold more than one page; `detail`, how they were read."""
    module = importlib.import_module(f"{__package__}.{options.format}")
    kind: type[Format] = getattr(module, FORMATS[options.format])
    return kind(options, window or Window(), many=many, detail=detail)
