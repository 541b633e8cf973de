"""Moved to converters.py."""

from pulpie_cli.readers.common.converters import as_raw, by_html2text
from pulpie_cli.readers.common.converters import by_renderer as written

__all__ = ["as_raw", "by_html2text", "written"]
