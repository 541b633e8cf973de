"""Moved to registry.py."""

from pulpie_cli.readers.registry import FORMATS, Format, Reader, read

__all__ = ["FORMATS", "Format", "Reader", "read"]
