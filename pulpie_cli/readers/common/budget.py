"""Enforce --max-archive-mb, the limit on what one file may expand to as it is read."""

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import TooLarge
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.naming import name_of
from pulpie_cli.web.options import BYTES_PER_MB

# What an XML node and a table cell cost in addition to their text. With these values, the largest
# document that the default limit accepts needs less than 2 GB of memory.
NODE_BYTES = 100
CELL_BYTES = 200
PAGE_BYTES = 100_000
"""What it costs to open an embedded page or document, however small."""


class SizeBudget:
    """The bytes that one file may still expand to."""

    def __init__(self, resource: Resource, options: ExtractOptions) -> None:
        self._name, self._megabytes = name_of(resource), options.max_archive_mb
        self._remaining_bytes = self._megabytes * BYTES_PER_MB

    def spend(self, size: int) -> None:
        """Subtract `size` bytes, or raise TooLarge if fewer remain."""
        if size > 0:
            self.check(size)
            self._remaining_bytes -= size

    def check(self, size: int) -> None:
        """Raise TooLarge if fewer than `size` bytes remain, so as to fail before long work."""
        if size > self._remaining_bytes:
            raise TooLarge(
                f"{self._name} unpacks to more than {self._megabytes:g} MB, "
                "counting the memory that its parts take.",
                remedy="Raise the limit with --max-archive-mb.",
            )
