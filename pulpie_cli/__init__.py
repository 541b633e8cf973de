"""Web pages as faithful Markdown, kept as a searchable local library."""

from pulpie_cli.version import __version__

__all__ = ["__version__"]
