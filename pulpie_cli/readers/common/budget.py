"""The limit on what one file may grow to as it is read."""

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import TooLarge
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.naming import name_of
from pulpie_cli.web.options import BYTES_PER_MB

# What each counts for beside its text. They are set by memory: under the default limit, the
# largest document that is accepted needs less than 2 GB.
NODE_BYTES = 100
CELL_BYTES = 200


class SizeBudget:
    """What one file may still unpack to."""

    def __init__(self, resource: Resource, options: ExtractOptions) -> None:
        self._name, self._megabytes = name_of(resource), options.max_archive_mb
        self._left = self._megabytes * BYTES_PER_MB

    def spend(self, size: int) -> None:
        if size > 0:
            self.check(size)
            self._left -= size

    def check(self, size: int) -> None:
        """Refuse now what is sure to be refused after long work."""
        if size > self._left:
            raise TooLarge(
                f"{self._name} unpacks to more than {self._megabytes:g} MB, "
                "counting the memory that its parts take.",
                remedy="Raise the limit with --max-archive-mb.",
            )
