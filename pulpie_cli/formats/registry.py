"""Look up the formatter for an output format."""

import importlib

from pulpie_cli.extract.options import Detail
from pulpie_cli.formats.base import Formatter
from pulpie_cli.formats.options import FormatName, FormatOptions
from pulpie_cli.formats.window import Window

FORMATTERS: dict[FormatName, str] = {
    "markdown": "markdown.MarkdownFormatter",
    "text": "markdown.TextFormatter",
    "json": "json.JsonFormatter",
    "csv": "csv.CsvFormatter",
    "xml": "xml.XmlFormatter",
    "tei": "tei.TeiFormatter",
    "chunks": "chunks.ChunksFormatter",
}
"""The class in this package that writes each format. Its module is imported on first use."""


def create_formatter(
    options: FormatOptions,
    window: Window | None = None,
    *,
    many: bool = False,
    detail: Detail = "readable",
) -> Formatter:
    """Return the formatter that `options` ask for.

    `many` says that the output may hold several pages, and `detail` is how they were read.
    """
    module_name, _, class_name = FORMATTERS[options.format].partition(".")
    module = importlib.import_module(f"{__package__}.{module_name}")
    formatter: type[Formatter] = getattr(module, class_name)
    return formatter(options, window or Window(), many=many, detail=detail)
