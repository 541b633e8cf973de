"""Moved to empty_pages.py."""

from pulpie_cli.readers.common.empty_pages import (
    Scripting,
    Shell,
    empty_page,
    is_blank,
    scripting_of,
)

__all__ = ["Scripting", "Shell", "empty_page", "is_blank", "scripting_of"]
